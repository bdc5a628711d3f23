"""The Engine: its parts, and the one transaction in which a run changes."""

import datetime as dt
import threading
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Protocol

from sqlalchemy.orm import Session

from agents.interfaces.activity import DAY
from agents.interfaces.memory import Entry
from agents.model import Claude, Usage
from agents.records import Record
from bot.engine.membership import Membership
from bot.engine.policy import Extensions
from bot.engine.run import Run, load_rows
from bot.engine.walk import proceed
from bot.integrations.project import Integrations
from bot.routing import QueueName, Routing
from bot.settings import Settings
from bot.store import links
from bot.store.database import Database
from bot.store.tables import RunRow, StepRow


class Queue(Protocol):
    def put(self, session: Session, step: StepRow, queue: QueueName) -> None:
        """Have `advance` called for this step if, and only if, the session commits."""

    def wake(self, queue: QueueName) -> None:
        """Tell the workers that a commit has put something in this queue."""


class Frontend(Membership, Protocol):
    """Where the runs are shown, and who is there: Slack, or a terminal."""

    def show(self, run: int) -> None:
        """Draw the run again, as its rows have changed."""

    def user_named(self, channel: str, name: str) -> str | None:
        """Return the one member of the channel with exactly this name, if there is one."""

    def name_of(self, user: str) -> str: ...

    def people_in(self, channel: str) -> Mapping[str, Sequence[str]]:
        """Return the names of each of the channel's people, by their id."""

    def today_for(self, user: str) -> dt.date:
        """Return the date in their time zone."""

    def has_guests(self, channel: str) -> bool:
        """Return whether any of the channel's people is a guest, or of another organisation."""

    def readable_in(self, channel: str) -> Collection[str]:
        """Return the project's channels, or only this one if it has guests. Use `privacy.readable_in`."""

    def is_private(self, channel: str, afresh: bool) -> bool | None:
        """Return None if there is no Slack to ask. Use `privacy.is_private`."""

    def may_approve(self, user: str, channel: str) -> bool:
        """Return whether they may approve in the channel, and are in it to see what waits there."""

    def can_see(self, user: str, channel: str, afresh: bool = True) -> bool:
        """Return whether they are in the channel, and are a person: not a bot, and not deactivated."""

    def can_decide(self, run: int) -> bool:
        """Return whether anyone is still there to decide on this run's cards."""

    def link_to(self, run: RunRow) -> str | None: ...


class Monitor:
    """Receives figures on this process's steps and model calls. This base class discards them."""

    def step_ended(self, agent: str, outcome: str, seconds: float) -> None:
        pass

    def call_ended(self, agent: str, model: str, usd: float, usage: Usage) -> None:
        pass


@dataclass(frozen=True)
class Engine:
    database: Database
    routing: Routing
    settings: Settings
    claude: Claude | None
    queue: Queue
    frontend: Frontend
    extensions: Extensions
    closing: threading.Event = field(default_factory=threading.Event)
    """Once set, running steps stop, and are left for the next start."""
    file_records: Sequence[Entry[Record]] = ()
    """Approved records that are only files, for a terminal to compare a meeting with."""
    pins_prompts: bool = False
    """Whether agents use their project's approved wording. A terminal has nobody to approve one."""
    draining: threading.Event = field(default_factory=threading.Event)
    """Once set, no step and no model call begins. Those under way may finish, until `closing`."""
    monitor: Monitor = field(default_factory=Monitor)
    patience: float = DAY
    """Seconds for which a step waits for a failing service before it fails."""

    @property
    def winding_down(self) -> bool:
        return self.draining.is_set() or self.closing.is_set()

    @contextmanager
    def view(self, run_id: int) -> Iterator[Run]:
        """Read a run as it is at one moment."""
        with self.database.read() as session:
            yield self.load(session, run_id)

    @contextmanager
    def change(self, target: int | RunRow) -> Iterator[Run]:
        """Change a run, or add a new one, and start and stop whatever follows in the same commit.

        Other runs that rest on its records are brought up to date too. The database has one writer at a time.
        """
        with self.database.write() as session:
            if isinstance(target, int):
                run = self._load_to_change(session, target)
            else:
                session.add(target)
                session.flush()
                run = self.load(session, target.id)
            yield run
            changed, queues = [run.row.id], self._proceed(run)
            affected = links.runs_affected(session, names) if (names := run.changed_records) else []
            for other in sorted({*affected, *run.also_changed} - {run.row.id}):
                queues |= self._proceed(self._load_to_change(session, other))
                changed.append(other)
        for queue in queues:
            self.queue.wake(queue)
        for run_id in changed:
            self.frontend.show(run_id)

    def load(self, session: Session, run_id: int) -> Run:
        row, legs, steps = load_rows(session, run_id)
        project = self.settings.project(row.channel)
        return Run(session, self.routing, project, self.extensions.policies, row, legs, steps)

    def integrations(self, channel: str, alive: Callable[[], bool] = lambda: True) -> Integrations:
        return Integrations(self.settings, self.settings.project(channel), self.database, alive)

    def _load_to_change(self, session: Session, run_id: int) -> Run:
        run = self.load(session, run_id)
        run.row.version, run.row.undrawn = run.row.version + 1, True
        return run

    def _proceed(self, run: Run) -> set[QueueName]:
        """Work out what follows, and enqueue it. Return the queues to wake."""
        proceed(run)
        run.session.flush()
        queued = [step for step in run.to_enqueue if step.state == "queued"]
        for step in queued:
            self.queue.put(run.session, step, run.options.queue)
        return {run.options.queue} if queued else set()
