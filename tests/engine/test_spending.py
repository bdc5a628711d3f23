"""Budgets hold whatever a call turns out to cost, and a reply is paid for once."""

import pytest
from sqlalchemy import update

from bot.settings import Config
from bot.store.tables import CallRow, StepRow
from evals.messages_api import HttpError, Stop, StreamError
from tests.support.meeting import TIMELY
from tests.support.runs import driving

pytestmark = pytest.mark.both_databases


def configured(settings, **config):
    return driving(settings.model_copy(update={"config": Config.model_validate(config)}))


def spend(run, usd, run_id=None, **more):
    with run.engine.database.write() as session:
        step = run.step("minutes").id
        session.add(CallRow(run_id=run_id or run.id, step_id=step, model="m", usd=usd, settled=True, **more))


def test_every_call_is_recorded_with_its_tokens_and_dollars(upload, claude):
    calls = upload().rows(CallRow)
    assert sorted(call.input_tokens for call in calls) == sorted(r.input_tokens for r in claude.requests)
    for call in calls:
        prices = (2, 10) if "sonnet" in call.model else (0.1, 0.5)
        assert call.usd == pytest.approx(
            (call.input_tokens * prices[0] + call.output_tokens * prices[1]) / 1e6
        )


def test_the_same_meeting_again_calls_no_model(settings, claude):
    for _ in range(2):
        with driving(settings) as upload:
            assert TIMELY in upload().texts("requirement")
    assert len(claude.requests) == 4


def test_replies_are_shared_within_a_project_and_never_across(settings, claude):
    with configured(settings, projects={"app": {"channels": ["C1", "C2"]}}) as upload:
        upload(channel="C1")
        upload(channel="C2")
        assert len(claude.requests) == 4
        upload(channel="C3")
        assert len(claude.requests) == 8


def test_redo_asks_again_although_a_reply_is_saved(upload, claude):
    upload().again("priority_classifier")
    assert [request.title for request in claude.requests].count("PriorityReply") == 2


def test_a_reply_that_was_cut_off_is_paid_for_and_never_reused(upload, script):
    script.first["RequirementsReply"] = [Stop("max_tokens", '{"requirements": []}')]
    run = upload()
    assert run.steps["requirement_extractor"] == "failed"
    (call,) = [call for call in run.rows(CallRow) if call.step_id == run.step("requirement_extractor").id]
    assert 0 < call.usd < 0.01
    assert TIMELY in upload().texts("requirement")


def test_a_call_that_could_pass_the_runs_budget_waits_for_a_person(upload, claude):
    run = upload(go=False)
    spend(run, 4.9)
    run.drain()
    assert (run.steps["minutes"], claude.requests) == ("held", [])
    assert "this run's $5.00" in run.step("minutes").says
    run.again("minutes")
    assert run.steps["minutes"] == "done"


def test_a_redo_that_waited_for_the_budget_still_asks_again(upload, claude):
    run = upload()
    spend(run, 4.9)
    run.again("evidence_checker")
    run.again("evidence_checker")
    assert (run.steps["evidence_checker"], len(claude.requests)) == ("done", 5)


def test_the_days_budget_counts_every_run_and_no_click_lifts_it(upload, claude):
    spend(upload(channel="C2", go=False), 49.9)
    run = upload()
    run.again("minutes")
    assert (run.steps["minutes"], claude.requests) == ("failed", [])
    assert "today's $50.00" in run.step("minutes").says


def test_yesterdays_spending_does_not_count_today(upload):
    spend(upload(channel="C2", go=False), 49.9, at=0)
    assert upload().steps["minutes"] == "done"


def test_calls_that_fit_the_budget_only_one_at_a_time_take_turns(settings, script):
    reserved = []

    def note():
        reserved.append(sum(call.usd for call in run.rows(CallRow)))

    script.first = {"MinutesReply": [note], "RequirementsReply": [note]}
    with configured(settings, budgets={"run_usd": 0.7}) as upload:
        run = upload(go=False)
        run.drain()
        assert set(run.steps.values()) == {"done", "idle"}
    assert 0.48 < min(reserved) <= max(reserved) <= 0.7


@pytest.mark.parametrize("fault", [HttpError(502), StreamError(begun=False)], ids=["gateway", "overload"])
def test_an_outage_spends_nothing(upload, claude, fault):
    claude.answer = lambda request: fault
    calls = upload().rows(CallRow)
    assert calls
    assert {(call.settled, call.usd) for call in calls} == {(True, 0)}


def left_by_a_crash(run, usd, so_far):
    step = run.step("minutes").id
    with run.engine.database.write() as session:
        session.execute(update(StepRow).filter_by(id=step).values(state="running", started_at=1))
        session.add(CallRow(run_id=run.id, step_id=step, model="lost", usd=usd, usd_so_far=so_far))


@pytest.mark.parametrize("so_far", [None, 0.02])
def test_a_call_cut_off_by_a_crash_costs_what_it_was_last_known_to(upload, so_far):
    run = upload(go=False)
    left_by_a_crash(run, 1.5, so_far)
    run.drain()
    assert [call.usd for call in run.rows(CallRow) if call.model == "lost"] == [so_far or 0]


def test_a_reservation_that_nobody_will_settle_holds_up_no_other_run(upload):
    cancelled = upload(channel="C2", go=False)
    left_by_a_crash(cancelled, 49.9, 0.02)
    cancelled.cancel()
    assert upload().steps["minutes"] == "done"


def test_what_a_call_has_cost_so_far_is_stored_while_it_is_in_flight(upload, claude):
    claude.first_token_seconds = 2
    run = upload(go=False)
    run.advance("minutes")
    (call,) = run.rows(CallRow)
    assert call.input_tokens * 2 / 1e6 <= call.usd_so_far < call.usd
