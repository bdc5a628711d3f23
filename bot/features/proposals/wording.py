"""The lines in which a proposal's card shows a record, and what would change in it."""

import datetime as dt
from collections.abc import Iterable, Iterator

from agents.records import Fact, Person
from agents.records.minutes import Action
from agents.records.transcript import Evidence, credited, masked_quotes
from agents.text import clipped, clock, day
from bot.features.proposals.asking import Found

QUOTES = 3
LABELS = {"text": "Statement", "owner": "Owner", "due": "Due", "priority": "Priority"}


def statement(found: Found, before: str = "") -> Fact:
    return before, found.target.cite, f"  {found.record.card().text}"


def summary(found: Found, before: str = "") -> Fact:
    """Return the statement, with an action's owner and date."""
    facts = found.record.card().facts
    return *statement(found, before), "".join(f"  ·  {label}: {_named(value)}" for label, value in facts)


def spelled_value(name: str, value: object) -> str:
    """Return a field's value in words. A person is named and not mentioned, as nothing is theirs yet."""
    match value:
        case Person():
            return value.name if value.user else f"{value.name} (not matched to anyone in Slack)"
        case dt.date():
            return day(value)
        case None:
            return "nobody" if name == "owner" else "none"
    return f"“{value}”" if name == "text" else str(value)


def before_and_after(found: Found, name: str, value: object) -> Fact:
    suggested = (note.suggestion(name) for note in found.view.notes.values())
    was = getattr(found.record, name) or next(filter(None, suggested), None)
    before = spelled_value(name, was)
    if name == "due" and not was and isinstance(found.record, Action) and found.record.due_said:
        before = f"“{found.record.due_said}”"
    return (f"{LABELS[name]}: {before} → {spelled_value(name, value)}",)


def quotes(evidence: Iterable[Evidence]) -> Iterator[Fact]:
    for one in masked_quotes(list(evidence))[:QUOTES]:
        when = "" if one.start is None else f", {clock(one.start)}"
        yield (f"“{clipped(one.quote, 400)}” — {credited(one)}{when}",)


def whole_card(found: Found) -> Iterator[Fact]:
    """Yield all that a record's own card shows, which is what an approval needs."""
    view, card = found.view, found.view.card
    yield *statement(found), "".join(f"  ·  {label}" for label in card.labels)
    yield from ((point,) for point in card.points)
    yield from ((f"{section.title}: ", *fact) for section in card.sections for fact in section.facts)
    for label, value in card.facts:
        yield (f"{label}: {_named(value)}",)
    yield from quotes(view.record.evidence)
    for one in view.relations:
        yield (f"{one.label} {one.other}" + (f": {one.text}" if one.text else ""),)
    yield from ((f"⚠️ {warning}",) for warning in view.warnings)


def _named(value: str | Person) -> str:
    return value.name if isinstance(value, Person) else value
