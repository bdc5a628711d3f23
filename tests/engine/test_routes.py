"""What runs when, shown with toy agents."""

from contextlib import suppress

import pytest

from agents.records.meeting import Meeting
from bot.engine import control
from bot.engine.run import Refused
from bot.routing import Approved, Routing, RunOptions, always
from bot.store.tables import RunRow
from tests.support.runs import driving
from tests.support.toys import Commit, Plan, Toy, agent

pytestmark = pytest.mark.both_databases


def test_a_question_holds_its_route_until_it_is_answered(toys, journal):
    run = toys()
    assert run.steps == {"clarifier": "asking"}
    with pytest.raises(Refused, match="waiting for an answer"):
        run.again("clarifier", "  ")
    run.again("clarifier", "Blue")
    assert journal.entries == ["clarify", "clarify Which colour? Blue", "plan"]


def test_nothing_runs_past_a_gate_until_it_is_approved(toys, journal):
    run = toys(comment="clear")
    assert journal.entries == ["clarify", "plan"]
    run.decide("PLAN-001", "approved")
    assert journal.entries[2:] == ["sand", "paint", "review", "pack", "post"]
    assert journal.outside == ["Paint it"]


def test_reject_ends_the_chain(toys, journal):
    run = toys(comment="clear")
    run.decide("PLAN-001", "rejected")
    assert journal.entries == ["clarify", "plan"]


def test_withdrawing_an_approval_stops_what_it_started(toys, journal):
    run = toys(comment="clear")
    run.decide("PLAN-001", "approved", go=False)
    run.advance("builder task 1")
    run.decide("PLAN-001", "rejected")
    assert journal.entries[2:] == ["sand"]
    assert run.card("sand").warnings[0].startswith("Stale: PLAN-001")
    with pytest.raises(Refused, match="withdrawn or revised"):
        run.decide("sand", "approved")


def test_approving_again_after_a_withdrawal_carries_on_and_repeats_nothing(toys, journal):
    run = toys(comment="clear")
    run.decide("PLAN-001", "approved", go=False)
    run.advance("builder task 1")
    for verdict in ("rejected", "reopened", "approved"):
        run.decide("PLAN-001", verdict)
    assert journal.entries[2:] == ["sand", "paint", "review", "pack", "post"]


def test_blockers_are_fixed_and_reviewed_again(toys, journal):
    toys(comment="clear faults=2").decide("PLAN-001", "approved")
    assert journal.entries[4:] == ["review", "fix fault 1", "review", "fix fault 2", "review", "pack", "post"]


def test_the_fix_loop_stops_at_its_cap_and_each_continue_buys_one_round(toys, journal):
    run = toys(comment="clear faults=4")
    run.decide("PLAN-001", "approved")
    assert journal.entries[4:] == ["review", "fix fault 1", "review", "fix fault 2", "review"]
    assert run.step("builder after reviewer round 3").says == "There are still blockers after 2 fix rounds."
    run.again("builder after reviewer round 3")
    assert journal.entries[9:] == ["fix fault 3", "review"]
    assert run.steps["builder after reviewer round 4"] == "held"
    assert journal.outside == []


def test_rejecting_the_last_blocker_lets_the_route_go_on(toys, journal):
    run = toys(comment="clear faults=9")
    run.decide("PLAN-001", "approved")
    run.decide("fault 3", "rejected")
    assert journal.entries[-3:] == ["review", "pack", "post"]


def test_a_conditional_gate_waits_only_when_warned(toys, journal):
    run = toys(comment="clear risky")
    run.decide("PLAN-001", "approved")
    assert journal.outside == []
    run.decide("PAR-001", "approved")
    assert journal.outside == ["Paint it"]


def test_an_edit_that_clears_the_warning_is_no_approval(toys, journal):
    run = toys(comment="clear risky")
    run.decide("PLAN-001", "approved")
    run.edit("PAR-001", text="Harmless")
    assert journal.outside == []


def test_redo_sees_every_earlier_note_and_keeps_the_id(toys):
    run = toys(comment="clear")
    run.again("planner", "red")
    run.again("planner", "twice")
    assert run.card("PLAN-001").card.text == "Paint it red twice"
    assert run.texts("plan") == ["Paint it red twice"]


def test_an_edited_plan_makes_its_work_stale_until_it_is_approved_again(toys, journal):
    run = toys(comment="clear risky")
    run.decide("PLAN-001", "approved")
    run.edit("PLAN-001", text="Paint it green")
    with pytest.raises(Refused, match="built on PLAN-001"):
        run.decide("PAR-001", "approved")
    assert journal.entries.count("sand") == 1
    run.decide("PLAN-001", "approved")
    run.decide("PAR-001", "approved")
    assert journal.entries.count("sand") == 2
    assert journal.outside == ["Paint it green"]


