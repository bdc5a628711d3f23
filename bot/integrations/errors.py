"""Sorts the faults of GitHub and Jira: those that pass by themselves, and writes that are left in doubt."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from agents.base import Failure, Unavailable
from bot.integrations.base import Unconfirmed

PATIENCE = 3
"""Seconds for which one request waits on rate limits, in all. A poll would otherwise start over at each."""


class Patience:
    def __init__(self) -> None:
        self._left: float = PATIENCE

    def wait(self, seconds: float | None) -> bool:
        """False, at once, if the wait is unknown or too long."""
        if seconds is None or max(seconds, 1) > self._left:
            return False
        self._left -= max(seconds, 1)
        time.sleep(seconds)
        return True


def retry_after(header: str | None) -> float | None:
    """The seconds that a Retry-After header asks for, as a number or a date."""
    from urllib3 import Retry
    from urllib3.exceptions import InvalidHeader

    try:
        return Retry().parse_retry_after(header) if header else None
    except InvalidHeader:
        return None


def is_passing(status: int) -> bool:
    return status >= 500 or status in (408, 429)


def passing_fault(
    service: str, purpose: str, status: int, said: str, writing: bool, wait: float
) -> Exception:
    """What to raise for a status that `is_passing`. After a 5xx, a write may have been carried out."""
    if status == 429:
        return Unavailable(f"{service} is limiting requests, and would not {purpose} yet.", wait)
    cause = f"{service} failed to {purpose} {said}."
    return Unconfirmed(cause) if writing and status >= 500 else Unavailable(cause, wait)


def no_answer(host: str, setting: str, purpose: str, error: Exception, writing: bool) -> Exception:
    """What to raise when `requests` gave up, or when what came is not the service's JSON."""
    from ssl import SSLCertVerificationError

    from urllib3.exceptions import ConnectTimeoutError

    causes = list(_causes(error))
    if any(isinstance(one, SSLCertVerificationError) for one in causes):
        return Failure(
            f"The certificate of {host} is not trusted. Check {setting}, "
            "or set REQUESTS_CA_BUNDLE and GIT_SSL_CAINFO to a file with its issuer's."
        )
    # A refused connection and an unknown name are both kinds of ConnectTimeoutError.
    if any(isinstance(one, ConnectTimeoutError) for one in causes) or "Tunnel connection failed" in str(
        error
    ):
        return Unavailable(f"{host} could not be reached to {purpose}.")
    cause = f"No usable answer came from {host} when asked to {purpose} ({type(error).__name__})."
    if writing:
        return Unconfirmed(cause)
    if isinstance(error, ValueError):
        return Failure(f"{cause} Check {setting}, and that no sign-in page stands before it.")
    return Unavailable(cause)


@contextmanager
def repeatable() -> Iterator[None]:
    """For a write that does no harm if it is sent twice, so that a lost answer is only a passing fault."""
    try:
        yield
    except Unconfirmed as doubt:
        raise Unavailable(str(doubt)) from None


def _causes(error: BaseException) -> Iterator[BaseException]:
    """What `requests` and urllib3 have wrapped. `__context__` could lead on to an earlier request's error."""
    yield error
    for inner in (*error.args, getattr(error, "reason", None)):
        if isinstance(inner, BaseException):
            yield from _causes(inner)
