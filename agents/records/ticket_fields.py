"""A tracker's fields, and how code fills them in. What a meeting did not settle stays empty."""

import datetime as dt
import re
from collections.abc import Sequence

from pydantic import BaseModel

from agents.records import Choice, Option
from agents.records.requirement import Level

TYPES = {
    "functional requirement": ("story", "user story", "new feature", "feature", "requirement", "task"),
    "non-functional requirement": ("task", "improvement", "requirement", "story", "user story"),
    "action": ("task",),
    "bug": ("bug", "defect", "task"),
}
LAST_RESORTS = ("epic", "initiative", "bug", "incident")
SCALES = (
    ("p0", "p1", "p2"),
    ("highest", "medium", "low"),
    ("blocker", "major", "minor"),
    ("high", "medium", "low"),
)
"""The names for P0, P1 and P2. P1 is the usual level, so it goes in the middle."""


PRIORITY, ASSIGNEE, DUE = "priority", "assignee", "duedate"
"""The ids of the fields that a meeting can give a value for."""
PARENT, LABELS = "parent", "labels"
"""The ids of two fields that only people fill in: an issue's key, and names with commas between them."""

ASSIGNEE_FIELD = Choice(id=ASSIGNEE, label="Assignee", holds="user", open=True)


def parent_field(pattern: str, example: str, label: str = "Parent") -> Choice:
    return Choice(id=PARENT, label=label, open=True, pattern=pattern, hint=f"Type a key, such as {example}.")


def labels_field(longest: int = 50, spaces: bool = True) -> Choice:
    one = rf"[^, ][^,{'' if spaces else ' '}]{{0,{longest - 1}}}"
    hint = f"Put commas between them. Each may have {longest} characters{'' if spaces else ', and no space'}."
    return Choice(id=LABELS, label="Labels", pattern=rf"{one}(, ?{one})*,?", hint=hint)


class Form(BaseModel, frozen=True):
    """What a tracker asks of one type of issue, beside its title and description."""

    type: Option | None = None
    """The type, or None where issues have no types."""
    fields: tuple[Choice, ...] = ()
    """The fields that are required and have no default, and any of the five that are named above."""
    labelled: bool = True
    """Whether a new issue can be given labels."""
    parent_as: str = PARENT
    """The tracker's own id for the parent's field."""


def type_for(nature: str, forms: Sequence[Form]) -> Choice | None:
    if not (types := tuple(form.type for form in forms if form.type)):
        return None
    named = {one.name.casefold(): one for one in types}
    fitting = [named[name] for name in TYPES[nature] if name in named]
    others = sorted(types, key=lambda one: one.name.casefold() in LAST_RESORTS)
    return Choice(id="issuetype", label="Type", options=types, value=[*fitting, *others][0].id, required=True)


def proposed(form: Form, level: Level | None, assignee: Option | None, due: dt.date | None) -> Form:
    """Fill in a form, leaving out an optional due date that stays empty."""
    fields = []
    for one in form.fields:
        if one.id == PRIORITY and level and one.options:
            fields.append(one.set_to(priority_for(level, one.options).id))
        elif one.id == ASSIGNEE and assignee:
            fields.append(one.model_copy(update={"options": (assignee,), "value": assignee.id}))
        elif one.id == DUE and due:
            fields.append(one.set_to(due.isoformat()))
        elif one.required or one.id != DUE:
            fields.append(one)
    return form.model_copy(update={"fields": tuple(fields)})


def with_name(assignee: Choice, people: Sequence[Option]) -> Choice:
    """Return the field with the account and name of the one person whom its value means, if there is one."""
    if not assignee.value:
        return assignee
    known, typed = {one.id: one for one in (*people, *assignee.options)}, assignee.value.removeprefix("@")
    named = [one for one in known.values() if one.name.casefold().split() == typed.casefold().split()]
    person = known.get(typed) or (named[0] if len(named) == 1 else None)
    found = {"options": (person,), "value": person.id} if person else {"value": typed}
    return assignee.model_copy(update=found)


def priority_for(level: Level, options: Sequence[Option]) -> Option:
    """Return the tracker's priority for a level.

    It goes by name if the scale is a known one, and is otherwise the top, the middle, or the one below the
    middle.
    """
    rank = int(level[1])
    named = {re.split(r"\W", one.name.casefold())[0]: one for one in reversed(options)}
    if scale := next((scale for scale in SCALES if set(scale) <= set(named)), None):
        return named[scale[rank]]
    middle = max(1, (len(options) - 1) // 2)
    return options[min((0, middle, middle + 1)[rank], len(options) - 1)]
