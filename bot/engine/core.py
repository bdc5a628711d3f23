"""What the engine is made of, and the one transaction in which a run changes."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Protocol

from sqlalchemy.orm import Session

from agents.base import Failure
from agents.model import Claude
from bot.engine.run import Run
from bot.engine.walk import proceed
from bot.routing import Routing
from bot.services.outside import Outside
from bot.settings import BadSettings, Settings
from bot.store.database import Database
from bot.store.tables import RunRow


class Queue(Protocol):
    def put(self, session: Session, step: int, long: bool) -> None:
        """See that `advance` is called for this step, if and only if the session commits."""

    def wake(self) -> None: ...


class Audience(Protocol):
    """Whoever is watching: Slack, or a terminal."""

    def show(self, run: int) -> None:
        """The run's rows have changed."""

    def user_named(self, channel: str, name: str) -> str | None:
        """The one member of the channel with exactly this name, if there is one."""

    def name_of(self, user: str) -> str: ...


@dataclass(frozen=True)
class Engine:
    database: Database
    routing: Routing
    settings: Settings
    claude: Claude | None
    queue: Queue
    audience: Audience
    closing: threading.Event = field(default_factory=threading.Event)
    """Once set, running steps stop, and are left for the next start."""

    @contextmanager
    def view(self, run_id: int) -> Iterator[Run]:
        with self.database.read() as session:
            yield self._load(session, session.get_one(RunRow, run_id))

    @contextmanager
    def change(self, target: int | RunRow) -> Iterator[Run]:
        """Lock a run, or add a new one. Afterwards, start whatever can now start, in the same commit."""
        with self.database.write() as session:
            if isinstance(target, int):
                target = session.get_one(RunRow, target, with_for_update=True)
                target.version, target.undrawn = target.version + 1, True
            else:
                session.add(target)
                session.flush()
            run = self._load(session, target)
            yield run
            proceed(run)
            session.flush()
            queued = [step.id for step in run.new_steps if step.state == "queued"]
            for step in queued:
                self.queue.put(session, step, run.long)
        if queued:
            self.queue.wake()
        self.audience.show(target.id)

    def outside(self, channel: str, alive: Callable[[], bool] = lambda: True) -> Outside:
        return Outside(self.settings, self.settings.project(channel), alive)

    def _load(self, session: Session, row: RunRow) -> Run:
        return Run(session, self.routing, self.settings.project(row.channel), row)


def claude_for(settings: Settings) -> Claude | None:
    """None with no key, which is what offline means."""
    if not (key := settings.anthropic_api_key):
        return None
    try:
        return Claude(key.get_secret_value(), settings.anthropic_base_url, settings.models)
    except Failure as fault:
        raise BadSettings(str(fault)) from None
