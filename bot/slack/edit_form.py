"""The Edit form: an input for each of a record's editable fields, and the changes that a submission makes."""

import datetime as dt
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal, get_args, get_origin

from pydantic import ValidationError

from agents.records import Choice, Note, Person, Record
from agents.records.transcript import masked_quotes
from agents.text.credentials import masked
from bot.engine.editable import editable
from bot.slack import blocks as b
from bot.slack.blocks import Block
from bot.slack.forms import (
    BOX_LIMIT,
    CHECKBOX_LIMIT,
    NONE,
    Invalid,
    Values,
    explained,
    field,
    menu,
    text_box,
    ticked,
)
from bot.slack.members import Members

MENU_LIMIT = 100
"""The most options that Slack allows in a menu."""
OPTION_LIMIT = 150
"""The most characters in an option's value. What is typed for an open choice becomes one."""
PIECE_SIZE = 2500
"""The characters in each box of a text that needs several. It leaves room to type."""
QUOTES, TYPED = "quotes", "typed"


@dataclass(frozen=True)
class _FieldType:
    """A record field's annotation, which decides the input that it gets."""

    types: Sequence[Any]

    @classmethod
    def of(cls, record: Record, name: str) -> "_FieldType":
        annotation = type(record).model_fields[name].annotation
        return cls(get_args(annotation) if type(None) in get_args(annotation) else (annotation,))

    @property
    def optional(self) -> bool:
        return type(None) in self.types

    @property
    def is_lines(self) -> bool:
        return any(get_origin(one) is tuple for one in self.types)

    @property
    def is_choice(self) -> bool:
        return Choice in self.types or tuple[Choice, ...] in self.types

    @property
    def literals(self) -> list[str]:
        return [choice for one in self.types if get_origin(one) is Literal for choice in get_args(one)]


def edit_fields(record: Record, notes: Collection[Note] = ()) -> Iterator[Block]:
    for name, editing in editable(type(record)).items():
        field_type, value = _FieldType.of(record, name), getattr(record, name)
        if Person in field_type.types:
            yield from _person_fields(name, editing.label, value)
        elif field_type.is_choice:
            for block, choice in _choices(name, value).items():
                yield from _choice_fields(block, choice)
        elif dt.date in field_type.types:
            picker = {"type": "datepicker", "initial_date": value and value.isoformat()}
            yield field(name, editing.label, picker, field_type.optional)
        elif field_type.literals:
            options = ({NONE: _unset_label(name, notes)} if field_type.optional else {}) | {
                one: one for one in field_type.literals
            }
            yield field(name, editing.label, menu(options, value or NONE))
        elif bool in field_type.types:
            yield field(name, editing.label, menu({"yes": "Yes", "no": "No"}, "yes" if value else "no"))
        elif field_type.is_lines:
            text = "\n".join(map(_one_line, value))
            yield from _text_fields(name, editing.label, text, True, optional=True, hint="One per line.")
        else:
            yield from _text_fields(name, editing.label, value or "", editing.multiline, field_type.optional)
    yield from _quote_fields(record)


def _unset_label(name: str, notes: Collection[Note]) -> str:
    """Name the option that leaves a field unset, by what the card then shows.

    Preselecting the suggested value itself would make any edit overrule the checker, and drop its warnings.
    """
    return next((f"{value} (suggested)" for note in notes if (value := note.suggestion(name))), "Not set")


def _quote_fields(record: Record) -> Iterator[Block]:
    options = [
        {"text": b.plain(b.clip(f"“{one.quote}”", 75)), "value": str(place)}
        for place, one in enumerate(masked_quotes(record.evidence))
    ]
    for first in range(0, len(options), CHECKBOX_LIMIT):
        boxes = {"type": "checkboxes", "options": options[first : first + CHECKBOX_LIMIT]}
        label = "More quotes to remove" if first else "Quotes to remove"
        yield field(f"{QUOTES}.{first}", label, boxes, optional=True)


def _choices(name: str, value: Choice | tuple[Choice, ...] | None) -> dict[str, Choice]:
    if isinstance(value, Choice):
        return {name: value}
    return {f"{name}.{choice.id}": choice for choice in value or ()}


