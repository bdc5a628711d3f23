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
    query = select(PullNameRow.name, pull.key, pull.url, pull.state, pull.draft, pull.ended_at, pull.ours)
    query = query.join(pull)
    # As an expression, so that SQLite starts from the names.
    query = query.where(pull.repo.concat("").in_([repo.lower() for repo in repositories]))
    found = defaultdict(list)
    for some in batches(sorted({name.lower() for name in names})):
        rows = session.execute(query.where(PullNameRow.name.in_(some)).order_by(pull.opened_at, pull.number))
        for name, key, url, state, draft, ended_at, ours in rows:
            found[name].append(PullState(key, url, status_of(state, draft), ended_at, ours))
    return dict(found)


def status_of(state: str, draft: bool) -> str:
    return "draft" if draft and state == "open" else state
