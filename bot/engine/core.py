"""What the engine is made of, and the one transaction in which a run changes."""

import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Protocol

from sqlalchemy.orm import Session

from agents.base import Failure
from agents.interfaces.activity import DAY
from agents.interfaces.memory import Entry
from agents.model import Claude, Usage
from agents.records import Record
from bot.engine.policy import Extensions
from bot.engine.routing import Routing
from bot.engine.run import Run
from bot.engine.walk import proceed
from bot.integrations.project import Integrations
from bot.settings import BadSettings, Settings
from bot.store import links
from bot.store.database import Database
from bot.store.tables import RunRow


class Queue(Protocol):
    def put(self, session: Session, step: int, long: bool) -> None:
        """See that `advance` is called for this step, if and only if the session commits."""

    def wake(self) -> None: ...


class Frontend(Protocol):
    """Whoever is watching: Slack, or a terminal."""

    def show(self, run: int) -> None:
        """The run's rows have changed."""

    def user_named(self, channel: str, name: str) -> str | None:
        """The one member of the channel with exactly this name, if there is one."""

    def name_of(self, user: str) -> str: ...

    def readable_in(self, channel: str) -> Collection[str]:
        """The project's channels, or only this one if it has guests. Use `privacy.readable_in`."""

    def is_private(self, channel: str, afresh: bool) -> bool | None:
        """None if there is no Slack to ask. Use `privacy.is_private`."""

    def may_approve(self, user: str, channel: str) -> bool:
        """And is in the channel, to see what waits there."""

    def can_decide(self, run: int) -> bool:
        """Whether anyone is still there to decide on this run's cards."""

    def link_to(self, run: RunRow) -> str | None: ...


class Monitor:
    """Is told what this process has done. This one keeps nothing."""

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
    shelf: Sequence[Entry[Record]] = ()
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
        with self.database.read() as session:
            yield self._load(session, session.get_one(RunRow, run_id))

    @contextmanager
    def change(self, target: int | RunRow) -> Iterator[Run]:
        """Lock a run, or add a new one. Afterwards, start and stop whatever follows, in the same commit.

        That goes for the other runs which rest on its records, too.
        """
        with self.database.write() as session:
            if isinstance(target, int):
                run = self._lock(session, target)
            else:
                session.add(target)
                session.flush()
                run = self._load(session, target)
            yield run
            changed = [self._proceed(run)]
            affected = links.runs_affected(session, names) if (names := run.disturbed) else []
            others = sorted({*affected, *run.also_changed} - {run.row.id})
            changed += [self._proceed(self._lock(session, one)) for one in others]
        if any(one.new_steps for one in changed):
            self.queue.wake()
        for one in changed:
            self.frontend.show(one.row.id)

    def integrations(self, channel: str, alive: Callable[[], bool] = lambda: True) -> Integrations:
        return Integrations(self.settings, self.settings.project(channel), self.database, alive)

    def _lock(self, session: Session, run_id: int) -> Run:
        run = self._load(session, session.get_one(RunRow, run_id, with_for_update=True))
        # After loading, whose first query would otherwise flush this on its own.
        run.row.version, run.row.undrawn = run.row.version + 1, True
        return run

    def _proceed(self, run: Run) -> Run:
        proceed(run)
        run.session.flush()
        for step in run.new_steps:
            if step.state == "queued":
                self.queue.put(run.session, step.id, run.long)
        return run

    def _load(self, session: Session, row: RunRow) -> Run:
        return Run(session, self.routing, self.settings.project(row.channel), row, self.extensions.policies)


def claude_for(settings: Settings) -> Claude | None:
    """None with no key, which is what offline means."""
    if not (key := settings.anthropic_api_key):
        return None
    try:
        url, workspace = settings.anthropic_base_url, settings.anthropic_workspace_id
        return Claude(key.get_secret_value(), url, settings.models, workspace_id=workspace)
    except Failure as fault:
        raise BadSettings(str(fault)) from None
