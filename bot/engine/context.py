"""What an agent can reach during one step. All of it is read before the agent starts."""

from collections.abc import Mapping
from typing import Any

from agents.base import Failure, Remark, Reply
from agents.meeting import Meeting
from agents.model import Prompt
from agents.records import Person
from agents.transcript import Transcript
from bot.engine.budget import StepMeter
from bot.engine.core import Engine
from bot.engine.run import Run
from bot.engine.walk import blockers
from bot.routing import AnyAgent, Each
from bot.store import owners
from bot.store.tables import StepRow


class StepContext:
    def __init__(self, engine: Engine, run: Run, step: StepRow, agent: AnyAgent) -> None:
        leg = run.legs[step.leg_id]
        self._engine, self._step, self._agent, self._channel = engine, step, agent, run.row.channel
        self._origin, self._transcript = run.read(run.subject), run.transcript()
        self.glossary: Mapping[str, str] = engine.settings.project(self._channel).glossary
        self.remarks = [
            Remark(earlier.remark, earlier.question)
            for earlier in run.attempts_at(leg.id, step.name)
            if earlier.remark
        ]
        self.reviewed = [
            run.read(row)
            for row in run.records.values()
            if row.leg_id == leg.id and isinstance(run.read(row), agent.produces) and run.spoken_for(row)
        ]
        self.blockers = [run.saved(row) for row in blockers(run, leg.id, step.fixes)]
        self.task: Any = None
        for part in run.routing.route(leg.trigger):
            if isinstance(part, Each) and part.agent is agent and step.task is not None:
                self.task = getattr(run.read(run.records[leg.subject]), part.field)[step.task]
        self.prompt_hash: str | None = None

    @property
    def meeting(self) -> Meeting:
        if not isinstance(self._origin, Meeting):
            raise Failure("It needs a meeting, and this run did not start from one.")
        return self._origin

    @property
    def transcript(self) -> Transcript:
        if self._transcript is None:
            raise Failure("It needs a transcript, and this run has none.")
        return self._transcript

    def person(self, name: str) -> Person:
        with self._engine.database.read() as session:
            chosen = owners.recall(session, self._channel, name)
        return Person(name=name, user=chosen or self._engine.audience.user_named(self._channel, name))

    def ask(self, reply: type[Reply], **material: object) -> Reply:
        claude, agent = self._engine.claude, self._agent
        assert claude and agent.tier, "only a model agent's run() may ask"
        prompt = Prompt.load(agent.group, agent.name)
        self.prompt_hash = prompt.hash
        meter = StepMeter(self._engine, self._step, self._channel)
        return claude.ask(agent.tier, prompt, material, reply, meter)
