"""What an agent hands a model to work with, and the ways in which that work ends."""

from collections.abc import Callable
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
    """Its docstring is the tool's description."""
    use: Callable[[Any], str | Finished[Result_co]]


def tool(
    name: str, arguments: type[Arguments], use: Callable[[Arguments], str | Finished[Result_co]]
) -> Tool[Result_co]:
    """As `Tool`, but mypy checks that `use` takes those arguments."""
    return Tool(name, arguments, use)


class Misuse(Exception):
    """Raised by a tool. The message goes back to the model, which may try again."""


class Halt(Exception):
    """Raised by a tool, this fails the step with its message, and a Retry starts from a clean slate."""


class LimitReached(Exception):
    """The work so far is kept, and goes on if a person presses Continue."""


class Progress(Protocol):
    """What the tools have done so far. It is saved with each turn, and restored to carry on from there."""

    def save(self) -> str: ...

    def restore(self, saved: str) -> None: ...
