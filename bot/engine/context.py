"""The `Context` that an agent is given for one step.

The run's rows are read before the agent starts, as its transaction is over by then. All else is read on use.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from jinja2 import TemplateError

from agents.base import Draft, Failure, Interface, Remark, Reply, Result, Tier
from agents.interfaces.memory import Origin
from agents.interfaces.repository import Repository
from agents.interfaces.tracker import Tracker
from agents.model import Claude, LoopLimits, Meter
from agents.prompting.template import Prompt
from agents.records import Person, Saved
from agents.records.transcript import Transcript
from agents.text import clipped
from agents.tools import Progress, Tool
from bot.engine import privacy
from bot.engine.budget import StepMeter
from bot.engine.checkpoint import StepCheckpoint
from bot.engine.core import Engine
from bot.engine.run import Run
from bot.engine.walk import blockers
from bot.integrations.project import Integrations
from bot.routing import AnyAgent, Each
from bot.store import names, runs
from bot.store.calls import spent
from bot.store.tables import CallRow, RecordRow, StepRow


class StepContext:
    """Implements `Context`. Its other public members are for whatever implements an interface."""

    def __init__(self, engine: Engine, run: Run, step: StepRow, agent: AnyAgent) -> None:
        self.engine, self.agent, self.channel = engine, agent, run.row.channel
        self.run_row, self.step_row = run.row, step
        self.checkpoint = StepCheckpoint(engine, step, agent.steerable, agent.resumable)
        self.integrations = engine.integrations(self.channel, self.checkpoint.alive)
        self.step = _StepInfo(engine, run, step, agent)
        self.run = _RunInfo(engine, run)
        self.project = _ProjectInfo(engine, run, self.integrations)
        self.prompt_hash: str | None = None
        self.model: str | None = None
        self._built: dict[object, Any] = {}

    def use(self, interface: Callable[..., Interface]) -> Interface:
        if interface not in self._built:
            self._built[interface] = self.engine.extensions.interfaces[interface](self)
        built: Interface = self._built[interface]
        return built

    def ask(self, reply: type[Reply], **material: object) -> Reply:
        with self.model_call() as (claude, tier, prompt, meter):
            # A cancelled step still waits for its reply, which is paid for and which Resume can use.
            closing, most = self.engine.closing, self.agent.most_tokens
            return claude.ask(tier, prompt, material, reply, meter, lambda: not closing.is_set(), most)

    def converse(
        self, tools: Sequence[Tool[Result]], progress: Progress | None = None, **material: object
    ) -> Result:
        limits = self.engine.settings.config.limits
        turns = min(limits.turns, self.agent.most_turns or limits.turns)
        loop = LoopLimits(turns, limits.minutes, limits.repeats)
        with self.model_call() as (claude, tier, prompt, meter):
            return claude.converse(tier, prompt, material, tools, meter, self.checkpoint, loop, progress)

    def steering(self) -> Sequence[str]:
        return self.checkpoint.steering()

    @contextmanager
    def model_call(self) -> Iterator[tuple[Claude, Tier, Prompt, Meter]]:
        """Yield what a call to the model needs, and note which prompt and model the step has used."""
        claude, tier = self.engine.claude, self.agent.tier
        assert claude and tier, "only a model agent's run() may ask"
        # It is built once, so one version serves the whole step, whatever is approved meanwhile.
        prompt = self.use(Prompt)
        self.prompt_hash, self.model = prompt.hash, self.engine.settings.models[tier]
        try:
            yield claude, tier, prompt, StepMeter(self.engine, self.step_row, self.channel)
        except TemplateError as error:
            raise Failure(
                f"Its prompt could not be filled in: {clipped(str(error))}. "
                "If that is an override, roll it back with /countersign prompts, and Retry."
            ) from error

    def ignore_reviews(self) -> None:
        """Hide all that people have said or decided, so that the agent finds the run as it first did."""
        self.step.remarks, self.step.reviewed, self.step.earlier = [], [], []
        self.step.route_remarks, self.run.all_rejected = [], []


class _StepInfo:
    def __init__(self, engine: Engine, run: Run, step: StepRow, agent: AnyAgent) -> None:
        leg, rows = run.legs[step.leg_id], run.records.values()
        source = run.saved(run.records[leg.subject])
        self._engine, self.source = engine, source.ref
        self.afresh = step.afresh
        self.remarks = [
            Remark(one.remark, one.question) for one in run.attempts_at(leg.id, step.name) if one.remark
        ]
        self.route_remarks = [o.remark for o in run.attempts.values() if o.leg_id == leg.id and o.remark]
        self.reviewed = [
            run.read(row)
            for row in rows
            if row.leg_id == leg.id and isinstance(run.read(row), agent.produces)
            if run.touched_by_person(row)
        ]
        for policy in run.policies_for(run.subject):
            self.reviewed += policy.reviewed_elsewhere(run, agent.produces)
        self.blockers = [run.saved(row) for row in blockers(run, leg.id, step.fixes)]
        self.earlier = [
            (run.saved(row), row.reviews[-1].by if row.state == "approved" else None)
            for row in run.before(step)
        ]
        """What the earlier steps made, each with its approver."""
        own = [row for row in rows if row.step_id and run.attempts[row.step_id].agent == agent.name]
        last = max((row.step_id or 0 for row in own), default=0)
        self._last_made = [run.read(row) for row in own if row.step_id == last and not _rejected(row)]
        self.task: Any = None
        for part in run.routing.route(leg.trigger):
            if isinstance(part, Each) and part.agent is agent and step.task is not None:
                self.task = getattr(source.record, part.field)[step.task]

    def so_far(self, kind: type[Draft]) -> Sequence[Saved[Draft]]:
        return [
            Saved(saved.ref, saved.record, approver and self._engine.frontend.name_of(approver))
            for saved, approver in self.earlier
            if isinstance(saved.record, kind)
        ]

    def last_made(self, kind: type[Draft]) -> Sequence[Draft]:
        return [record for record in self._last_made if isinstance(record, kind)]


class _RunInfo:
    def __init__(self, engine: Engine, run: Run) -> None:
        self._engine, self._row = engine, run.row
        self.subject = run.read(run.subject)
        usual = Origin(run.subject.name, self.subject.card().text, run.row.held, run.row.id, run.row.channel)
        self.origin = next(filter(None, (one.origin(run) for one in run.policies_for(run.subject))), usual)
        self.all_rejected = [run.saved(row) for row in run.records.values() if _rejected(row)]

    @cached_property
    def transcript(self) -> Transcript:
        with self._engine.database.read() as session:
            transcript = runs.transcript(session, self._row.id)
        if transcript is None:
            raise Failure("It needs a transcript, and this run has none.")
        return transcript

    @property
    def spent_usd(self) -> float:
        with self._engine.database.read() as session:
            return spent(session, CallRow.run_id == self._row.id)

    def rejected(self, kind: type[Draft]) -> Sequence[Saved[Draft]]:
        return [Saved(one.ref, one.record) for one in self.all_rejected if isinstance(one.record, kind)]

    def thread_url(self) -> str | None:
        return self._engine.frontend.link_to(self._row)


class _ProjectInfo:
    def __init__(self, engine: Engine, run: Run, integrations: Integrations) -> None:
        self._engine, self._channel, self._integrations = engine, run.row.channel, integrations
        self._row = run.row
        self._subject, self._policies = run.read(run.subject), run.policies_for(run.subject)
        added = {term: meaning for one in self._policies for term, meaning in one.glossary(run).items()}
        self.glossary, self.has = added | run.project.glossary, run.project.has
        self.repositories = list(run.project.repositories)

    @cached_property
    def private(self) -> bool:
        return privacy.is_private(self._engine, self._channel)

    @property
    def has_guests(self) -> bool:
        return self._engine.frontend.has_guests(self._channel)

    def repository(self, name: str) -> Repository:
        for policy in self._policies:
            policy.before_reading(self._subject, self._integrations, name)
        return self._integrations.repository(name)

    def takes_meeting_text(self, repository: str) -> bool:
        return not self.private and self._integrations.takes_meeting_text(repository)

    def tracker(self, home: str | None = None) -> Tracker | None:
        if home:
            return self._integrations.tracker(home)
        return None if self.private else self._integrations.default_tracker()

    def person(self, name: str) -> Person:
        with self._engine.database.read() as session:
            chosen = names.recall(session, self._row, [name]).get(name)
        return chosen or Person(name=name, user=self._engine.frontend.user_named(self._channel, name))


def _rejected(row: RecordRow) -> bool:
    return bool(row.reviews and row.reviews[-1].verdict == "rejected")