def _choice_fields(name: str, choice: Choice) -> Iterator[Block]:
    """Draw a choice. An open one has a menu of suggestions, if there are any, and a box for other values."""
    if not (choice.open and choice.options):
        yield _choice_field(name, choice)
        return
    present = {choice.value: choice.shown or choice.value} if choice.value else {}
    options = {NONE: "Not set"} | present | {option.id: option.name for option in choice.options}
    yield field(name, choice.label, menu(dict(islice(options.items(), MENU_LIMIT)), choice.value or NONE))
    box = text_box(limit=OPTION_LIMIT)
    yield field(f"{name}.{TYPED}", f"{choice.label}, if not listed", box, True, choice.hint)


def _choice_field(name: str, choice: Choice) -> Block:
    """Draw a choice. A required box is optional to Slack, so that a person can leave it for later."""
    hint = f"Required. {choice.hint}".strip() if choice.required else choice.hint
    if 0 < len(choice.options) < MENU_LIMIT:
        unset = {} if choice.required and choice.value else {NONE: "Not set"}
        options = unset | {option.id: option.name for option in choice.options}
        return field(name, choice.label, menu(options, choice.value or NONE))
    if choice.holds == "date":
        return field(name, choice.label, {"type": "datepicker", "initial_date": choice.value}, True, hint)
    if choice.options:
        hint = f"Type its name, such as “{b.clip(choice.options[0].name, 75)}”. There are too many to list."
    box = text_box(choice.shown, limit=OPTION_LIMIT if choice.open else BOX_LIMIT)
    return field(name, choice.label, box, True, hint)


def _chosen(choice: Choice, name: str, values: Values) -> Choice:
    """Return the choice as it was submitted, or raise Invalid for the input that is at fault."""
    box, given = f"{name}.{TYPED}", values.get(name)
    if typed := values.get(box):
        name, given = box, masked(typed)
    elif box in values or 0 < len(choice.options) < MENU_LIMIT:
        given = None if given == NONE else given
    elif given == choice.shown:
        return choice
    elif given:
        named = {option.name.casefold(): option.id for option in choice.options}
        given = named.get(given.casefold(), masked(given))
    try:
        return choice.set_to(given)
    except ValidationError as error:
        raise Invalid(name, explained(error, values, name)[name]) from None


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _boxes(name: str, text: str) -> dict[str, str]:
    """Split a text among as many boxes as it needs, at the ends of lines or words, losing nothing."""
    text, pieces = masked(text), list[str]()
    while len(text) > (PIECE_SIZE if pieces else BOX_LIMIT):
        cut = text.rfind("\n", 0, PIECE_SIZE) + 1 or text.rfind(" ", 0, PIECE_SIZE) + 1 or PIECE_SIZE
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
    """Turn a submitted Edit form into new values for the record's fields."""
    result: dict[str, Any] = {}
    for name in editable(type(record)):
        field_type, value = _FieldType.of(record, name), values.get(name)
        if Person in field_type.types:
            result[name] = _person(getattr(record, name), name, values, members, channel)
        elif field_type.is_choice:
            shown = _choices(name, getattr(record, name))
            chosen = tuple(_chosen(choice, block, values) for block, choice in shown.items())
            result[name] = next(iter(chosen), None) if Choice in field_type.types else chosen
        elif dt.date in field_type.types:
            result[name] = value and dt.date.fromisoformat(value)
        elif field_type.literals:
            result[name] = None if value == NONE else value
        elif bool in field_type.types:
            result[name] = value == "yes"
        elif field_type.is_lines:
            result[name] = _lines(getattr(record, name), name, values)
        else:
            was = getattr(record, name)
            typed = _typed(was or "", name, values)
            result[name] = was if typed is None else typed or (None if field_type.optional else "")
    removed = [int(place) for place in ticked(values, QUOTES)]
    return result | ({"without_quotes": removed} if removed else {})


def _typed(shown: str, field: str, values: Values) -> str | None:
    """Join a text's boxes again, or return None if they are unchanged. Each comes back stripped."""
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
    """Return the person. The name and the Slack user must agree, so the one left alone follows the other."""
    name, user = values.get(field), values.get(f"{field}.user")
    renamed, repicked = name != (was and was.name), user != (was and was.user)
    if repicked and user:
        if not name or not (renamed or values.get(f"{field}.remember")):
            name = next(iter(members.users.get(user).names), user)
        return Person(name=name, user=user)
    if not name:
        return None
    return Person(name=name, user=members.user_named(channel, name) if renamed else user)
