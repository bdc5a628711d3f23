"""The issues and pull requests that a project's people have made, as one channel may see them.

A channel with guests sees none of them.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from sqlalchemy import ColumnElement, select

from agents.interfaces.activity import TeamPull
from agents.interfaces.memory import PullState
from agents.interfaces.tracker import Issue
from agents.records.bulletin import Span
from agents.reports.lookup import keys_meant
from agents.text.terms import folded
from bot.engine.core import Engine
from bot.queries.backlog import ChannelBacklog
from bot.store import team_pulls
from bot.store.tables import AuthorRow, PullNameRow, TeamPullRow


class TeamWork:
    def __init__(self, engine: Engine, channel: str) -> None:
        self._engine, self._channel, self._project = engine, channel, engine.settings.project(channel)
        self._backlog = ChannelBacklog(engine, channel)

    def named(self, words: str) -> list[Issue | TeamPull]:
        """Return what goes by a name such as TASK-240, or #12 in each repository that has one."""
        keys = keys_meant(words, self._project.hosted_repositories)
        return [found for key in keys if (found := self.pull(key) or self.issue(key))]

    def issue(self, key: str) -> Issue | None:
        return self._backlog.issue(key)

    def pull(self, key: str) -> TeamPull | None:
        repo, _, number = key.lower().partition("#")
        if not number.isdecimal():
            return None
        return next(iter(self._pulls(TeamPullRow.repo == repo, TeamPullRow.number == int(number))), None)

    def pulls_naming(self, key: str) -> list[PullState]:
        with self._engine.database.read() as session:
            found = team_pulls.naming(session, self._project.hosted_repositories, [key])
        return found[key.lower()] if found and not self._has_guests else []

    def pulls_moved(self, span: Span) -> list[TeamPull]:
        """Return those that were opened, merged or closed in the span."""
        return self._pulls(TeamPullRow.state.in_(team_pulls.STATES), *_moved_in(span))

    def issues_of(self, user: str) -> Sequence[Issue]:
        return self._backlog.assigned_to(user)

    def pulls_of(self, user: str, span: Span) -> tuple[list[TeamPull], list[TeamPull]]:
        """Return a user's pull requests that were opened or merged in the span, and all that are open."""
        if not (logins := self._logins_of(user)):
            return [], []
        theirs = TeamPullRow.author.in_(logins)
        moved = self._pulls(theirs, TeamPullRow.state.in_(("open", "merged")), *_moved_in(span))
        return moved, self._pulls(theirs, TeamPullRow.state == "open")

    def _logins_of(self, user: str) -> list[str]:
        """Return the user's configured login, or else the only one whose profile has their full name."""
        repositories = [repo.lower() for repo in self._project.hosted_repositories]
        with self._engine.database.read() as session:
            authors = session.scalars(select(AuthorRow).where(AuthorRow.repo.in_(repositories))).all()
        configured = {who: login.lower() for who, login in self._project.logins.items()}
        if user in configured or not authors:
            return [one.login for one in authors if one.login.lower() == configured[user]]
        name = self._engine.frontend.name_of(user)
        named = {one.login for one in authors if folded(one.name) == folded(name)}
        certain = len(named) == 1 and min(named).lower() not in configured.values() and " " in name.strip()
        return (
            list(named) if certain and self._engine.frontend.user_named(self._channel, name) == user else []
        )

    def _pulls(self, *where: ColumnElement[bool]) -> list[TeamPull]:
        """Return the pull requests that meet the conditions, the last to move first."""
        where += (team_pulls.in_repositories(self._project.hosted_repositories), team_pulls.IS_A_PERSONS)
        query = select(TeamPullRow).where(*where)
        names = defaultdict(list)
        with self._engine.database.read() as session:
            rows = sorted(session.scalars(query), key=lambda row: (row.moved_at, row.number), reverse=True)
            for one in session.scalars(select(PullNameRow).join(TeamPullRow).where(*where)):
                names[one.repo, one.number].append(one.name)
        if not rows or self._has_guests:
            return []
        return [
            TeamPull(
                key=row.key,
                url=row.url,
                status=row.status,
                ended_at=row.ended_at,
                title=row.title,
                author=row.author,
                names=tuple(sorted(names[row.repo, row.number])),
            )
            for row in rows
        ]

    @cached_property
    def _has_guests(self) -> bool:
        return self._engine.frontend.has_guests(self._channel)


def _moved_in(span: Span) -> tuple[ColumnElement[bool], ...]:
    return TeamPullRow.moved_at > span.start, TeamPullRow.moved_at <= span.end
