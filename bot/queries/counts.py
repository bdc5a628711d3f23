"""A project's records by kind and status. The database counts them, and none is read."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator

from sqlalchemy import CompoundSelect, exists, func, select, union_all
from sqlalchemy.orm import Session

from agents.interfaces.memory import REPLACING, REVERTED, Placed
from agents.interfaces.tracker import dropped
from agents.records.adr import Adr
from agents.records.bug import Bug
from agents.records.minutes import Action, Decision, Question
from agents.records.pull_request import PullRequest
from agents.records.requirement import Requirement
from agents.records.ticket import Ticket
from bot.queries.activity import unsettled
from bot.store.runs import held_in
from bot.store.tables import LinkRow, PlaceRow, RecordRow, RecordState, RunRow, TeamPullRow

TITLES = {
    Requirement.kind: "Requirements",
    Decision.kind: "Decisions",
    Adr.kind: "ADRs",
    Action.kind: "Actions",
    Question.kind: "Questions",
    Ticket.kind: "Tickets",
    Bug.kind: "Bugs",
    PullRequest.kind: "Pull requests",
}
STATUSES = (
    "to review",
    "open",
    "approved",
    "done",
    "answered",
    "merged",
    REVERTED,
    "dropped",
    "replaced",
    "rejected",
)
SETTLED = {Action.kind: "done", Question.kind: "answered"}
PLACED = (Ticket.kind, Bug.kind, PullRequest.kind)


def tally(session: Session, joined: Collection[str], readable: Collection[str]) -> dict[str, dict[str, int]]:
    """Count the records by kind and status.

    In channels that are only readable, only what is approved or has gone outside counts.
    """
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    found = [*_waiting(session, joined), *_outside(session, readable)]
    for kind in TITLES:
        found += _inside(session, kind, "approved", readable)
        found += _inside(session, kind, "rejected", joined)
    # A key question needs no approval to be open.
    for kind, status, count in (*found, *_inside(session, Question.kind, "open", joined)):
        counts[kind][status] += count
    return {
        title: {status: counts[kind][status] for status in STATUSES if counts[kind][status]}
        for kind, title in TITLES.items()
        if counts[kind].total()
    }


def _waiting(session: Session, joined: Collection[str]) -> Iterator[tuple[str, str, int]]:
    query = select(RecordRow.kind.concat("").label("of"), func.count()).join(RunRow).group_by("of")
    for kind, count in session.execute(query.where(RecordRow.waits_since > 0, held_in(joined))):
        yield kind, "to review", count


def _inside(
    session: Session, kind: str, state: RecordState, channels: Collection[str]
) -> Iterator[tuple[str, str, int]]:
    """Count the records of one kind and state that have not gone outside, by status.

    Indexes alone answer this. Counting each status apart spares the database a sort.
    """
    query = select(func.count()).select_from(RecordRow).filter_by(kind=kind, state=state)
    if state == "open":
        query = query.filter_by(weight="key")
    if kind in PLACED:
        query = query.where(~exists().where(PlaceRow.name == RecordRow.name))
    query = query.join(RunRow).where(held_in(channels))
    total = session.scalar(query) or 0
    if state == "rejected" or not total:
        yield kind, "rejected", total
        return
    gone = session.scalar(query.where(RecordRow.name.in_(_replaced()))) or 0
    yield kind, "replaced", gone
    if kind in SETTLED:
        still_open = session.scalar(query.where(*unsettled())) or 0
        yield from ((kind, "open", still_open), (kind, SETTLED[kind], total - gone - still_open))
    else:
        yield kind, "approved", total - gone


def _replaced() -> CompoundSelect[str]:
    """Select the replaced and repeated records.

    They are few, so one list is cheaper than a look at each record's links.
    """
    return union_all(
        select(LinkRow.target).where(LinkRow.relation.in_(REPLACING), LinkRow.live),
        select(LinkRow.source).where(LinkRow.relation == "repeats", LinkRow.live),
    )


def _outside(session: Session, readable: Collection[str]) -> Iterator[tuple[str, str, int]]:
    """Count the issues and pull requests by status.

    Each may have been through several records, and counts once, as its last.
    """
    last = select(func.max(RecordRow.id)).join(PlaceRow).join(RunRow).group_by(PlaceRow.lookup)
    last = last.where(RecordRow.kind.in_(PLACED), held_in(readable)).correlate(None)
    reverted = select(func.lower(TeamPullRow.key)).filter_by(reverted=True)
    columns = (RecordRow.kind, PlaceRow.status, PlaceRow.done, PlaceRow.lookup.in_(reverted).label("undone"))
    query = select(*columns, func.count()).join(PlaceRow).where(RecordRow.id.in_(last)).group_by(*columns)
    for kind, status, done, undone, count in session.execute(query):
        if undone:
            yield kind, REVERTED, count
        elif dropped(Placed("", status=status)) or (kind, status) == (PullRequest.kind, "closed"):
            yield kind, "dropped", count
        else:
            yield kind, ("merged" if kind == PullRequest.kind else "done") if done else "open", count
