"""Starts, updates and ends reviews. Each pull request is one run, which follows it through its pushes."""

import time
from contextlib import suppress

from sqlalchemy.exc import IntegrityError

from agents.records.pull import Pull
from agents.records.task import Ending
from bot.engine import control
from bot.engine.core import Engine
from bot.engine.run import Refused, Run
from bot.features.pulls import verdicts
from bot.features.pulls.repository import WatchedRepository, is_ours
from bot.integrations.forge import PullDetails
from bot.queries.channels import channel_for_code
from bot.routing import AnyAgent
from bot.store import records
from bot.store.runs import PULL
from bot.store.tables import UNASKED, PullRow, RunRow

QUIET_SECONDS = 60
"""A push that follows another within this time is reviewed only once the pushes stop."""


def request_review(engine: Engine, channel: str, name: str, number: int, by: str) -> RunRow:
    """Review a pull request that the poll skips, such as an old one or a draft, and return its run."""
    repository = WatchedRepository.of(engine, engine.settings.project(channel), name)
    pull, row = _require_open(repository, number), repository.row(number)
    if is_ours(pull):
        raise Refused(f"{name}#{number} is one of my own, and has been through its own review.")
    if row and row.run_id:
        update(repository, row, pull)
    else:
        start(repository, pull, by)
    row = repository.row(number)
    with engine.database.read() as session:
        return session.get_one(RunRow, row and row.run_id)


def run_alone(engine: Engine, row: RunRow, name: str, number: int, agent: AnyAgent) -> None:
    """Run one agent on a pull request, in a thread of its own. Nothing is written on GitHub."""
    repository = WatchedRepository.of(engine, engine.settings.project(row.channel), name)
    control.start_once(engine, row, repository.subject(_require_open(repository, number)), only=agent)


def _require_open(repository: WatchedRepository, number: int) -> PullDetails:
    pull = repository.forge.pull_details(number)
    if pull.state != "open":
        raise Refused(f"{repository.name}#{number} has been {pull.state}, so there is nothing to review.")
    return pull


def start(repository: WatchedRepository, pull: PullDetails, by: str) -> None:
    """Start a pull request's run. One from outside the team waits for Start, unless a person asked."""
    engine, project, subject = repository.engine, repository.project, repository.subject(pull)
    # The keys have the first channel wherever the thread goes, so that two workers collide on them.
    origin = f"{PULL}{repository.key}#{pull.number} {project.channels[0]}"
    row = RunRow(origin=origin, channel=channel_for_code(engine, project), started_by=by)
    seen = repository.new_row(pull)
    needs_start = subject.from_outside and by == UNASKED
    # If the run is there already, another worker was first.
    with suppress(IntegrityError), control.starting(engine, row, subject, needs_start=needs_start) as run:
        seen.run_id = run.row.id
        run.session.merge(seen)


def update(repository: WatchedRepository, row: PullRow, pull: PullDetails) -> None:
    """Review again after a push or a reopening, or start a review that was put off."""
    assert row.run_id
    subject = None
    if not (row.open and row.gist == repository.gist(pull)):
        # The listing may be older than the row.
        if (pull := repository.forge.pull_details(pull.number)).state != "open":
            return
        subject = repository.subject(pull)
    elif not row.put_off:
        return
    gist, has_room = repository.gist(pull), repository.has_room(except_run=row.run_id)
    quiet_seconds = min(QUIET_SECONDS, repository.engine.settings.config.poll_seconds)
    with repository.engine.change(row.run_id) as run:
        stored = run.session.get_one(PullRow, (row.channel, row.repo, row.number))
        if (stored.gist, stored.open, stored.put_off) != (row.gist, row.open, row.put_off):
            return  # Another worker got here first, perhaps with a later commit.
        reopened, quiet = not stored.open, time.time() - run.row.started_at >= quiet_seconds
        stored.gist, stored.open = gist, True
        if run.row.state == "forgotten":
            return
        if subject and ((reopened and _reopen(run)) or row.gist != gist):
            _restart(run, subject)
        elif not stored.put_off:
            return
        # A leg that is finished starts nothing. One that waits for a click needs no other delay.
        stored.put_off = run.first_leg.finished = run.row.state == "active" and not (quiet and has_room)


def _restart(run: Run, subject: Pull) -> None:
    """Discard the findings on the last commit, and any step still at work on it, and review this one."""
    noted = subject.model_copy(update={"noted": verdicts.was_noted(run)})
    records.revise(run.session, run.subject, noted, None)
    run.restart(needs_start=subject.from_outside)
    run.log("github", "pushed", f"{run.subject.name} at {subject.head[:7]}")


def end_if_closed(repository: WatchedRepository, row: PullRow) -> None:
    """End the run of a pull request that the listing lacks, if it has really been merged or closed.

    A listing can miss one that is still open, if another closes between its pages.
    """
    key = (row.channel, row.repo, row.number)
    if not row.run_id:
        with repository.engine.database.write() as session:
            session.get_one(PullRow, key).open = False
        return
    if (pull := repository.forge.pull_details(row.number)).state == "open":
        return
    with repository.engine.change(row.run_id) as run:
        stored = run.session.get_one(PullRow, key)
        stored.open = stored.put_off = False
        if not (run.ended or run.row.state == "forgotten"):
            _end(run, Ending(merged=pull.state == "merged", url=pull.url))


def _end(run: Run, ending: Ending) -> None:
    if not verdicts.settled(run) or run.unfinished:
        run.first_leg.subject_hash = ""  # It was cut short, and starts over if it is reopened.
    for row in verdicts.previous_cards(run) if ending.merged else ():
        run.decide_as_before(row)  # A prompt's approval is of its text, in whichever commit.
    status = "merged" if ending.merged else "closed"
    _set_status(run, status)
    run.close(ending, "The pull request is no longer open.")
    run.log("github", status, run.subject.name)


def _reopen(run: Run) -> bool:
    """Undo the run's end, and return whether that had cut its review short."""
    run.reopen()
    _set_status(run, None)
    run.log("github", "reopened", run.subject.name)
    return run.first_leg.subject_hash != run.subject.hash


def _set_status(run: Run, status: str | None) -> None:
    if (verdict := verdicts.verdict_row(run)) and (place := run.places.get(verdict.name)):
        place.status, place.done = status, status == "merged"
