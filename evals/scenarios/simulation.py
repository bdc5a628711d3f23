"""The real engine with stand-ins at its edges. It runs queued steps in turn, and records how each ends."""

import datetime as dt
from collections import deque
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from sqlalchemy import select
from sqlalchemy.orm import Session
from time_machine import Traveller

from agents.base import Checker
from agents.interfaces.tracker import Issue
from agents.records.transcript import Transcript
from bot import transcripts
from bot.engine.advance import advance
from bot.engine.card_views import SeenCard
from bot.engine.core import Engine
from bot.events.inbox import EventInbox
from bot.integrations.project import Integrations
from bot.routing import AnyAgent, Routing
from bot.service import Service, Viewer
from bot.settings import Config, Settings
from bot.store.database import Database
from bot.store.tables import AuditRow, LegRow, RecordRow, RunRow, StepRow
from bot.wiring import EXTENSIONS
from evals.scenarios import fake_similarity
from evals.scenarios.fake_claude import FakeClaude
from evals.scenarios.fake_integrations import SITE, FakeGitHub, FakeIntegrations, FakeWrite
from evals.scenarios.fake_repository import FakeRepository
from evals.scenarios.given import Given
from evals.scenarios.names import FIXING
from evals.scenarios.trace import LEDGER, Attempt, Trace

MOST_STEPS = 200
MEMBER, OUTSIDER = "ana", "outsider"


class ScenarioError(Exception):
    """An event can't take place as it is written."""


@dataclass(frozen=True)
class _Queued:
    id: int
    run: int
    trigger: str
    subject: str
    agent: str
    fixing: bool


class _Queue:
    def __init__(self) -> None:
        self.steps: deque[_Queued] = deque()

    def put(self, session: Session, step: StepRow, queue: str) -> None:
        leg = session.get_one(LegRow, step.leg_id)
        self.steps.append(
            _Queued(step.id, step.run_id, leg.trigger, leg.subject, step.agent or LEDGER, bool(step.fixes))
        )

    def wake(self, queue: str) -> None:
        pass


class _Membership:
    """Everyone is in every channel, and all but the outsider may approve."""

    def is_member(self, user: str, channel: str, afresh: bool = False) -> bool:
        return True

    def is_guest(self, user: str) -> bool:
        return user == OUTSIDER

    def may_approve(self, user: str, channel: str) -> bool:
        return user != OUTSIDER

    def channels_of(self, user: str, among: Collection[str]) -> dict[str, str]:
        return {channel: channel for channel in among}

    def has_bot(self, channel: str) -> bool:
        return True


@dataclass(frozen=True)
class _Frontend(_Membership):
    settings: Settings

    def show(self, run: int) -> None:
        pass

    def user_named(self, channel: str, name: str) -> str | None:
        return None

    def name_of(self, user: str) -> str:
        return user

    def has_guests(self, channel: str) -> bool:
        return False

    def readable_in(self, channel: str) -> Collection[str]:
        return self.settings.project(channel).channels

    def is_private(self, channel: str, afresh: bool) -> bool | None:
        return None

    def can_see(self, user: str, channel: str, afresh: bool = True) -> bool:
        return True

    def people_in(self, channel: str) -> Mapping[str, Sequence[str]]:
        return {}

    def today_for(self, user: str) -> dt.date:
        return dt.datetime.now(dt.UTC).date()

    def can_decide(self, run: int) -> bool:
        return True

    def link_to(self, run: RunRow) -> str | None:
        return f"{SITE}/threads/{run.id}"


@dataclass(frozen=True, kw_only=True)
class _Engine(Engine):
    files: FakeRepository
    hub: FakeGitHub
    issues: list[Issue]

    def integrations(self, channel: str, alive: Callable[[], bool] = lambda: True) -> Integrations:
        project = self.settings.project(channel)
        return FakeIntegrations(
            self.settings, project, self.database, alive, files=self.files, hub=self.hub, issues=self.issues
        )


@dataclass
class World:
    """All that an event can change, besides the database and the clock."""

    files: FakeRepository
    github: FakeGitHub
    trace: Trace = field(default_factory=Trace)
    queue: _Queue = field(default_factory=_Queue)
    on_screen: dict[str, SeenCard] = field(default_factory=dict)
    """Cards that someone looked at earlier, and will click as they were then."""

    @classmethod
    def of(cls, given: Given) -> Self:
        return cls(FakeRepository(given), FakeGitHub(given.public))


