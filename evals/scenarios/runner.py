"""Runs scenarios quickly, in one process or several.

One database serves a process's scenarios, as a new one would compile every statement again. Since many
scenarios begin alike, the state after each event is saved, and a scenario starts from the last state that it
shares with an earlier one.
"""

import datetime as dt
import logging
import multiprocessing
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from copy import deepcopy
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast

import time_machine
from pydantic import ValidationError
from sqlalchemy.event import listen

from bot.engine.run import Refused
from bot.routing import Routing
from bot.store import embedding
from bot.store.database import Database
from evals.scenarios import fake_similarity
from evals.scenarios.events import Event
from evals.scenarios.expectations import Result, check_expectations
from evals.scenarios.given import Given, describe_error
from evals.scenarios.scenario import Scenario
from evals.scenarios.simulation import ScenarioError, Simulation, World

log = logging.getLogger(__name__)

START = dt.datetime(2026, 3, 4, 10, tzinfo=dt.UTC)
"""A Wednesday."""


@dataclass(frozen=True)
class _SavedState:
    rows: sqlite3.Connection
    world: World
    at: float
    given: Given
    after: dict[str, list["_SavedState"]] = field(default_factory=dict)
    """The states that followed, by the event that led to each."""

    def after_event(self, event: Event, given: Given) -> "_SavedState | None":
        return next((one for one in self.after.get(repr(event), ()) if one.fits(given)), None)

    def fits(self, given: Given) -> bool:
        """Return whether a scenario may share this state. Replies and faults not yet used may differ."""
        ours, trace = self.given, self.world.trace
        return all(ours.replies.get(agent) == given.replies.get(agent) for agent, _ in trace.prompts) and all(
            ours.faults.get(kind) == given.faults.get(kind) for kind in trace.sends
        )


def _setup_key(given: Given) -> str:
    """Return all that is given but replies and faults. Scenarios that differ in it share no state."""
    return given.model_dump_json(exclude={"replies", "faults"})


class Runner:
    def __init__(self, database: Database, copies: ExitStack) -> None:
        self._database, self._copies = database, copies
        self._empty = self._saved()
        self._routing: Routing | None = None
        self._initial: dict[str, _SavedState] = {}

    def run(self, scenario: Scenario, routing: Routing) -> Result:
        if routing is not self._routing:
            self._routing, self._initial = routing, {}
        given, events = scenario.given, list(enumerate(scenario.when, 1))
        empty = _SavedState(self._empty, World.of(given), START.timestamp(), given)
        state = self._initial.setdefault(_setup_key(given), empty)
        while events and (known := state.after_event(events[0][1], given)):
            state, events = known, events[1:]
        self._restore(state.rows)
        with time_machine.travel(state.at) as clock:
            simulation = Simulation(self._database, routing, given, deepcopy(state.world), clock)
            for number, event in events:
                if error := _try_event(event, simulation):
                    simulation.trace.errors.append(f"event {number}: {error}")
                    break
                reached = _SavedState(self._saved(), deepcopy(simulation.world), time.time(), given)
                state.after.setdefault(repr(event), []).append(reached)
                state = reached
            simulation.record_final_state()
        return check_expectations(scenario, simulation.trace)

    def _saved(self) -> sqlite3.Connection:
        copy = self._copies.enter_context(closing(sqlite3.connect(":memory:")))
        with self._connection() as connection:
            connection.backup(copy)
        return copy

    def _restore(self, rows: sqlite3.Connection) -> None:
        with self._connection() as connection:
            rows.backup(connection)

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        with closing(self._database.engine.raw_connection()) as pooled:
            yield cast("sqlite3.Connection", pooled.driver_connection)


@contextmanager
def open_runner() -> Iterator[Runner]:
    embedding.provide(fake_similarity.NAME, fake_similarity.SharedWords())
    with (
        TemporaryDirectory(prefix="scenarios-") as home,
        closing(Database(f"sqlite:///{Path(home, 'scenarios.db')}")) as database,
        ExitStack() as copies,
    ):
        listen(database.engine, "connect", lambda opened, _: opened.execute("PRAGMA synchronous=OFF"))
        database.engine.dispose()
        yield Runner(database, copies)


def _try_event(event: Event, simulation: Simulation) -> str | None:
    try:
        refusal = _refusal(event, simulation)
        if not event.hold:
            simulation.run_steps()
    except ScenarioError as why:
        return str(why)
    except ValidationError as error:
        return f"{error.title}: {describe_error(error)}"
    except Exception as error:
        log.exception("An event raised")
        return f"it crashed with {error!r}"
    if refusal is None:
        return f"it was not refused with “{event.refused}”" if event.refused else None
    return None if event.refused and event.refused in refusal else f"it was refused: {refusal}"


def _refusal(event: Event, simulation: Simulation) -> str | None:
    try:
        event.apply(simulation)
    except Refused as refusal:
        return str(refusal)
    return None


def run_all(scenarios: Sequence[Scenario], routing: Routing, processes: int) -> list[Result]:
    """Share the scenarios out among this process and others, and return the results in order."""
    groups = _groups(scenarios)
    # A spawned process would take longer to import the bot than to run its share.
    forks = multiprocessing.get_context("fork")
    taken = forks.Value("i", 0)

    def untaken() -> Iterator[Scenario]:
        while True:
            with taken.get_lock():
                number = taken.value
                taken.value += 1
            if number >= len(groups):
                return
            yield from groups[number]

    def work(pipe: Connection) -> None:
        pipe.send(_run_each(untaken(), routing))

    others = []
    for _ in range(min(processes, len(groups)) - 1):
        ours, theirs = forks.Pipe(duplex=False)
        with theirs:  # Closed here, so that a process that dies is an error and not a wait.
            (process := forks.Process(target=work, args=(theirs,), daemon=True)).start()
        others.append((process, ours))
    results = _run_each(untaken(), routing)
    for process, pipe in others:
        with pipe:
            results |= pipe.recv()
        process.join()
    return [results[one.name] for one in scenarios]


def _groups(scenarios: Iterable[Scenario]) -> list[list[Scenario]]:
    """Group the scenarios that begin alike, the largest first so that none runs alone at the end."""
    alike: dict[tuple[str, str], list[Scenario]] = {}
    for one in scenarios:
        alike.setdefault((_setup_key(one.given), repr(one.when[0])), []).append(one)
    return sorted(alike.values(), key=lambda group: -sum(len(one.when) for one in group))


def _run_each(scenarios: Iterable[Scenario], routing: Routing) -> dict[str, Result]:
    with open_runner() as runner:
        return {one.name: runner.run(one, routing) for one in scenarios}
