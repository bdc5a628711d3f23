"""Reads the status of a project's prompts: what is in force, what waits, and what is wrong."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from agents.records.prompt_change import (
    SHORT,
    BrokenPrompt,
    PromptChange,
    PromptEdit,
    PromptNotice,
    version_of,
)
from bot.engine.card_views import CardView, CardViews, SeenCard
from bot.engine.core import Engine
from bot.engine.run import STOPPED, Run
from bot.features.prompts.versions import agents_with_prompts, as_packaged, contract_of, in_force
from bot.settings import Project
from bot.store.runs import held_in
from bot.store.tables import PromptFaultRow, PromptRow, RecordRow, RunRow


@dataclass(frozen=True)
class Proposal:
    """An edit, and its card once it has one."""

    run: RunRow
    edit: PromptEdit
    card_view: CardView | None
    problem: str | None
    """Why it has no card, unless it is still being compared."""

    @property
    def version(self) -> str:
        return version_of(self.edit.changes)[:SHORT]

    @property
    def agents(self) -> list[str]:
        return [change.agent for change in self.edit.changes]

    @property
    def seen(self) -> SeenCard:
        assert self.card_view
        return SeenCard(self.card_view.row.name, self.card_view.shown)

    @property
    def status(self) -> str:
        return (
            f"waits as {self.card_view.row.name}" if self.card_view else self.problem or "is being compared"
        )


@dataclass(frozen=True)
class InForce:
    """The version that an agent uses."""

    agent: str
    hash: str
    source: str
    approval: Proposal | None
    """The edit that put it into force. Withdrawing that approval rolls it back."""


@dataclass(frozen=True)
class PromptStatus:
    in_force: Sequence[InForce]
    waiting: Sequence[Proposal]
    faults: Sequence[str]


def home_channels(engine: Engine) -> list[str]:
    """Return the first channel of each project that has used a prompt, or may have overrides."""
    with engine.database.read() as session:
        used = session.scalars(select(PromptRow.channel).distinct()).all()
    named = [project.channels[0] for project in engine.settings.config.projects.values()]
    others = [engine.settings.project(channel).channels[0] for channel in sorted(used)]
    return list(dict.fromkeys([*named, *others]))


def status_of(engine: Engine, channel: str) -> PromptStatus:
    project = engine.settings.project(channel)
    with engine.database.read() as session:
        rows = [
            (agent, in_force(session, project, name, contract_of(agent)))
            for name, agent in agents_with_prompts(engine.routing).items()
        ]
        faults = sorted(session.scalars(select(PromptFaultRow.cause).filter_by(channel=project.channels[0])))
    versions = []
    for agent, row in rows:
        packaged = as_packaged(agent).prompt.hash
        hash = row.hash if row else packaged
        source = "packaged" if hash == packaged else "override" if row and row.own else "earlier packaged"
        approval = _proposal(engine, row.run_id) if row and row.run_id else None
        versions.append(InForce(agent.name, hash, source, approval))
    return PromptStatus(versions, waiting(engine, project), faults)


def waiting(engine: Engine, project: Project) -> list[Proposal]:
    with engine.database.read() as session:
        ids = _undecided(session, project)
    return [_proposal(engine, run) for run in ids]


def _undecided(session: Session, project: Project) -> Sequence[int]:
    """Return the runs whose card nobody has decided on, and that no notice has ended."""
    decided = (RecordRow.kind == PromptChange.kind) & RecordRow.state.in_(("approved", "rejected"))
    closed = select(RecordRow.run_id).where(decided | (RecordRow.kind == PromptNotice.kind))
    proposing = select(RunRow.id).where(held_in(project.channels), RunRow.state != "forgotten")
    proposing = proposing.where(RunRow.id.in_(select(PromptRow.run_id)), RunRow.id.not_in(closed))
    return session.scalars(proposing.order_by(RunRow.id)).all()


def _proposal(engine: Engine, run_id: int) -> Proposal:
    with engine.view(run_id) as run:
        edit, views = run.read(run.subject), CardViews(run).all()
        assert isinstance(edit, PromptEdit)
        card_view = next((view for view in views if isinstance(view.record, PromptChange)), None)
        return Proposal(run.row, edit, card_view, _problem(run, views))


def _problem(run: Run, views: Sequence[CardView]) -> str | None:
    broken = (
        f"is broken: {view.record.causes[0]}" for view in views if isinstance(view.record, BrokenPrompt)
    )
    stopped = (f"could not be compared: {step.says}" for step in run.steps() if step.state in STOPPED)
    return next(broken, None) or next(stopped, None)
