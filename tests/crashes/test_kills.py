"""The real process is killed with SIGKILL as a write arrives, or between its effect and its answer."""

import os
import random
import threading
from collections import Counter, defaultdict

import pytest

from tests.crashes.invariants import open_invariants
from tests.crashes.people import People
from tests.crashes.services import AFTER, BEFORE, NoFaults, Services
from tests.crashes.supervisor import supervised
from tests.support.slack.driver import Thread
from tests.support.tools import need

SEED = int(os.environ.get("KILL_SEED", 1))
TIMEOUT = 600
NO_GATE = ()
# The least that watching must find, or the story has stopped exercising a route.
WRITES = {
    "meeting": {"chat.postMessage", "chat.update", "conversations.open", "chat.postMessage in a DM"},
    "publish": {"git push", "POST pulls", "POST issues/N/labels", "PATCH pulls/N", "chat.update in a DM"},
    "ticket": {"POST issue", "POST issues"},
    "ship": {"files.completeUploadExternal", "git push", "POST pulls", "POST issue/N/transitions"},
    "digest": {"chat.postMessage"},
    "review": {"POST issues/N/comments"},
}


class Killer:
    """`plan(route, call)` gives the moments at which to kill, one for each time that this write is sent."""

    def __init__(self, supervisor, plan):
        self.route, self.seen, self.killed = None, defaultdict(set), defaultdict(set)
        self._supervisor, (self._worker,), self._plan = supervisor, supervisor.workers, plan
        self._moments, self._lock, self._aimed_at = {}, threading.Lock(), None

    def fault_for(self, call):
        with self._lock:
            if not call.writes:
                return None
            self.seen[self.route].add(call.verb)
            if (self.route, call) not in self._moments:
                self._moments[self.route, call] = list(self._plan(self.route, call))
            if not (moments := self._moments[self.route, call]):
                return None
            if self._aimed_at or not self._worker.alive:
                return BEFORE  # Another kill is under way. It keeps its own for when it is sent again.
            self._aimed_at = call
            return moments.pop(0)

    def on_drop(self, call):
        with self._lock:
            if call is self._aimed_at:
                self._aimed_at = None
                if self._supervisor.kill(self._worker):
                    self.killed[self.route].add(call.verb)


class Outage:
    """The bot is killed as an update of this message takes effect, and Slack then takes no more."""

    def __init__(self, supervisor, ts):
        self._supervisor, self._ts, self.begun = supervisor, ts, False

    def fault_for(self, call):
        if not call.verb.startswith("chat.update"):
            return None
        return 429 if self.begun else AFTER if self._ts in call.target.split() else None

    def on_drop(self, call):
        self.begun = self._supervisor.kill(*self._supervisor.workers)


def change_of_mind(services, invariants, supervisor):
    """The recap goes back to what the bot last knew it to say, which is not what Slack has."""
    slack, thread = (
        services.slack,
        Thread(services.slack, services.app.id, services.workspace.messages(services.app)[0].ts),
    )

    def presses(button):
        cards = thread.says("REQ-001")
        offered = button in (*cards.buttons, *cards.menu("REQ-001"))
        return offered and slack.ana.click(cards, button, "REQ-001") is None

    before = thread.recap.words
    injector, services.injector = services.injector, Outage(supervisor, thread.recap.ts)
    slack.wait(lambda: services.injector.begun or presses("Reject"), TIMEOUT)
    slack.wait(
        lambda: services.injector.begun and supervisor.workers[0].listening and presses("Reopen"), TIMEOUT
    )
    assert "1 requirement" in before and "1 requirement" not in thread.recap.words
    services.injector = NoFaults()
    assert invariants.settle(TIMEOUT, NO_GATE) == []
    slack.wait(lambda: thread.recap.words == before)
    services.injector = injector


@pytest.fixture
def run_every_route(tmp_path, database_url):
    need("bwrap", "bubblewrap")
    services, url = Services(tmp_path), database_url or f"sqlite:///{tmp_path}/bot.db"
    people = People(services)

    def run_every_route(plan):
        with (
            services.serving(3600, url) as variables,
            open_invariants(services, people, url) as invariants,
            supervised(tmp_path, variables, size=1, ledger_wait=0.5) as supervisor,
        ):
            services.injector = killer = Killer(supervisor, plan)

            def through(route, kinds=NO_GATE):
                killer.route = route
                assert invariants.settle(TIMEOUT, kinds) == []

            killer.route = "meeting"
            people.upload(services.app)
            through("meeting")
            change_of_mind(services, invariants, supervisor)
            through("publish", "REQ")
            through("publish", ("ACT", "MIN"))
            through("ticket", "TKT")
            people.upload(services.tools)
            through("ticket", "")
            people.ship()
            through("ship", "")
            killer.route = "digest"
            services.slack.wait(lambda: services.workspace.connected and people.ask_for_a_digest(), TIMEOUT)
            through("digest")
            killer.route = "review"
            people.propose()
            supervisor.kill(*supervisor.workers)  # It polls when it starts.
            through("review")

            print(f"{supervisor.kills} kills at {dict(killer.killed)}", *people.stops.items(), sep="\n")
            assert not (violations := invariants.violations()), "\n".join(violations)
            assert (len(people.approvals) > 0, supervisor.exits) == (True, {})
            assert {
                route: verbs - killer.seen[route]
                for route, verbs in WRITES.items()
                if verbs - killer.seen[route]
            } == {}
            return killer

    return run_every_route


def test_a_sample_of_kills_on_every_route_loses_nothing_and_repeats_nothing(run_every_route):
    """The first of each write that a route is for, and a few others. KILL_SEED seeds the choice."""
    counts = Counter()

    def plan(route, call):
        counts[route, call.verb] += 1
        rng = random.Random(f"{SEED} {route} {call.verb} {counts[route, call.verb]}")
        first = counts[route, call.verb] == 1 and call.verb in WRITES[route]
        if first and call.verb == "chat.postMessage in a DM":
            return [BEFORE, AFTER]  # It is looked for elsewhere than the thread's messages.
        return [rng.choice((BEFORE, AFTER))] * (first or rng.random() < 0.03)

    assert run_every_route(plan).killed.keys() == WRITES.keys()


@pytest.mark.long
@pytest.mark.parametrize("moments", [[BEFORE], [AFTER], [BEFORE, BEFORE, AFTER]], ids=" ".join)
def test_a_kill_at_every_write_loses_nothing_and_repeats_nothing(run_every_route, moments):
    """The third kill of a step makes it fail, and Retry must then find what the last start sent."""
    counts = Counter()

    def plan(route, call):
        counts[route, call.verb] += 1
        # Each Retry redraws the thread, and three kills there would fail the retried step again, and so on.
        spared = len(moments) > 1 and call.verb.startswith("chat.") and counts[route, call.verb] > 2
        return [] if spared else moments

    killer = run_every_route(plan)
    assert [(route, verb) for route in WRITES for verb in WRITES[route] - killer.killed[route]] == []
