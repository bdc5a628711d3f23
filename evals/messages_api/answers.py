"""What a test can tell the stand-in to answer."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from pydantic import BaseModel

THINKING = "Reading the material."


class Calls:
    """A reply that calls tools, each given as its name and its arguments."""

    def __init__(
        self, *calls: tuple[str, Mapping[str, object] | BaseModel], text: str = "", reason: str = "tool_use"
    ) -> None:
        self.calls, self.text, self.reason = calls, text, reason


@dataclass(frozen=True)
class Stop:
    """A reply that ends for this reason."""

    reason: str
    text: str = ""
    category: str | None = None
    """The category, if the reason is a refusal."""


@dataclass
class HttpError(Exception):
    status: int
    headers: Mapping[str, str] = field(default_factory=dict)
    message: str = "The stand-in was told to fail."
    code: str | None = None


@dataclass(frozen=True)
class StreamError:
    """An error event under status 200."""

    type: str = "overloaded_error"
    begun: bool = True
    """If not, the error is the first event, with no `message_start` before it."""
    text: str = ""
    """What is written before the error."""


@dataclass(frozen=True)
class Drop:
    """The connection closes, before any response or in the middle of the stream."""

    midway: bool = False
    cleanly: bool = False
    """Midway, the HTTP body is ended properly, as a proxy would end it."""


Answer = Mapping[str, object] | BaseModel | str | Calls | Stop | HttpError | StreamError | Drop