class Simulation:
    def __init__(
        self, database: Database, routing: Routing, given: Given, world: World, clock: Traveller
    ) -> None:
        self.given, self.world, self.clock, self.trace = given, world, clock, world.trace
        self._queue, self._claude, self._subject = world.queue, FakeClaude(given, self.trace), ""
        config = Config(projects={"project": given.project}, similarity_model=fake_similarity.NAME)
        settings = Settings(
            home=Path(database.name).parent,
            config=config,
            slack_api_url=SITE,
            anthropic_base_url=SITE,
            github_api_url=SITE,
        )
        writes = {
            kind: FakeWrite(write, given.faults.get(kind.kind, ()), self.trace, lambda: self._subject)
            for kind, write in routing.writes.items()
        }
        self.engine: Engine = _Engine(
            database,
            replace(routing, writes=writes),
            settings,
            self._claude if given.key else None,
            self._queue,
            _Frontend(settings),
            EXTENSIONS,
            pins_prompts=any(source.prompts for source in given.project.repositories.values()),
            files=world.files,
            hub=world.github,
            issues=[Issue(key, f"{SITE}/browse/{key}", title, "") for key, title in given.issues.items()],
        )
        self.inbox = EventInbox(database)

    def service(self, channel: str, user: str = MEMBER) -> Service:
        return Service(self.engine, _Membership(), self.inbox, Viewer(user, channel))

    def in_run(self, run_id: int) -> tuple[Service, RunRow]:
        """Return a run, with the service of a member who is in its channel."""
        with self.engine.database.read() as session:
            run = session.get_one(RunRow, run_id)
        return self.service(run.channel), run

    @property
    def today(self) -> dt.date:
        return dt.datetime.now(dt.UTC).date()

    def transcript(self, name: str) -> Transcript:
        if name not in self.given.transcripts:
            raise ScenarioError(f"no transcript is called {name}")
        cues = (
            f"{n // 60:02}:{n % 60:02}:00.000 --> {n // 60:02}:{n % 60:02}:05.000\n{line}"
            for n, line in enumerate(self.given.transcripts[name])
        )
        return transcripts.read("\n\n".join(("WEBVTT", *cues)).encode(), asked=True)

    def branch(self, name: str) -> str:
        if name not in self.given.branches:
            raise ScenarioError(f"no branch is called {name}")
        return name

    def agent(self, name: str | None) -> AnyAgent | None:
        if name and name not in self.engine.routing.agents:
            raise ScenarioError(f"{name} is on no route")
        return self.engine.routing.agents[name] if name else None

    def run_of(self, name: str) -> int:
        with self.engine.database.read() as session:
            if run := session.scalar(select(RecordRow.run_id).filter_by(name=name)):
                return run
            known = session.scalars(select(RecordRow.name).where(RecordRow.place.is_not(None))).all()
        raise ScenarioError(f"there is no {name}; the cards are {', '.join(known) or 'none'}")

    def as_it_is(self, name: str) -> SeenCard:
        service, run = self.in_run(self.run_of(name))
        return SeenCard(name, service.get(run, name).shown)

    def as_last_seen(self, name: str) -> SeenCard:
        """Return a card as a `look` saw it, or else as it is."""
        return self.world.on_screen.get(name) or self.as_it_is(name)

    def latest_step(self, role: str) -> StepRow:
        agent = None if role == LEDGER else role.removesuffix(FIXING)
        with self.engine.database.read() as session:
            if step := session.scalar(select(StepRow).filter_by(agent=agent).order_by(StepRow.id.desc())):
                return step
        raise ScenarioError(f"{role} has had no step")

    def run_steps(self) -> None:
        """Run queued steps until only people can take anything further."""
        while self._queue.steps:
            if len(self.trace.attempts) == MOST_STEPS:
                raise ScenarioError(f"it is still going after {MOST_STEPS} steps")
            self._advance(self._queue.steps.popleft())

    def record_final_state(self) -> None:
        with self.engine.database.read() as session:
            rows = session.execute(select(RecordRow.name, RecordRow.kind, RecordRow.state))
            self.trace.cards = {name: (kind, state) for name, kind, state in rows}
            self.trace.run = session.scalar(select(RunRow.state).order_by(RunRow.id.desc()).limit(1))
            # A fix beyond its cap is held without ever being queued.
            for step in session.scalars(select(StepRow).filter_by(state="held", starts=0)):
                trigger = session.get_one(LegRow, step.leg_id).trigger
                self.trace.attempts.append(Attempt(trigger, f"{step.agent}{FIXING}", "held", step.says or ""))

    def _advance(self, queued: _Queued) -> None:
        self._claude.agent, self._subject = queued.agent, queued.subject
        advance(self.engine, queued.id)
        with self.engine.database.read() as session:
            step = session.get(StepRow, queued.id)
            if step and not step.starts:
                return  # It was cancelled or overtaken in the queue.
            state: str = step.state if step else "replaced"
            if state == "replaced":
                # A standing route may begin again in the very commit that ends a step.
                logged = select(AuditRow.action).filter_by(run_id=queued.run, actor=queued.agent)
                state = session.scalars(logged.order_by(AuditRow.id.desc()).limit(1)).one()
            checker = isinstance(self.engine.routing.agents.get(queued.agent), Checker)
            if step and state == "done" and checker and not step.prompt:
                # With no draft to check, the engine never calls it.
                noted = session.scalar(select(RecordRow.id).filter_by(step_id=step.id).limit(1))
                state = "done" if noted else "idle"
        role = queued.agent + FIXING * queued.fixing
        self.trace.attempts.append(Attempt(queued.trigger, role, state, (step and step.says) or ""))
