"""Turns a ticket into the body of a request that creates or updates its issue in Jira."""

from collections.abc import Sequence

from agents.records import Choice
from agents.records.ticket import Ticket
from agents.records.ticket_fields import LABELS, PARENT, PRIORITY
from bot.integrations.http import Json
from bot.integrations.jira import replies
from bot.integrations.jira.people import People
from bot.integrations.ticket_text import WIKI, summary, values

_WRAPPED = {
    "group": "name",
    "issuelink": "key",
    "project": "key",
    "timetracking": "originalEstimate",
    "component": "name",
    "version": "name",
    "option": "value",
}
"""For each type of field whose value is sent inside an object, the name that it goes under."""


def to_create(ticket: Ticket, label: str, people: People) -> Json:
    fields = {
        "project": {"key": people.project},
        **({LABELS: [label, *ticket.tags, *ticket.labels]} if ticket.form.labelled else {}),
        **_fields(ticket, [field for field, value in values(ticket).items() if value], people),
        "description": WIKI.part(ticket),
    }
    return {"fields": fields}


def to_update(ticket: Ticket, present: Json, people: People) -> Json:
    """`present` has the issue's description, labels and parent."""
    before = present.get("description") or ""
    # An issue can't be without a priority once it has one.
    changed = [field for field, value in WIKI.changed(before, ticket).items() if value or field != PRIORITY]
    fields = _fields(ticket, changed, people) | {"description": WIKI.rewritten(before, ticket)}
    steps: Json = {}
    if WIKI.leaves_parent(before, ticket, replies.parent(present, ticket.form)):
        if ticket.form.parent_as == PARENT:
            steps[PARENT] = [{"set": {"none": True}}]
        else:
            fields[ticket.form.parent_as] = None
    added, removed = WIKI.relabelled(before, ticket, present.get(LABELS) or ())
    if ticket.form.labelled and (added or removed):
        steps[LABELS] = [*({"add": one} for one in added), *({"remove": one} for one in removed)]
    return {"fields": fields} | ({"update": steps} if steps else {})


def names(ticket: Ticket) -> dict[str, str]:
    """Return what people call each field, by its id in Jira."""
    labels = {one.id: one.label for one in filter(None, (ticket.type, *ticket.fields))}
    return labels | {"summary": "Title", ticket.form.parent_as: labels.get(PARENT, "Parent")}


def _fields(ticket: Ticket, wanted: Sequence[str], people: People) -> Json:
    choices = {choice.id: choice for choice in filter(None, (ticket.type, *ticket.fields))}
    sent = {field: _value(choices[field], people) if field in choices else None for field in wanted}
    if sent.pop(PARENT, None):
        # Cloud's parent is an object, and Data Center's Epic Link is a bare key.
        key, field = choices[PARENT].value, ticket.form.parent_as
        sent[field] = {"key": key} if field == PARENT else key
    return sent | {"summary": summary(ticket.title)}


def _value(choice: Choice, people: People) -> object:
    value: object = choice.value
    if choice.value is None:
        return [] if choice.many else None
    if choice.holds == "user":
        known = choice.value in (one.id for one in choice.options)
        value = people.reference((not known and people.account_named(choice.value)) or choice.value)
    elif choice.options:
        value = {"id": choice.value}
    elif choice.holds == "number":
        value = float(choice.value) if "." in choice.value else int(choice.value)
    elif choice.holds in _WRAPPED:
        value = {_WRAPPED[choice.holds]: choice.value}
    return [value] if choice.many else value
