"""The types in which `bot/routes.py` is written, and lookups in its tables."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Protocol

from agents.base import Agent, Checker
from agents.records import Record

if TYPE_CHECKING:
    from bot.integrations.project import Integrations

AnyAgent = Agent[Any, Any]
Stage = AnyAgent | tuple[AnyAgent, ...]
"""A tuple runs side by side."""
ALONE = "alone "


@dataclass(frozen=True)
class OfType:
    """A subject whose `variant` is this type takes this route, in place of the one for its kind."""

    kind: type[Record]
    type: str


@dataclass(frozen=True)
class Approved:
    """The trigger for a person's approval of a record of this kind."""

    kind: type[Record]


@dataclass(frozen=True)
class Asked:
    """The trigger for a button on an approved record of this kind."""

    kind: type[Record]
    button: str


@dataclass(frozen=True)
class Changed:
    """The trigger for any change in what people have decided, in a run that began with this kind."""

    kind: type[Record]


@dataclass(frozen=True)
class Each:
    """One step per element of this field of the route's subject, in order."""

    agent: AnyAgent
    field: str


@dataclass(frozen=True)
class Fix:
    """Runs `checks` in order. Blockers go to `by`, and all run again. After `rounds`, a person decides."""

    checks: Sequence[Stage]
    by: AnyAgent
    rounds: int


QueueName = Literal["steps", "long steps", "questions"]


@dataclass(frozen=True)
class RunOptions:
    """How the runs that begin with one kind of subject differ from a meeting's."""

    queue: QueueName = "steps"
    """Each queue has its own slots, so long steps hold up no others, and a question waits for no others."""
    steerable: bool = False
    """Replies in its thread go to the tool loops that are running."""
    one_leg_at_a_time: bool = False
    """Each leg builds on the last, as commits do. Only the newest can be taken back, and Cancel stops all."""
    revised_outside: bool = False
    """Others can revise its subject, so Start and Resume cover only the revision that was shown."""
    model_optional: bool = False
    """With no key, an agent that needs a model is shown as not having run, and not as failed."""


Trigger = type[Record] | OfType | Approved | Asked | Changed
Route = Sequence[Stage | Each | Fix]
Gate = Callable[[Sequence[str]], bool]
"""Whether a record with these warnings must wait for a person. If not, its review is a flag."""


def always(warnings: Sequence[str]) -> bool:
    return True


def if_warned(warnings: Sequence[str]) -> bool:
    return bool(warnings)


class Write(Protocol):
    """How one kind of record is created outside. Receipts are whatever finds it again, such as a URL."""

    action: str
    """What approving does, as the card says it: "creates a Jira issue"."""
    timeout: float
    """Seconds after which a request that got no answer can no longer take effect."""
    conclusive: bool
    """Whether `find` coming back empty proves that nothing was created."""

    def apply(self, integrations: "Integrations", record: Any, marker: str) -> str:
        """Create it, carrying the marker. Raise Failure only if it surely was not created."""

    def find(self, integrations: "Integrations", record: Any, marker: str) -> str | None: ...

    def update(self, integrations: "Integrations", record: Any, receipt: str) -> str:
        """Bring it up to date, and return its receipt, which may be a new one."""


def name_of(trigger: Trigger) -> str:
    """Return the name under which a trigger is stored."""
    match trigger:
        case OfType():
            return f"{trigger.type} {trigger.kind.kind}"
        case Approved():
            return f"approved {trigger.kind.kind}"
        case Asked():
            return f"{trigger.button} on {trigger.kind.kind}"
        case Changed():
            return f"changed {trigger.kind.kind} records"
    return trigger.kind


def _begins_with(trigger: Trigger) -> type[Record] | None:
    """Return the kind of subject of the runs that the trigger starts, if it starts any."""
    return trigger.kind if isinstance(trigger, OfType) else trigger if isinstance(trigger, type) else None


