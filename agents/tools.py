"""The tools that an agent gives a model, and how a tool loop is saved and ended."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from pydantic import BaseModel

Arguments = TypeVar("Arguments", bound=BaseModel)
Result_co = TypeVar("Result_co", covariant=True)


@dataclass(frozen=True)
class Finished(Generic[Result_co]):
    """Returned by a tool, this ends the conversation. Nothing that the model merely says can."""

    result: Result_co


@dataclass(frozen=True)
class Tool(Generic[Result_co]):
    name: str
    arguments: type[BaseModel]
    """The tool's arguments. The class's docstring is the tool's description."""
    use: Callable[[Any], str | Finished[Result_co]]
    strict: bool = True
    """Whether the API holds calls to the schema. It allows such tools 24 optional fields in all."""


def tool(
    name: str, arguments: type[Arguments], use: Callable[[Arguments], str | Finished[Result_co]]
) -> Tool[Result_co]:
    """Build a `Tool`. Unlike the constructor, this lets mypy check that `use` takes those arguments."""
    return Tool(name, arguments, use)


class Misuse(Exception):
    """Raised by a tool. The message goes back to the model, which may try again."""


class Halt(Exception):
    """Raised by a tool, this fails the step with its message. A Retry goes on from there."""


class Question(Halt):
    """Raised by a tool, this comes out of the loop for its agent to ask. The answer goes on from there."""


class LimitReached(Exception):
    """A tool loop has reached a limit. Its work is kept, and goes on if a person presses Continue."""


class Progress(Protocol):
    """What the tools have done so far. It is saved with each turn, and restored to carry on from there."""

    remarks: Sequence[str] = ()
    """What people have said on sending the work round again. The model is told each one once."""

    def save(self) -> str: ...

    def restore(self, saved: str) -> None: ...

    def describe(self) -> str:
        """Return what a new conversation is told of the work that came before it, if anything.

        Unlike the prompt, it may differ between attempts, as a command's output does.
        """
        return ""


class Checkpoint(Protocol):
    """Where a tool loop saves its work, for one run.

    What is saved outlives a Continue, a Retry and a restart.
    """

    def load(self, key: str) -> str | None: ...

    def save(self, key: str, body: str) -> None: ...

    def discard(self, key: str) -> None: ...

    def steering(self) -> Sequence[str]:
        """Return everything that approvers have written in the thread so far, oldest first."""

    def alive(self) -> bool:
        """Return whether the step is still wanted. It is asked a few times a second."""
