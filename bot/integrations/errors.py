"""How a call to an outside service can end badly, beside `Failure` and `Unavailable`."""

from collections.abc import Iterator
from contextlib import contextmanager

from agents.base import Failure, Unavailable


class Unconfirmed(Exception):
    """A write was sent, and may or may not have been carried out."""


class Gone(Exception):
    """What was to be updated has surely been deleted, and is to be created again."""


class Refusal(Failure):
    """The service answered, did nothing, and would answer the same again."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


@contextmanager
def repeatable() -> Iterator[None]:
    """Treat a lost answer as a passing fault, around a write that does no harm if it is sent twice."""
    try:
        yield
    except Unconfirmed as doubt:
        raise Unavailable(str(doubt)) from None
