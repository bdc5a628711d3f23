"""Works out which decisions and requirements a merged pull request was built on, and how that is known."""

import re
from collections.abc import Collection, Iterator

from sqlalchemy import select, union
from sqlalchemy.orm import Session

from agents.records.adr import Adr
from agents.records.findings import Review
from agents.records.minutes import Decision
from agents.records.pull_request import PullRequest
from agents.records.requirement import Requirement
from agents.records.task import Task
from agents.records.ticket import Ticket
from agents.text.record_ids import id_pattern
from bot.store.tables import Basis, PlaceRow, PullNameRow, PullRow, RecordRow, RunRow, TeamPullRow


def built_on(session: Session, pull: TeamPullRow, channels: Collection[str]) -> dict[str, Basis]:
    """Return the ids of those among these channels' records, each with its surest basis."""
    named = session.scalars(select(PullNameRow.name).filter_by(repo=pull.repo, number=pull.number)).all()
    ways: dict[Basis, Collection[str]] = {
        "shipped": list(_shipped_from(session, pull)),
        "named": named,
        "review": _carried_out(session, pull),
    }
    found: dict[str, Basis] = {}
    for basis, names in ways.items():
        for row in _records(session, names, channels):
            if row.kind in (Ticket.kind, Adr.kind):
                sources = _records(session, [ref["id"] for ref in row.body["built_on"][:1]], channels)
            else:
                sources = [row]
            for source in (one for one in sources if one.kind in (Decision.kind, Requirement.kind)):
                found.setdefault(source.name, "adr" if row.kind == Adr.kind else basis)
    return found


def _records(session: Session, names: Collection[str], channels: Collection[str]) -> list[RecordRow]:
    """Return the records that have one of these ids, or are placed at one of these keys."""
    if not names:
        return []
    meant = union(
        select(RecordRow.name).where(RecordRow.name.in_([name.upper() for name in names])),
        select(PlaceRow.name).where(PlaceRow.lookup.in_([name.lower() for name in names])),
    )
    query = select(RecordRow).join(RunRow).where(RecordRow.name.in_(meant), RunRow.channel.in_(channels))
    return list(session.scalars(query.order_by(RecordRow.id)).unique())


def _shipped_from(session: Session, pull: TeamPullRow) -> Iterator[str]:
    """Yield what `/ship` was given, and the decisions that its task names."""
    if not pull.ours:
        return
    sent = select(RecordRow.run_id).join(PlaceRow).where(PlaceRow.lookup == pull.key.lower())
    runs = session.scalars(sent.where(RecordRow.kind.concat("") == PullRequest.kind)).all()
    for body in session.scalars(
        select(RecordRow.body).where(RecordRow.run_id.in_(runs)).filter_by(kind=Task.kind)
    ):
        task = Task.model_validate(body)
        yield from filter(None, (task.source, *(ref.id for ref in task.built_on)))
        numbers = re.findall(id_pattern(Decision.prefix), "\n".join((task.description, *task.comments)))
        yield from (f"{Decision.prefix}-{int(number):03}" for number in numbers)


def _carried_out(session: Session, pull: TeamPullRow) -> list[str]:
    """Return the decisions that the review of its last commit found it to carry out, unless rejected."""
    runs = select(PullRow.run_id).filter_by(repo=pull.repo, number=pull.number)
    standing = RecordRow.kind.concat("") == Review.kind, RecordRow.state.in_(("open", "approved"))
    bodies = session.scalars(select(RecordRow.body).where(RecordRow.run_id.in_(runs), *standing))
    return [
        name
        for one in map(Review.model_validate, bodies)
        if one.commit == pull.head
        for name in one.carries_out
    ]
