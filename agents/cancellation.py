"""Whether a step is still wanted. Whatever takes long asks, and stops if it is not."""

from collections.abc import Callable

from agents.base import Failure

Alive = Callable[[], bool]


def require_alive(alive: Alive) -> None:
    if not alive():
        raise Failure("It was stopped.")
