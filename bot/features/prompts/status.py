"""How a project's prompts stand: what is in force, what waits, and what is wrong."""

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
from bot.engine.card_views import CardView, CardViews, Seen
from bot.engine.core import Engine
from bot.engine.run import STOPPED, Run
from bot.features.prompts.versions import as_packaged, contract_of, in_force, prompted
from bot.settings import Project
from bot.store.tables import PromptFaultRow, PromptRow, RecordRow, RunRow


@dataclass(frozen=True)
class Proposal:
    """An edit, and its card once it has one."""

    run: RunRow
    edit: PromptEdit
    card_view: CardView | None
    trouble: str | None
    """Why it has none, if it is not just being compared."""

    @property
    def version(self) -> str:
        return version_of(self.edit.changes)[:SHORT]

    @property
    def agents(self) -> list[str]:
        return [change.agent for change in self.edit.changes]

    @property
    def seen(self) -> Seen:
        assert self.card_view
        return Seen(self.card_view.row.name, self.card_view.shown)

    @property
    def status(self) -> str:
        return (
            f"waits as {self.card_view.row.name}" if self.card_view else self.trouble or "is being compared"
        )


@dataclass(frozen=True)
class InForce:
    agent: str
    hash: str
    source: str
    approval: Proposal | None
    """Withdrawing it rolls back."""


@dataclass(frozen=True)
class Standing:
    in_force: Sequence[InForce]
    waiting: Sequence[Proposal]
    faults: Sequence[str]


def homes(engine: Engine) -> list[str]:
    """The first channel of each project that has used a prompt, or may have overrides."""
    with engine.database.read() as session:
        used = session.scalars(select(PromptRow.channel).distinct()).all()
    named = [project.channels[0] for project in engine.settings.config.projects.values()]
    return list(dict.fromkeys([*named, *(engine.settings.project(one).channels[0] for one in sorted(used))]))


def standing(engine: Engine, channel: str) -> Standing:
    project = engine.settings.project(channel)
    with engine.database.read() as session:
        rows = [
            (agent, in_force(session, project, name, contract_of(agent)))
            for name, agent in prompted(engine.routing).items()
        ]
        faults = sorted(session.scalars(select(PromptFaultRow.cause).filter_by(channel=project.channels[0])))
    forces = []
    for agent, row in rows:
        packaged = as_packaged(agent).prompt.hash
        hash = row.hash if row else packaged
        source = "packaged" if hash == packaged else "override" if row and row.own else "earlier packaged"
        forces.append(
            InForce(agent.name, hash, source, proposal(engine, row.run_id) if row and row.run_id else None)
        )
    return Standing(forces, waiting(engine, project), faults)


def waiting(engine: Engine, project: Project) -> list[Proposal]:
    with engine.database.read() as session:
        ids = _undecided(session, project)
    return [proposal(engine, run) for run in ids]


def _undecided(session: Session, project: Project) -> Sequence[int]:
    """Runs whose card nobody has decided on, and that no notice has ended."""
    decided = (RecordRow.kind == PromptChange.kind) & RecordRow.state.in_(("approved", "rejected"))
    over = select(RecordRow.run_id).where(decided | (RecordRow.kind == PromptNotice.kind))
    asking = select(RunRow.id).where(RunRow.channel.in_(project.channels), RunRow.state != "forgotten")
    asking = asking.where(RunRow.id.in_(select(PromptRow.run_id)), RunRow.id.not_in(over))
    return session.scalars(asking.order_by(RunRow.id)).all()


def proposal(engine: Engine, run_id: int) -> Proposal:
    with engine.view(run_id) as run:
        edit, card_views = run.read(run.subject), CardViews(run).all()
        assert isinstance(edit, PromptEdit)
        card_view = next((one for one in card_views if isinstance(one.record, PromptChange)), None)
        return Proposal(run.row, edit, card_view, _trouble(run, card_views))


def _trouble(run: Run, card_views: Sequence[CardView]) -> str | None:
    broken = (
        f"is broken: {one.record.causes[0]}" for one in card_views if isinstance(one.record, BrokenPrompt)
    )
    stopped = (f"could not be compared: {step.says}" for step in run.steps() if step.state in STOPPED)
    return next(broken, None) or next(stopped, None)
