"""Takes in what the bot wants shown: refuses it as Slack would, or gives it the ids that Slack would."""

import copy
import hashlib
import json
from collections import Counter

from pydantic import ValidationError

from bot.local import blockkit
from bot.local.refusals import Refusal
from bot.local.things import Json

MAX_TEXT = 4_000
MAX_MESSAGE = 13_000
"""Slack does not say what it counts. This counts the blocks' whole JSON, which is the strictest reading."""
MAX_VIEW = 250_000
LAYOUTS: dict[str, type[blockkit.View]] = {"modal": blockkit.Modal, "home": blockkit.Home}


def content(given: Json) -> Json:
    """The text and blocks of a message."""
    text, blocks = str(given.get("text") or ""), decoded(given.get("blocks") or [], "invalid_blocks_format")
    if not isinstance(blocks, list):
        raise Refusal("invalid_blocks_format")
    if not (text.strip() or blocks):
        raise Refusal("no_text")
    if len(text) > MAX_TEXT:
        raise Refusal("msg_too_long")
    _check(blockkit.Message, {"blocks": blocks}, "invalid_blocks")
    if _size(blocks) > MAX_MESSAGE:
        raise Refusal("msg_blocks_too_long")
    return {"text": text, "blocks": _identified(blocks)}


def view(given: object, kind: str) -> Json:
    layout = decoded(given, "invalid_arguments")
    if not isinstance(layout, dict):
        raise Refusal("invalid_arguments", "[ERROR] must provide an object [json-pointer:/view]")
    _check(LAYOUTS[kind], layout, "invalid_arguments")
    if _size(layout) > MAX_VIEW:
        raise Refusal("view_too_large")
    return layout | {"blocks": _identified(layout["blocks"])}


def decoded(value: object, code: str) -> object:
    """A form carries structures as JSON text."""
    try:
        return json.loads(value) if isinstance(value, str) else value
    except ValueError:
        raise Refusal(code) from None


def controls(block: Json) -> list[Json]:
    if block["type"] == "actions":
        return list(block["elements"])
    return [block[place] for place in ("accessory", "element") if place in block]


def faults(shape: type[blockkit.Strict], given: Json) -> list[tuple[str, str]]:
    """Each with a JSON pointer to its place, and what is wrong there."""
    try:
        shape.model_validate(given)
    except ValidationError as error:
        return [(f"/{'/'.join(map(str, one['loc']))}", one["msg"]) for one in error.errors()]
    return []


def _check(shape: type[blockkit.Strict], given: Json, code: str) -> None:
    if found := faults(shape, given):
        raise Refusal(code, *(f"[ERROR] {why} [json-pointer:{where}]" for where, why in found))


def _size(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False, separators=(",", ":")))


def _identified(blocks: list[Json]) -> list[Json]:
    """Ids come from content, so a block that an update leaves alone is still the same to the page."""
    blocks, seen = [copy.deepcopy(block) for block in blocks], Counter[str]()
    for block in blocks:
        digest = hashlib.sha256(json.dumps(block).encode()).hexdigest()[:8]
        seen[digest] += 1
        block.setdefault("block_id", f"b{digest}.{seen[digest]}")
        for index, control in enumerate(controls(block)):
            control.setdefault("action_id", f"a{digest}.{index}")
    return blocks
