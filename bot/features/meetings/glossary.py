"""A channel's glossary: the misheard terms that people have corrected, and have chosen to keep."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from agents.records import Record, short_hash
from agents.records.item import MAX_STATEMENT, Item
from agents.records.meeting import Meeting
from agents.records.minutes import Closure, Minutes
from agents.text.credentials import MASK, masked
from bot.engine.card_views import CardView, CardViews, SeenCard, as_seen
from bot.engine.editable import require_not_forgotten
from bot.engine.policy import Policy
from bot.engine.run import Refused, Run
from bot.features.meetings.misheard_terms import corrections, replaced
from bot.service import Permission, Service
from bot.store import records
from bot.store.links import was_approved
from bot.store.tables import GlossaryRow, RecordRow, RevisionRow, RunRow

MAX_TERMS, MAX_LENGTH = 50, 32
KINDS = (Item, Minutes, Closure)


@dataclass(frozen=True)
class Term:
    heard: str
    meant: str

    @property
    def key(self) -> str:
        """What a form calls it."""
        return short_hash([self.heard, self.meant])


class GlossaryPolicy(Policy):
    kinds = (Meeting,)

    def glossary(self, run: Run) -> Mapping[str, str]:
        return {
            one.heard: f"may be a mishearing of {one.meant}" for one in terms(run.session, run.row.channel)
        }


def terms(session: Session, channel: str, run: int | None = None) -> list[Term]:
    """Return a channel's terms, or only those that came from one of its meetings."""
    query = select(GlossaryRow).filter_by(channel=channel, **({"run_id": run} if run else {}))
    return [Term(row.heard, row.meant) for row in session.scalars(query.order_by(GlossaryRow.heard))]


def offered(run: Run, only: str | None = None) -> list[Term]:
    """Return the terms that people's edits have corrected, and that the glossary lacks.

    With `only`, look at that one record's.
    """
    rows = (row for row in run.records.values() if row.author and only in (None, row.name))
    edited = {row.id: row for row in rows if isinstance(run.read(row), KINDS) and row.state != "retired"}
    drafts = select(RevisionRow).filter_by(author=None).where(RevisionRow.record_id.in_(edited))
    drafted = {one.record_id: one.body for one in run.session.scalars(drafts.order_by(RevisionRow.id))}
    found = {}
    for number, body in drafted.items():
        record = run.read(edited[number])
        for heard, meant in corrections(record.model_validate(body).card().text, record.card().text):
            found[heard.lower()] = Term(heard.lower(), meant)
    new = [term for term in found.values() if _may_be_kept(term)]
    if not new or not (transcript := run.transcript()):
        return []
    known = terms(run.session, run.row.channel)
    return [term for term in new if term not in known and transcript.find(term.heard)]


def _may_be_kept(term: Term) -> bool:
    texts = (term.heard, term.meant)
    return all(len(text) <= MAX_LENGTH and MASK not in masked(text) for text in texts)


def respelled(text: str, wanted: Collection[Term]) -> str:
    for term in wanted:
        text = replaced(text, term.heard, term.meant)
    return text


def correctable(run: Run, wanted: Collection[Term]) -> list[CardView]:
    """Return the undecided cards that have any of these terms, even in a sentence that is withheld."""
    undecided = (
        view for view in CardViews(run).all() if view.row.state == "open" and not was_approved(view.row)
    )
    return [view for view in undecided if _corrected(run.read(view.row), wanted) != run.read(view.row)]


def _corrected(record: Record, wanted: Collection[Term]) -> Record:
    """Return the record with the terms corrected. It means what it did, so its warnings and lines stay."""
    if isinstance(record, Minutes):
        cited = record.sentences and tuple(
            one.model_copy(update={"text": respelled(one.text, wanted)}) for one in record.sentences
        )
        return record.model_copy(update={"summary": respelled(record.summary, wanted), "sentences": cited})
    if isinstance(record, Item | Closure) and len(text := respelled(record.text, wanted)) <= MAX_STATEMENT:
        return record.model_copy(update={"text": text})
    return record


def update(
    service: Service,
    meeting: RunRow,
    add: Collection[str] = (),
    remove: Collection[str] = (),
    correct: Collection[SeenCard] = (),
) -> None:
    """Add and remove terms by their keys, and then correct the meeting's own terms on these cards."""
    service.require(Permission.APPROVE, meeting.channel)
    with service.engine.change(meeting.id) as run:
        session, channel, views = require_not_forgotten(run).session, meeting.channel, CardViews(run)
        rows = [as_seen(run, views, seen).row for seen in correct]
        new = [term for term in offered(run) if term.key in add]
        _remove(session, channel, remove)
        for term in new:
            session.merge(GlossaryRow(channel=channel, heard=term.heard, meant=term.meant, run_id=meeting.id))
        if len(terms(session, channel)) > MAX_TERMS:
            raise Refused(f"A channel's glossary holds {MAX_TERMS} terms. Remove one to make room.")
        own = terms(session, channel, meeting.id)
        for view in correctable(run, own):
            if view.row in rows:
                _correct(run, view.row, own, service.user)
        run.log(service.user, "glossary", f"{len(new)} added and {len(remove)} removed")


def remove_terms(service: Service, keys: Collection[str]) -> None:
    """Remove terms from the glossary of the viewer's channel."""
    service.require(Permission.APPROVE)
    with service.engine.database.write() as session:
        _remove(session, service.channel, keys)


def _remove(session: Session, channel: str, keys: Collection[str]) -> None:
    gone = [term.heard for term in terms(session, channel) if term.key in keys]
    session.execute(delete(GlossaryRow).filter_by(channel=channel).where(GlossaryRow.heard.in_(gone)))


def _correct(run: Run, row: RecordRow, wanted: Collection[Term], by: str) -> None:
    """Correct a card. Its checks still hold, and the transcript's fault counts against no agent."""
    checked_as, record = row.checked_as, _corrected(run.read(row), wanted)
    if record != run.read(row) and records.revise(run.session, row, record, by):
        row.checked_as, row.author = checked_as, by
        run.log(by, "edited", f"{row.name} to {row.hash}")
