"""A record as a reviewer sees it: one revision, its notes and its warnings, under one hash."""

from collections import defaultdict
from dataclasses import astuple, dataclass, replace
from functools import cached_property

from agents.base import Checker
from agents.interfaces.memory import REPLACING
from agents.records import Card, Note, Person, Record, Weight, short_hash
from agents.records.item import Item
from agents.records.transcript import FROM_NOTES, masked_quotes
from agents.text import counted
from agents.text.credentials import MASK, masked
from bot.engine import private_mentions, relations
from bot.engine.relations import CardRelation
from bot.engine.run import DECIDED, STOPPED, Check, Refused, Run
from bot.routing import AnyAgent
from bot.store.links import was_approved
from bot.store.tables import RecordRow, ReviewRow

OFFLINE = "Offline: from plain rules, not from Claude."
EDITED = "Edited since it was checked."
MASKED = f"A credential in this was masked as {MASK}. Have it rotated, and check that this still makes sense."


@dataclass(frozen=True)
class CardView:
    row: RecordRow
    record: Record
    notes: dict[int, Note]
    """By row id."""
    warnings: tuple[str, ...]
    set_aside: str | None
    relations: tuple[CardRelation, ...]
    withheld: tuple[str, ...]
    """The sentences that `record` is without."""
    from_notes: bool

    @cached_property
    def card(self) -> Card:
        """The record's card, with its notes' labels, facts and sections."""
        cards = [self.record.card(), *(note.card() for note in self.notes.values())]
        labels = tuple(label for card in cards for label in card.labels)
        labels += (FROM_NOTES,) * (self.from_notes and FROM_NOTES not in labels)
        facts = [fact for card in cards for fact in card.facts]
        if self.withheld:
            facts.append(("Withheld", f"{counted(len(self.withheld), 'sentence')} that may not be true"))
        sections = tuple(section for card in cards for section in card.sections)
        return replace(cards[0], labels=labels, facts=tuple(facts), sections=sections)

    @property
    def review(self) -> ReviewRow | None:
        return self.row.reviews[-1] if self.row.state in DECIDED else None

    @property
    def needs_own_click(self) -> bool:
        """Whether a warning keeps it out of a bulk approval.

        That a check was made offline does not, as each draft that it has a note on has that warning itself.
        """
        return any(one != OFFLINE or not isinstance(self.record, Check) for one in self.warnings)

    @property
    def weight(self) -> Weight:
        """A person's word stands. Whatever changes the record is key, and a check overrules the drafter."""
        # Having skipped an item says nothing of a change to it once it has been approved.
        if self.row.state in DECIDED or (self.row.weighed_by and not was_approved(self.row)):
            return self.row.weight
        notes = self.notes.values()
        replaces = any(one.link.relation in REPLACING for one in self.relations)
        if replaces or was_approved(self.row) or any(note.conflict for note in notes):
            return "key"
        return next((source.weight for source in (*notes, self.record) if source.weight), "key")

    @property
    def shown(self) -> str:
        """The hash that the card's buttons carry. It covers all that could change a person's mind."""
        row = self.row
        links = [astuple(relation.link) for relation in self.relations]
        # That warning follows from the revision, and buttons that were drawn before it existed must work.
        warnings = [one for one in self.warnings if one != MASKED]
        weighed = [row.weight] if row.weighed_by else []
        seen = [row.name, row.hash, sorted(self.notes), warnings, links, row.state, len(row.reviews)]
        return short_hash([*seen, *weighed, *self.withheld, *self._users_matched_since()])

    def _users_matched_since(self) -> list[str | None]:
        """Return the Slack users of the people whom it names, if its revision's hash was made with others."""
        users = [value.user for _, value in self.record.card().facts if isinstance(value, Person)]
        return users if users and self.record.hash != self.row.hash else []


def _has_credential(record: Record) -> bool:
    statement = [masked(record.text)] if isinstance(record, Item) else []
    return any(MASK in text for text in (*statement, *(one.quote for one in masked_quotes(record.evidence))))


def policy_warnings(run: Run, row: RecordRow) -> list[str]:
    return [warning for policy in run.policies_for(row) for warning in policy.warnings(run, row)]


def checks(agent: AnyAgent | None, record: Record) -> bool:
    """Return whether the agent is a checker of this kind of record."""
    return isinstance(agent, Checker) and isinstance(record, agent.checks)