def alone(agent: AnyAgent) -> str:
    """Return the trigger of a manual run of the agent."""
    return ALONE + agent.name


def side_by_side(stage: Stage) -> tuple[AnyAgent, ...]:
    return stage if isinstance(stage, tuple) else (stage,)


def stages(route: Route) -> Iterator[tuple[AnyAgent, ...]]:
    for part in route:
        if isinstance(part, Fix):
            yield from stages([*part.checks, part.by])
        else:
            yield side_by_side(part.agent if isinstance(part, Each) else part)


def agents_in(route: Route) -> list[AnyAgent]:
    return list(dict.fromkeys(agent for stage in stages(route) for agent in stage))


@dataclass(frozen=True)
class Routing:
    routes: Mapping[Trigger, Route]
    gates: Mapping[type[Record], Gate]
    writes: Mapping[type[Record], Write] = field(default_factory=dict)
    news: Collection[type[Record]] = ()
    """Kinds that come from outside, and set nothing off."""
    options: Mapping[type[Record], RunOptions] = field(default_factory=dict)
    """By the kind of subject that a run begins with."""

    def __post_init__(self) -> None:
        for trigger, route in self.routes.items():
            gated = False
            for stage in stages(route):
                if gated and not all(isinstance(agent, Checker) for agent in stage):
                    raise ValueError(f"A gate ends its route, but {name_of(trigger)} goes on after one.")
                made = (kind for agent in stage for kind in agent.produces)
                gated |= any(kind in self.gates and not kind.prerequisite for kind in made)

    @cached_property
    def agents(self) -> dict[str, AnyAgent]:
        return {agent.name: agent for route in self.routes.values() for agent in agents_in(route)}

    @cached_property
    def kinds(self) -> dict[str, type[Record]]:
        subjects = filter(None, map(_begins_with, self.routes))
        # A thread shows kinds in this order, which a checker with a second job must not disturb.
        makers = sorted(self.agents.values(), key=lambda agent: isinstance(agent, Checker))
        products = [kind for agent in makers for kind in agent.produces]
        return {kind.kind: kind for kind in (*subjects, *products, *self.gates, *self.writes, *self.news)}

    @cached_property
    def _by_name(self) -> dict[str, Route]:
        manual = {alone(agent): [agent] for agent in self.agents.values()}
        return {**manual, **{name_of(trigger): route for trigger, route in self.routes.items()}}

    def route(self, trigger: str) -> Route:
        """Return a trigger's route. An unknown trigger has an empty one, and so runs nothing."""
        return self._by_name.get(trigger, ())

    def trigger_for(self, subject: Record) -> str:
        """Return the trigger of a run that begins with this subject."""
        if subject.variant and (typed := OfType(type(subject), subject.variant)) in self.routes:
            return name_of(typed)
        return subject.kind

    def beginnings(self, kind: type[Record]) -> list[str]:
        """Return every trigger that a run which begins with this kind might have."""
        return [name_of(trigger) for trigger in self.routes if _begins_with(trigger) is kind]

    def buttons(self, record: Record) -> list[Asked]:
        return [one for one in self.routes if isinstance(one, Asked) and type(record) is one.kind]

    def followers(self, subject: Record) -> list[str]:
        """Return the `Changed` triggers of a run that began with this subject."""
        changes = (one for one in self.routes if isinstance(one, Changed))
        return [name_of(one) for one in changes if isinstance(subject, one.kind)]

    def starts_from(self, agent: AnyAgent) -> type[Record] | None:
        """Return the kind on which the agent can run alone, or None if it only follows an approval."""
        routes = (trigger for trigger, route in self.routes.items() if agent in agents_in(route))
        return next(filter(None, map(_begins_with, routes)), None)

    def triggers(self, agent: AnyAgent) -> list[str]:
        return [name_of(trigger) for trigger, route in self.routes.items() if agent in agents_in(route)]
