"""Modal inputs, and the Edit form that a record's editable fields make."""

import datetime as dt
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args, get_origin

from agents.records import Person, Record
from bot.engine.amend import editable
from bot.slack import blocks as b
from bot.slack.blocks import Block
from bot.slack.roster import Roster

NONE = "-"
Values = dict[str, str | None]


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


def text_box(initial: str | None = None, multiline: bool = False, limit: int = 3000) -> Block:
    return {
        "type": "plain_text_input",
        "multiline": multiline,
        "initial_value": initial or None,
        "max_length": limit,
    }


def menu(options: Mapping[str, str], initial: str | None = None) -> Block:
    """From values to their labels."""
    choices = {
        value: {"text": b.plain(b.clip(label, 75)), "value": value} for value, label in options.items()
    }
    return {
        "type": "static_select",
        "options": list(choices.values()),
        "initial_option": choices.get(initial or ""),
    }


def submitted(view: Mapping[str, Any]) -> Values:
    """By field name, with None for what was left empty."""
    values: Values = {}
    for name, block in view["state"]["values"].items():
        state = block["value"]
        option = state.get("selected_option") or (state.get("selected_options") or [{}])[0]
        given = (
            state.get("value")
            or state.get("selected_date")
            or state.get("selected_user")
            or option.get("value")
        )
        values[name] = (given or "").strip() or None
    return values


@dataclass(frozen=True)
class _Shape:
    types: Sequence[Any]

    @classmethod
    def of(cls, record: Record, name: str) -> "_Shape":
        annotation = type(record).model_fields[name].annotation
        return cls(get_args(annotation) if type(None) in get_args(annotation) else (annotation,))

    @property
    def optional(self) -> bool:
        return type(None) in self.types

    @property
    def choices(self) -> list[str]:
        return [choice for one in self.types if get_origin(one) is Literal for choice in get_args(one)]


def edit_fields(record: Record) -> Iterator[Block]:
    for name, mark in editable(type(record)).items():
        shape, value = _Shape.of(record, name), getattr(record, name)
        if Person in shape.types:
            yield from _person_fields(name, mark.label, value)
        elif dt.date in shape.types:
            picker = {"type": "datepicker", "initial_date": value and value.isoformat()}
            yield field(name, mark.label, picker, shape.optional)
        elif shape.choices:
            options = ({NONE: "Not set"} if shape.optional else {}) | {one: one for one in shape.choices}
            yield field(name, mark.label, menu(options, value or NONE))
        else:
            yield field(name, mark.label, text_box(value, mark.multiline), shape.optional)


def _person_fields(name: str, label: str, person: Person | None) -> Iterator[Block]:
    yield field(name, label, text_box(person.name if person else None, limit=200), optional=True)
    picker = {"type": "users_select", "initial_user": person and person.user}
    yield field(f"{name}.user", f"{label} in Slack", picker, optional=True)
    if person:
        option = {"text": b.plain(f"“{b.clip(person.name, 40)}” always means this person"), "value": "yes"}
        box = {
            "type": "checkboxes",
            "options": [option],
            "initial_options": None if person.user else [option],
        }
        yield field(f"{name}.remember", "Remember in this channel", box, optional=True)


def changes(record: Record, values: Values, roster: Roster, channel: str) -> dict[str, Any]:
    result: dict[str, Any] = {}
    for name in editable(type(record)):
        shape, value = _Shape.of(record, name), values.get(name)
        if Person in shape.types:
            result[name] = _person(getattr(record, name), name, values, roster, channel)
        elif dt.date in shape.types:
            result[name] = value and dt.date.fromisoformat(value)
        elif shape.choices:
            result[name] = None if value == NONE else value
        else:
            result[name] = value if shape.optional else value or ""
    return result


def _person(was: Person | None, field: str, values: Values, roster: Roster, channel: str) -> Person | None:
    """The name and the Slack user must agree, so whichever was left alone follows the other."""
    name, user = values.get(field), values.get(f"{field}.user")
    renamed, repicked = name != (was and was.name), user != (was and was.user)
    if repicked and user:
        if not name or not (renamed or values.get(f"{field}.remember")):
            name = next(iter(roster.users.get(user).names), user)
        return Person(name=name, user=user)
    if not name:
        return None
    return Person(name=name, user=roster.user_named(channel, name) if renamed else user)
