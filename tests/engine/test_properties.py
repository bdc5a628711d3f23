"""Whatever people click and however steps interleave, only an approved revision passes a gate.

The test keeps its own ledger, from the cards that it drew and the clicks that the engine accepted. Toy agents
and a toy write look in it at the moment they are given anything.
"""

import datetime as dt
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Annotated

import hypothesis
import pytest
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from agents.base import Failure
from agents.records import Card, Editable, Record
from agents.records.item import Item
from agents.records.meeting import Meeting
from bot.engine import amend, control
from bot.engine.advance import advance
from bot.engine.card_views import CardViews, SeenCard
from bot.engine.decide import approve_the_rest, decide, press_button
from bot.engine.run import WORKING, Refused
from bot.routing import Approved, Asked, Routing, always, if_warned
from tests.engine.toy_checker import inspector
from tests.support.runs import WEDNESDAY, driving
from tests.support.toys import Commit, agent


class Wish(Item, frozen=True):
    kind, prefix, plural = "wish", "WISH", "Wishes"
    due: Annotated[dt.date | None, Editable("Due")] = None

    def card(self):
        return Card(self.text)

    def dated(self, day):
        return self.model_copy(update={"due": day}) if self.due else self


class Parcel(Item, frozen=True):
    """A gate only if it is warned of, which an edit takes away."""

    kind, prefix, plural = "parcel", "PAR", "Parcels"
    source: str
    wish: Wish

    def card(self):
        return Card(self.text)


class Letter(Parcel, frozen=True):
    kind, prefix, plural = "letter", "LET", "Letters"


@dataclass(frozen=True)
class Drawn:
    """A card in someone's window. Two are equal if a reader could not tell them apart."""

    name: str
    record: Record
    state: str
    warnings: tuple[str, ...]
    verdicts: int
    seen: SeenCard = field(compare=False)


class World:
    """The agents, the outside, and the test's ledger."""

    action, timeout, conclusive = "sends it", 0, True

    def __init__(self):
        self.passed = Counter()
        self.clear()

    def clear(self):
        self.approved, self.rejected, self.warned = {}, {}, set()
        self.names, self.breaches, self.forgotten = {}, [], False
        self.meanwhile, self.fault = [], None

    def routing(self):
        routes = {
            Meeting: [agent("drafter", (Wish,), self.draft), inspector("inspector", Wish)],
            Approved(Wish): [
                agent("builder", (Commit,), partial(self.follow, Commit)),
                agent("packer", (Parcel,), partial(self.follow, Parcel)),
            ],
            Asked(Wish, "Write a letter"): [agent("writer", (Letter,), partial(self.follow, Letter))],
        }
        return Routing(
            routes, {Wish: always, Letter: always, Parcel: if_warned}, {Parcel: self, Letter: self}
        )

    def draft(self, meeting, ctx):
        self.interrupt()
        return [
            Wish(key="first", text=f"Take {len(ctx.step.remarks) % 2}"),
            Wish(text="Risky, and due", due=meeting.date),
            Wish(text="Small talk", set_aside="Nobody asked for it."),
        ]

    def follow(self, kind, wish, ctx):
        self.require(self.approved.get(ctx.step.source.id) == wish, "given", wish)
        self.interrupt()
        if self.fault == "refused":
            raise Failure("Not now.")
        if kind is Commit:
            return [Commit(text=wish.text)]
        text, warnings = f"{wish.text}, try {len(ctx.step.remarks)}", ("Look.",) * ("Risky" in wish.text)
        return [kind(key="only", text=text, source=ctx.step.source.id, wish=wish, warnings=warnings)]

    def update(self, outside, record, receipt):
        name = self.names[record.kind, record.source]
        gated = isinstance(record, Letter) or name in self.warned or record.warnings
        cleared = self.approved.get(name) == record if gated else self.rejected.get(name) != record
        sourced = self.approved.get(record.source) == record.wish
        self.require(cleared and sourced, "written from a gate" if gated else "written from a flag", record)
        return receipt

    def apply(self, outside, record, marker):
        self.update(outside, record, marker)
        fault, self.fault = self.fault, None
        if fault:
            raise Failure("Not now.") if fault == "refused" else TimeoutError
        return marker

    def find(self, outside, record, marker):
        self.interrupt()

    def interrupt(self):
        while self.meanwhile:
            try:
                self.meanwhile.pop()()
            except Exception as error:  # The engine would take it for the agent's own failure.
                self.breaches.append(error)

    def require(self, allowed, what, record):
        self.passed[what] += 1
        if self.forgotten or not allowed:
            self.breaches.append(f"{what} with no approval that stands: {record!r}")


