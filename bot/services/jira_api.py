"""Requests to Jira Cloud or Data Center, through version 2 of the REST API, which both have."""

import base64
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from agents.base import Failure
from bot.services.outages import Patience, is_passing, no_answer, passing_fault, retry_after
from bot.services.tickets import Json, Refusal, address, credential, host, quoted

if TYPE_CHECKING:
    from requests import Response

TIMEOUT = 15
REASONS = 10

_USUAL = "Put that right in Jira, then retry."
ADVICE = {
    401: "Check JIRA_TOKEN. Jira Cloud needs JIRA_EMAIL too, and Data Center needs it unset.",
    403: "Ask a Jira administrator to give the token's account that permission.",
    404: "Check the key and JIRA_URL, and that the token's account may browse the project.",
}


class JiraApi:
    def __init__(self, url: str, email: str | None, token: str) -> None:
        self.url = address(url, "JIRA_URL")
        self._email = (email or "").strip()
        self._token = credential(token, "JIRA_TOKEN")

    @property
    def cloud(self) -> bool:
        """Only Cloud signs in with an email address."""
        return bool(self._email)

    def get(self, path: str, purpose: str, **query: object) -> Any:
        return self._request("GET", f"{self.url}/rest/api/2/{path}", purpose, params=query)

    def send(self, verb: str, path: str, purpose: str, body: Json, names: Mapping[str, str] = {}) -> Any:
        """`names` has what people call each field that a refusal may name by its id."""
        return self._request(verb, f"{self.url}/rest/api/2/{path}", purpose, names, json=body)

    def _request(self, verb: str, url: str, purpose: str, names: Mapping[str, str] = {}, **sent: Any) -> Any:
        from requests import RequestException

        writing = verb != "GET"
        try:
            response = self._exchange(verb, url, sent)
            # Cloud takes a bad token for an anonymous visitor, whose searches find nothing.
            anonymous = "FAILED" in response.headers.get("X-Seraph-LoginReason", "")
            if response.status_code < 300 and not anonymous:
                return response.json() if response.content or not writing else None
        except RequestException as error:
            raise no_answer(host(url), "JIRA_URL", purpose, error, writing) from None
        status, reason = response.status_code, self._reason(response, names)
        said = f"({status}): {reason or 'no reason given'}"
        if 300 <= status < 400:
            raise Failure(
                f"Jira redirected a request to {purpose}. Set JIRA_URL to the site's present address, "
                "and check that no sign-in page stands before its API."
            )
        # Cloud says this of a site that is down, with status 404.
        if is_passing(status) or "temporarily unavailable" in reason.lower():
            wait = retry_after(response.headers.get("Retry-After")) or 0
            raise passing_fault("Jira", purpose, status, said, writing, wait)
        if status == 404 and not (reason or anonymous):
            # It is not Jira's word that there is no such thing, so it must not pass for a Refusal.
            raise Failure(f"{host(url)} did not answer as Jira when asked to {purpose}. Check JIRA_URL.")
        status = 401 if anonymous else status
        advice = ADVICE.get(status, "Put that right with Edit or in Jira, then retry." if names else _USUAL)
        raise Refusal(f"Jira refused to {purpose} {said}. {advice}", status)

    def _exchange(self, verb: str, url: str, sent: Json) -> "Response":
        """A request that a rate limit turned away has done nothing, so it is safe to send again."""
        from jira import JIRAError
        from jira.client import TokenAuth
        from jira.resilientsession import ResilientSession

        patience = Patience()
        with ResilientSession(timeout=TIMEOUT, max_retries=0) as session:
            session.auth = (self._email, self._token) if self._email else TokenAuth(self._token)
            session.headers["X-Atlassian-Token"] = "no-check"
            while True:
                try:
                    # A redirect would turn a POST into a GET that seems to succeed.
                    return session.request(verb, url, allow_redirects=False, **sent)
                except JIRAError as error:
                    assert error.response is not None
                    wait = retry_after(error.response.headers.get("Retry-After"))
                    if not (error.status_code == 429 and patience.wait(wait)):
                        return error.response

    def _reason(self, response: "Response", names: Mapping[str, str]) -> str:
        """Empty if the reply is not Jira's JSON."""
        basic = base64.b64encode(f"{self._email}:{self._token}".encode()).decode()
        try:
            body = response.json()
            fields = [f"{names.get(field, field)}: {text}" for field, text in body.get("errors", {}).items()]
            reasons = [*body.get("errorMessages", ()), *fields, body.get("message"), body.get("errorMessage")]
        except (ValueError, TypeError, AttributeError):
            reasons = []
        reasons.append(response.headers.get("X-Authentication-Denied-Reason"))
        return "; ".join([quoted(str(one), basic, self._token) for one in reasons if one][:REASONS])
