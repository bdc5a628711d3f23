"""Gates that were opened by one release, and buttons that it drew, are served by the next."""

from contextlib import ExitStack
from dataclasses import replace

import pytest

from agents.base import Failure
from agents.records import Ask
from agents.records.meeting import Meeting
from bot.engine.run import UNFINISHED, Refused
from bot.routing import Approved, Asked, Routing, always
from tests.engine.toy_checker import inspector
from tests.support.runs import WEDNESDAY, driving
from tests.support.threads import thread
from tests.support.toys import Blocker, Commit, Parcel, Plan, Post, agent

BEFORE, AFTER = "clarifier surveyor planner inspector", "builder varnisher packer"


@pytest.fixture
def release(journal):
    """A routing from the names of its agents. A name that ends in 2 is the same agent, renamed."""
    results = {
        "surveyor": (Blocker, lambda *_: [Blocker(text="Damp")]),
        "planner": (Plan, lambda *_: [Plan(text=text, tasks=()) for text in ("Paint", "Risky", "Tile")]),
        "builder": (Commit, lambda plan, _: [Commit(text=f"Built {plan.text}")]),
        "packer": (Parcel, lambda plan, _: [Parcel(text=f"Packed {plan.text}")]),
        "asker": (Commit, lambda *_: Ask(question="Which?")),
        "breaker": (Commit, lambda *_: fail()),
    }

    def fail():
        raise Failure("Broken.")

    def toy(name):
        if name.startswith("inspector"):
            return inspector(name, Plan)
        kind, result = results.get(name.removesuffix("2"), (None, lambda *_: []))
        return agent(name, (kind,) if kind else (), lambda *given: journal.log(name) or result(*given))

    def release(before=BEFORE, after=AFTER, buttons=("Ask left", "Ask right")):
        routes = {Meeting: list(map(toy, before.split()))}
        routes |= {Approved(Plan): list(map(toy, after.split()))} if after else {}
        routes |= {Asked(Plan, button): [toy(button.split()[1])] for button in buttons}
        return Routing(routes, {Plan: always, Parcel: always}, {Parcel: Post(journal)})

    return release


@pytest.fixture
def upload(settings, release):
    with ExitStack() as stack:
        yield lambda routing=None, **how: stack.enter_context(driving(settings, routing or release()))(**how)


def upgrade(run, routing, journal):
    run.engine = replace(run.engine, routing=routing)
    (journal.folder / "journal").write_text("")


def drawn(run):
    with run.engine.view(run.id) as rows:
        return str([part.message.blocks for part in thread(rows).values()])


def stuck(run):
    return {name: state for name, state in run.steps.items() if state in UNFINISHED}


CHANGES = {
    "added before": (f"newcomer {BEFORE} inspector2", AFTER),
    "removed before": ("planner", AFTER),
    "renamed before": ("clarifier2 surveyor2 planner2 inspector2", AFTER),
    "reordered before": ("surveyor clarifier planner inspector", AFTER),
    "its maker removed": ("clarifier", AFTER),
    "added after": (BEFORE, f"newcomer {AFTER}"),
    "removed after": (BEFORE, "packer"),
    "renamed after": (BEFORE, "builder2 varnisher2 packer2"),
    "reordered after": (BEFORE, "varnisher builder packer"),
    "its route gone": (BEFORE, ""),
}


@pytest.mark.parametrize("change", CHANGES)
def test_open_gates_work_with_the_buttons_as_they_were_drawn(upload, release, journal, change):
    run = upload()
    run.decide("Tile", "approved")
    paint, risky, parcel = map(run.seen, ("Paint", "Risky", "Packed Tile"))
    before, after = CHANGES[change]
    upgrade(run, release(before, after), journal)
    assert all(card.shown in drawn(run) for card in (paint, risky, parcel))

    run.set_date(WEDNESDAY)
    (refusal,) = run.approve_the_rest([paint, risky])
    run.drain()
    assert "PLAN-002 has a warning" in str(refusal)
    assert (journal.entries, journal.outside) == (after.split(), [])
    run.decide(risky, "rejected")
    run.decide(parcel, "approved")
    assert (journal.entries, journal.outside) == ([*after.split(), "post"], ["Packed Tile"])
    assert stuck(run) == {}


def test_a_gate_of_a_kind_that_is_gone_is_still_drawn_and_decided(upload, release, journal):
    run = upload()
    card = run.seen("Paint")
    upgrade(run, Routing({}, {}), journal)
    assert card.shown in drawn(run)
    run.decide(card, "approved")
    assert (run.texts("plan", "approved"), journal.entries) == (["Paint"], [])
    assert run.forget() == 1


def test_redo_of_a_removed_agent_is_refused_and_leaves_its_cards(upload, release, journal):
    run = upload()
    upgrade(run, release("clarifier"), journal)
    with pytest.raises(Refused, match="no longer has a step called planner"):
        run.again("planner")
    assert run.texts("plan") == ["Paint", "Risky", "Tile"]


def test_each_redo_is_checked_again_although_the_route_is_shorter(upload, release, journal):
    run = upload()
    upgrade(run, release("planner inspector"), journal)
    run.again("planner")
    run.again("planner")
    assert run.step("inspector").attempt == 3


@pytest.mark.parametrize("left", ["queued", "paused", "failed", "asking"])
def test_a_step_whose_agent_is_gone_holds_nothing_up(upload, release, journal, left):
    first = "asker" if left == "asking" else "breaker"
    run = upload(release(after=f"{first} packer"))
    run.decide("Paint", "approved", go=left in ("failed", "asking"))
    if left == "paused":
        run.cancel()
    assert run.steps[first] == left
    upgrade(run, release(after="packer"), journal)
    if left == "paused":
        run.resume()
    elif left != "queued":
        run.again(first, "Go on")
    run.drain()
    assert (journal.entries, run.texts("parcel"), stuck(run)) == (["packer"], ["Packed Paint"], {})


def test_a_write_that_the_release_no_longer_makes_is_not_left_waiting(upload, release, journal):
    run = upload()
    run.decide("Paint", "approved")
    run.decide("Packed Paint", "approved", go=False)
    upgrade(run, replace(release(), writes={}), journal)
    run.drain()
    assert (journal.outside, run.steps["write"]) == ([], "idle")


def test_a_button_starts_what_it_said_or_is_refused(upload, release, journal):
    run = upload()
    run.decide("Paint", "approved")
    card = run.seen("Paint")
    assert f"{card.shown} Ask right'" in drawn(run)
    upgrade(run, release(buttons=("Ask right", "Ask newcomer")), journal)
    run.press_button(card, "Ask right")
    with pytest.raises(Refused, match="Ask left is no longer offered"):
        run.press_button(card, "Ask left")
    run.drain()
    assert journal.entries == ["right"]


def test_a_trial_of_an_agent_that_is_renamed_still_starts_nothing(upload, release, journal):
    run = upload(only="planner")
    upgrade(run, release("planner2"), journal)
    run.decide("Paint", "approved")
    assert journal.entries == []
