"""Finds out what has become of each filed ticket, and of each whose filing got no answer."""

import time
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from sqlalchemy import select

from agents.interfaces.memory import Placed
from agents.interfaces.tracker import dropped
from agents.records.bug import Bug
from agents.records.ticket import Ticket
from bot.engine.core import Engine
from bot.engine.ledger import Ledger
from bot.engine.results import Outcome, save
from bot.engine.run import WORKING, Run
from bot.engine.walk import WRITE, leg_of
from bot.integrations.project import key_in_link
from bot.integrations.tracker import home_of
from bot.repeat import logging_failure
from bot.store import backlog, records
from bot.store.tables import IntentRow, IssueRow, PlaceRow, RecordRow, RunRow, StepRow

FILED = (Ticket.kind, Bug.kind)
LOOK_FOR = 30 * 24 * 3600
"""Seconds for which an unanswered create is looked for."""


def catch_up(engine: Engine) -> None:
    for intent, name, run_id in _unanswered(engine):
        with logging_failure(name):
            _find_issue(engine, intent, name, run_id)
    for (channel, home), filed in _filed(engine).items():
        with logging_failure(f"the tickets in {home}"):
            _update_statuses(engine, channel, home, filed)


def _unanswered(engine: Engine) -> list[tuple[IntentRow, str, int]]:
    """Return the intent, id and run of each ticket whose filing got no answer.

    It goes by the ledger and not by the steps, as a ticket may have been edited or withdrawn since.
    """
    query = (
        select(IntentRow, RecordRow.name, RecordRow.run_id)
        .join(RecordRow, IntentRow.key == IntentRow.of("") + RecordRow.name)
        .where(RecordRow.kind.in_(FILED), RecordRow.name.not_in(select(PlaceRow.name)))
        # A link that was withdrawn has lost its place on purpose.
        .where((RecordRow.state == "approved") | backlog.NOT_LINKED)
        .where(IntentRow.claimed_at > time.time() - LOOK_FOR)
    )
    with engine.database.read() as session:
        return [(intent, name, run_id) for intent, name, run_id in session.execute(query)]


def _write_step(run: Run, name: str) -> StepRow | None:
    leg = leg_of(run, WRITE, run.records[name])
    return next(iter(run.steps(leg)), None) if leg else None


def _find_issue(engine: Engine, intent: IntentRow, name: str, run_id: int) -> None:
    with engine.view(run_id) as run:
        step, ticket, channel = _write_step(run, name), run.read(run.records[name]), run.row.channel
    if step and step.state in WORKING:
        return  # The step searches for the issue itself.
    find = partial(engine.routing.writes[Ticket].find, engine.integrations(channel), ticket)
    if not (receipt := Ledger(engine.database).look(intent, find, timeout=0)):
        return
    with engine.change(run_id) as run:
        step = _write_step(run, name)
        if name in run.places or (step and step.state in WORKING):
            return
        records.place(run.session, name, key_in_link(receipt) or receipt, receipt)
        run.relinked(name)
        run.log("tracker", "found", f"{name} as {key_in_link(receipt)}")
        if step and step.state in ("unsure", "failed"):
            if intent.content == run.legs[step.leg_id].subject_hash:
                save(run, step, Outcome("done", receipt))
            else:
                # An earlier revision arrived. The next attempt has its receipt, so it can only update.
                run.replace(step)


class _Filed(NamedTuple):
    run: int
    name: str
    place: Placed
    indexed: Placed | None
    """How the index of issues has it, if it does."""


def _filed(engine: Engine) -> dict[tuple[str, str], list[_Filed]]:
    """Return the filed tickets that the index lacks or contradicts, by project's first channel and home."""
    in_index = (IssueRow.lookup == PlaceRow.lookup) & (IssueRow.status != "")
    agrees = (
        (IssueRow.status == PlaceRow.status)
        & (IssueRow.done == PlaceRow.done)
        & (IssueRow.url == PlaceRow.url)
    )
    query = (
        select(PlaceRow, RunRow.id, RunRow.channel, IssueRow)
        .join(RecordRow, RecordRow.name == PlaceRow.name)
        .join(RunRow, RunRow.id == RecordRow.run_id)
        .outerjoin(IssueRow, in_index)
        .where(RecordRow.kind.in_(FILED), agrees.is_not(True))
        .order_by(RecordRow.id)
    )
    filed = defaultdict(list)
    with engine.database.read() as session:
        for row, run_id, channel, issue in session.execute(query):
            project, home = engine.settings.project(channel), home_of(row.key)
            homes = (project.tracker_key, *project.hosted_repositories)
            if home.lower() in (name.lower() for name in homes if name):
                place = Placed(row.key, row.url, row.status, row.done)
                indexed = Placed(row.key, issue.url, issue.status, issue.done) if issue else None
                filed[project.channels[0], home].append(_Filed(run_id, row.name, place, indexed))
    return filed


def _update_statuses(engine: Engine, channel: str, home: str, filed: list[_Filed]) -> None:
    """Take statuses from the index, and ask the tracker only about the issues that it lacks."""
    _store_statuses(engine, filed, [one.indexed for one in filed if one.indexed])
    with engine.database.read() as session:
        followed = any(row.swept_at for row in backlog.of_homes(session, [home]).values())
    # An issue that is over comes back to a filled index if it changes.
    unknown = {
        one.place.key: one.place
        for one in filed
        if not (one.indexed or (followed and (one.place.done or dropped(one.place))))
    }
    if unknown:
        tracker = engine.integrations(channel).tracker(home)
        _store_statuses(engine, filed, tracker.progress(list(unknown.values())))


def _store_statuses(engine: Engine, filed: list[_Filed], places: Iterable[Placed]) -> None:
    seen = {place.key: place for place in places}
    changed: defaultdict[int, dict[str, Placed]] = defaultdict(dict)
    for one in filed:
        if (now := seen.get(one.place.key)) and now != one.place:
            changed[one.run][one.name] = now
    for run_id, by_name in changed.items():
        with engine.change(run_id) as run:
            for name, now in by_name.items():
                if place := run.places.get(name):
                    place.url, place.status, place.done = now.url, now.status, now.done
                    run.log("tracker", "status", f"{name} as {now.key}: {now.status}")
