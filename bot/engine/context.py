"""What an agent can reach during one step. All of it is read before the agent starts."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from jinja2 import TemplateError

from agents.base import Draft, Failure, Remark, Reply, Result, Tier
from agents.interfaces.archive import Archive
from agents.interfaces.repository import Repository
from agents.interfaces.tracker import Tracker
from agents.model import Claude, LoopLimits, Meter
from agents.model.stopping import Watch
from agents.prompting.template import Prompt
from agents.records import Person, Record, Ref, Saved
from agents.records.meeting import Discussion, Meeting
from agents.records.pull import Pull
from agents.records.transcript import Transcript
from agents.text import clipped
from agents.tools import Progress, Tool
from bot.engine import privacy
from bot.engine.budget import StepMeter, spent
from bot.engine.checkpoint import StepCheckpoint
from bot.engine.core import Engine
from bot.engine.routing import AnyAgent, Each
from bot.engine.run import Run
from bot.engine.walk import blockers
from bot.features.prompts.trials import StepWordings
from bot.features.prompts.versions import prompt_for
from bot.features.publishing.archive import archive_of
from bot.queries.activity import ChannelActivity
from bot.queries.cases import ProjectCases
from bot.queries.entries import origin_of
from bot.queries.memory import ProjectMemory
from bot.queries.named_issues import ProjectIssues
from bot.queries.search import ChannelSearch
from bot.store import owners, records
from bot.store.tables import CallRow, StepRow


class StepContext:
    def __init__(self, engine: Engine, run: Run, step: StepRow, agent: AnyAgent) -> None:
        leg = run.legs[step.leg_id]
        self._engine, self._step, self._agent, self._channel = engine, step, agent, run.row.channel
        self.origin, self._transcript = run.read(run.subject), run.transcript_for_later()
        self.glossary: Mapping[str, str] = run.project.glossary
        self.remarks = [
            Remark(earlier.remark, earlier.question)
            for earlier in run.attempts_at(leg.id, step.name)
            if earlier.remark
        ]
        self.reviewed = [
            run.read(row)
            for row in run.records.values()
            if row.leg_id == leg.id
            and isinstance(run.read(row), agent.produces)
            and run.touched_by_person(row)
        ]
        if isinstance(self.origin, Discussion) and run.row.thread:
            logged = records.logged_before(run.session, run.row, [kind.kind for kind in agent.produces])
            self.reviewed += [run.routing.kinds[row.kind].model_validate(row.body) for row in logged]
        self.blockers = [run.saved(row) for row in blockers(run, leg.id, step.fixes)]
        self._so_far = [
            (run.saved(row), row.reviews[-1].by if row.state == "approved" else None)
            for row in run.before(step)
        ]
        self._rejected = [
            run.saved(row)
            for row in run.records.values()
            if row.reviews and row.reviews[-1].verdict == "rejected"
        ]
        own = [
            row
            for row in run.records.values()
            if row.step_id and run.attempts[row.step_id].agent == agent.name
        ]
        last = max((row.step_id or 0 for row in own), default=0)
        overruled = {saved.ref.id for saved in self._rejected}
        self._last_made = [run.read(row) for row in own if row.step_id == last and row.name not in overruled]
        self.set_aside = [run.read(row) for row in run.records.values() if row.state == "aside"]
        self._checkpoint = StepCheckpoint(engine, step)
        self.task: Any = None
        for part in run.routing.route(leg.trigger):
            if isinstance(part, Each) and part.agent is agent and step.task is not None:
                self.task = getattr(run.read(run.records[leg.subject]), part.field)[step.task]
        self.prompt_hash: str | None = None
        self.model: str | None = None
        self.watch: Watch | None = None
        self.here = origin_of(run.row, run.subject.name, self.origin)
        self.source = run.saved(run.records[leg.subject]).ref
        outward = isinstance(self.origin, Pull)  # Its review becomes a comment on it.
        self.memory = ProjectMemory(engine, self._channel, run.row, step, outward)
        self.activity = ChannelActivity(engine, self._channel, self.memory)
        self.search = ChannelSearch(engine, self._channel, self.memory)
        self.cases = ProjectCases(engine, self._channel, outward)
        self.wordings = StepWordings(engine, step, self._channel, Rehearsal)
        self._prompt: Prompt | None = None
        self.has, self.repositories = run.project.has, list(run.project.repositories)
        self._run, self._integrations = run.row, engine.integrations(self._channel, self._checkpoint.alive)
        self.issues = ProjectIssues(self._integrations, self.memory)

    @property
    def meeting(self) -> Meeting:
        if not isinstance(self.origin, Meeting):
            raise Failure("It needs a meeting, and this run did not start from one.")
        return self.origin

    @property
    def transcript(self) -> Transcript:
        if (transcript := self._transcript()) is None:
            raise Failure("It needs a transcript, and this run has none.")
        return transcript

    @cached_property
    def private(self) -> bool:
        return privacy.is_private(self._engine, self._channel)

    def person(self, name: str) -> Person:
        with self._engine.database.read() as session:
            chosen = owners.recall(session, self._channel, name)
        return Person(name=name, user=chosen or self._engine.frontend.user_named(self._channel, name))

    @property
    def spent_usd(self) -> float:
        with self._engine.database.read() as session:
            return spent(session, CallRow.run_id == self._step.run_id)

    def so_far(self, kind: type[Draft]) -> Sequence[Saved[Draft]]:
        return [
            Saved(saved.ref, saved.record, approver and self._engine.frontend.name_of(approver))
            for saved, approver in self._so_far
            if isinstance(saved.record, kind)
        ]

    def rejected(self, kind: type[Draft]) -> Sequence[Saved[Draft]]:
        return [Saved(saved.ref, saved.record) for saved in self._rejected if isinstance(saved.record, kind)]

    def last_made(self, kind: type[Draft]) -> Sequence[Draft]:
        return [record for record in self._last_made if isinstance(record, kind)]

    def earlier(self, ref: Ref) -> Sequence[Record]:
        with self._engine.database.read() as session:
            past = records.before(session, self._step.run_id, ref)
        return [self._engine.routing.kinds[kind].model_validate(body) for kind, body in past]

    def repository(self, name: str) -> Repository:
        repository = self._integrations.repository(name)
        if isinstance(self.origin, Pull) and self.origin.repository == name:
            repository.mirror.fetch_pull(self.origin.number, self.origin.head)
        return repository

    def takes_meeting_text(self, repository: str) -> bool:
        return not self.private and self._integrations.takes_meeting_text(repository)

    def tracker(self, home: str | None = None) -> Tracker | None:
        if home:
            return self._integrations.tracker(home)
        return None if self.private else self._integrations.default_tracker()

    def archive(self) -> Archive:
        return archive_of(self._integrations, self._channel, self.private)

    def thread_url(self) -> str | None:
        return self._engine.frontend.link_to(self._run)

    def ask(self, reply: type[Reply], **material: object) -> Reply:
        with self._door() as (claude, tier, prompt, meter):
            # A cancelled step still hears its reply out, which is paid for and which Resume can use.
            return claude.ask(
                tier, prompt, material, reply, meter, lambda: not self._engine.closing.is_set(), self.watch
            )

    def converse(
        self, tools: Sequence[Tool[Result]], progress: Progress | None = None, **material: object
    ) -> Result:
        limits = self._engine.settings.config.limits
        loop = LoopLimits(limits.turns, limits.minutes, limits.repeats)
        with self._door() as (claude, tier, prompt, meter):
            return claude.converse(tier, prompt, material, tools, meter, self._checkpoint, loop, progress)

    @contextmanager
    def _door(self) -> Iterator[tuple[Claude, Tier, Prompt, Meter]]:
        claude, agent = self._engine.claude, self._agent
        assert claude and agent.tier, "only a model agent's run() may ask"
        # One wording serves the whole step, whatever is approved meanwhile.
        prompt = self._prompt = self._prompt or prompt_for(self._engine, self._channel, agent)
        self.prompt_hash, self.model = prompt.hash, self._engine.settings.models[agent.tier]
        try:
            yield claude, agent.tier, prompt, StepMeter(self._engine, self._step, self._channel)
        except TemplateError as error:
            raise Failure(
                f"Its prompt could not be filled in: {clipped(str(error))}. "
                "If that is an override, roll it back with /countersign prompts, and Retry."
            ) from error


class Rehearsal(StepContext):
    """A past meeting as an agent first found it: with nothing that people have said or decided since."""

    def __init__(
        self, engine: Engine, run: Run, step: StepRow, agent: AnyAgent, prompt: Prompt, meter: Meter
    ) -> None:
        super().__init__(engine, run, step, agent)
        self.remarks, self.reviewed, self.set_aside, self._rejected, self._so_far = [], [], [], [], []
        self._wording, self._meter = prompt, meter

    @contextmanager
    def _door(self) -> Iterator[tuple[Claude, Tier, Prompt, Meter]]:
        assert self._engine.claude and self._agent.tier
        yield self._engine.claude, self._agent.tier, self._wording, self._meter
