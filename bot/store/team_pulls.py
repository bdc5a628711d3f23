"""Finds people's pull requests by what they name."""

from collections import defaultdict
from collections.abc import Collection

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from agents.interfaces.memory import PullState
from bot.store.database import batches
from bot.store.tables import PullNameRow, TeamPullRow

STATES = ("open", "merged", "closed")
IS_A_PERSONS = ~TeamPullRow.ours & (~TeamPullRow.stranger | (TeamPullRow.state.concat("") == "merged"))
"""Someone on the team opened it, or has accepted it."""


def in_repositories(repositories: Collection[str]) -> ColumnElement[bool]:
    return TeamPullRow.repo.in_([repo.lower() for repo in repositories])


def naming(
    session: Session, repositories: Collection[str], names: Collection[str]
) -> dict[str, list[PullState]]:
    """Return the pull requests that name each of these keys or ids, oldest first, by its lower case."""
    pull = TeamPullRow
    query = select(PullNameRow.name, pull).join(pull)
    # As an expression, so that SQLite starts from the names.
    query = query.where(pull.repo.concat("").in_([repo.lower() for repo in repositories]))
    found = defaultdict(list)
    for some in batches(sorted({name.lower() for name in names})):
        rows = session.execute(query.where(PullNameRow.name.in_(some)).order_by(pull.opened_at, pull.number))
        for name, row in rows:
            found[name].append(PullState(row.key, row.url, row.status, row.ended_at, row.ours))
    return dict(found)


def statuses(session: Session, keys: Collection[str]) -> dict[str, str]:
    """Return how each of these pull requests stands, if it is known."""
    numbers: defaultdict[str, dict[int, str]] = defaultdict(dict)
    for key in keys:
        repo, _, number = key.lower().partition("#")
        if number.isdecimal():
            numbers[repo][int(number)] = key
    return {
        its[row.number]: row.status
        for repo, its in numbers.items()
        for some in batches(sorted(its))
        for row in session.scalars(
            select(TeamPullRow).filter_by(repo=repo).where(TeamPullRow.number.in_(some))
        )
    }
