"""Sends GraphQL requests to Linear, and classifies its errors, which may come under any HTTP status."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Self

from agents.base import Failure
from agents.text.retry_after import retry_after
from bot.guards import require_ledger_write
from bot.integrations.errors import Refusal
from bot.integrations.http import (
    TIMEOUT,
    Json,
    Patience,
    address,
    credential,
    host,
    is_passing,
    no_answer,
    passing_fault,
    quoted,
)
from bot.integrations.linear.queries import PROBE
from bot.integrations.masking import incoming, outgoing
from bot.settings import Settings

if TYPE_CHECKING:
    from requests import Response

REFILL = 60
"""Seconds to wait at a rate limit that names no time. Linear refills an hour's allowance steadily."""

ABSENT = 404
"""The status of a Refusal for an id that names nothing."""
_BY_CODE = {"RATELIMITED": 429, "AUTHENTICATION_ERROR": 401, "FORBIDDEN": 403}
_ADVICE = {
    401: "Check LINEAR_API_KEY.",
    403: "Check that LINEAR_API_KEY has the Read and Write permissions, and that its account may do this.",
    ABSENT: "Check the key, and that the account of LINEAR_API_KEY can see it.",
}


class LinearApi:
    def __init__(self, url: str, key: str) -> None:
        self._url, self._key = address(url, "LINEAR_API_URL"), credential(key, "LINEAR_API_KEY")

    @classmethod
    def connect(cls, settings: Settings) -> Self:
        if not settings.linear_api_key:
            raise Failure("Linear needs LINEAR_API_KEY.")
        return cls(settings.linear_api_url, settings.linear_api_key.get_secret_value())

    def read(self, query: str, purpose: str, *, verbatim: bool = False, **variables: object) -> Json:
        """Read, masking any credentials. `verbatim` is for text that is only written back."""
        data = self._request(query, variables, purpose, writing=False)
        return data if verbatim else dict(incoming(data))

    def each(self, query: str, purpose: str, path: Sequence[str], **variables: object) -> Iterator[Json]:
        """Yield the nodes of the list at this path in the answer, fetching a page at a time."""
        after = None
        while True:
            page = self.read(query, purpose, verbatim=False, after=after, **variables)
            for name in path:
                page = page[name]
            yield from page["nodes"]
            if not page["pageInfo"]["hasNextPage"]:
                return
            after = page["pageInfo"]["endCursor"]

    def look_up(self, query: str, id: str, called: str) -> Json | None:
        """Return the one thing that a query asks for by its id, or None if there is none."""
        try:
            (found,) = self.read(query, f"show {called}", id=id).values()
        except Refusal as refusal:
            if refusal.status != ABSENT:
                raise
            return None
        return dict(found)

    def write(self, mutation: str, purpose: str, **variables: object) -> Json:
        """Send one mutation, and return its payload."""
        require_ledger_write(f"A request to {purpose}")
        (payload,) = self._request(mutation, outgoing(variables), purpose, writing=True).values()
        if not payload["success"]:
            raise Failure(f"Linear would not {purpose}, and gave no reason. Try it by hand there.")
        return dict(payload)

    def require_right_to_write(self) -> None:
        """Change nothing in an issue that can't exist, to learn from the refusal what the key may do."""
        try:
            self._request(PROBE, {}, "change issues", writing=False)
        except Refusal as refusal:
            if refusal.status != ABSENT:
                raise

    def _request(self, query: str, variables: Json, purpose: str, writing: bool) -> Json:
        from requests import RequestException, post

        patience = Patience()
        while True:
            try:
                response = post(
                    self._url,
                    json={"query": query, "variables": variables},
                    headers={"Authorization": self._key},
                    auth=lambda request: request,  # Or a .netrc file would replace the key.
                    timeout=TIMEOUT,
                    allow_redirects=False,
                )
                if not (errors := _errors(response)) and response.status_code == 200:
                    return dict(response.json()["data"])
            except (RequestException, ValueError, KeyError, TypeError) as error:
                raise no_answer(host(self._url), "LINEAR_API_URL", purpose, error, writing) from None
            status = _status(errors[0], response.status_code) if errors else response.status_code
            wait = retry_after(response.headers.get("Retry-After"))
            if not (status == 429 and patience.wait(wait)):
                raise self._fault(status, errors, purpose, writing, wait)

    def _fault(
        self, status: int, errors: list[Json], purpose: str, writing: bool, wait: float | None
    ) -> Exception:
        reasons = (_details(one).get("userPresentableMessage") or one["message"] for one in errors)
        said = f"({quoted('; '.join(reasons), self._key) or status})"
        if is_passing(status):
            return passing_fault("Linear", purpose, status, said, writing, wait or REFILL * (status == 429))
        if not errors:
            # It is not Linear's word that there is no such thing, so it must not pass for a Refusal.
            return Failure(
                f"{host(self._url)} did not answer as Linear when asked to {purpose} {said}. "
                "Check LINEAR_API_URL."
            )
        advice = _ADVICE.get(status, "Put that right with Edit or in Linear, then retry.")
        return Refusal(f"Linear refused to {purpose} {said}. {advice}", status)


def _errors(response: "Response") -> list[Json]:
    """Return the errors in a reply, or none if it is not GraphQL."""
    try:
        return [one for one in response.json()["errors"] if isinstance(one["message"], str)]
    except (ValueError, KeyError, TypeError):
        return []


def _details(error: Json) -> Json:
    return error.get("extensions") or {}


def _status(error: Json, sent_under: int) -> int:
    """Return the HTTP status that fits an error. One that does not blame the request is Linear's own."""
    details = _details(error)
    if error["message"].startswith("Entity not found"):
        return ABSENT
    if details.get("code") in _BY_CODE:
        return _BY_CODE[details["code"]]
    if is_passing(sent_under) or sent_under in _BY_CODE.values():
        return sent_under
    blamed = details.get("userError") or details.get("code") == "INPUT_ERROR" or sent_under == 400
    return 400 if blamed else 500
