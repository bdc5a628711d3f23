"""What every service's HTTP client needs: checked settings, waits on rate limits, and classified faults."""

import re
import time
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from agents.base import Failure, Unavailable
from agents.text.credentials import masked
from bot.integrations.errors import Unconfirmed

Json = dict[str, Any]

TIMEOUT = 15
"""Seconds for which a request waits for its answer."""
PATIENCE = 3
"""Seconds for which one request waits on rate limits, in all. A poll would otherwise start over at each."""


class Patience:
    """The time that one request has left to wait on rate limits."""

    def __init__(self) -> None:
        self._left: float = PATIENCE

    def wait(self, seconds: float | None) -> bool:
        """Sleep and return True, or return False at once if the wait is unknown or too long."""
        if seconds is None or max(seconds, 1) > self._left:
            return False
        self._left -= max(seconds, 1)
        time.sleep(seconds)
        return True


def is_passing(status: int) -> bool:
    return status >= 500 or status in (408, 429)


def passing_fault(
    service: str, purpose: str, status: int, said: str, writing: bool, wait: float
) -> Exception:
    """Return the error for a status that `is_passing`. After a 5xx, a write may have been carried out."""
    if status == 429:
        return Unavailable(f"{service} is limiting requests, and would not {purpose} yet.", wait)
    cause = f"{service} failed to {purpose} {said}."
    return Unconfirmed(cause) if writing and status >= 500 else Unavailable(cause, wait)


def no_answer(host: str, setting: str, purpose: str, error: Exception, writing: bool) -> Exception:
    """Return the error for a request that `requests` gave up on, or whose reply is not JSON."""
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


def _causes(error: BaseException) -> Iterator[BaseException]:
    """Yield the error and those that it wraps. `__context__` could lead on to an earlier request's."""
    yield error
    for inner in (*error.args, getattr(error, "reason", None)):
        if isinstance(inner, BaseException):
            yield from _causes(inner)


def address(url: str, setting: str) -> str:
    """Return the URL without a final slash. The error omits a bad one, as it may hold a password."""
    url = url.strip().rstrip("/")
    if not re.fullmatch(r"https?://[\w.-]+(:\d{1,5})?(/[\w./~-]*)?", url):
        raise Failure(f"{setting} must be a plain address that begins with https://, with no password in it.")
    return url


def host(url: str) -> str:
    return urlsplit(url).netloc.lower()


def credential(token: str, setting: str) -> str:
    """Return the token, trimmed. It is checked here because `requests` quotes a header that it rejects."""
    if not re.fullmatch(r"[!-~]+", token.strip()):
        raise Failure(f"{setting} is empty, or has a space or a stray character in it. Copy it again.")
    return token.strip()


def quoted(reason: str, *secrets: str) -> str:
    """Make a service's own words fit to be shown. A gateway's error may repeat the request's headers."""
    for secret in secrets:
        reason = reason.replace(secret, "[token]")
    return " ".join(masked(reason).split())[:300].rstrip(".")
