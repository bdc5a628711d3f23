"""Refuses two programming errors at run time: a send outside the ledger, and a step that starts a run."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

_in_ledger_write = ContextVar("in_ledger_write", default=False)
_in_step = ContextVar("in_step", default=False)


class BrokenConvention(RuntimeError):
    """The calling code is wrong. The message says how to correct it."""


def ledger_write() -> AbstractContextManager[None]:
    """Let this thread send. Only the ledger may use it, which `python -m evals conventions` checks."""
    return _set(_in_ledger_write)


def require_ledger_write(what: str) -> None:
    """Raise unless the ledger is writing. A transport calls this before it creates anything outside."""
    if not _in_ledger_write.get():
        raise BrokenConvention(
            f"{what} writes outside, and no ledger write is under way. Do it in a Write that is listed in "
            "bot/routes.py, or in the `send` of a WriteRequest given to Ledger.create."
        )


def running_step() -> AbstractContextManager[None]:
    """Mark this thread as running an agent or a Write."""
    return _set(_in_step)


def require_outside_step() -> None:
    """Raise within a step. A step that could start a run could set off runs without end."""
    if _in_step.get():
        raise BrokenConvention(
            "A step may not start a run. Return a record, and route what follows with Approved(...)."
        )


@contextmanager
def _set(flag: ContextVar[bool]) -> Iterator[None]:
    token = flag.set(True)
    try:
        yield
    finally:
        flag.reset(token)