def test_a_manual_run_of_one_agent_starts_no_other_even_when_approved(toys, journal):
    toys(only="planner").decide("PLAN-001", "approved")
    assert journal.entries == ["plan"]


def test_an_unknown_trigger_runs_nothing(toys, journal):
    engine = toys(go=False).engine
    run_id = control.start(engine, RunRow(channel="C1", started_by="ana", state="active"), Commit(text="x"))
    with engine.view(run_id) as run:
        assert run.steps() == []


def test_a_route_that_goes_on_after_a_gate_is_refused():
    route = [agent("planner", (Plan,), None), agent("builder", (Commit,), None)]
    with pytest.raises(ValueError, match="A gate ends its route"):
        Routing({Meeting: route}, gates={Plan: always})


class Permit(Toy, frozen=True):
    kind, prefix, plural = "permit", "PER", "Permits"
    prerequisite = True


@pytest.mark.parametrize("needed", [True, False])
def test_a_route_waits_at_a_prerequisite_and_goes_on_once_it_is_approved(settings, needed):
    route = [
        agent("applicant", (Permit,), lambda *_: [Permit(text="Scaffolding")] * needed),
        agent("planner", (Plan,), lambda *_: [Plan(text="Paint", tasks=())]),
    ]
    with driving(settings, Routing({Meeting: route}, {Permit: always, Plan: always})) as upload:
        run = upload()
        for verdict in ("rejected", "reopened", "approved") if needed else ():
            assert run.steps == {"applicant": "done"}
            run.decide("Scaffolding", verdict)
        assert run.texts("plan") == ["Paint"]


def test_cancel_stops_the_run_and_resume_takes_it_up(toys, journal):
    run = toys(comment="clear", go=False)
    queued = run.step("clarifier")
    run.cancel()
    run.advance(queued.name)
    assert journal.entries == []
    run.resume(by="bo")
    run.drain()
    assert journal.entries == ["clarify", "plan"]


def test_a_result_that_arrives_after_cancel_is_dropped(settings):
    def plan(meeting, ctx):
        run.cancel()
        return [Plan(text="Late", tasks=())]

    with driving(settings, Routing({Meeting: [agent("planner", (Plan,), plan)]}, {})) as upload:
        run = upload(go=False)
        run.drain()
        assert (run.steps, run.cards) == ({"planner": "paused"}, [])


@pytest.mark.parametrize("fault", [lambda: 1 / 0, lambda: [Toy(text="A secret, of an undeclared kind")]])
def test_an_agents_bug_is_a_failure_that_quotes_nothing(settings, fault):
    route = [agent("planner", (Plan,), lambda *_: fault()), agent("builder", (Commit,), None)]
    with driving(settings, Routing({Meeting: route}, {})) as upload:
        run = upload()
        assert run.steps == {"planner": "failed"}
        assert run.step("planner").says.startswith("An internal error")
        assert "secret" not in run.step("planner").says


def test_a_step_that_keeps_killing_the_process_stops_after_three_tries(settings):
    tries = []

    def plan(meeting, ctx):
        tries.append(1)
        raise SystemExit

    with driving(settings, Routing({Meeting: [agent("planner", (Plan,), plan)]}, {})) as upload:
        run = upload(go=False)
        for _ in range(5):
            with suppress(SystemExit):
                run.advance("planner")
        assert len(tries) == 3
        assert run.step("planner").says == "The bot stopped 3 times while running this."


def test_a_release_that_changes_the_route_keeps_open_gates_and_reruns_nothing(settings, routing, journal):
    with driving(settings, routing) as upload:
        run = upload(comment="clear")
    newcomer = agent("newcomer", (), lambda *_: journal.log("newcomer") or [])
    changed = {**routing.routes, Meeting: [newcomer, *reversed(routing.routes[Meeting][1:])]}
    with driving(settings, Routing(changed, routing.gates, routing.writes)) as upload:
        run.engine = upload(go=False).engine
        run.decide("PLAN-001", "approved")
    assert journal.entries == ["clarify", "plan", "sand", "paint", "review", "pack", "post"]


def test_a_card_that_approve_the_rest_passes_over_stays_open(settings):
    plans = [Plan(text=text, tasks=()) for text in ("First", "Second")]
    routes = {
        Meeting: [agent("planner", (Plan,), lambda *_: plans)],
        Approved(Plan): [agent("builder", (), None)],
    }
    with driving(
        settings, Routing(routes, {Plan: always}, options={Meeting: RunOptions(one_leg_at_a_time=True)})
    ) as upload:
        run = upload()
        run.decide("First", "approved", go=False)
        (refusal,) = run.approve_the_rest([run.seen("Second")])
        assert (str(refusal), run.texts("plan")) == ("Builder has to finish first.", ["Second"])
