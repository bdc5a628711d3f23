"""Three workers on PostgreSQL, in use while they are killed and every service misbehaves.

    python -m tests.crashes.stress --kills 200 --seed 1

The seed fixes the random choices but not the timing, so a run that finds something keeps its folder.
"""

import argparse
import random
import shutil
import signal
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

from bot.local.connection import Unanswered
from evals import postgres
from tests.crashes.invariants import open_invariants
from tests.crashes.people import People
from tests.crashes.services import AFTER, BEFORE, NoFaults, Services
from tests.crashes.supervisor import supervised

WORKERS = 3
FAULTS = (BEFORE, AFTER, 429, 500, 503)
# Of each service's reads and of its writes. One step may read dozens of times.
CHANCES = {"Slack": (0.04, 0.1), "Anthropic": (0.15, 0), "Jira": (0.04, 0.3), "GitHub": (0.02, 0.2)}
# After how many kills it is done again.
MEETING, SHIP, DIGEST, PULL = 12, 40, 25, 100


class RandomFaults(NoFaults):
    def __init__(self, seed):
        self._rng, self.faults = random.Random(seed), Counter()

    def fault_for(self, call):
        if self._rng.random() >= CHANCES[call.service][call.writes]:
            return None
        # In turn, so that each service has every fault.
        fault = FAULTS[
            sum(n for (one, _), n in list(self.faults.items()) if one == call.service) % len(FAULTS)
        ]
        self.faults[call.service, fault] += 1
        return fault


def kill_at_random(supervisor, server, kills, rng, over):
    """Most kills wait for their worker to be up, so that a slow machine gets as much done as a fast one."""

    def kill(worker, at_work):
        _wait_for(lambda: over.is_set() or worker.listening or not at_work)
        time.sleep(rng.uniform(0, 1.6))
        _wait_for(lambda: over.is_set() or supervisor.kill(worker))

    while supervisor.kills < kills and not over.is_set():
        if supervisor.kills == kills // 2:
            server.stop()
            time.sleep(3)
            server.start()
        kill(rng.choice(supervisor.workers), rng.random() < 0.9)


def _wait_for(condition):
    deadline = time.monotonic() + 300
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("A worker does not start.")
        time.sleep(0.05)


def do_team_work(services, people, kills, rng):
    """Do one round of the team's work. Return the number of events that Slack delivered again."""
    if len(people.meetings) * MEETING <= kills:
        people.upload(services.tools if len(people.meetings) % 3 == 2 else services.app)
    if len(people.ships) * SHIP <= kills:
        people.ship()
    if people.digests * DIGEST <= kills:
        people.ask_for_a_digest()
    if len(people.pulls) * PULL <= kills:
        people.propose()
    if rng.random() < 0.1:
        rng.choice((services.jira.lag, services.jira.index))()
    people.press_waiting()
    uploads = [event for event in services.workspace.courier.events if event.body.get("files")]
    with suppress(Unanswered):
        services.workspace.courier.redeliver(rng.choice(uploads or services.workspace.courier.events))
        return 1
    return 0


def stress(folder, kills, seed, settle_seconds):
    """Run the stress test, and return the broken invariants."""
    services, random_faults, rng, repeats = Services(folder), RandomFaults(seed), random.Random(seed), 0
    people, over = People(services), threading.Event()
    with (
        postgres.server(*postgres.HASTE) as server,
        services.serving(10, url := server.url("postgres")) as variables,
        supervised(folder, variables, WORKERS, ledger_wait=2) as supervisor,
    ):
        _wait_for(lambda: all(worker.listening for worker in supervisor.workers))
        services.injector, began, told = random_faults, time.monotonic(), 0
        with ThreadPoolExecutor(1) as pool, ExitStack() as stack:
            stack.callback(over.set)
            killing = pool.submit(
                kill_at_random, supervisor, server, kills, random.Random(f"kills {seed}"), over
            )
            while not killing.done():
                repeats += do_team_work(services, people, min(supervisor.kills, kills - 1), rng)
                if supervisor.kills >= told + 20:
                    told = supervisor.kills
                    print(f"{told} kills in {time.monotonic() - began:.0f} s", file=sys.stderr)
                time.sleep(0.7)
            killing.result()
        services.injector, faults_ended = NoFaults(), time.monotonic()
        services.jira.index()
        with open_invariants(services, people, url) as invariants:
            found = invariants.settle(settle_seconds) + invariants.violations()
        (folder / "slack.txt").write_text(services.workspace.dump())

    settling = time.monotonic() - faults_ended
    print(f"Seed {seed}: {faults_ended - began:.0f} s of faults, then {settling:.0f} s to settle.")
    print(f"{supervisor.kills} kills, 1 database restart, {repeats} repeated deliveries.")
    print(f"Workers that ended by themselves, by status: {dict(supervisor.exits)}")
    for service in CHANCES:
        print(
            f"{service}:", ", ".join(f"{random_faults.faults[service, fault]} × {fault}" for fault in FAULTS)
        )
    print(
        f"{len(people.meetings)} meetings, {len(people.ships)} ships, {people.digests} digests, "
        f"{len(people.pulls)} pull requests to review, {len(people.approvals)} approvals."
    )
    print(f"Clicks: {dict(people.clicks)}")
    for stop, times in people.stops.most_common():
        print(f"{times:4} × {stop}")
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--calm", type=float, default=600, help="the seconds that it may take to settle")
    options = parser.parse_args()
    if options.kills < 1:
        parser.error("--kills must be at least 1")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Or PostgreSQL would be left running.
    folder = Path(tempfile.mkdtemp(prefix="stress-"))
    print(f"The workers' logs are in {folder}/logs", file=sys.stderr)
    if found := stress(folder, options.kills, options.seed, options.calm):
        print(*found, f"{len(found)} violations. The logs and Slack's messages are in {folder}.", sep="\n")
        sys.exit(1)
    shutil.rmtree(folder, ignore_errors=True)
    print("No violations.")


if __name__ == "__main__":
    main()
