"""The engine and the `Service` of a terminal: no Slack, no queue, and a database of its own."""

import datetime as dt
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from sqlalchemy.orm import Session

from agents.records import Saved
from agents.records.recipe import Recipe
from bot.engine.advance import advance
from bot.engine.core import Engine
from bot.engine.run import WORKING
from bot.events.inbox import EventInbox
from bot.integrations.claude import claude_for
from bot.integrations.project import Integrations
from bot.routes import ROUTING
from bot.routing import Routing
from bot.service import Service, Viewer
from bot.settings import Settings
from bot.store import saved_names
from bot.store.database import Database
from bot.store.tables import RunRow, StepRow
from bot.wiring import EXTENSIONS

CHANNEL = "terminal"
USER = "terminal"
PATIENCE = 20
"""Seconds for which a command that runs steps waits for a failing service."""


class LocalMembership:
    """Lets the person at the terminal do everything, since they have the data folder."""

    def is_member(self, user: str, channel: str, afresh: bool = False) -> bool:
        return True

    def is_guest(self, user: str) -> bool:
        return False

    def may_approve(self, user: str, channel: str) -> bool:
        return True

    def channels_of(self, user: str, among: Collection[str]) -> dict[str, str]:
        return {channel: channel for channel in among}

    def has_bot(self, channel: str) -> bool:
        return True


class Terminal(LocalMembership):
    """The engine's queue and front end in a terminal, where the command itself runs the steps."""

    def __init__(self, home: Path | None = None) -> None:
        """`home` is given beside the bot, which saves in that folder the names of people in Slack."""
        self._home = home
        self._runs: set[int] = set()

    def put(self, session: Session, step: StepRow, queue: str) -> None:
        """Do nothing, since `drain` finds the step by its row."""

    def wake(self, queue: str) -> None:
        pass

    def show(self, run: int) -> None:
        self._runs.add(run)

    def user_named(self, channel: str, name: str) -> str | None:
        return None

    def name_of(self, user: str) -> str:
        if not self._home:
            return "the person at the terminal"
        return saved_names.read(self._home).names.get(user, user)

    def has_guests(self, channel: str) -> bool:
        return False

    def readable_in(self, channel: str) -> Collection[str]:
        return (channel,)

    def is_private(self, channel: str, afresh: bool) -> bool | None:
        return None

    def can_see(self, user: str, channel: str, afresh: bool = True) -> bool:
        return True

    def people_in(self, channel: str) -> Mapping[str, Sequence[str]]:
        return {}

    def today_for(self, user: str) -> dt.date:
        return dt.datetime.now().astimezone().date()

    def can_decide(self, run: int) -> bool:
        """Return whether this command made the run. Nobody is left to decide on an earlier command's."""
        return run in self._runs

    def dismiss(self, run: int) -> None:
        """Keep later meetings from being compared with this one's drafts."""
        self._runs.discard(run)

    def link_to(self, run: RunRow) -> str | None:
        return None


def service_for(engine: Engine, channel: str, user: str = USER) -> Service:
    return Service(engine, LocalMembership(), EventInbox(engine.database), Viewer(user, channel))


@dataclass(frozen=True)
class _TerminalEngine(Engine):
    recipe: Saved[Recipe] | None = None
    """The one that was approved in Slack, which this database does not hold."""

    def integrations(self, channel: str, alive: Callable[[], bool] = lambda: True) -> Integrations:
        return replace(super().integrations(channel, alive), fallback_recipe=self.recipe)


def database_url(settings: Settings) -> str:
    return f"sqlite:///{settings.home / 'terminal.db'}"


@contextmanager
def engine_for(
    settings: Settings,
    routing: Routing = ROUTING,
    url: str | None = None,
    patience: float = 0,
    recipe: Saved[Recipe] | None = None,
) -> Iterator[Engine]:
    with closing(Database(url or database_url(settings))) as database:
        yield _TerminalEngine(
            database,
            routing,
            settings,
            claude_for(settings),
            Terminal(),
            Terminal(),
            EXTENSIONS,
            patience=patience,
            recipe=recipe,
        )


def drain(engine: Engine, run_id: int, progress: Callable[[str], None] = lambda _: None) -> None:
    """Advance a run's steps, a stage at a time, until only people can take it further."""
    with ThreadPoolExecutor() as pool:
        while True:
            with engine.view(run_id) as run:
                # A step that is marked as running was cut short when an earlier process ended.
                steps = [step for step in run.steps() if step.state in WORKING]
                titles = [run.title(s) + (f" ({s.says})" if s.waiting and s.says else "") for s in steps]
            if not steps or engine.winding_down:
                return
            progress(", ".join(titles))
            try:
                now = max(time.time(), min(step.retry_at or 0 for step in steps))
                time.sleep(max(0, now - time.time()))
                list(pool.map(partial(advance, engine), [s.id for s in steps if (s.retry_at or 0) <= now]))
            except KeyboardInterrupt:
                engine.closing.set()
                raise
