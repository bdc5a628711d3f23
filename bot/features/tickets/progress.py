"""Asks the trackers what has become of each filed ticket, and of each whose filing got no answer."""

import time
from collections import defaultdict
from functools import partial

from sqlalchemy import select

from agents.interfaces.memory import Placed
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
from bot.store import records
from bot.store.tables import IntentRow, PlaceRow, RecordRow, RunRow, StepRow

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


def _filed(engine: Engine) -> dict[tuple[str, str], list[tuple[int, PlaceRow]]]:
    """Return each filed ticket's run and place, by its project's first channel and its tracker."""
    query = (
        select(PlaceRow, RunRow.id, RunRow.channel)
        .join(RecordRow, RecordRow.name == PlaceRow.name)
        .join(RunRow, RunRow.id == RecordRow.run_id)
        .where(RecordRow.kind.in_(FILED))
        .order_by(RecordRow.id)
    )
    filed = defaultdict(list)
    with engine.database.read() as session:
        for place, run_id, channel in session.execute(query):
            project, home = engine.settings.project(channel), home_of(place.key)
            homes = (project.tracker_key, *project.hosted_repositories)
            if home.lower() in (name.lower() for name in homes if name):
                filed[project.channels[0], home].append((run_id, place))
    return filed


def _update_statuses(engine: Engine, channel: str, home: str, filed: list[tuple[int, PlaceRow]]) -> None:
    known = {row.key: Placed(row.key, row.url, row.status, row.done) for _, row in filed}
    tracker = engine.integrations(channel).tracker(home)
    seen = {place.key: place for place in tracker.progress(list(known.values()))}
    changed: defaultdict[int, dict[str, Placed]] = defaultdict(dict)
    for run_id, row in filed:
        if (now := seen.get(row.key)) and now != Placed(row.key, row.url, row.status, row.done):
            changed[run_id][row.name] = now
    for run_id, places in changed.items():
        with engine.change(run_id) as run:
            for name, now in places.items():
                if place := run.places.get(name):
                    place.url, place.status, place.done = now.url, now.status, now.done
                    run.log("tracker", "status", f"{name} as {now.key}: {now.status}")
