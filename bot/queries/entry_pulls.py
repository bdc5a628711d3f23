"""Adds to entries what the copy of the repositories' pull requests knows of them."""

import datetime as dt
from dataclasses import replace

from sqlalchemy.orm import Session

from agents.interfaces.memory import ELSEWHERE, REVERTED, Entry, PullState
from agents.records import Record
from agents.records.adr import Adr
from agents.records.item import Item
from agents.records.pull_request import PullRequest
from agents.records.ticket import Ticket
from bot.settings import Project
from bot.store import team_pulls


def with_pulls(session: Session, project: Project, entries: list[Entry[Record]]) -> list[Entry[Record]]:
    return _with_naming(session, project, _with_outcomes(session, entries))


def _with_outcomes(session: Session, entries: list[Entry[Record]]) -> list[Entry[Record]]:
    """Correct the status of a merged one of the bot's own that was reverted, or went into another branch."""
    shipped = (one for one in entries if isinstance(one.record, PullRequest))
    merged = {one.id: one.placed.key for one in shipped if one.placed and one.placed.done}
    statuses = team_pulls.statuses(session, merged.values())

    def corrected(entry: Entry[Record]) -> Entry[Record]:
        status = statuses.get(merged.get(entry.id, ""))
        if not entry.placed or status not in (REVERTED, ELSEWHERE):
            return entry
        return replace(entry, placed=replace(entry.placed, status=status, done=False))

    return list(map(corrected, entries))


def _with_naming(session: Session, project: Project, entries: list[Entry[Record]]) -> list[Entry[Record]]:
    nameable = [one for one in entries if isinstance(one.record, Item | Ticket | Adr)]
    if not (nameable and project.hosted_repositories):
        return entries
    # In a tracker whose keys begin as our ids do, REQ-123 is an issue.
    ids = {one.id for one in nameable if one.record.prefix != project.tracker_key}
    keys = {one.id: one.placed.key for one in nameable if one.placed}
    naming = team_pulls.naming(session, project.hosted_repositories, [*ids, *keys.values()])

    def pulls_of(entry: Entry[Record]) -> tuple[PullState, ...]:
        by_id = naming.get(entry.id.lower(), []) if entry.id in ids else []
        by_key = naming.get(keys.get(entry.id, "").lower(), [])
        found = dict.fromkeys([*by_key, *(one for one in by_id if not _ended_before(one, entry))])
        # The bot's own are found through their tasks, but an issue can be shipped before it is linked.
        linked = isinstance(entry.record, Ticket) and entry.record.linked
        return tuple(one for one in found if linked or not one.ours)

    return [replace(one, pulls=pulls) if (pulls := pulls_of(one)) else one for one in entries]


def _ended_before(pull: PullState, entry: Entry[Record]) -> bool:
    """Return whether it is too old to mean this record. The team may have had a REQ-007 of its own."""
    eve = dt.datetime.combine(entry.origin.date - dt.timedelta(1), dt.time(), dt.UTC)
    return pull.ended_at is not None and pull.ended_at < eve.timestamp()
