"""The base classes of agents, the `Context` that they are given, and the ways in which they fail.

An agent does one job in one `run()`. The engine adds timing, retries, cost, storage and cards.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Literal, Protocol, TypeVar

from pydantic import BaseModel

from agents.interfaces.memory import Origin
from agents.interfaces.repository import Repository
from agents.interfaces.tracker import Tracker
from agents.records import Ask, Person, Record, Ref, Saved
from agents.records.transcript import Transcript
from agents.tools import Progress, Tool

Tier = Literal["deep", "standard", "quick"]
NO_KEY = "It needs Claude, and ANTHROPIC_API_KEY is not set."

In = TypeVar("In")
Out = TypeVar("Out", bound=Record)
Draft = TypeVar("Draft", bound=Record)
Reply = TypeVar("Reply", bound=BaseModel)
Result = TypeVar("Result")
Interface = TypeVar("Interface")


class Failure(Exception):
    """A step could not do its job. The message is shown beside Retry: the cause, then what to do."""


class Unavailable(Failure):
    """A service has a fault that should pass by itself, so the step waits and is tried again.

    The message is one sentence that gives the cause and asks for nothing: "Jira could not be reached."
    """

    def __init__(self, cause: str, retry_after: float = 0) -> None:
        super().__init__(cause)
        self.retry_after = retry_after
        """The seconds to wait, if the service has said how long."""


class Stopped(Failure):
    """The work was ended from outside, which says nothing of the work itself."""


class NeedsModel(Failure):
    """There is no API key, and the agent has no rules to fall back on."""


class Unworkable(Failure):
    """It failed for what it was given, or for what this machine lacks, so Retry alone may never help."""


class NothingToDo(Exception):
    """There is nothing for this agent to work on, such as no diagram. Its step is then not shown at all."""


Alive = Callable[[], bool]


def require_alive(alive: Alive) -> None:
    if not alive():
        raise Stopped("It was stopped.")


@dataclass(frozen=True)
class Remark:
    """What a person wrote on sending a step round again, and the question it answers, if any."""

    text: str
    question: str | None = None


@dataclass(frozen=True)
class Capabilities:
    """Whether a project has a repository, and a tracker."""

    repository: bool
    tracker: bool


class StepInfo(Protocol):
    """The step that an agent is running in."""

    @property
    def source(self) -> Ref:
        """The revision that started this route."""

    @property
    def remarks(self) -> Sequence[Remark]:
        """What people wrote at every attempt at this step, oldest first."""

    @property
    def route_remarks(self) -> Sequence[str]:
        """What people wrote at any step of this route, such as the one whose draft is being checked."""

    @property
    def afresh(self) -> bool:
        """Whether a person has asked for it to be done again, so that no remembered result will do."""

    @property
    def reviewed(self) -> Sequence[Record]:
        """The records of this agent's kinds that people have decided, edited or added. A Redo keeps them.

        For a Slack thread, they include those that earlier requests drafted from it.
        """

    @property
    def task(self) -> Any:
        """This step's task, if its route has a step for each task."""

    @property
    def blockers(self) -> Sequence[Saved[Record]]:
        """What there is to fix, if this is a fix round."""

    def so_far(self, kind: type[Draft]) -> Sequence[Saved[Draft]]:
        """Return what earlier steps made of this kind, oldest first, unless it was rejected or redone."""

    def last_made(self, kind: type[Draft]) -> Sequence[Draft]:
        """Return the records of this kind in this agent's last result in the run, unless rejected."""


class RunInfo(Protocol):
    """The run that a step belongs to."""

    @property
    def subject(self) -> Record:
        """The record that the run started from."""

    @property
    def origin(self) -> Origin:
        """The run as the entries in memory name it."""

    @property
    def transcript(self) -> Transcript: ...

    @property
    def spent_usd(self) -> float: ...

    def rejected(self, kind: type[Draft]) -> Sequence[Saved[Draft]]:
        """Return the records of this kind that people have rejected, at any time in the run."""

    def thread_url(self) -> str | None: ...


