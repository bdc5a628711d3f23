"""What the door needs from whoever pays for its calls."""

from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Usage:
    input_tokens: int
    """Not counting those read from or written to the cache."""
    output_tokens: int
    cache_read_tokens: int
    cache_write_tokens: int
    usd: float
    whole: bool = False
    """False if the reply never ended, and its output is an estimate."""


UNBILLED = Usage(0, 0, 0, 0, 0.0)


class Meter(Protocol):
    """Bound to one step of one project. Whatever it raises passes through the door untouched."""

    def recall(self, key: str) -> str | None:
        """The JSON of a validated reply to the request with this hash."""

    def reserve(self, model: str, usd: float) -> int:
        """Called before every attempt, with the most that it can cost. May wait, or raise to forbid it."""

    def note(self, reservation: int, usage: Usage) -> None:
        """Called now and then while a reply arrives, with its cost so far, in case the process is killed."""

    def settle(self, reservation: int, usage: Usage) -> None:
        """Called after every attempt, with what it cost, however it ended."""

    def remember(self, key: str, reply: str) -> None: ...