NUMBER = st.integers(0, 59)
# Which card, and whether any window may be used, however long ago it was drawn.
PICK = st.tuples(NUMBER, st.sampled_from([False, False, True]))
TEXT = st.sampled_from(["Take 0", "Risky, and due", "Reworded"])
# Whether the workers catch up before the next click.
SETTLE = st.sampled_from([True, True, False])


class Reviewing(RuleBasedStateMachine):
    def __init__(self, upload, world):
        super().__init__()
        world.clear()
        run = upload(go=False)
        self.world, self.engine, self.id = world, run.engine, run.id
        self.windows, self.verdicts, self.revised, self.looks = {}, Counter(), {}, 0
        self.look(settle=True)

    def look(self, settle=False):
        world, self.looks = self.world, self.looks + 1
        with self.engine.view(self.id) as run:
            views = CardViews(run).all()
            self.steps = {step.id: step.state for step in run.attempts.values()}
            self.cancelled = run.row.state == "cancelled"
        self.cards = {}
        for view in views:
            name, record, seen = view.row.name, view.record, SeenCard(view.row.name, view.shown)
            card = Drawn(name, record, view.row.state, view.warnings, self.verdicts[name], seen)
            self.cards[name] = self.windows[seen] = card
            if world.approved.get(name, record) != record:
                self.revised[name] = world.approved.pop(name)
            if card.state == "approved" and self.revised.get(name) == record:
                # Its later revision was dropped, by Reject or by a Redo.
                world.approved[name] = self.revised.pop(name)
            if world.rejected.get(name, record) != record:
                del world.rejected[name]
            if isinstance(record, Parcel):
                world.names[record.kind, record.source] = name
                world.warned |= {name} if record.warnings else set()
        assert world.breaches == []
        if settle and self.waiting:
            advance(self.engine, self.waiting[0])
            self.look(settle)

    @property
    def waiting(self):
        return [step for step, state in self.steps.items() if state in WORKING]

    def pick(self, pick, *states, kind=Item):
        number, old = pick
        cards = (self.windows if old else self.cards).values()
        cards = [card for card in cards if card.state in states and isinstance(card.record, kind)]
        return cards[-1 - number % len(cards)] if cards else None

    def accepted(self, act, *arguments):
        with suppress(Refused):
            act(self.engine, self.id, *arguments, "ana")
            return True
        return False

    def enter(self, card, verdict):
        assert card == self.cards[card.name], "A click counted on a card that has changed."
        self.verdicts[card.name] += 1
        self.revised.pop(card.name, None)
        self.world.approved.pop(card.name, None)
        self.world.rejected.pop(card.name, None)
        if verdict == "approved":
            self.world.approved[card.name] = card.record
        elif verdict == "rejected":
            self.world.rejected[card.name] = card.record

    def click(self, card, verdict, settle=False):
        if not (card and self.accepted(decide, card.seen, verdict)):
            return
        if verdict == "rejected" and (approved := self.revised.get(card.name)):
            assert card == self.cards[card.name], "A click counted on a card that has changed."
            self.look()
            assert self.world.approved.get(card.name) == approved, "Reject took more than the edit."
        else:
            self.enter(card, verdict)
        self.look(settle)

    def reword(self, card, text, settle=False):
        if card and self.accepted(amend.edit, card.seen, {"text": text}):
            assert card == self.cards[card.name], "An edit was made to a card that has changed."
            self.look(settle)

    def has_room(self):
        """Or the moves that add cards would crowd out the rest, and slow every one."""
        return len(self.cards) < 10

    def waiting_parcel(self):
        """One at its gate, with nothing sent. Chance alone would seldom get this far."""
        if self.accepted(amend.add, Wish.kind, f"Risky {self.looks}", "Agreed"):
            self.look(settle=True)
            self.click(self.pick((0, False), "open", kind=Wish), "approved", settle=True)
        return self.pick((0, False), "open", kind=Parcel)

    @initialize(head_start=st.sampled_from([1, 2, 0]))
    def begin(self, head_start):
        for card in [self.pick((n, False), "open", kind=Wish) for n in range(head_start)]:
            self.click(card, "approved", settle=True)

    @rule(picks=st.lists(PICK, min_size=1, max_size=3), settle=SETTLE)
    def approve(self, picks, settle):
        for pick in picks:
            self.click(self.pick(pick, "open"), "approved", settle)

    @rule(pick=PICK, state=st.sampled_from(["approved", "open"]), settle=SETTLE)
    def reject(self, pick, state, settle):
        self.click(self.pick(pick, state), "rejected", settle)

    @rule(pick=PICK, settle=SETTLE)
    def reopen(self, pick, settle):
        self.click(self.pick(pick, "rejected", kind=Record), "reopened", settle)

    @rule(pick=PICK, verdict=st.sampled_from(["approved", "rejected", "reopened"]))
    def click_anything(self, pick, verdict):
        self.click(self.pick(pick, "open", "approved", "rejected", "aside", "checking", kind=Record), verdict)

    @rule(pick=PICK, state=st.sampled_from(["approved", "open"]), text=TEXT, settle=SETTLE)
    def edit(self, pick, state, text, settle):
        self.reword(self.pick(pick, state), text, settle)

    @rule(pick=PICK, text=TEXT, settle=SETTLE)
    def edit_and_think_better_of_it(self, pick, text, settle):
        if card := self.pick(pick, "approved"):
            self.reword(card, text, settle)
            self.click(self.cards.get(card.name), "rejected", settle)

    @precondition(has_room)
    @rule(text=TEXT)
    def edit_a_parcel_that_waits(self, text):
        self.reword(self.waiting_parcel(), text, settle=True)

    @rule(picks=st.lists(PICK, min_size=1, max_size=4), settle=SETTLE)
    def approve_the_rest(self, picks, settle):
        cards = {card.name: card for pick in picks if (card := self.pick(pick, "open"))}.values()
        for card in cards:
            stale = isinstance(card.record, Parcel) and card.record.source not in self.world.approved
            if card == self.cards.get(card.name) and not (card.warnings or stale):
                self.enter(card, "approved")
        approve_the_rest(self.engine, self.id, [card.seen for card in cards], "ana")
        self.look(settle)

    @rule(pick=PICK)
    def restore(self, pick):
        if (card := self.pick(pick, "aside", "rejected")) and self.accepted(amend.restore, card.name):
            self.look()

    @rule(text=TEXT)
    def add(self, text):
        if self.accepted(amend.add, Wish.kind, text, "Agreed"):
            self.look()

    @rule(pick=PICK, settle=SETTLE)
    def ask_for_a_letter(self, pick, settle):
        card = self.pick(pick, "approved", "open", kind=Wish)
        if card and self.accepted(press_button, card.seen, "Write a letter"):
            self.look(settle)

    @rule(number=NUMBER, note=st.sampled_from(["", "Again"]), insist=st.booleans(), settle=SETTLE)
    def redo(self, number, note, insist, settle):
        step = list(self.steps)[number % len(self.steps)]
        if self.accepted(partial(control.retry, note=note, insist=insist), step):
            self.look(settle)

    @rule(days=st.integers(0, 1), settle=SETTLE)
    def change_the_date(self, days, settle):
        if self.accepted(amend.set_date, WEDNESDAY + dt.timedelta(days)):
            self.look(settle)

    @precondition(lambda self: self.waiting or self.cancelled)
    @rule(settle=SETTLE)
    def cancel_or_resume(self, settle):
        if self.accepted(control.resume if self.cancelled else control.cancel):
            self.look(settle)

    @precondition(lambda self: self.looks > 40)
    @rule()
    def forget(self):
        if self.accepted(control.forget):
            # An edit that nobody approved is erased, which brings back the revision that somebody did.
            self.world.approved |= self.revised
            self.world.forgotten = True
            self.look()

    @rule(number=NUMBER)
    def deliver_any_step_again(self, number):
        advance(self.engine, list(self.steps)[-1 - number % len(self.steps)])
        self.look()

    @precondition(lambda self: self.waiting)
    @rule(
        number=NUMBER,
        fault=st.sampled_from(["lost", "refused", None]),
        meanwhile=st.sampled_from(["withdrawn", "edited", "taken over", "cancelled", "nothing"]),
        pick=PICK,
    )
    def advance_while_something_happens(self, number, fault, meanwhile, pick):
        step, card = self.waiting[number % len(self.waiting)], self.pick(pick, "approved")
        happenings = {
            "withdrawn": partial(self.click, card, "rejected"),
            "edited": partial(self.reword, card, "Reworded"),
            "taken over": partial(advance, self.engine, step),
            "cancelled": partial(self.accepted, control.cancel),
            "nothing": lambda: None,
        }
        self.world.fault, self.world.meanwhile = fault, [happenings[meanwhile], self.look]
        advance(self.engine, step)
        self.world.fault, self.world.meanwhile = None, []
        self.look()

    @precondition(has_room)
    @rule(withdraw_its_source=st.booleans())
    def withdraw_while_a_lost_write_is_looked_for(self, withdraw_its_source):
        if card := self.waiting_parcel():
            self.click(card, "approved")
            name = card.record.source if withdraw_its_source else card.name
            self.world.fault = "lost"
            self.world.meanwhile = [lambda: self.click(self.cards.get(name), "rejected"), self.look]
            self.look(settle=True)
            self.world.fault, self.world.meanwhile = None, []

    @invariant()
    def only_what_is_approved_has_passed(self):
        assert self.world.breaches == []

    @invariant()
    def the_cards_agree_with_the_ledger(self):
        shown = {name: card.record for name, card in self.cards.items() if card.state == "approved"}
        kept = {name: one for name, one in self.world.approved.items() if isinstance(one, Item)}
        assert {name: one for name, one in shown.items() if isinstance(one, Item)} == kept


