"""The issues of a project's trackers, as one channel may see them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice

from sqlalchemy import ColumnElement, select, true

from agents.base import Failure
from agents.interfaces.tracker import NOT_PLANNED, Issue
from agents.records import Record
from agents.records.ticket import Ticket
from agents.text.issue_keys import keys_in
from agents.text.terms import folded
from bot.engine.core import Engine
from bot.integrations.tracker import home_of
from bot.queries.backlog_reading import Reader, homes_of, progress, shortfall
from bot.queries.memory import ProjectMemory
from bot.store import backlog, embedding, issue_search, similarity
from bot.store.tables import BacklogRow, IssueRow, RecordRow

GUESTS = "This channel has guests, so the tracker's issues are not shown in it."
AT_ONCE = 100
"""The most missing vectors that a comparison makes for itself."""
PARENTS = 100


class ChannelBacklog:
    def __init__(self, engine: Engine, channel: str, memory: ProjectMemory | None = None) -> None:
        self._engine, self._channel, self._database = engine, channel, engine.database
        self._memory = memory or ProjectMemory(engine, channel)
        self._project, self._model = engine.settings.project(channel), engine.settings.config.similarity_model
        self._homes = list(homes_of(self._project))

    def similar(self, texts: Sequence[str], limit: int, home: str | None = None) -> list[list[Issue]]:
        if home and home.lower() not in map(str.lower, self._homes):
            raise Failure(f"{home} is no longer where this project's tickets go.")
        homes = [one for one in self._homes if self._can_stand_in(one, home)]
        if homes and self._has_guests:
            raise Failure(GUESTS)
        ranking = issue_search.ranking(self._database, self._model, [self._complete(one).id for one in homes])
        if not ranking.issues:
            return [[] for _ in texts]
        vectors = similarity.compact(self._model, texts)
        ranked = (ranking.best_first(text, vector) for text, vector in zip(texts, vectors, strict=True))
        return [self._first_visible(ids, limit) for ids in ranked]

    def usable_for(self, home: str | None, issues: Sequence[Issue]) -> list[Issue]:
        usable = {one for one in {home_of(issue.key) for issue in issues} if self._can_stand_in(one, home)}
        return list({one.key: one for one in issues if home_of(one.key) in usable}.values())

    def named_in(self, text: str) -> list[Issue]:
        return self._with_keys(keys_in(text, self._homes))

    def issue(self, key: str) -> Issue | None:
        return next(iter(self._with_keys([key])), None)

    def assigned_to(self, user: str) -> list[Issue]:
        accounts = self._accounts_of(user)
        return list(self._find(IssueRow.assignee.in_(accounts)).values()) if accounts else []

    def parents(self) -> list[Issue]:
        is_open = ~IssueRow.done, IssueRow.status != NOT_PLANNED
        return list(self._find(IssueRow.is_parent == true(), *is_open, limit=PARENTS).values())

    def progress(self) -> list[str]:
        """Say how far each home's index is."""
        homes = [] if self._homes and self._has_guests else self._homes
        with self._database.read() as session:
            return [progress(session, home, self._model) for home in homes]

    @property
    def version(self) -> str:
        """A text that changes when an issue does, and when the index becomes complete or stops being so."""
        with self._database.read() as session:
            rows = backlog.of_homes(session, self._homes).items()
            return str(sorted((row.id, row.version, not shortfall(session, home, row)) for home, row in rows))

    def _can_stand_in(self, other: str, home: str | None) -> bool:
        if not home or other.lower() == home.lower():
            return True
        repository = self._project.repository_hosted_as(other)
        return not repository or self._engine.integrations(self._channel).takes_meeting_text(repository)

    def _complete(self, home: str) -> BacklogRow:
        """Return a home's backlog once all its issues can be ranked, or raise Failure.

        It does the work itself where that is little, so a small backlog is right from the first meeting.
        """
        state = Reader(self._database, self._engine.integrations(self._channel), home).begin()
        with self._database.read() as session:
            if reason := shortfall(session, home, state):
                raise Failure(reason)
            waiting = issue_search.unembedded(session, self._model, state.id, AT_ONCE + 1)
        if len(waiting) > AT_ONCE:
            embedding.load(self._model)  # If it can't be had, that is the cause to give.
            raise Failure(f"The issues of {home} are still being indexed.")
        if waiting:
            issue_search.embed(self._database, self._model, waiting)
        return state

    def _first_visible(self, ids: Iterator[int], limit: int) -> list[Issue]:
        found: list[Issue] = []
        while some := list(islice(ids, limit - len(found))):
            visible = self._find(IssueRow.id.in_(some))
            found += (visible[one] for one in some if one in visible)
        return found

    def _with_keys(self, keys: Sequence[str]) -> list[Issue]:
        lookups = [key.lower() for key in keys]
        found = self._find(IssueRow.lookup.in_(lookups)).values() if keys else ()
        return sorted(found, key=lambda issue: lookups.index(issue.key.lower()))

    def _accounts_of(self, user: str) -> list[str]:
        """Return a user's configured account, or else the one with their name if that is unique."""
        people = select(IssueRow.assignee, IssueRow.assignee_name).where(self._in_project)
        with self._database.read() as session:
            names = {account: name or "" for account, name in session.execute(people.distinct()) if account}
        configured = {who: account.lower() for who, account in self._project.accounts.items()}
        if user in configured:
            return [account for account in names if account.lower() == configured[user]]
        frontend = self._engine.frontend
        name = frontend.name_of(user)
        named = [account for account in names if folded(names[account]) == folded(name)]
        certain = len(named) == 1 and named[0].lower() not in configured.values()
        return named if certain and frontend.user_named(self._channel, name) == user else []

    def _find(self, *where: ColumnElement[bool], limit: int | None = None) -> dict[int, Issue]:
        """Return, by id, the issues that meet the conditions and may be seen here, the last changed first."""
        query = select(IssueRow).filter_by(restricted=False).where(self._in_project, *where)
        with self._database.read() as session:
            rows = session.scalars(query.order_by(IssueRow.updated_at.desc()).limit(limit))
            issues = {row.id: backlog.read(row) for row in rows}
            filed = backlog.filed_as(session, [issue.key for issue in issues.values()])
        if not issues or self._has_guests:
            return {}
        names = [name for tickets in filed.values() for name in tickets]
        entries = self._memory.find(RecordRow.name.in_(names)) if names else []
        tickets = {one.placed.key.lower(): one.record for one in entries if one.placed}
        # An issue that the bot wrote is seen only where its ticket is.
        return {
            id: _with_ticket(issue, tickets.get(issue.key.lower()))
            for id, issue in issues.items()
            if issue.key.lower() in tickets or issue.key.lower() not in filed
        }

    @property
    def _in_project(self) -> ColumnElement[bool]:
        homes = [home.lower() for home in self._homes]
        return IssueRow.backlog_id.in_(select(BacklogRow.id).where(BacklogRow.home.in_(homes)))

    @cached_property
    def _has_guests(self) -> bool:
        return self._engine.frontend.has_guests(self._channel)


def _with_ticket(issue: Issue, ticket: Record | None) -> Issue:
    """Put back the ticket's words, which the index does not keep."""
    if not isinstance(ticket, Ticket):
        return issue
    words = (ticket.statement, *ticket.criteria, issue.description)
    return replace(issue, description="\n".join(filter(None, words)))
