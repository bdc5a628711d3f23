"""Reads records with all that is known of them, in the same few queries for one as for thousands."""

from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session, object_session

from agents.interfaces.memory import Approval, Entry, Origin, Placed, Provenance
from agents.records import Note, Record, Ref
from agents.records.experiments import OpenDecision, Opening
from bot.engine.run import Check, kind_of
from bot.routing import Routing
from bot.store import records
from bot.store.database import batches
from bot.store.done_day import done_day
from bot.store.links import LinkGraph, was_approved
from bot.store.tables import LegRow, PlaceRow, RecordRow, ReviewRow, RunRow, StepRow


def origin_of(run: RunRow, name: str, subject: Record) -> Origin:
    title = subject.card().text
    if isinstance(subject, Opening) and (session := object_session(run)):
        name, title = _question(session, run) or (name, title)
    return Origin(name, title, run.held, run.id, run.channel, run.state == "forgotten")


def _question(session: Session, run: RunRow) -> tuple[str, str] | None:
    """Return the id and the approved words of a run's open decision.

    Other channels see an origin's title, so it never has unapproved words.
    """
    row = session.scalar(select(RecordRow).filter_by(run_id=run.id, kind=OpenDecision.kind))
    if row is None:
        return None
    if not (was_approved(row) and (review := _approval(row))):
        return row.name, Opening().card().text
    approved = row if review.hash == row.hash else records.revision(session, row, review.hash)
    return row.name, approved.body["text"] if approved else Opening().card().text


def entries(
    session: Session, routing: Routing, own: Collection[str], where: Sequence[ColumnElement[bool]]
) -> list[Entry[Record]]:
    """Return the records that meet the conditions, in the order of their meetings.

    Of channels other than the `own` ones, only what stands approved or has been written outside is returned.
    """
    found = session.execute(
        select(RecordRow, RunRow, StepRow, PlaceRow)
        .join(RunRow, RunRow.id == RecordRow.run_id)
        .outerjoin(StepRow, StepRow.id == RecordRow.step_id)
        .outerjoin(PlaceRow)
        .where(*where)
        .order_by(RunRow.held, RunRow.id, RecordRow.id)
    ).unique()
    rows = [one for one in found if not issubclass(kind_of(routing, one[0]), Note | Check)]
    if not rows:
        return []
    reader = _Reader(session, routing, [row for row, *_ in rows])
    return [
        reader.entry(row, run, step, place)
        for row, run, step, place in rows
        if run.channel in own or place or reader.published(row)
    ]


def _approval(row: RecordRow) -> ReviewRow | None:
    return next((review for review in reversed(row.reviews) if review.verdict == "approved"), None)


def _revised(row: RecordRow, approval: ReviewRow) -> bool:
    return any(review.verdict == "approved" and review.hash != approval.hash for review in row.reviews)


class _Reader:
    """Reads in bulk what the entries of some rows need: their links, notes, sources and origins."""

    def __init__(self, session: Session, routing: Routing, rows: list[RecordRow]) -> None:
        self._session, self._routing, self._graph = session, routing, LinkGraph(session)
        sources = {ref["id"] for row in rows for ref in row.body["built_on"]} - {row.name for row in rows}
        self._graph.take([*rows, *self._among(RecordRow.name, sorted(sources))])
        notes = [number for row in rows if (review := _approval(row)) for number in review.notes]
        self._notes = {row.id: self._read(row, row.body) for row in self._among(RecordRow.id, notes)}
        begun = (
            LegRow.subject == RecordRow.name,
            LegRow.run_id == RecordRow.run_id,
            RecordRow.leg_id.is_(None),
        )
        subjects = self._among(LegRow.run_id, list({row.run_id for row in rows}), *begun)
        self._subjects = {row.run_id: (row.name, self._read(row, row.body)) for row in subjects}
        self._origins: dict[int, Origin] = {}

    def _among(self, column: Any, ids: Sequence[object], *where: ColumnElement[bool]) -> list[RecordRow]:
        return [row for batch in batches(ids) for row in self._rows(column.in_(batch), *where)]

    def _rows(self, *where: ColumnElement[bool]) -> Sequence[RecordRow]:
        return self._session.scalars(select(RecordRow).where(*where).order_by(RecordRow.id)).unique().all()

    def _read(self, row: RecordRow, body: dict[str, Any]) -> Record:
        return kind_of(self._routing, row).model_validate(body)

    def published(self, row: RecordRow) -> bool:
        """Return whether other channels may see it.

        A run's subject may be seen once any of the run's records is approved.
        """
        if row.state != "given":
            return was_approved(row)
        approved = select(RecordRow.id).filter_by(run_id=row.run_id, state="approved")
        return self._session.scalar(approved.limit(1)) is not None

    def entry(
        self, row: RecordRow, run: RunRow, step: StepRow | None, place: PlaceRow | None
    ) -> Entry[Record]:
        review = _approval(row)
        past = review and review.hash != row.hash and records.revision(self._session, row, review.hash)
        shown = past or row
        notes = (self._notes.get(number) for number in (review.notes if review else ()))
        links = (link for link in self._graph.links(row.name) if link.live)
        repeats = (link for link in self._graph.links(row.name) if link.relation == "repeats")
        stale = self._graph.stale(shown)
        undecided: Any = row.state if row.state in ("given", "rejected") else "draft"
        if run.id not in self._origins:
            self._origins[run.id] = origin_of(run, *self._subjects[run.id])
        return Entry(
            ref=Ref(id=row.name, hash=shown.hash),
            record=(record := self._read(row, shown.body).withholding(row.withheld_from(review))),
            state="approved" if was_approved(row) else "withdrawn" if review else undecided,
            origin=self._origins[run.id],
            approval=Approval(review.by, review.at, _revised(row, review)) if review else None,
            notes=tuple(note for note in notes if isinstance(note, Note)),
            provenance=Provenance(
                *((step.agent, step.prompt, step.model) if step else (None,) * 3), row.offline, shown.author
            ),
            links=tuple(sorted((link.plain for link in links), key=repr)),
            placed=Placed(place.key, place.url, place.status, place.done) if place else None,
            stale=stale.id if stale else None,
            edited=was_approved(row) and row.state != "approved",
            stands_for=tuple(sorted(link.source for link in repeats if link.target == row.name)),
            done_on=done_day(self._session, row, record),
            weight=row.weight,
        )