class CardViews:
    """Builds the views of a run's cards. Make a new one after changing the run."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._steps = run.steps()
        self._rows = {row.id: row for row in run.records.values()}
        self._withdrawn = {
            row.step_id for row in self._rows.values() if row.kind == Check.kind and row.state == "rejected"
        }
        self._latest_notes: defaultdict[str, dict[str, RecordRow]] = defaultdict(dict)
        for row in self._rows.values():
            if row.step_id and isinstance(note := run.read(row), Note):
                self._latest_notes[note.about.id][run.attempts[row.step_id].agent or ""] = row

    def all(self, kind: type[Record] | None = None) -> list[CardView]:
        rows = (row for row in self._rows.values() if kind is None or row.kind == kind.kind)
        return [self.of(row) for row in rows if row.state not in ("given", "retired")]

    def of(self, row: RecordRow) -> CardView:
        card_view = self._as_decided(row) if row.state in DECIDED else self.undecided(row)
        if source := self._run.stale(row):
            stale = f"Stale: {source}, which this was built on, has been withdrawn or revised."
            return replace(card_view, warnings=tuple(dict.fromkeys((stale, *card_view.warnings))))
        return card_view

    def _as_decided(self, row: RecordRow) -> CardView:
        review = row.reviews[-1]
        notes = {number: self._note(self._rows[number]) for number in review.notes}
        record, withheld = self._as_shown(row)
        warnings = private_mentions.warnings(self._run, (record, *notes.values()), review.warnings)
        related = relations.made(self._run, row)
        return CardView(
            row, record, notes, tuple(warnings), None, related, withheld, self._from_notes(record)
        )

    def undecided(self, row: RecordRow) -> CardView:
        """Return the card as it would be reviewed now, whatever has become of what it was built on."""
        record, withheld = self._as_shown(row)
        written = {
            agent: note
            for agent, note in self._latest_notes[row.name].items()
            if note.step_id not in self._withdrawn
        }
        rows = [note for _, note in sorted(written.items()) if self._note(note).applies_to(record)]
        notes = {note.id: self._note(note) for note in rows}
        offline = row.offline or any(self._rows[number].offline for number in notes)
        warnings = [OFFLINE] * offline + [w for source in (record, *notes.values()) for w in source.warnings]
        warnings += [MASKED] * _has_credential(record)
        if any(note.about.hash not in ("", row.checked_as) for note in notes.values()):
            warnings.append(EDITED)
        missing = {
            agent.title: None
            for step in self._steps
            if step.leg_id == row.leg_id and (agent := self._run.agent(step)) and checks(agent, record)
            if step.state != "idle" and (agent.name not in written or step.state in STOPPED)
        }
        if missing:
            warnings.append(f"Not checked: {', '.join(missing)}.")
        reason = next((source.set_aside for source in (record, *notes.values()) if source.set_aside), None)
        if reason and (row.restored or row.author):
            warnings.append(f"A check would set this aside: {reason}")
            reason = None
        mentions = private_mentions.mentions(self._run, (record, *notes.values()))
        warnings = private_mentions.warnings(self._run, (record, *notes.values()), warnings)
        related = relations.proposed(self._run, row, mentions)
        warnings += [relation.warning for relation in related if relation.warning]
        warnings += policy_warnings(self._run, row)
        distinct = tuple(dict.fromkeys(warnings))
        return CardView(row, record, notes, distinct, reason, related, withheld, self._from_notes(record))

    def _from_notes(self, record: Record) -> bool:
        """An item that was added with no quote rests on whatever its meeting does."""
        unquoted = isinstance(record, Item) and not record.evidence
        return (self._run.read(self._run.subject) if unquoted else record).rests_on_notes

    def _as_shown(self, row: RecordRow) -> tuple[Record, tuple[str, ...]]:
        """Return the record as its card shows it, and the sentences that it is without."""
        record = self._run.as_shown(row)
        return record, tuple(
            one for one in self._run.read(row).withholdable if one not in record.withholdable
        )

    def _note(self, row: RecordRow) -> Note:
        note = self._run.read(row)
        assert isinstance(note, Note)
        return note


@dataclass(frozen=True)
class SeenCard:
    """A card as it was when someone clicked it."""

    name: str
    shown: str


class Outdated(Refused):
    def __init__(self, name: str) -> None:
        super().__init__(f"{name} has changed since that card was drawn, so nothing was done.")
        self.name = name


class AlreadyDecided(Refused):
    """Someone, perhaps the same person, had already decided on the very same card."""

    def __init__(self, name: str, review: ReviewRow) -> None:
        super().__init__(f"{name} had just been {review.verdict}.")
        self.name, self.by, self.verdict = name, review.by, review.verdict


def own_rejection(card_view: CardView, by: str) -> ReviewRow:
    """Return the card's rejection, or refuse if it is not this person's."""
    review = card_view.review
    if not review or review.verdict != "rejected":
        raise Outdated(card_view.row.name)
    if review.by != by:
        raise Refused(f"Only whoever rejected {card_view.row.name} can give the reason.")
    return review


def as_seen(run: Run, card_views: CardViews, seen: SeenCard) -> CardView:
    """Return the card if it is still as the person saw it, and otherwise refuse."""
    row = existing_record(run, seen.name)
    card_view = card_views.of(row)
    if card_view.shown == seen.shown:
        return card_view
    if row.reviews and row.reviews[-1].shown == seen.shown and row.reviews[-1].hash == row.hash:
        raise AlreadyDecided(row.name, row.reviews[-1])
    raise Outdated(row.name)


def existing_record(run: Run, name: str) -> RecordRow:
    """Return the record, or refuse with the reason why it is gone."""
    if name not in run.records:
        raise Refused(f"{name} was erased with its meeting.")
    if run.records[name].state == "retired":
        moved = f", or {run.subject.name} has changed since" * run.options.revised_outside
        raise Refused(f"{name} was dropped when its step was redone{moved}.")
    return run.records[name]
