"""The inputs of a modal: drawing them, reading what was submitted, and explaining what is wrong with it."""

import datetime as dt
from collections.abc import Collection, Mapping
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_core.core_schema import ErrorType

from agents.text.credentials import masked
from bot.engine.editable import require_plausible
from bot.engine.run import Refused
from bot.slack import blocks as b
from bot.slack.blocks import Block

NONE = "-"
"""The value of a menu's option for no choice."""
BOX_LIMIT = 3000
"""The most characters that Slack allows in a text box."""
CHECKBOX_LIMIT = 10
"""The most checkboxes that Slack allows in one field."""
Values = dict[str, str | None]


class Invalid(Refused):
    """A refusal that is shown under one field of the modal."""

    def __init__(self, field: str, why: str) -> None:
        super().__init__(why)
        self.field = field


def field(name: str, label: str, element: Block, optional: bool = False, hint: str | None = None) -> Block:
    element = {key: value for key, value in element.items() if value is not None} | {"action_id": "value"}
    block = {
        "type": "input",
        "block_id": name,
        "label": b.plain(label),
        "element": element,
        "optional": optional,
    }
    return block | ({"hint": b.plain(hint)} if hint else {})


def text_box(initial: str | None = None, multiline: bool = False, limit: int = BOX_LIMIT) -> Block:
    return {
        "type": "plain_text_input",
        "multiline": multiline,
        "initial_value": masked(initial) if initial else None,
        "max_length": limit,
    }


def menu(options: Mapping[str, str], initial: str | None = None) -> Block:
    """Draw a menu. `options` maps each value to its label."""
    choices = {
        value: {"text": b.plain(b.clip(label, 75)), "value": value} for value, label in options.items()
    }
    return {
        "type": "static_select",
        "options": list(choices.values()),
        "initial_option": choices.get(initial or ""),
    }


def checkboxes(options: Mapping[str, str], initial: Collection[str] = ()) -> Block:
    """Draw up to `CHECKBOX_LIMIT` boxes. `options` maps each value to its label."""
    boxes = menu(options)["options"]
    chosen = [box for box in boxes if box["value"] in initial]
    return {"type": "checkboxes", "options": boxes, "initial_options": chosen or None}


def ticked(values: Values, name: str) -> list[str]:
    """Return what is ticked in a list of boxes that is spread over the fields `name.…`."""
    given = (value for key, value in values.items() if value and key.startswith(f"{name}."))
    return [one for value in given for one in value.split(",")]


def submitted(view: Mapping[str, Any]) -> Values:
    """Return each field's value, or None if it was left empty. Several choices are joined by commas."""
    values: Values = {}
    for name, state in _field_states(view).items():
        options = [one] if (one := state.get("selected_option")) else state.get("selected_options") or []
        given = (
            state.get("value")
            or state.get("selected_date")
            or state.get("selected_user")
            or state.get("selected_time")
            or ",".join(option["value"] for option in options)
        )
        values[name] = (given or "").strip() or None
    return values


def _field_states(view: Mapping[str, Any]) -> dict[str, Any]:
    """Return what each field holds. Slack also reports the pickers that are outside a form's fields."""
    return {name: block["value"] for name, block in view["state"]["values"].items() if "value" in block}


def require_plausible_dates(view: Mapping[str, Any]) -> None:
    for name, state in _field_states(view).items():
        if picked := state.get("selected_date"):
            try:
                require_plausible(dt.date.fromisoformat(picked))
            except ValueError:
                raise Invalid(name, "That is not a date. Pick one from the calendar.") from None
            except Refused as why:
                raise Invalid(name, str(why)) from None


def explained(error: ValidationError, values: Values, usual: str) -> dict[str, str]:
    """Return what is wrong with each field, in plain words. Faults of no one field go under `usual`."""
    explanations: dict[str, str] = {}
    for fault in error.errors():
        name = str(fault["loc"][0]) if fault["loc"] else usual
        explanations.setdefault(name if name in values else usual, _in_plain_words(fault))
    return explanations


def _in_plain_words(fault: Mapping[str, Any]) -> str:
    limits, given = fault.get("ctx", {}), fault["input"]
    # A location that ends in a number is one line of a box that takes several.
    line = fault["loc"][-1] if fault["loc"] else None
    what = f"Line {line + 1}" if isinstance(line, int) else "This"
    match fault["type"]:
        case kind if kind not in get_args(ErrorType):  # One of our validators has worded it.
            return f"{fault['msg'].removesuffix('.')}."
        case "string_too_long":
            return f"{what} may have {limits['max_length']:,} characters, and it has {len(given):,}."
        case "too_long":
            return f"This may have {limits['max_length']:,} lines, and it has {len(given):,}."
        case kind if kind == "missing" or not given:
            return f"{what} can't be left empty."
        case _:
            return f"{what} isn't something I can use here. Check it, and try again."
