"""Works out which decisions and requirements a merged pull request was built on, and how that is known."""

import datetime as dt
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import product

from sqlalchemy import select, union
from sqlalchemy.orm import Session

from agents.interfaces.activity import DAY
from agents.records.adr import Adr
from agents.records.findings import Review
from agents.records.minutes import Decision
from agents.records.pull_request import PullRequest
from agents.records.requirement import Requirement
from agents.records.task import Task
from agents.records.ticket import Ticket
from agents.text.record_ids import id_pattern
from bot.integrations.tracker import home_of
from bot.settings import Project
from bot.store.tables import Basis, PlaceRow, PullNameRow, PullRow, RecordRow, RunRow, TeamPullRow


def built_on(session: Session, pull: TeamPullRow, projects: Sequence[Project]) -> dict[str, Basis]:
    """Return the ids of those among these projects' records, each with its surest basis."""
    named = session.scalars(select(PullNameRow.name).filter_by(repo=pull.repo, number=pull.number)).all()
    ways: dict[Basis, Collection[str]] = {
        "shipped": list(_shipped_from(session, pull)),
        "named": named,
        "review": _carried_out(session, pull),
    }
    found: dict[str, Basis] = {}
    for project, (basis, names) in product(projects, ways.items()):
        # In a tracker whose keys begin as our ids do, a person's REQ-123 is an issue.
        ids = [one for one in names if basis != "named" or home_of(one.upper()) != project.tracker_key]
        for row in _records(session, pull, project, ids, keys=names):
            if row.kind in (Ticket.kind, Adr.kind):
                sources = _records(session, pull, project, [ref["id"] for ref in row.body["built_on"][:1]])
            else:
                sources = [row]
            for source in (one for one in sources if one.kind in (Decision.kind, Requirement.kind)):
                found.setdefault(source.name, "adr" if row.kind == Adr.kind else basis)
    return found


def _records(
    session: Session, pull: TeamPullRow, project: Project, ids: Collection[str], keys: Collection[str] = ()
) -> list[RecordRow]:
    """Return the records that have one of these ids, or are placed at one of these keys.

    Nothing was built on what was said after its merge. A day is allowed for time zones.
    """
    if not (ids or keys):
        return []
    meant = union(
        select(RecordRow.name).where(RecordRow.name.in_([one.upper() for one in ids])),
        select(PlaceRow.name).where(PlaceRow.lookup.in_([one.lower() for one in keys])),
    )
    latest = dt.datetime.fromtimestamp((pull.ended_at or pull.updated_at) + DAY, dt.UTC).date()
    ours = RunRow.channel.in_(project.channels), RunRow.held <= latest
    query = select(RecordRow).join(RunRow).where(RecordRow.name.in_(meant), *ours)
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
