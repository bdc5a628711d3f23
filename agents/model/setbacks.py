"""What each way of getting no reply means: for the person waiting, for the bill, and for trying again."""

import math
import time
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz

import anthropic
import httpx2

from agents.base import Failure, Unworkable

NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError, httpx2.UnsupportedProtocol)
STATUS_IN_STREAM = {"invalid_request_error": 400, "rate_limit_error": 429, "overloaded_error": 529}
"""An error inside a stream arrives under status 200, and has only its type to tell it by."""


class TooLong(Unworkable):
    """The request is more than the model can read."""


@dataclass
class Setback(Exception):
    """Its words are all ours: the API's own can quote the request, and with it a meeting or the key."""

    cause: str
    fix: str
    passing: bool
    maybe_billed: bool
    retry_after: float = 0
    failure: type[Failure] = Failure

    def __str__(self) -> str:
        if not self.retry_after:
            return f"{self.cause}. {self.fix}."
        minutes = math.ceil(self.retry_after / 60)
        return f"{self.cause}. Retry in {'a minute' if minutes == 1 else f'{minutes} minutes'}."


def broken_off() -> Setback:
    fix = "Retry, and if it happens again, check the bot's network and ANTHROPIC_BASE_URL"
    return Setback("The connection to Claude broke off", fix, passing=True, maybe_billed=True)


def setback_from(error: anthropic.APIConnectionError | anthropic.APIStatusError, model: str) -> Setback:
    if isinstance(error, anthropic.APIStatusError):
        return _from_status(error, model)
    if isinstance(error.__cause__, NEVER_SENT):
        fix = "Check the bot's network and ANTHROPIC_BASE_URL, then retry"
        return Setback("Claude could not be reached", fix, passing=True, maybe_billed=False)
    if isinstance(error, anthropic.APITimeoutError):
        return Setback("Claude took too long to answer", "Retry", passing=True, maybe_billed=True)
    return broken_off()


def _from_status(error: anthropic.APIStatusError, model: str) -> Setback:
    in_stream = error.response.is_success
    status = STATUS_IN_STREAM.get(str(error.type), 500) if in_stream else error.status_code
    # These have no status of their own. Should the wording change, they get their status's message.
    said = f"{error.error_code} {error.api_message}"
    if "spend_limit_reached" in said or "credit balance" in said:
        status = 402
    elif "prompt is too long" in said:
        status = 413
    passing = status in (408, 409, 429) or status >= 500
    # A gateway can give up on a call that Anthropic goes on to answer.
    gave_up = status in (502, 504) or (status >= 500 and error.type is None)
    cause, fix = _explained(status, model, error.request_id)
    retry_after = _retry_after(error.response.headers.get("retry-after", "")) if passing else 0
    failure = TooLong if status == 413 else Failure
    return Setback(
        cause, fix, passing, maybe_billed=in_stream or gave_up, retry_after=retry_after, failure=failure
    )


def _explained(status: int, model: str, request_id: str | None) -> tuple[str, str]:
    reference = f"error {status}, request {request_id}" if request_id else f"error {status}"
    match status:
        case 401:
            return (
                "Anthropic rejected the API key",
                "Set ANTHROPIC_API_KEY to a working key and restart the bot",
            )
        case 402:
            return (
                "The Anthropic account has no credit or spending left",
                "Raise it in the Console, then retry",
            )
        case 403:
            return f"The API key may not use {model}", "Check the key's workspace in the Anthropic Console"
        case 404:
            return (
                f"The API knows no model {model}",
                "Check [models] in countersign.toml, and ANTHROPIC_BASE_URL",
            )
        case 413:
            return f"The material is too long for {model}", "Send it in shorter parts"
        case 429:
            return "The Anthropic account is over its rate limit", "Retry in a few minutes"
        case 529:
            return "Claude is overloaded", "Retry in a few minutes"
        case _ if status in (408, 409) or status >= 500:
            return f"Anthropic's API failed ({reference})", "Retry in a few minutes"
        case _ if status < 400:
            return f"The API's address redirects elsewhere ({reference})", "Correct ANTHROPIC_BASE_URL"
        case _:
            return f"Anthropic rejected the request ({reference})", "Tell whoever runs the bot"


def _retry_after(header: str) -> float:
    """The header holds seconds or a date."""
    try:
        seconds = float(header)
    except ValueError:
        date = parsedate_tz(header)
        seconds = mktime_tz(date) - time.time() if date else 0
    return seconds if 0 < seconds < math.inf else 0
