"""Stores a tracker's issues in the index."""

import time
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from sqlalchemy import ColumnElement, delete, func, select, update
from sqlalchemy.orm import Session

from agents.interfaces.tracker import Issue
from agents.records import Option
from agents.records.backlog import BacklogMatch, IssueComment
from agents.records.bug import Bug
from agents.records.ticket import Ticket
from bot.store import records
from bot.store.tables import BacklogRow, IssueRow, PlaceRow, RecordRow, RunRow

BATCH = 500
"""Rows deleted in one write, so that a click never waits long."""
ERASED = "(erased with its meeting)"
NOT_LINKED = RecordRow.body["linked"].as_string().is_(None)
_WROTE = RecordRow.kind.in_((Ticket.kind, Bug.kind)), NOT_LINKED


def of_homes(session: Session, homes: Collection[str]) -> dict[str, BacklogRow]:
    """Return the backlogs of those of the homes that have one."""
    spelled = {home.lower(): home for home in homes}
    rows = session.scalars(select(BacklogRow).where(BacklogRow.home.in_(spelled)))
    return {spelled[row.home]: row for row in rows}


def put(session: Session, backlog: BacklogRow, issues: Sequence[Issue]) -> None:
    """Add these issues or bring them up to date. One whose words have changed needs a new vector."""
    latest = {issue.key.lower(): issue for issue in issues}
    rows = {row.lookup: row for row in session.scalars(select(IssueRow).where(IssueRow.lookup.in_(latest)))}
    placed = set(session.scalars(select(PlaceRow.lookup).where(PlaceRow.lookup.in_(latest))))
    for lookup, issue in latest.items():
        row = rows.get(lookup)
        if issue.restricted:
            issue = Issue(issue.key, issue.url, "", "", issue.status, issue.done, restricted=True)
        if issue.restricted and lookup not in placed:
            if row:
                session.delete(row)
                backlog.version += 1
            continue
        row = row or IssueRow(backlog_id=backlog.id, lookup=lookup)
        if row.title == ERASED:
            issue = replace(issue, title=ERASED)
        backlog.version += row.id is None or read(row) != issue
        if (row.title, row.description) != (issue.title, issue.description):
            row.model, row.version, row.vector, row.terms = "", 0, None, None
        _fill(row, issue)
        session.add(row)


def remove(session: Session, backlog: BacklogRow, *where: ColumnElement[bool]) -> bool:
    """Delete a batch of the issues that meet the conditions, and return whether that was all of them."""
    ids = session.scalars(
        select(IssueRow.id).filter_by(backlog_id=backlog.id).where(*where).limit(BATCH)
    ).all()
    if ids:
        session.execute(delete(IssueRow).where(IssueRow.id.in_(ids)))
        backlog.version += 1
    return len(ids) < BATCH


def erase_titles(session: Session, tickets: Collection[str]) -> None:
    """Erase the titles of the issues that these tickets wrote, here and on the cards that name the issues.

    `put` does not bring them back.
    """
    wrote = select(PlaceRow.lookup).join(RecordRow).where(PlaceRow.name.in_(tickets), *_WROTE)
    if not (keys := session.scalars(wrote).all()):
        return
    wordless = update(IssueRow).values(title=ERASED, model="", version=0, vector=None, terms=None)
    session.execute(wordless.where(IssueRow.lookup.in_(keys)))
    naming = select(RecordRow).where(RecordRow.kind.in_((BacklogMatch.kind, IssueComment.kind)))
    named = func.lower(RecordRow.body["issue"]["key"].as_string())
    for row in session.scalars(naming.where(named.in_(keys))).unique().all():
        for copy in records.copies(session, row):
            if issue := copy.body["issue"]:
                copy.body = copy.body | {"issue": issue | {"title": ERASED}}
        run = session.get_one(RunRow, row.run_id)
        run.version, run.undrawn = run.version + 1, True


def filed_as(session: Session, keys: Collection[str]) -> dict[str, list[str]]:
    """Return, by key in lower case, the tickets that wrote these issues. One that was only linked did not."""
    query = select(PlaceRow.lookup, PlaceRow.name).join(RecordRow).where(*_WROTE)
    filed = defaultdict(list)
    for lookup, name in session.execute(query.where(PlaceRow.lookup.in_([key.lower() for key in keys]))):
        filed[lookup].append(name)
    return filed


def read(row: IssueRow) -> Issue:
    return Issue(
        key=row.key,
        url=row.url,
        title=row.title,
        description=row.description,
        status=row.status,
        done=row.done,
        assignee=Option(id=row.assignee, name=row.assignee_name or "") if row.assignee else None,
        type=row.type,
        is_parent=row.is_parent,
        updated_at=row.updated_at,
        restricted=row.restricted,
    )


def _fill(row: IssueRow, issue: Issue) -> None:
    row.key, row.url, row.title, row.description = issue.key, issue.url, issue.title, issue.description
    row.status, row.done, row.restricted = issue.status, issue.done, issue.restricted
    row.assignee, row.assignee_name = (one.id, one.name) if (one := issue.assignee) else (None, None)
    row.type, row.is_parent = issue.type, issue.is_parent
    row.updated_at, row.seen_at = issue.updated_at, time.time()
