"""Sends requests to Jira Cloud or Data Center, through version 2 of the REST API, which both have."""

import base64
import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import quote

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
from bot.integrations.masking import incoming, outgoing
from bot.settings import Settings

if TYPE_CHECKING:
    from requests import Response

PAGE = 100
REASONS = 10

_USUAL = "Put that right in Jira, then retry."
ADVICE = {
    401: "Check JIRA_TOKEN. Jira Cloud needs JIRA_EMAIL too, and Data Center needs it unset.",
    403: "Ask a Jira administrator to give the token's account that permission.",
    404: "Check the key and JIRA_URL, and that the token's account may browse the project.",
}
GATEWAY = "https://api.atlassian.com"
SCOPES = "read:jira-work, write:jira-work and read:jira-user"
AT_GATEWAY = re.compile(r"https?://[^/]+/ex/jira/[\w-]+")
"""Where a scoped token is used. People can't open an issue there."""

# Addresses are looked up once: the API's for each JIRA_URL and token, and the site's for each JIRA_URL.
_api_urls: dict[tuple[str, str, str], str] = {}
_sites: dict[str, str] = {}


class JiraApi:
    def __init__(self, url: str, email: str | None, token: str, gateway: str | None = None) -> None:
        """`url` is the site's address, or the site's at the gateway. The other is found when it is needed."""
        self.url = address(url, "JIRA_URL")
        self._email = (email or "").strip()
        self._token = credential(token, "JIRA_TOKEN")
        atlassians = host(self.url).endswith((".atlassian.net", ".jira.com"))
        self.gateway = address(gateway, "JIRA_GATEWAY_URL") if gateway else GATEWAY if atlassians else None
        self._identity = (self.url, self._email, self._token)

    @classmethod
    def connect(cls, settings: Settings) -> Self:
        if not (settings.jira_url and settings.jira_token):
            raise Failure("Jira needs JIRA_URL and JIRA_TOKEN, and JIRA_EMAIL too for Jira Cloud.")
        token = settings.jira_token.get_secret_value()
        return cls(settings.jira_url, settings.jira_email, token, settings.jira_gateway_url)

    @property
    def cloud(self) -> bool:
        """Whether this is Jira Cloud, which alone signs in with an email address."""
        return bool(self._email or AT_GATEWAY.fullmatch(self.url))

    def site(self) -> str:
        """Return the address that people open."""
        if not AT_GATEWAY.fullmatch(self.url):
            return self.url
        if self.url not in _sites:
            _sites[self.url] = address(
                self.get("serverInfo", "give its address")["baseUrl"], "Jira's address"
            )
        return _sites[self.url]

    def api_url(self) -> str:
        """Return the API's address: the site's, or the gateway's for a scoped token, which sites refuse."""
        if not (self._email and self.gateway) or AT_GATEWAY.fullmatch(self.url):
            return self.url
        if known := _api_urls.get(self._identity):
            return known
        url = self.url
        try:
            self._request("GET", f"{url}/rest/api/2/myself", "say whose token this is")
        except Refusal as refusal:
            if refusal.status != 401:
                raise
            tenant = self._request("GET", f"{url}/_edge/tenant_info", "give its cloud id", auth=lambda r: r)
            url = f"{self.gateway}/ex/jira/{quote(tenant['cloudId'], safe='')}"
        _api_urls[self._identity] = url
        return url

    def get(self, path: str, purpose: str, *, verbatim: bool = False, **query: object) -> Any:
        """Read, masking any credentials. `verbatim` is for text that is only written back."""
        data = self._request("GET", f"{self.api_url()}/rest/api/2/{path}", purpose, params=query)
        return data if verbatim else incoming(data)

    def each(self, path: str, purpose: str, in_cloud: str) -> Iterator[Json]:
        """Page through a list. Data Center calls every such list `values`, and Cloud calls it `in_cloud`."""
        seen = 0
        while True:
            page = self.get(path, purpose, startAt=seen, maxResults=PAGE)
            items = page.get(in_cloud) or page.get("values") or []
            yield from items
            seen += len(items)
            if not items or seen >= page["total"]:
                return

    def send(self, verb: str, path: str, purpose: str, body: Json, names: Mapping[str, str] = {}) -> Any:
        """Write. `names` has what people call each field, as a refusal names fields by their ids."""
        require_ledger_write(f"{verb} {path}")
        return self._request(verb, f"{self.api_url()}/rest/api/2/{path}", purpose, names, json=outgoing(body))

    def probe(self, path: str, purpose: str) -> None:
        """POST no fields, which can create nothing, to learn from the refusal what the token may do."""
        self._request("POST", f"{self.api_url()}/rest/api/2/{path}", purpose, json={"fields": {}})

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
        if status == 401:
            _api_urls.pop(self._identity, None)
            if AT_GATEWAY.match(url):
                advice = f"Check JIRA_TOKEN and JIRA_EMAIL. A scoped token needs {SCOPES}."
            elif self._email and not self.gateway:
                advice += " For a scoped token, set JIRA_URL to the site's address on atlassian.net."
        raise Refusal(f"Jira refused to {purpose} {said}. {advice}", status)

    def _exchange(self, verb: str, url: str, sent: Json) -> "Response":
        """Send a request, and again after a short rate limit: one that was turned away has done nothing."""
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
        """Return Jira's reasons for a refusal, or nothing if the reply is not Jira's JSON."""
        basic = base64.b64encode(f"{self._email}:{self._token}".encode()).decode()
        try:
            body = response.json()
            fields = [f"{names.get(field, field)}: {text}" for field, text in body.get("errors", {}).items()]
            reasons = [*body.get("errorMessages", ()), *fields, body.get("message"), body.get("errorMessage")]
        except (ValueError, TypeError, AttributeError):
            reasons = []
        reasons.append(response.headers.get("X-Authentication-Denied-Reason"))
        return "; ".join([quoted(str(one), basic, self._token) for one in reasons if one][:REASONS])
