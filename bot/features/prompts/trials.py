"""Runs versions of a prompt on golden cases and past meetings, at the cost of the step that compares them."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from sqlalchemy import select

from agents.base import Checker, Failure, Tier, Unworkable
from agents.interfaces.cases import Case
from agents.interfaces.prompt_versions import PromptVersion, VersionPair
from agents.model import Claude, Meter
from agents.prompting.golden import GoldenCase, Trial
from agents.prompting.template import Prompt
from agents.records import Ask, short_hash
from agents.records.item import Item
from agents.records.meeting import Meeting
from agents.records.prompt_change import PromptEdit
from agents.records.pull import Pull
from agents.review.prompts.redrafts import redrafted
from bot import sandbox
from bot.engine.budget import StepMeter
from bot.engine.checkpoint import StepCheckpoint
from bot.engine.context import StepContext
from bot.engine.core import Engine
from bot.engine.run import Run
from bot.features.prompts import overrides
from bot.features.prompts.candidates import candidate_for, cases_path, file_faults, version_pair
from bot.features.prompts.golden import CaseRunner
from bot.features.prompts.versions import (
    agents_with_prompts,
    as_packaged,
    contract_of,
    in_force,
    stored_version,
)
from bot.routing import AnyAgent
from bot.settings import Settings
from bot.store.tables import PromptRow, StepRow


class _UncachedMeter(StepMeter):
    """A meter that neither saves nor reuses replies.

    A reply holds its meeting's words, and a saved one would favour the version that people reviewed.
    """

    def recall(self, key: str) -> None:
        return None

    def remember(self, key: str, reply: str) -> None:
        pass


class _ReplayContext(StepContext):
    """The context for running an agent again on a past meeting, with another prompt and meter."""

    def __init__(
        self, engine: Engine, run: Run, step: StepRow, agent: AnyAgent, prompt: Prompt, meter: Meter
    ) -> None:
        super().__init__(engine, run, step, agent)
        self.ignore_reviews()
        self._prompt, self._meter = prompt, meter

    @contextmanager
    def model_call(self) -> Iterator[tuple[Claude, Tier, Prompt, Meter]]:
        assert self.engine.claude and self.agent.tier
        yield self.engine.claude, self.agent.tier, self._prompt, self._meter


def _require_sandbox(settings: Settings) -> None:
    try:
        sandbox.self_test(settings.config.sandbox, settings.home)
    except Failure as failure:
        raise Unworkable(str(failure)) from None


@dataclass(frozen=True)
class StepPromptTrials:
    engine: Engine
    step: StepRow
    channel: str

    @property
    def has_model(self) -> bool:
        return self.engine.claude is not None

    @property
    def asked(self) -> bool:
        return self.step.asked_by is not None

    def of_edit(self, edit: PromptEdit) -> Sequence[VersionPair]:
        agents = agents_with_prompts(self.engine.routing)
        channels = self.engine.settings.project(self.channel).channels
        stored = select(PromptRow).where(PromptRow.channel.in_(channels))
        pairs = []
        with self.engine.database.read() as session:
            for change in edit.changes:
                agent = agents.get(change.agent)
                if not agent or contract_of(agent) != change.contract:
                    return []
                versions = stored.filter_by(agent=agent.name)
                old = session.scalars(versions.filter_by(hash=change.old).limit(1)).one()
                new = session.scalars(versions.filter_by(run_id=self.step.run_id)).one()
                pairs.append(
                    version_pair(agent, stored_version(agent, old), stored_version(agent, new), new.cases)
                )
        return pairs

    def of_pull(self, pull: Pull) -> tuple[Sequence[VersionPair], Sequence[str]]:
        integrations = self.engine.integrations(self.channel, StepCheckpoint(self.engine, self.step).alive)
        if not (folder := integrations.source(pull.repository).prompts):
            return [], []
        mirror, routing = integrations.repository(pull.repository).mirror, self.engine.routing
        base, head = (overrides.in_commit(mirror, commit, folder) for commit in (pull.base.commit, pull.head))
        if base == head:
            return [], []
        known_faults = file_faults(routing, base)
        faults = [fault for fault in file_faults(routing, head) if fault not in known_faults]
        pairs = []
        for agent in agents_with_prompts(routing).values():
            before, after = candidate_for(agent, base), candidate_for(agent, head)
            if (before.own, before.fault) == (after.own, after.fault):
                continue
            if after.fault:
                faults.append(after.fault)
            elif after.version and (old := self._in_force(agent)).files != after.version.files:
                # The base's cases, as a pull request could otherwise set its own exam.
                pairs.append(version_pair(agent, old, after.version, base.texts.get(cases_path(agent))))
        return pairs, list(dict.fromkeys(faults))

    def try_out(self, agent: str, wording: PromptVersion, case: GoldenCase) -> Trial:
        def run_case() -> str:
            assert self.engine.claude
            if case.exercise:
                _require_sandbox(self.engine.settings)
            meter = StepMeter(self.engine, self.step, self.channel)
            alive = StepCheckpoint(self.engine, self.step).alive
            runner = CaseRunner(self.engine.settings, self.engine.claude, meter, alive)
            return runner.try_out(self.engine.routing.agents[agent], wording.prompt, case).model_dump_json()

        return Trial.model_validate_json(
            self._once([agent, wording.prompt.hash, case.model_dump_json()], run_case)
        )

    def can_replay(self, agent: str) -> bool:
        """Return whether the agent drafts from a transcript alone.

        The others work from drafts, records or code, which have changed since people reviewed them.
        """
        drafter = self.engine.routing.agents[agent]
        subject = self.engine.routing.starts_from(drafter)
        if isinstance(drafter, Checker) or subject is None:
            return False
        return issubclass(subject, Meeting) and any(issubclass(kind, Item) for kind in drafter.produces)

    def replay(self, agent: str, wording: PromptVersion, cases: Sequence[Case]) -> frozenset[str]:
        def run_again() -> str:
            drafter = self.engine.routing.agents[agent]
            meter = _UncachedMeter(self.engine, self.step, self.channel)
            with self.engine.view(cases[0].run) as run:
                if run.row.state == "forgotten":
                    raise Failure("A meeting was forgotten while it was being compared. Retry.")
                step = next(iter(run.attempts.values()))
                context = _ReplayContext(self.engine, run, step, drafter, wording.prompt, meter)
            drafts = drafter.run(context.run.subject, context)
            return json.dumps(sorted(redrafted(cases, () if isinstance(drafts, Ask) else drafts)))

        return frozenset(
            json.loads(self._once([agent, wording.prompt.hash, [case.id for case in cases]], run_again))
        )

    def _in_force(self, agent: AnyAgent) -> PromptVersion:
        with self.engine.database.read() as session:
            row = in_force(
                session, self.engine.settings.project(self.channel), agent.name, contract_of(agent)
            )
        return stored_version(agent, row) if row else as_packaged(agent)

    def _once(self, what: object, work: Callable[[], str]) -> str:
        """Do the work unless its result is saved. Retry, Continue and Compare then pay only for the rest."""
        checkpoint, key = StepCheckpoint(self.engine, self.step), f"trial {short_hash(what)}"
        if (outcome := checkpoint.load(key)) is None:
            checkpoint.save(key, outcome := work())
        return outcome
