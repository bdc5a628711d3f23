"""Turns each way of getting no reply into a message for people, and says whether it should pass by itself."""

from dataclasses import dataclass

import anthropic
import httpx2

from agents.base import Failure, Unavailable, Unworkable
from agents.text.retry_after import retry_after

NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError)
STATUS_IN_STREAM = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
    "overloaded_error": 529,
    "validationException": 400,
    "throttlingException": 429,
}
"""An error inside a stream arrives under status 200, and has only its type to tell it by."""
WORKSPACE_HEADER = "anthropic-workspace-id"
TRY_LATER = "Try again in a few minutes"


@dataclass(frozen=True)
class Advice:
    """The words in which messages speak of one provider."""

    name: str
    address: str
    """The variable that holds its URL."""
    credentials: str
    renew: str
    """What to do about credentials that don't work."""
    permit: str
    """What to do about credentials that may not use a model."""
    place: str
    """What else to check when a model is unknown."""

    @property
    def check_network(self) -> str:
        return f"Check the bot's network and {self.address}"


class TooLong(Unworkable):
    """The request is more than the model can read."""


@dataclass
class ApiError(Exception):
    """Why a call got no reply, and what to do.

    Its words are all ours: the API's own can quote the request, and with it a meeting or the key.
    """

    cause: str
    fix: str
    kind: type[Failure] = Failure
    retry_after: float = 0

    def __str__(self) -> str:
        return f"{self.cause}. {self.fix}."

    def failure(self) -> Failure:
        if self.kind is Unavailable:
            return Unavailable(f"{self.cause}.", self.retry_after)
        return self.kind(str(self))


def broken_off(advice: Advice) -> ApiError:
    return ApiError("The connection to Claude broke off", advice.check_network, Unavailable)


def api_error(
    error: anthropic.APIConnectionError | anthropic.APIStatusError, model: str, advice: Advice
) -> ApiError:
    if isinstance(error, anthropic.APIStatusError):
        return _from_wording(error, model, advice) or _from_status(error, model, advice)
    if isinstance(error.__cause__, httpx2.UnsupportedProtocol):
        return ApiError(f"{advice.address} does not begin with https://", "Correct it, or leave it unset")
    if isinstance(error.__cause__, NEVER_SENT):
        return ApiError("Claude could not be reached", advice.check_network, Unavailable)
    if isinstance(error, anthropic.APITimeoutError):
        return ApiError("Claude took too long to answer", TRY_LATER, Unavailable)
    return broken_off(advice)


def api_message(error: anthropic.APIStatusError) -> str:
    """Return the API's own words. Bedrock puts them at the top of the body, and Vertex in a list."""
    match error.body:
        case {"message": str(said)} | {"Message": str(said)} | [{"error": {"message": str(said)}}]:
            return said
    return str(error.api_message or "")


def _from_wording(error: anthropic.APIStatusError, model: str, advice: Advice) -> ApiError | None:
    """Recognise the refusals with no status of their own.

    Should the wording change, they get their status's message.
    """
    if error.status_code >= 500:
        return None
    said = f"{error.error_code} {api_message(error)}".lower()
    if "spend_limit_reached" in said or "credit balance" in said:
        return _explained(402, model, error, advice)
    if "prompt is too long" in said or "input is too long" in said:
        return _explained(413, model, error, advice)
    if "model identifier is invalid" in said:
        return _explained(404, model, error, advice)
    if "api usage limits" in said:
        return ApiError(
            "The Anthropic account or workspace has reached the spend limit that was set for it",
            "Raise the limit in the Console, then retry",
        )
    if WORKSPACE_HEADER in said:
        return ApiError(
            "Anthropic needs to be told which of the API key's workspaces to use",
            "Set ANTHROPIC_WORKSPACE_ID to its id (wrkspc_...), or use a key made for one workspace, "
            "and restart the bot",
        )
    if "retention" in said and advice.name == "Anthropic":
        return ApiError(
            f"{model} needs 30-day data retention, which the Anthropic account has not enabled",
            "Enable it in the Console, or name another model under [models] in countersign.toml, "
            "such as claude-opus-5-5",
        )
    return None


def _from_status(error: anthropic.APIStatusError, model: str, advice: Advice) -> ApiError:
    in_stream = error.response.is_success
    status = STATUS_IN_STREAM.get(str(error.type), 500) if in_stream else error.status_code
    return _explained(status, model, error, advice)


def _explained(status: int, model: str, error: anthropic.APIStatusError, advice: Advice) -> ApiError:
    reference = f"error {status}, request {error.request_id}" if error.request_id else f"error {status}"
    wait = retry_after(error.response.headers.get("retry-after")) or 0
    match status:
        case 401:
            return ApiError(f"{advice.name} rejected the {advice.credentials}", advice.renew)
        case 402:
            fix = "Raise it in the Console, then retry"
            return ApiError("The Anthropic account has no credit or spending left", fix)
        case 403:
            return ApiError(f"The {advice.credentials} may not use {model}", advice.permit)
        case 404:
            fix = f"Check [models] in countersign.toml, and {advice.place}"
            return ApiError(f"The API knows no model {model}", fix)
        case 413:
            return ApiError(f"The material is too long for {model}", "Send it in shorter parts", TooLong)
        case 429:
            return ApiError(f"The {advice.name} account is over its rate limit", TRY_LATER, Unavailable, wait)
        case 529:
            return ApiError("Claude is overloaded", TRY_LATER, Unavailable, wait)
        case _ if status in (408, 409, 424) or status >= 500:
            # It has no request id, so that the message in Slack stays the same from try to try.
            return ApiError(f"{advice.name}'s API failed (error {status})", TRY_LATER, Unavailable, wait)
        case _ if status < 400:
            fix = f"Correct {advice.address}"
            return ApiError(f"The API's address redirects elsewhere ({reference})", fix)
        case _:
            fix = "Tell whoever runs the bot"
            return ApiError(f"{advice.name} rejected the request ({reference})", fix)
