"""Modal inputs, and the Edit form that a record's editable fields make."""

import datetime as dt
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args, get_origin

from pydantic import ValidationError

from agents.interfaces.tracker import Choice
from agents.records import Person, Record
from agents.records.transcript import masked_quotes
from agents.text.credentials import masked
from bot.engine.amend import editable, require_plausible
from bot.engine.run import Refused
from bot.slack import blocks as b
from bot.slack.blocks import Block
from bot.slack.members import Members

NONE = "-"
BOX = 3000
"""The most characters that Slack lets a box hold."""
MENU = 100
"""The most options that Slack lets a menu have."""
PIECE = 2500
"""What a longer text puts in each of its boxes, which leaves room to type."""
CHECKBOXES = 10
"""The most that Slack lets one field have."""
QUOTES = "quotes"
Values = dict[str, str | None]


class Invalid(Refused):
    """Shown under this field of the modal."""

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


def text_box(initial: str | None = None, multiline: bool = False, limit: int = BOX) -> Block:
    return {
        "type": "plain_text_input",
        "multiline": multiline,
        "initial_value": masked(initial) if initial else None,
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
    """By field name, with None for what was left empty. Several choices are joined by commas."""
    values: Values = {}
    for name, block in view["state"]["values"].items():
        state = block["value"]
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


def require_plausible_dates(view: Mapping[str, Any]) -> None:
    for name, block in view["state"]["values"].items():
        if picked := block["value"].get("selected_date"):
            try:
                require_plausible(dt.date.fromisoformat(picked))
            except ValueError:
                raise Invalid(name, "That is not a date. Pick one from the calendar.") from None
            except Refused as why:
                raise Invalid(name, str(why)) from None


def explained(error: ValidationError, values: Values, usual: str) -> dict[str, str]:
    """What is wrong in plain words, by the field to show it under. `usual` takes what belongs to none."""
    said: dict[str, str] = {}
    for fault in error.errors():
        name = str(fault["loc"][0]) if fault["loc"] else usual
        said.setdefault(name if name in values else usual, _in_plain_words(fault))
    return said


def _in_plain_words(fault: Mapping[str, Any]) -> str:
    limits, given = fault.get("ctx", {}), fault["input"]
    # A location that ends in a number is one line of a box that takes several.
    line = fault["loc"][-1] if fault["loc"] else None
    what = f"Line {line + 1}" if isinstance(line, int) else "This"
    match fault["type"]:
        case "criterion" | "choice":  # Our own words.
            return f"{fault['msg'].removesuffix('.')}."
        case "string_too_long":
            return f"{what} may have {limits['max_length']:,} characters, and it has {len(given):,}."
        case "too_long":
            return f"This may have {limits['max_length']:,} lines, and it has {len(given):,}."
        case kind if kind == "missing" or not given:
            return f"{what} can't be left empty."
        case _:
            return f"{what} isn't something I can use here. Check it, and try again."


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
    def lines(self) -> bool:
        return any(get_origin(one) is tuple for one in self.types)

    @property
    def from_data(self) -> bool:
        return Choice in self.types or tuple[Choice, ...] in self.types

    @property
    def choices(self) -> list[str]:
        return [choice for one in self.types if get_origin(one) is Literal for choice in get_args(one)]


def edit_fields(record: Record) -> Iterator[Block]:
    for name, mark in editable(type(record)).items():
        shape, value = _Shape.of(record, name), getattr(record, name)
        if Person in shape.types:
            yield from _person_fields(name, mark.label, value)
        elif shape.from_data:
            yield from (_choice_field(block, choice) for block, choice in _choices(name, value).items())
        elif dt.date in shape.types:
            picker = {"type": "datepicker", "initial_date": value and value.isoformat()}
            yield field(name, mark.label, picker, shape.optional)
        elif shape.choices:
            options = ({NONE: "Not set"} if shape.optional else {}) | {one: one for one in shape.choices}
            yield field(name, mark.label, menu(options, value or NONE))
        elif bool in shape.types:
            yield field(name, mark.label, menu({"yes": "Yes", "no": "No"}, "yes" if value else "no"))
        elif shape.lines:
            text = "\n".join(map(_one_line, value))
            yield from _text_fields(name, mark.label, text, True, optional=True, hint="One per line.")
        else:
            yield from _text_fields(name, mark.label, value or "", mark.multiline, shape.optional)
    yield from _quote_fields(record)


def _quote_fields(record: Record) -> Iterator[Block]:
    options = [
        {"text": b.plain(b.clip(f"“{one.quote}”", 75)), "value": str(place)}
        for place, one in enumerate(masked_quotes(record.evidence))
    ]
    for first in range(0, len(options), CHECKBOXES):
        boxes = {"type": "checkboxes", "options": options[first : first + CHECKBOXES]}
        label = "More quotes to remove" if first else "Quotes to remove"
        yield field(f"{QUOTES}.{first}", label, boxes, optional=True)


def _choices(name: str, value: Choice | tuple[Choice, ...] | None) -> dict[str, Choice]:
    if isinstance(value, Choice):
        return {name: value}
    return {f"{name}.{choice.id}": choice for choice in value or ()}


def _choice_field(name: str, choice: Choice) -> Block:
    """Slack is told that it is optional, so that a person can fill in some, and leave others for later."""
    hint = "Required." if choice.required else None
    if 0 < len(choice.options) < MENU:
        unset = {} if choice.required and choice.value else {NONE: "Not set"}
        options = unset | {option.id: option.name for option in choice.options}
        return field(name, choice.label, menu(options, choice.value or NONE))
    if choice.holds == "date":
        return field(name, choice.label, {"type": "datepicker", "initial_date": choice.value}, True, hint)
    if choice.options:
        hint = f"Type its name, such as “{b.clip(choice.options[0].name, 75)}”. There are too many to list."
    return field(name, choice.label, text_box(choice.shown), True, hint)


def _chosen(choice: Choice, given: str | None) -> Choice:
    if 0 < len(choice.options) < MENU:
        return choice.set_to(None if given == NONE else given)
    if given == choice.shown:
        return choice
    named = {option.name.casefold(): option.id for option in choice.options}
    return choice.set_to(given and named.get(given.casefold(), given))


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _boxes(name: str, text: str) -> dict[str, str]:
    """The text by the boxes that hold it, cut at the end of a line or a word. Joined, they are all of it."""
    text, pieces = masked(text), list[str]()
    while len(text) > (PIECE if pieces else BOX):
        cut = text.rfind("\n", 0, PIECE) + 1 or text.rfind(" ", 0, PIECE) + 1 or PIECE
        pieces.append(text[:cut])
        text = text[cut:]
    return {f"{name}.{n}" if n else name: piece for n, piece in enumerate([*pieces, text])}


def _text_fields(
    name: str, label: str, text: str, multiline: bool, optional: bool, hint: str | None = None
) -> Iterator[Block]:
    for box, piece in _boxes(name, text).items():
        # A box of one line would drop the line breaks.
        element = text_box(piece.strip(), multiline or "\n" in piece.strip())
        if box == name:
            yield field(box, label, element, optional, hint)
        else:
            yield field(box, f"{label}, continued", element, optional=True)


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


def changes(record: Record, values: Values, members: Members, channel: str) -> dict[str, Any]:
    result: dict[str, Any] = {}
    for name in editable(type(record)):
        shape, value = _Shape.of(record, name), values.get(name)
        if Person in shape.types:
            result[name] = _person(getattr(record, name), name, values, members, channel)
        elif shape.from_data:
            shown = _choices(name, getattr(record, name))
            chosen = tuple(_chosen(choice, values.get(block)) for block, choice in shown.items())
            result[name] = next(iter(chosen), None) if Choice in shape.types else chosen
        elif dt.date in shape.types:
            result[name] = value and dt.date.fromisoformat(value)
        elif shape.choices:
            result[name] = None if value == NONE else value
        elif bool in shape.types:
            result[name] = value == "yes"
        elif shape.lines:
            result[name] = _lines(getattr(record, name), name, values)
        else:
            was = getattr(record, name)
            typed = _typed(was or "", name, values)
            result[name] = was if typed is None else typed or (None if shape.optional else "")
    ticked = ",".join(value or "" for name, value in values.items() if name.startswith(f"{QUOTES}."))
    removed = [int(place) for place in ticked.split(",") if place]
    return result | ({"without_quotes": removed} if removed else {})


def _typed(shown: str, field: str, values: Values) -> str | None:
    """None if the boxes were left as they were shown. Each comes back without the space around it."""
    boxes = [(piece, values.get(box) or "") for box, piece in _boxes(field, shown).items()]
    if all(now.splitlines() == piece.strip().splitlines() for piece, now in boxes):
        return None
    return "".join(
        piece.removesuffix(piece.lstrip()) + now + piece.removeprefix(piece.rstrip())
        for piece, now in boxes
        if now
    ).strip()


def _lines(was: tuple[str, ...], field: str, values: Values) -> tuple[str, ...]:
    typed = _typed("\n".join(map(_one_line, was)), field, values)
    if typed is None:
        return was
    untouched = {_one_line(one): one for one in was}
    return tuple(untouched.get(line, line) for line in map(str.strip, typed.splitlines()) if line)


def _person(was: Person | None, field: str, values: Values, members: Members, channel: str) -> Person | None:
    """The name and the Slack user must agree, so whichever was left alone follows the other."""
    name, user = values.get(field), values.get(f"{field}.user")
    renamed, repicked = name != (was and was.name), user != (was and was.user)
    if repicked and user:
        if not name or not (renamed or values.get(f"{field}.remember")):
            name = next(iter(members.users.get(user).names), user)
        return Person(name=name, user=user)
    if not name:
        return None
    return Person(name=name, user=members.user_named(channel, name) if renamed else user)
