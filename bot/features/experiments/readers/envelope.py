"""Where a webhook's results are to go. That is in the body, so that the signature covers it."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass

from bot.features.experiments.readers.cells import Unreadable

FIELDS = ("decision", "channel")
_LINE = re.compile(rf"(?i)\s*# *({'|'.join(FIELDS)}|run) *[:=] *([^\n]*)\n")


@dataclass(frozen=True)
class Envelope:
    text: str
    decision: str | None = None
    channel: str | None = None
    run: str | None = None
    """A name for results that have none."""


def opened(text: str) -> Envelope:
    fields: dict[str, str] = {}
    while line := _LINE.match(text):
        fields[line[1].lower()], text = line[2].strip(), text[line.end() :]
    body, fault = None, ""
    with suppress(RecursionError):
        try:
            body = json.loads(text) if text.lstrip().startswith("{") else None
        except ValueError as error:
            fault = f" It is not one valid JSON object either: {error}."
    if isinstance(body, dict) and not fields.keys() & FIELDS:
        fields |= {name: str(body.pop(name)) for name in FIELDS if name in body}
        if "results" in body and isinstance(body.get("run"), str):
            fields["run"] = body.pop("run")
        inner = body["results"] if isinstance(body.get("results"), str) or list(body) == ["results"] else body
        text = inner if isinstance(inner, str) else json.dumps(inner)
    if not any(map(fields.get, FIELDS)):
        raise Unreadable(
            "The body names no decision or channel. Begin it with the line “# decision: EXP-001”, or give a "
            f"JSON object the key “decision” or “channel”.{fault}"
        )
    return Envelope(text, **fields)