@pytest.mark.parametrize(("runs", "moves"), [(8, 25), pytest.param(100, 40, marks=pytest.mark.long)])
def test_nothing_passes_a_gate_without_a_standing_approval_of_that_revision(settings, runs, moves):
    world = World()
    limits = hypothesis.settings(
        max_examples=runs, stateful_step_count=moves, suppress_health_check=list(hypothesis.HealthCheck)
    )
    with driving(settings, world.routing()) as upload:
        run_state_machine_as_test(partial(Reviewing, upload, world), settings=limits)
    assert world.passed["given"]


def test_nothing_passes_on_a_walk_through_what_a_few_random_moves_may_miss(settings):
    world, newest = World(), (0, False)
    with driving(settings, world.routing()) as upload:
        people = Reviewing(upload, world)
        first_drawn = people.pick((1, False), "open", kind=Wish)
        for move in (
            partial(people.reword, first_drawn, "Take 2"),
            partial(people.click, first_drawn, "approved"),
            partial(people.approve, [newest], settle=False),
            partial(people.advance_while_something_happens, 0, "refused", "nothing", newest),
            partial(people.redo, -1, "Again", insist=False, settle=False),
            partial(people.cancel_or_resume, settle=True),
            partial(people.cancel_or_resume, settle=False),
            partial(people.reject, newest, "approved", settle=True),
            partial(people.reopen, newest, settle=True),
            partial(people.approve_the_rest, [newest, (1, False)], settle=True),
            partial(people.approve, [newest] * 4, settle=True),
            partial(people.edit_and_think_better_of_it, newest, "Second thoughts", settle=True),
            partial(people.change_the_date, 1, settle=True),
            partial(people.edit, (0, False), "approved", "Reworded", settle=True),
            partial(people.edit_a_parcel_that_waits, "Reworded"),
            partial(people.withdraw_while_a_lost_write_is_looked_for, withdraw_its_source=True),
            people.forget,
        ):
            move()
            people.only_what_is_approved_has_passed()
            people.the_cards_agree_with_the_ledger()
    assert set(world.passed) == {"given", "written from a gate", "written from a flag"}
