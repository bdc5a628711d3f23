"""Validates the bot's messages and views as Slack does, and gives their blocks and controls ids."""

import copy
import hashlib
import json
from collections import Counter

from pydantic import ValidationError

from bot.local import blockkit
from bot.local.errors import SlackError
from bot.local.models import Json

MAX_TEXT = 4_000
MAX_MESSAGE = 13_000
"""Slack does not say what it counts. This counts the blocks' whole JSON, which is the strictest reading."""
MAX_VIEW = 250_000
LAYOUTS: dict[str, type[blockkit.View]] = {"modal": blockkit.Modal, "home": blockkit.Home}


def content(given: Json) -> Json:
    """Return a message's text and blocks, or raise Slack's error for them."""
    text, blocks = str(given.get("text") or ""), decoded(given.get("blocks") or [], "invalid_blocks_format")
    if not isinstance(blocks, list):
        raise SlackError("invalid_blocks_format")
    if not (text.strip() or blocks):
        raise SlackError("no_text")
    if len(text) > MAX_TEXT:
        raise SlackError("msg_too_long")
    _check(blockkit.Message, {"blocks": blocks}, "invalid_blocks")
    if _size(blocks) > MAX_MESSAGE:
        raise SlackError("msg_blocks_too_long")
    return {"text": text, "blocks": _with_ids(blocks)}


def view(given: object, kind: str) -> Json:
    """Return a modal or a Home tab, or raise Slack's error for it."""
    layout = decoded(given, "invalid_arguments")
    if not isinstance(layout, dict):
        raise SlackError("invalid_arguments", "[ERROR] must provide an object [json-pointer:/view]")
    _check(LAYOUTS[kind], layout, "invalid_arguments")
    if _size(layout) > MAX_VIEW:
        raise SlackError("view_too_large")
    return layout | {"blocks": _with_ids(layout["blocks"])}


def decoded(value: object, code: str) -> object:
    """Decode an argument that a form has carried as JSON text. Raise `code` if it is not JSON."""
    try:
        return json.loads(value) if isinstance(value, str) else value
    except ValueError:
        raise SlackError(code) from None


def controls(block: Json) -> list[Json]:
    if block["type"] == "actions":
        return list(block["elements"])
    return [block[place] for place in ("accessory", "element") if place in block]


def faults(shape: type[blockkit.Strict], given: Json) -> list[tuple[str, str]]:
    """Return each validation error as a JSON pointer and a message."""
    try:
        shape.model_validate(given)
    except ValidationError as error:
        return [(f"/{'/'.join(map(str, one['loc']))}", one["msg"]) for one in error.errors()]
    return []


def _check(shape: type[blockkit.Strict], given: Json, code: str) -> None:
    if found := faults(shape, given):
        raise SlackError(code, *(f"[ERROR] {why} [json-pointer:{where}]" for where, why in found))


def _size(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False, separators=(",", ":")))


def _with_ids(blocks: list[Json]) -> list[Json]:
    """Fill in missing ids. They come from content, so the page recognises a block that has not changed."""
    blocks, seen = [copy.deepcopy(block) for block in blocks], Counter[str]()
    for block in blocks:
        digest = hashlib.sha256(json.dumps(block).encode()).hexdigest()[:8]
        seen[digest] += 1
        block.setdefault("block_id", f"b{digest}.{seen[digest]}")
        for index, control in enumerate(controls(block)):
            control.setdefault("action_id", f"a{digest}.{index}")
    return blocks
