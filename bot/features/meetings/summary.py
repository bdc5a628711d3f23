"""The rule by which a sentence of a meeting's summary is withheld.

A sentence rests on the items with which it shares a line. It is withheld for as long as one of those is
wrong, or says something other than it did when the sentence was written.
"""

import calendar
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from sqlalchemy import select

from agents.interfaces.memory import R
from agents.knowledge.page_reader import Unreadable, parse
from agents.meetings.claims import name_words
from agents.records import Record
from agents.records.item import Item
from agents.records.minutes import Action, Closure, Minutes, Sentence
from agents.records.publication import Publication
from agents.requirements.evidence_checker import Support
from agents.text import counted
from agents.text.dates import written
from agents.text.speech import substance
from bot.engine.card_views import CardView, CardViews
from bot.engine.policy import Policy
from bot.engine.run import Run
from bot.features.meetings import glossary
from bot.store import records
from bot.store.links import was_approved
from bot.store.tables import RecordRow, RevisionRow


@dataclass(frozen=True)
class Doubt:
    """An item that no longer stands as it was drafted."""

    lines: frozenset[int]
    reassigned: tuple[Action, Action] | None = None
    """The action as drafted and as it is, if its statement stands."""

    def touches(self, sentence: Sentence) -> bool:
        if not sentence.rests_on(self.lines):
            return False
        return not self.reassigned or _states_what_changed(sentence.text, *self.reassigned)


class SummaryPolicy(Policy):
    kinds = (Minutes,)

    def withheld(self, run: Run) -> Iterator[tuple[RecordRow, Sequence[str]]]:
        doubts = list(_doubts(run))
        for row in run.records.values():
            if row.kind == Minutes.kind:
                yield row, [sentence.text for sentence in _withheld(run, row, doubts)]

    def fingerprint(self, run: Run) -> Sequence[object]:
        rows = (row for row in run.records.values() if row.kind == Minutes.kind and was_approved(row))
        return [withheld for row in rows if (withheld := row.withheld_from(row.reviews[-1]))]


def withheld_notice(card_view: CardView) -> str:
    """Return how much of the summary is withheld and where to read it, or nothing if none is."""
    if not card_view.withheld:
        return ""
    return f"{counted(len(card_view.withheld), 'sentence')} withheld as possibly untrue. See ⋯ → Edit."


def _withheld(run: Run, row: RecordRow, doubts: Sequence[Doubt]) -> Iterator[Sentence]:
    cited = [sentence for minutes in _live_revisions(run, row, Minutes) for sentence in minutes.cited]
    published = _published_words(run, row) if any(one.lines is None for one in cited) else None
    for sentence in cited:
        if sentence.lines is None and run.row.state == "forgotten":
            stands = False  # There is no telling which of its meeting's items were wrong.
        elif sentence.lines is None and published is not None:
            stands = " ".join(sentence.text.split()) in published
        else:
            stands = sentence.lines != () and not any(doubt.touches(sentence) for doubt in doubts)
        if not stands:
            yield sentence


def _published_words(run: Run, minutes: RecordRow) -> str | None:
    """Return the summary and the points in the minutes' file, or None if they have no file."""
    held = map(run.read, run.records.values())
    files = (file for one in held if isinstance(one, Publication) for file in one.files)
    for file in files:
        if file.id == minutes.name:
            with suppress(Unreadable):
                fields = parse(file.text).fields
                return " ".join(" ".join((fields["summary"], *fields["points"])).split())
    return None


def _doubts(run: Run) -> Iterator[Doubt]:
    items = [row for row in run.records.values() if isinstance(run.read(row), Item | Closure)]
    verdicts = _verdicts(run, [row for row in items if row.state == "aside"])
    for row in items:
        verdict = verdicts[row.name].verdict if row.name in verdicts else None
        is_wrong = row.state == "rejected" or verdict in ("unsupported", "dropped later")
        if not (is_wrong or row.author or row.assigned_by):
            continue
        drafted = _first_revision(run, row) if row.author or row.assigned_by else run.read(row)
        twins = (run.read(run.records[name]) for name in _twins(row.name, verdicts))
        lines = frozenset(said.line for item in (drafted, *twins) for said in item.evidence)
        for now in _live_revisions(run, row, Record):
            if is_wrong or _is_reworded(run, drafted, now):
                yield Doubt(lines)
            elif isinstance(drafted, Action) and isinstance(now, Action):
                yield Doubt(lines, (drafted.dated(run.row.held), now.dated(run.row.held)))


def _verdicts(run: Run, rows: Sequence[RecordRow]) -> dict[str, Support]:
    """Return what the evidence check found of these drafts, by id."""
    if not rows:
        return {}
    card_views = CardViews(run)
    notes = ((row.name, note) for row in rows for note in card_views.undecided(row).notes.values())
    return {name: note for name, note in notes if isinstance(note, Support)}


def _twins(name: str, verdicts: dict[str, Support]) -> list[str]:
    """Return the drafts that were set aside for making this one's point, or that of one of those."""
    found = [name]
    for survivor in found:
        found += [twin for twin, note in verdicts.items() if note.survivor == survivor and twin not in found]
    return found[1:]


def _first_revision(run: Run, row: RecordRow) -> Record:
    query = select(RevisionRow.body).filter_by(record_id=row.id).order_by(RevisionRow.id).limit(1)
    return type(run.read(row)).model_validate(run.session.scalars(query).one())


def _live_revisions(run: Run, row: RecordRow, kind: type[R]) -> list[R]:
    """Return the record as its card has it, and as it was approved if an edit of that is waiting."""
    found = [run.read(row)]
    if was_approved(row) and (approved := row.reviews[-1].hash) != row.hash:
        past = records.revision(run.session, row, approved)
        found += [type(found[0]).model_validate(past.body)] if past else []
    return [one for one in found if isinstance(one, kind)]


def _is_reworded(run: Run, drafted: Record, now: Record) -> bool:
    """Return whether the statement has changed in more than the spelling of the glossary's terms."""
    before, after = (" ".join(item.card().text.split()) for item in (drafted, now))
    terms = glossary.terms(run.session, run.row.channel) if before != after else []
    return glossary.respelled(before, terms) != glossary.respelled(after, terms)


def _states_what_changed(text: str, was: Action, now: Action) -> bool:
    """Return whether a sentence names an owner or a deadline that the action no longer has."""
    words = substance(text.replace("’", "'").replace("'s", ""))
    before, after = (name_words(one.owner.name) if one.owner else set() for one in (was, now))
    if words & (before - after):
        return True
    if not was.due or was.due == now.due:
        return False
    said = (substance(was.due_said or "") - {"by", "before"}) | {calendar.day_name[was.due.weekday()].lower()}
    return bool(words & said) or any((was.due.month, was.due.day) in one.readings for one in written(text))
