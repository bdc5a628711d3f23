"""Reads a tracker's issues into the index, a page at a time, and says how far that has come."""

import time
from dataclasses import dataclass, replace

from sqlalchemy import ColumnElement, delete, func, select, update
from sqlalchemy.orm import Session

from agents.base import Failure, Unavailable
from agents.interfaces.tracker import Issue
from agents.records import short_hash
from agents.text import counted, cut
from bot.integrations.project import Integrations
from bot.integrations.ticket_text import peoples_part
from bot.integrations.tracker import Changes, home_of
from bot.repeat import logging_failure
from bot.settings import Project
from bot.store import backlog
from bot.store.database import Database
from bot.store.tables import BacklogRow, IssueRow

DESCRIPTION = 2000
"""Characters of each description that are kept."""
FIRST_PAGES = 3
FORGE = "forge"
SWEEP_REST = 3600
"""Seconds from the end of one sweep to the start of the next."""
OUT_OF_DATE = 600
"""Seconds for which an index may be late before it is no longer trusted."""


def homes_of(project: Project) -> dict[str, str]:
    """Return the homes that the project's tickets and bugs can go to, each with the name of its service."""
    if not project.tracker_key:
        return dict.fromkeys(project.hosted_repositories, FORGE)
    # A private channel files a bug about failed CI in the repository itself.
    triaged = (one.hosted_as for one in project.repositories.values() if one.triage_red_ci)
    return {project.tracker_key: project.tracker_service, **dict.fromkeys(filter(None, triaged), FORGE)}


@dataclass(frozen=True)
class Reader:
    """Reads one home. A page and its cursor are stored together, so any worker can go on from there."""

    database: Database
    integrations: Integrations
    home: str

    def state(self) -> BacklogRow:
        """Return how far the home has been read. The first call begins its index."""
        service = homes_of(self.integrations.project)[self.home]
        with self.database.read() as session:
            row = backlog.of_homes(session, [self.home]).get(self.home)
        if row and row.service == service:
            return row
        with self.database.write() as session:
            session.execute(
                delete(BacklogRow).filter_by(home=self.home.lower()).where(BacklogRow.service != service)
            )
            new = {"home": self.home.lower(), "service": service}
            session.connection().execute(self.database.insert_new(BacklogRow), new)
        return self.state()

    def begin(self) -> BacklogRow:
        """Return the state, after reading the first few pages if nothing has been read yet."""
        state = self.state()
        with logging_failure(f"the issues of {self.home}"):
            for _ in range(FIRST_PAGES if state.cursor is None else 0):
                self.follow(state)
                if not (state := self.state()).behind:
                    break
        return self.state() if state.behind else state

    def follow(self, state: BacklogRow) -> None:
        """Read the next page of changes."""
        if not (page := self._page(state, state.cursor)):
            return
        if not page.issues and (page.cursor, page.more, None) == (state.cursor, state.behind, state.trouble):
            return
        with self.database.write() as session:
            if (row := session.get(BacklogRow, state.id)) and row.cursor == state.cursor:
                _store(session, row, page)
                row.cursor, row.behind = page.cursor, page.more
                row.late_since = (row.late_since or time.time()) if page.more else None
                if not (page.more or row.swept_at):
                    row.swept_at = time.time()

    def sweep(self, state: BacklogRow) -> None:
        """Read the next page of all the issues, if that is due. At the end, remove those that were not there.

        No tracker lists an issue as changed once it is deleted, moved or hidden from the token.
        """
        if not state.swept_at or time.time() < state.swept_at + SWEEP_REST:
            return
        began_at = state.sweep_began_at if state.sweep_cursor else time.time()
        if not (page := self._page(state, state.sweep_cursor)):
            return
        with self.database.write() as session:
            row = session.get_one(BacklogRow, state.id)
            _store(session, row, page)
            row.sweep_cursor, row.sweep_began_at = page.cursor, began_at
            if not page.more and backlog.remove(session, row, IssueRow.seen_at < began_at):
                row.sweep_cursor, row.swept_at = None, time.time()

    def _page(self, state: BacklogRow, cursor: str | None) -> Changes | None:
        """Return the page at the cursor, or None while the tracker is to be left alone."""
        if time.time() < state.wait_until:
            return None
        try:
            page = self.integrations.tracker(self.home).changes(cursor)
        except Exception as failure:
            now, asked = time.time(), failure.retry_after if isinstance(failure, Unavailable) else 0
            noted = {
                "trouble": str(failure) if isinstance(failure, Failure) else "Its answer made no sense.",
                "late_since": state.late_since or now,
                "wait_until": now + asked,
            }
            with self.database.write() as session:
                session.execute(update(BacklogRow).filter_by(id=state.id).values(noted))
            raise
        return replace(page, issues=list(map(_as_kept, page.issues)))


def add_filed(database: Database, issue: Issue) -> None:
    """Index an issue that was just filed, since the tracker may not list it for minutes."""
    home = home_of(issue.key)
    with database.write() as session:
        row = backlog.of_homes(session, [home]).get(home)
        if row and not session.scalar(select(IssueRow.id).filter_by(lookup=issue.key.lower())):
            backlog.put(session, row, [issue])


def shortfall(session: Session, home: str, state: BacklogRow) -> str | None:
    """Return why the index may lack some of a home's issues, if it may."""
    if state.swept_at and not (state.late_since and time.time() > state.late_since + OUT_OF_DATE):
        return None
    if state.trouble:
        return f"The issues of {home} can't be read. {state.trouble}"
    return f"The issues of {home} are still being read ({_count(session, state):,} so far)."


def progress(session: Session, home: str, model: str) -> str:
    """Say in a sentence how far a home's index is."""
    if not (state := backlog.of_homes(session, [home]).get(home)):
        return f"The issues of {home} have not been read yet."
    if reason := shortfall(session, home, state):
        return reason
    total, ready = _count(session, state), _count(session, state, IssueRow.model == short_hash(model))
    if ready < total:
        return f"The issues of {home} are still being indexed ({ready:,} of {total:,})."
    return f"The index of {home} has {counted(total, 'open or recently closed issue')}."


def _count(session: Session, state: BacklogRow, *where: ColumnElement[bool]) -> int:
    query = select(func.count(IssueRow.id)).filter_by(backlog_id=state.id, restricted=False)
    return session.scalar(query.where(*where)) or 0


def _store(session: Session, row: BacklogRow, page: Changes) -> None:
    backlog.put(session, row, page.issues)
    row.trouble = None


def _as_kept(issue: Issue) -> Issue:
    """Leave out what the bot wrote, as that quotes a meeting, which may be forgotten."""
    description = cut(peoples_part(issue.description), DESCRIPTION)
    return replace(issue, title=_storable(issue.title), description=_storable(description))


def _storable(text: str) -> str:
    """Replace what a database refuses, such as half an emoji. One such issue would stop its whole page."""
    return text.replace("\0", " ").encode(errors="replace").decode()
