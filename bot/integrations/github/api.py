"""Sends requests about one repository to GitHub's REST API, and turns refusals into advice."""

import json
import logging
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlencode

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

if TYPE_CHECKING:
    from github.Requester import Requester

PAGE = 100
REMEMBERED_REPLIES = 500
UNSTATED_WAIT = 60
"""Seconds that GitHub asks for after a rate limit that names no time."""

_USERS, _OWN_REPOSITORIES = "/users/", "/user/repos"
"""These begin the only paths that are not within the repository."""
_MOVED = "Check GITHUB_API_URL, and the repository's name in countersign.toml."
_ADVICE = {
    401: "Check GITHUB_TOKEN, which may have expired.",
    403: "Give GITHUB_TOKEN that permission. The doctor command says what it lacks.",
    404: "Check the name and number, and that GITHUB_TOKEN has access to the repository.",
}


@dataclass(frozen=True)
class Reply:
    data: Any
    etag: str | None
    has_next: bool
    scopes: frozenset[str] | None = None
    """The token's scopes. Only a classic token has any."""


# The last reply from each URL. "Not modified" is not counted by the rate limit, so a quiet poll is free.
_remembered: dict[tuple[str, bool], Reply] = {}


class GitHubApi:
    def __init__(self, url: str, token: str, repo: str) -> None:
        self.url = address(url, "GITHUB_API_URL")
        self.repo = repo
        self._token = credential(token, "GITHUB_TOKEN")
        # PyGithub keeps the request in its one connection object, so two threads would swap theirs.
        self._turn = threading.Lock()

    def holds(self, issue: Json) -> bool:
        """Return whether the issue is still here. GitHub also answers for a transferred one's old number."""
        return bool(issue["repository_url"].lower().endswith(f"/repos/{self.repo.lower()}"))

    def all(
        self, path: str, purpose: str, within: str | None = None, *, verbatim: bool = False, **query: object
    ) -> list[Json]:
        return list(self.each(path, purpose, within, verbatim=verbatim, **query))

    def each(
        self, path: str, purpose: str, within: str | None = None, *, verbatim: bool = False, **query: object
    ) -> Iterator[Json]:
        """Yield every page's items. Pages are asked for by number, so the token never follows a link."""
        for page in count(1):
            reply = self.get(path, purpose, verbatim=verbatim, **query, per_page=PAGE, page=page)
            items = reply.data[within] if within else reply.data
            yield from items
            # A full page is "not modified" even when another has begun after it.
            if not items or not (reply.has_next or len(items) == PAGE):
                break

    def user(self, login: str) -> Json:
        """Return someone's public profile."""
        profile: Json = self.get(f"{_USERS}{quote(login, safe='')}", f"show {login}").data
        return profile

    def own_repositories(self) -> Iterator[Json]:
        """Yield every repository that the token's account owns or has been let into."""
        return self.each(_OWN_REPOSITORIES, "list repositories")

    def get(self, path: str, purpose: str, *, verbatim: bool = False, **query: object) -> Reply:
        """Read, masking any credentials. `verbatim` is for text that is only searched or written back."""
        path += f"?{urlencode(query)}" if query else ""
        key = (f"{self.url}/repos/{self.repo}{path}", verbatim)
        known = _remembered.get(key)
        reply = self.send("GET", path, purpose, known=known)
        if not (verbatim or reply is known):
            reply = replace(reply, data=incoming(reply.data))
        if len(_remembered) >= REMEMBERED_REPLIES:
            _remembered.clear()
        _remembered[key] = reply
        return reply

    def forget(self, path: str, **query: object) -> None:
        """Drop a remembered reply that will not be asked for again."""
        _remembered.pop((f"{self.url}/repos/{self.repo}{path}?{urlencode(query)}", False), None)

    def send(
        self, verb: str, path: str, purpose: str, body: object = None, known: Reply | None = None
    ) -> Reply:
        if verb != "GET":
            require_ledger_write(f"{verb} {path}")
        condition = {"If-None-Match": known.etag} if known and known.etag else {}
        status, headers, text = self._request(verb, path, purpose, condition, outgoing(body))
        if status == 304 and known:
            return known
        if status >= 300:
            raise _redirected(purpose)
        try:
            data = json.loads(text)
        except ValueError as error:
            raise no_answer(host(self.url), "GITHUB_API_URL", purpose, error, verb != "GET") from None
        listed = headers.get("x-oauth-scopes")
        scopes = None if listed is None else frozenset(listed.replace(",", " ").split())
        return Reply(data, headers.get("etag"), 'rel="next"' in headers.get("link", ""), scopes)

    def probe(self, path: str, purpose: str) -> None:
        """POST an empty body, which can create nothing, to learn from the refusal what the token may do."""
        self._request("POST", path, purpose, {}, {})

    def location(self, path: str, purpose: str) -> str:
        """Return where GitHub says to download something from, for the next minute."""
        status, headers, _ = self._request("GET", path, purpose, {}, None)
        url: str = headers.get("location", "")
        if status != 302 or not url.startswith(("https://", f"{self.url.partition(':')[0]}://")):
            raise Failure(f"GitHub gave no address when asked to {purpose}.")
        return url

    def _request(
        self, verb: str, path: str, purpose: str, sent: dict[str, str], body: object
    ) -> tuple[int, Json, str]:
        """Return the status, headers and body. Raise for any status from 400 up."""
        from requests import RequestException

        writing = verb != "GET"
        try:
            status, headers, text = self._exchange(verb, path, sent, body)
        except RuntimeError:  # PyGithub's way of declining a redirect to another host.
            raise _redirected(purpose) from None
        except RequestException as error:
            raise no_answer(host(self.url), "GITHUB_API_URL", purpose, error, writing) from None
        if status < 400:
            return status, headers, text
        reason = quoted(_reason(text), self._token)
        said = f"({status}): {reason or 'no reason given'}"
        if (wait := _rate_limit(status, headers, text)) is not None:
            raise passing_fault("GitHub", purpose, 429, said, writing, wait)
        if is_passing(status):
            wait = retry_after(headers.get("retry-after")) or 0
            raise passing_fault("GitHub", purpose, status, said, writing, wait)
        if status == 404 and not reason:
            # It is not GitHub's word that there is no such thing, so it must not pass for a Refusal.
            raise Failure(f"{host(self.url)} did not answer as GitHub when asked to {purpose}. {_MOVED}")
        advice = _ADVICE.get(status, "Put that right on GitHub, then retry.")
        raise Refusal(f"GitHub refused to {purpose} {said}. {advice}", status)

    def _exchange(self, verb: str, path: str, sent: dict[str, str], body: object) -> tuple[int, Json, str]:
        """Send a request, and again after a short rate limit: one that was turned away has done nothing."""
        patience = Patience()
        path = path if path.startswith((_USERS, _OWN_REPOSITORIES)) else f"/repos/{self.repo}{path}"
        while True:
            with self._turn:
                status, headers, text = self._requester.requestJson(
                    verb, path, headers=dict(sent), input=body
                )
            if not patience.wait(_rate_limit(status, headers, text)):
                return status, headers, text

    @cached_property
    def _requester(self) -> "Requester":
        from github import Auth, Github

        # At DEBUG it logs whole replies: private text, and any header that a gateway repeats.
        logging.getLogger("github.Requester").setLevel(logging.INFO)
        return Github(
            auth=Auth.Token(self._token),
            base_url=self.url,
            timeout=TIMEOUT,
            retry=None,
            seconds_between_requests=None,
            seconds_between_writes=None,
        ).requester


def author_of(item: Json) -> str:
    """Return the login of whoever wrote a comment or opened a pull request."""
    return str(item["user"]["login"]) if item["user"] else "ghost"


def _redirected(purpose: str) -> Failure:
    return Failure(f"GitHub redirected a request to {purpose}. {_MOVED}")


def _rate_limit(status: int, headers: Json, text: str) -> float | None:
    """Return the seconds to wait, if a rate limit turned the request away."""
    if status not in (403, 422, 429):
        return None
    if (asked := retry_after(headers.get("retry-after"))) is not None:
        return asked
    reset = headers.get("x-ratelimit-reset", "")
    if headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return max(int(reset) - time.time(), 0) + 1
    reason = _reason(text).lower()
    limited = status == 429 or "rate limit" in reason or "submitted too quickly" in reason
    return UNSTATED_WAIT if limited else None


def _reason(text: str) -> str:
    try:
        refusal = json.loads(text)
        reasons = [refusal["message"], *map(_detail, refusal.get("errors", ()))]
    except (ValueError, KeyError, TypeError):
        return ""
    return ": ".join(reasons)


def _detail(error: Json | str) -> str:
    if isinstance(error, str):
        return error
    return error.get("message") or f"{error.get('field')} is {error.get('code')}"
