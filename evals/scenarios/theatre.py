"""Plays scenarios one after another, quickly.

One database serves them all, as a new one would compile every statement again. And since many begin alike,
the state after each event is kept, so that a scenario starts from where it parts from the earlier ones.
"""

import datetime as dt
import logging
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast

import time_machine
from pydantic import ValidationError
from sqlalchemy.event import listen

from bot.engine.routing import Routing
from bot.engine.run import Refused
from bot.store import embedding
from bot.store.database import Database
from evals.scenarios import likeness
from evals.scenarios.door import problem_in
from evals.scenarios.events import Event
from evals.scenarios.given import Given
from evals.scenarios.scenario import Scenario
from evals.scenarios.stage import Stage, Unplayable, World
from evals.scenarios.verdict import Verdict, judge

log = logging.getLogger(__name__)

OPENING = dt.datetime(2026, 3, 4, 10, tzinfo=dt.UTC)
"""A Wednesday."""


@dataclass(frozen=True)
class _Moment:
    rows: sqlite3.Connection
    world: World
    at: float
    given: Given
    after: dict[str, list["_Moment"]] = field(default_factory=dict)
    """By the event that came next."""

    def following(self, event: Event, given: Given) -> "_Moment | None":
        return next((one for one in self.after.get(repr(event), ()) if one.fits(given)), None)

    def fits(self, given: Given) -> bool:
        """A reply or a fault that nothing has met yet can't have made a difference."""
        ours, trail = self.given, self.world.trail
        return all(ours.replies.get(agent) == given.replies.get(agent) for agent, _ in trail.prompts) and all(
            ours.faults.get(kind) == given.faults.get(kind) for kind in trail.sends
        )


def setting(given: Given) -> str:
    """Scenarios with different settings have no moment in common."""
    return given.model_dump_json(exclude={"replies", "faults"})


class Theatre:
    def __init__(self, database: Database, copies: ExitStack) -> None:
        self._database, self._copies = database, copies
        self._empty = self._saved()
        self._routing: Routing | None = None
        self._openings: dict[str, _Moment] = {}

    def play(self, scenario: Scenario, routing: Routing) -> Verdict:
        if routing is not self._routing:
            self._routing, self._openings = routing, {}
        given, events = scenario.given, list(enumerate(scenario.when, 1))
        opening = _Moment(self._empty, World.of(given), OPENING.timestamp(), given)
        moment = self._openings.setdefault(setting(given), opening)
        while events and (known := moment.following(events[0][1], given)):
            moment, events = known, events[1:]
        self._restore(moment.rows)
        with time_machine.travel(moment.at) as clock:
            stage = Stage(self._database, routing, given, deepcopy(moment.world), clock)
            for number, event in events:
                if mishap := _try(event, stage):
                    stage.trail.mishaps.append(f"event {number}: {mishap}")
                    break
                reached = _Moment(self._saved(), deepcopy(stage.world), time.time(), given)
                moment.after.setdefault(repr(event), []).append(reached)
                moment = reached
            stage.take_stock()
        return judge(scenario, stage.trail)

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
def theatre() -> Iterator[Theatre]:
    embedding.provide(likeness.NAME, likeness.SharedWords())
    with (
        TemporaryDirectory(prefix="scenarios-") as home,
        closing(Database(f"sqlite:///{Path(home, 'scenarios.db')}")) as database,
        ExitStack() as copies,
    ):
        listen(database.engine, "connect", lambda opened, _: opened.execute("PRAGMA synchronous=OFF"))
        database.engine.dispose()
        yield Theatre(database, copies)


def _try(event: Event, stage: Stage) -> str | None:
    try:
        refusal = _refusal(event, stage)
        if not event.hold:
            stage.work()
    except Unplayable as why:
        return str(why)
    except ValidationError as error:
        return f"{error.title}: {problem_in(error)}"
    except Exception as error:
        log.exception("An event raised")
        return f"it crashed with {error!r}"
    if refusal is None:
        return f"it was not refused with “{event.refused}”" if event.refused else None
    return None if event.refused and event.refused in refusal else f"it was refused: {refusal}"


def _refusal(event: Event, stage: Stage) -> str | None:
    try:
        event.happen(stage)
    except Refused as refusal:
        return str(refusal)
    return None
