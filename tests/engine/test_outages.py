import datetime as dt
import threading
import time
from dataclasses import replace

import pytest
import time_machine

from agents.interfaces.activity import DAY
from bot.store.calls import cost_of
from bot.store.tables import AuditRow
from evals.messages_api import HttpError, StreamError
from tests.support.databases import engine_for
from tests.support.meeting import POSTGRES, SPEECH, TIMELY
from tests.support.runs import upload
from tests.support.threads import thread

DRAFTERS = ("minutes", "requirement_extractor", "commitment_tracker", "decision_linker")
CHECKERS = ("evidence_checker", "priority_classifier", "duplicate_finder", "drift_detector")


@pytest.fixture
def clock():
    with time_machine.travel(dt.datetime(2026, 3, 4, 9, tzinfo=dt.UTC)) as traveller:
        yield traveller


@pytest.fixture
def run(settings, clock):
    with engine_for(settings) as engine:
        yield upload(replace(engine, patience=DAY), go=False)


def overloaded(times=99):
    """With a Retry-After, so that no call is tried again at once."""
    return [HttpError(529, {"retry-after": "5"})] * times


def advance(run, names):
    for name in names:
        run.advance(name)


def shown(run):
    with run.engine.view(run.id) as loaded:
        return str([part.message for part in thread(loaded).values() if part.ready])


@pytest.mark.both_databases
def test_a_step_waits_out_an_outage_says_so_and_goes_on_with_no_click(run, script, clock):
    script.first["MinutesReply"] = overloaded(6)
    advance(run, DRAFTERS)
    pauses = []
    for _ in range(5):
        step = run.step("minutes")
        assert (step.state, step.says, step.attempt) == ("queued", "Claude is overloaded.", 1)
        pauses.append(round(step.retry_at - time.time()))
        clock.shift(100)
        run.advance("minutes")
    assert pauses[0] in (4, 5) and pauses == sorted(pauses) and pauses[-1] in (59, 60)
    assert all(words in shown(run) for words in ("I will keep trying", "Claude is overloaded", "Minutes"))
    assert "Retry" not in shown(run)
    assert [row for row in run.rows(AuditRow) if row.actor == "minutes"] == []

    clock.shift(100)
    run.drain()
    assert (run.steps["minutes"], run.texts("decision")) == ("done", [POSTGRES])
    assert "overloaded" not in shown(run)


def test_a_step_that_has_waited_a_day_fails_having_spent_nothing(run, script, clock):
    script.first["MinutesReply"] = overloaded(3)
    run.advance("minutes")
    clock.shift(DAY - 120)
    run.advance("minutes")
    assert run.steps["minutes"] == "queued"
    clock.shift(120)
    run.advance("minutes")
    assert (run.steps["minutes"], run.step("minutes").says) == (
        "failed",
        "Claude is overloaded. Retry later.",
    )
    with run.engine.database.read() as session:
        assert cost_of(session, run.id) == 0
    run.again("minutes")
    assert run.texts("decision") == [POSTGRES]


def test_a_fault_that_will_not_pass_is_not_waited_for(run, script):
    script.first["MinutesReply"] = [HttpError(400)]
    run.advance("minutes")
    assert run.steps["minutes"] == "failed"


def test_cancel_ends_a_wait(run, script, claude):
    script.first["MinutesReply"] = overloaded()
    run.advance("minutes")
    run.cancel()
    run.advance("minutes")
    assert (run.steps["minutes"], len(claude.requests)) == ("paused", 1)
    assert "overloaded" not in shown(run)


def test_a_delayed_check_holds_no_card_back_and_is_no_pass(run, script, clock):
    script.first["PriorityReply"] = overloaded(2)
    advance(run, (*DRAFTERS, *CHECKERS))
    assert TIMELY not in shown(run)
    clock.shift(90)
    run.advance("priority_classifier")
    assert all(
        words in shown(run) for words in (TIMELY, POSTGRES, "👉 In the thread", "Claude is overloaded")
    )
    assert run.card(TIMELY).warnings == ("Not checked: Priority.",)

    clock.shift(90)
    run.drain()
    assert (run.card(TIMELY).warnings, "P1" in run.card(TIMELY).card.labels) == ((), True)


def test_a_step_behind_an_earlier_meeting_that_waits_holds_no_slot_either(run, script, clock):
    script.first["MinutesReply"] = overloaded(1)
    advance(run, DRAFTERS)
    later = upload(run.engine, speech=[*SPEECH, ("Bo Lind", "That is all.")], go=False)
    later.advance("commitment_tracker")
    step = later.step("commitment_tracker")
    assert (step.state, step.says) == ("queued", "Claude is overloaded.")
    assert step.retry_at == pytest.approx(run.step("minutes").retry_at, abs=1.5)

    clock.shift(10)
    run.drain()
    later.drain()
    assert later.steps["duplicate_finder"] == "done"


def test_a_try_that_has_got_going_is_no_longer_shown_as_waiting(run, script, monkeypatch):
    monkeypatch.setattr("bot.engine.advance.GOING_AGAIN", 0)
    seen = threading.Event()

    def answer_once_the_notice_is_gone():
        while "overloaded" in shown(run):
            time.sleep(0.02)
        seen.set()

    script.first["MinutesReply"] = [*overloaded(1), answer_once_the_notice_is_gone]
    advance(run, ["minutes", "minutes"])
    assert (seen.is_set(), run.steps["minutes"]) == (True, "done")


def test_a_command_waits_a_little_and_names_the_cause(settings, script):
    script.first["MinutesReply"] = [StreamError(begun=False)] * 2
    with engine_for(settings) as engine:
        assert upload(replace(engine, patience=20)).texts("decision") == [POSTGRES]
        script.first["MinutesReply"] = [HttpError(429, {"retry-after": "600"})]
        step = upload(replace(engine, patience=20), channel="C2").step("minutes")
    assert (step.state, step.says.endswith("rate limit. Retry in 10 minutes.")) == ("failed", True)
