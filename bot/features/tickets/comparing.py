"""Compares a waiting ticket with the backlog again, when the ticket or the backlog has changed."""

import time
from functools import cache

from sqlalchemy import select

from agents.base import Failure
from agents.interfaces.activity import DAY
from agents.project import issue_candidates
from agents.project.backlog_matcher import backlog_matcher
from agents.project.issue_commenter import issue_commenter
from agents.records.backlog import BacklogMatch
from agents.records.bug import Bug
from agents.records.ticket import Ticket
from bot.engine.core import Engine
from bot.engine.policy import Policy, ReviewEvent
from bot.engine.run import Run
from bot.queries.backlog import ChannelBacklog
from bot.repeat import logging_failure
from bot.store.tables import PlaceRow, RecordRow, ReviewRow, RunRow, StepRow

LEADING = 3
"""A ticket is compared again if an issue that it has not met comes among so many of its candidates."""
FRESH = 5 * 60
"""Seconds for which new issues don't cause that, as the other tickets of its meeting are being filed."""
CATCH_UP = 7 * DAY
"""Seconds for which a decision that could not be compared is tried again."""


class ComparisonPolicy(Policy):
    kinds = (Ticket,)

    def before_walk(self, run: Run) -> None:
        """Compare a ticket again if it has lost its issue, or the draft that it looked like has got one."""
        for row in filter(lambda row: _is_waiting(run, row), run.records.values()):
            if not (note := note_on(run, row)):
                continue
            if note.verdict == "has its issue" or (note.unfiled and run.session.get(PlaceRow, note.unfiled)):
                _compare_again(run, row)

    def on_review(self, run: Run, event: ReviewEvent) -> None:
        if event.action == "edited" and step_for(run, event.row):
            _compare_again(run, event.row)


class Rechecking:
    """The poll for tickets whose comparison is out of date, and decisions whose comparison could not run."""

    def __init__(self) -> None:
        self._current: set[tuple[object, ...]] = set()
        """The runs that were found up to date, each with its backlog's state. They need no new search."""

    def __call__(self, engine: Engine) -> None:
        @cache
        def seen_in(channel: str) -> tuple[str, bool]:
            return ChannelBacklog(engine, channel).version, engine.frontend.has_guests(channel)

        current = set[tuple[object, ...]]()
        for run_row in _runs_with_waiting_tickets(engine):
            with logging_failure(f"the waiting tickets of run {run_row.id}"):
                state = (run_row.id, run_row.started_at, run_row.version, *seen_in(run_row.channel))
                if state in self._current or _recheck_tickets(engine, run_row.id):
                    current.add(state)
        self._current = current
        _retry_decisions(engine)


def step_for(run: Run, row: RecordRow) -> StepRow | None:
    """Return the latest attempt at comparing this ticket."""
    attempts = run.attempts_at(row.leg_id or 0, backlog_matcher.name)
    return next((step for step in attempts if step.state != "replaced"), None)


def note_on(run: Run, row: RecordRow) -> BacklogMatch | None:
    """Return what that attempt found, if it has finished."""
    step = step_for(run, row)
    made = (run.read(one) for one in run.records.values() if step and one.step_id == step.id)
    return next((one for one in made if isinstance(one, BacklogMatch)), None)


def _is_waiting(run: Run, row: RecordRow) -> bool:
    """Return whether it is a ticket whose approval would create an issue."""
    ticket = run.read(row)
    if not (isinstance(ticket, Ticket) and row.state == "open") or ticket.updates or ticket.linked:
        return False
    return not (row.name in run.places or run.stale(row) or run.manual)


def _compare_again(run: Run, row: RecordRow) -> None:
    if row.leg_id and run.row.state == "active" and run.source_is_current(run.legs[row.leg_id]):
        run.legs[row.leg_id].finished = False
        if step := step_for(run, row):
            run.replace(step)


def _runs_with_waiting_tickets(engine: Engine) -> list[RunRow]:
    waiting = select(RecordRow.run_id).where(RecordRow.waits_since.is_not(None))
    waiting = waiting.where(RecordRow.kind.concat("").in_((Ticket.kind, Bug.kind)))
    with engine.database.read() as session:
        return list(session.scalars(select(RunRow).filter_by(state="active").where(RunRow.id.in_(waiting))))


def _recheck_tickets(engine: Engine, run_id: int) -> bool:
    """Compare the run's outdated tickets again. Return False if any is too fresh to tell."""
    with engine.view(run_id) as run:
        backlog = ChannelBacklog(engine, run.row.channel)
        rows = [row for row in run.records.values() if _is_waiting(run, row)]
        waiting = [(row.name, run.read(row), step_for(run, row), note_on(run, row)) for row in rows]
    outdated, all_told = [], True
    for name, ticket, step, note in waiting:
        assert isinstance(ticket, Ticket)
        if step and not note:
            continue  # It is being compared, or it failed and its card has a button.
        fresh = bool(step and time.time() < (step.finished_at or 0) + FRESH)
        all_told &= not fresh
        if _is_outdated(ticket, note, backlog, fresh):
            outdated.append(name)
    if outdated:
        with engine.change(run_id) as run:
            for row in run.records.values():
                if row.name in outdated and _is_waiting(run, row):
                    _compare_again(run, row)
    return all_told


def _is_outdated(ticket: Ticket, note: BacklogMatch | None, backlog: ChannelBacklog, fresh: bool) -> bool:
    """Return whether comparing again could change the card. One that was never compared has no note."""
    if note and note.issue:
        # It is also gone if the channel has gained guests, or the issue has been restricted.
        now = backlog.issue(note.issue.key)
        if not now or issue_candidates.known(now) != note.issue:
            return True
    if fresh and note and note.compared is not None:
        return False
    try:
        (leading,) = backlog.similar([issue_candidates.wording(ticket)], LEADING, ticket.home)
    except Failure:
        return False
    return not note or note.compared is None or any(one.key not in note.compared for one in leading)


def _retry_decisions(engine: Engine) -> None:
    """Run each decision's step again that found the backlog out of reach, if it can now be searched."""
    query = select(StepRow.id, RunRow.id, RunRow.channel).join(RunRow, RunRow.id == StepRow.run_id)
    lately = select(RecordRow.run_id).join(ReviewRow).where(ReviewRow.at > time.time() - CATCH_UP)
    query = query.where(RunRow.id.in_(lately), RunRow.state.concat("") == "active")
    query = query.where(StepRow.agent == issue_commenter.name, StepRow.state.concat("") == "idle")
    with engine.database.read() as session:
        steps = session.execute(query.where(StepRow.says.is_not(None))).all()
    for step_id, run_id, channel in steps:
        with logging_failure(f"the decisions of run {run_id}"):
            try:
                ChannelBacklog(engine, channel).similar([], 1)
            except Failure:
                continue
            with engine.change(run_id) as run:
                step = run.attempts[step_id]
                run.legs[step.leg_id].finished = False
                run.replace(step)
