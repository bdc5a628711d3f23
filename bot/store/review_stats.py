"""Statistics of how each version of each agent has fared with the people who review it."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from statistics import mean

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from bot.store.tables import CallRow, CaseRow, RunRow, StepRow

REVIEWS = ("approved", "edited", "rejected")


@dataclass
class AgentVersion:
    """The reviews and the cost of one agent with one prompt."""

    agent: str
    prompt: str | None
    offline: bool
    outcomes: Counter[str] = field(default_factory=Counter)
    usd: float = 0
    last_step: int = 0

    @property
    def reviewed(self) -> int:
        return sum(self.outcomes[one] for one in REVIEWS)


def by_agent(session: Session, channels: Collection[str]) -> dict[str, list[AgentVersion]]:
    """Return each agent's versions, the last to be used first.

    A step that failed has its cost under no prompt.
    """
    found: dict[tuple[str, str | None, bool], AgentVersion] = {}

    def version(agent: str, prompt: str | None, offline: bool, step: int | None) -> AgentVersion:
        one = found.setdefault((agent, prompt, offline), AgentVersion(agent, prompt, offline))
        one.last_step = max(one.last_step, step or 0)
        return one

    which = (CaseRow.agent, CaseRow.prompt, CaseRow.offline, CaseRow.outcome)
    cases = select(*which, func.count(), func.max(CaseRow.step_id)).where(*_counted(channels))
    for agent, prompt, offline, outcome, count, step in session.execute(cases.group_by(*which)):
        version(agent, prompt, offline, step).outcomes[outcome] = count
    calls = (
        select(StepRow.agent, StepRow.prompt, func.sum(CallRow.usd), func.max(StepRow.id))
        .join(CallRow, CallRow.step_id == StepRow.id)
        .join(RunRow, RunRow.id == CallRow.run_id)
        .where(RunRow.channel.in_(channels), CallRow.settled)
    )
    for name, prompt, usd, step in session.execute(calls.group_by(StepRow.agent, StepRow.prompt)):
        version(name or "", prompt, False, step).usd = usd
    agents = defaultdict(list)
    for one in sorted(found.values(), key=lambda one: -one.last_step):
        agents[one.agent].append(one)
    return agents


def median_seconds(session: Session, channels: Collection[str], version: AgentVersion) -> float | None:
    its = (
        select(CaseRow.seconds)
        .filter_by(agent=version.agent, prompt=version.prompt, offline=version.offline)
        .where(*_counted(channels), CaseRow.outcome.in_(REVIEWS), CaseRow.seconds.is_not(None))
    )
    if not (count := session.scalar(its.with_only_columns(func.count()))):
        return None
    middle = its.order_by(CaseRow.seconds).offset((count - 1) // 2).limit(2 - count % 2)
    return mean(seconds or 0 for seconds in session.scalars(middle))


def _counted(channels: Collection[str]) -> tuple[ColumnElement[bool], ...]:
    return CaseRow.stands.is_(True), CaseRow.channel.in_(channels)
