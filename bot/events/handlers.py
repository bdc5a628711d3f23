"""Events, and the handlers that the dispatcher gives them to."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from pydantic import BaseModel

from agents.base import Unavailable


class Event(BaseModel):
    """Something that is stored at once and handled afterwards.

    A subclass has a field `event`, whose literal value is its stored tag. Events outlive a release, so tags
    and fields keep their names.
    """

    def should_give_up(self, out_of_tries: bool) -> bool:
        """Return whether to drop the event, whose handler has just failed."""
        return out_of_tries


S = TypeVar("S")
E = TypeVar("E", bound=Event)


@dataclass(frozen=True)
class Handler(Generic[S, E]):
    """What to do with one type of event. `S` is what the functions work with: the engine, or Slack."""

    event: type[E]
    handle: Callable[[S, str, E], None]
    """Is given the event's key. It may run again after a failure or a crash, so it must be idempotent."""
    on_delay: Callable[[S, E, Unavailable], None] | None = None
    """Tells the sender, once, that the event waits for a failing service."""
    on_give_up: Callable[[S, str, E, Exception], None] | None = None
    """Tells the sender that the event is dropped."""


class NotYet(Unavailable):
    """Postpones an event for `retry_after` seconds. Nothing has failed, so nobody is told."""