class ProjectInfo(Protocol):
    """The project of the run's channel."""

    @property
    def glossary(self) -> Mapping[str, str]:
        """The project's terms, each with its meaning."""

    @property
    def has(self) -> Capabilities: ...

    @property
    def repositories(self) -> Sequence[str]: ...

    @property
    def private(self) -> bool:
        """Whether the channel's records stay in it. No tracker or repository then takes its text."""

    @property
    def has_guests(self) -> bool:
        """Whether the channel has guests or outsiders."""

    def repository(self, name: str) -> Repository: ...

    def takes_meeting_text(self, repository: str) -> bool:
        """Return False for a public repository, unless the project has allowed it."""

    def tracker(self, home: str | None = None) -> Tracker | None:
        """Return the tracker that new tickets go to. With `home`, return that one even if it is public."""

    def person(self, name: str) -> Person:
        """Return the person, with a Slack user if the name matches exactly one or someone chose one."""


class Context(Protocol):
    """All that an agent can reach. It is read-only, and bound to one step of one project."""

    @property
    def step(self) -> StepInfo: ...

    @property
    def run(self) -> RunInfo: ...

    @property
    def project(self) -> ProjectInfo: ...

    def ask(self, reply: type[Reply], **material: object) -> Reply:
        """Fill in this agent's prompt and get a validated reply from its tier, or raise Failure."""

    def converse(
        self, tools: Sequence[Tool[Result]], progress: Progress | None = None, **material: object
    ) -> Result:
        """Fill in this agent's prompt, and let the model use the tools until one of them has a result.

        Saved progress is found again by the filled-in prompt, so the material must name the commit.
        """

    def steering(self) -> Sequence[str]:
        """Return the thread's replies so far, oldest first. `converse` passes them to the model by itself."""

    # Typed as a callable, because mypy accepts no protocol as a `type[...]`.
    def use(self, interface: Callable[..., Interface]) -> Interface:
        """Return this step's implementation of a protocol in `agents.interfaces`, such as `Memory`."""


class Agent(ABC, Generic[In, Out]):
    name: ClassVar[str]
    group: ClassVar[str]
    title: ClassVar[str]
    """What people call its step: "Minutes"."""
    produces: ClassVar[tuple[type[Record], ...]]
    tier: ClassVar[Tier | None] = None
    """The model to use, or None for plain code. A model agent's prompt is `prompts/<group>/<name>.md`."""
    reply: ClassVar[type[BaseModel]]
    """What a model agent's prompt must yield: its reply, or the tool that hands in its work."""
    facts_first: ClassVar[bool] = False
    """Whether `run_offline`'s result is shown at once, and `complete` then adds the model's part."""
    optional: ClassVar[bool] = False
    """Whether it is skipped when there is no API key, where another agent would fail."""
    seldom_needed: ClassVar[bool] = False
    """Whether it usually has nothing to do, so that its step is not listed among those to come."""
    most_turns: ClassVar[int | None] = None
    """The turns after which its tool loop asks whether to go on, if fewer than the configuration's."""
    most_tokens: ClassVar[int | None] = None
    """The longest reply to `ask`, if shorter than its tier's. Less is then reserved of the run's budget."""
    steerable: ClassVar[bool] = True
    """Whether replies in the thread reach its tool loop."""
    resumable: ClassVar[bool] = True
    """Whether its tool loop is saved after each turn. If not, nothing that it read is stored."""
    without_key: ClassVar[str] = "plain rules"
    """What `run_offline` gives, for the reference."""

    def takes(self, subject: In, has: Capabilities) -> bool:
        """Return whether there may be work for it, as far as can be said at once.

        A card promises no other step.
        """
        return True

    @abstractmethod
    def run(self, subject: In, ctx: Context) -> Sequence[Out] | Ask: ...

    def complete(self, facts: Sequence[Out], ctx: Context) -> Sequence[Out]:
        """Add the model's part to the results of `run_offline`."""
        raise NotImplementedError

    def run_offline(self, subject: In, ctx: Context) -> Sequence[Out] | Ask:
        """Stand in for a model agent's `run` when there is no key. Its results are labelled offline."""
        raise NeedsModel(NO_KEY)


class Checker(Agent[Sequence[Saved[Draft]], Out]):
    """Writes a note on each undecided draft of the kinds it checks. Their cards open once it has settled."""

    checks: ClassVar[tuple[type[Record], ...]]
    """The kinds that it checks. Run alone on pasted text, it gets each line as an Item of the first."""
    also_reads: ClassVar[tuple[type[Record], ...]] = ()
    """The subjects that it is given in place of drafts, on the routes that they start."""
