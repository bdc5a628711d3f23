"""A step that needs another run's result waits in the queue, not in a worker."""

import datetime as dt
from dataclasses import replace

import pytest
import time_machine
from sqlalchemy import select

from bot.engine import waiting
from bot.engine.results import Outcome
from bot.store.tables import StepRow
from tests.support.databases import engine_for
from tests.support.meeting import SPEECH
from tests.support.runs import upload

LATER = [*SPEECH, ("Bo Lind", "That is all.")]
DRAFTERS = ("minutes", "requirement_extractor", "commitment_tracker", "decision_linker")


class RecordingQueue:
    def __init__(self):
        self.steps = []

    def put(self, session, step, queue):
        self.steps.append(step.id)

    def wake(self, queue):
        pass


@pytest.fixture
def clock():
    with time_machine.travel(dt.datetime(2026, 3, 4, 9, tzinfo=dt.UTC)) as traveller:
        yield traveller


@pytest.fixture
def meetings(settings, clock):
    """An earlier meeting with only its minutes to come, and a later one whose tracker waits for them."""
    with engine_for(settings) as engine:
        earlier = upload(replace(engine, queue=RecordingQueue(), patience=3600), go=False)
        for name in DRAFTERS[1:]:
            earlier.advance(name)
        later = upload(earlier.engine, speech=LATER, go=False)
        later.advance("commitment_tracker")
        earlier.engine.queue.steps.clear()
        yield earlier, later


def is_due(run, name):
    with run.engine.database.read() as session:
        return run.step(name).id in session.scalars(select(StepRow.id).where(waiting.is_due())).all()


@pytest.mark.both_databases
def test_a_blocked_step_shows_no_fault_and_is_enqueued_when_the_other_ends(meetings, clock):
    earlier, later = meetings
    step = later.step("commitment_tracker")
    assert (step.state, step.says, step.waiting, step.starts) == ("queued", None, False, 0)
    clock.shift(10)
    assert not is_due(later, "commitment_tracker")

    earlier.advance("minutes")
    assert step.id in earlier.engine.queue.steps
    later.advance("commitment_tracker")
    assert later.steps["commitment_tracker"] == "done"


def test_a_blocked_step_is_due_once_the_other_run_is_cancelled(meetings, clock):
    earlier, later = meetings
    earlier.cancel()
    clock.shift(1)
    assert is_due(later, "commitment_tracker")


def test_a_blocked_step_goes_on_alone_in_the_end(meetings, clock):
    earlier, later = meetings
    clock.shift(waiting.LONGEST_BLOCK + 1)
    assert is_due(later, "commitment_tracker")
    later.advance("commitment_tracker")
    assert later.steps["commitment_tracker"] in ("done", "idle")
    assert earlier.steps["minutes"] == "queued"


def test_a_step_goes_on_showing_an_outage_while_the_step_that_it_waits_for_tries_again(meetings, clock):
    earlier, later = meetings
    minutes, cause = earlier.step("minutes").id, "Claude can't be reached."
    with earlier.engine.change(earlier.id) as run:
        waiting.postpone(run.attempts[minutes], Outcome("queued", cause), earlier.engine.patience)
    for _ in range(2):
        later.advance("commitment_tracker")
        clock.shift(120)
    assert later.step("commitment_tracker").delayed

    with earlier.engine.change(earlier.id) as run:
        run.attempts[minutes].state = "running"
    later.advance("commitment_tracker")
    step = later.step("commitment_tracker")
    assert (step.blocked_by, step.says, step.delayed) == (minutes, cause, True)


def test_a_step_is_not_enqueued_when_the_other_has_only_been_blocked_itself(meetings):
    _, later = meetings
    last = upload(later.engine, speech=[*LATER, ("Bo Lind", "Goodbye.")], go=False)
    for name in DRAFTERS:
        later.advance(name)
    last.advance("commitment_tracker")
    step, queued = last.step("commitment_tracker"), later.engine.queue.steps
    [other] = [name for name in DRAFTERS if later.step(name).id == step.blocked_by]
    queued.clear()

    later.advance(other)
    assert later.steps[other] == "queued"
    assert step.id not in queued
