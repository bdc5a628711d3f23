"""Makes the JSON schemas of replies and of tools' arguments, in as few tokens as serve."""

import re
from typing import Any

from anthropic import transform_schema
from pydantic import BaseModel

_EMPTY_DEFAULT = re.compile(r"\s*\{default: (?:|False|\[\])\}$")


def schema_of(model: type[BaseModel]) -> dict[str, Any]:
    return _shortened(transform_schema(model))


def _shortened(schema: dict[str, Any]) -> dict[str, Any]:
    """Drop the titles, which repeat the names, and the mention of empty defaults. Each call pays for them."""
    kept = {key: _shortened(part) if isinstance(part, dict) else part for key, part in schema.items()}
    if isinstance(kept.get("title"), str):
        del kept["title"]
    if isinstance(words := kept.get("description"), str):
        kept["description"] = _EMPTY_DEFAULT.sub("", words)
    return {key: part for key, part in kept.items() if part != ""}
