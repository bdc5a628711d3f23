"""Reads from a service that takes OAuth tokens: signs in, pages, downloads and classifies faults."""

import json
import re
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, TypeVar
from urllib.parse import urljoin, urlsplit

from pydantic import BaseModel, Field

from agents.base import Failure
from agents.text.retry_after import retry_after
from bot.integrations.errors import Refusal
from bot.integrations.http import TIMEOUT, Patience, host, is_passing, no_answer, passing_fault, quoted
from bot.transcripts import MAX_BYTES

MOST_PAGES = 500
MOST_REDIRECTS = 5
RENEW_EARLY = 60
"""Seconds before a token expires at which it is replaced."""
RATE_WINDOW = 60
"""Seconds to wait at a rate limit that names no time."""


class Page(BaseModel):
    next_page_token: str | None = None


Reply = TypeVar("Reply", bound=BaseModel)
Paged = TypeVar("Paged", bound=Page)


@dataclass(frozen=True)
class SignIn:
    """Credentials, and where they are exchanged for a token. Equal ones share their token."""

    setting: ClassVar[str]
    """The variable that holds `url`."""
    url: str
    advice: str
    """What to do if they are refused."""
    secrets: tuple[str, ...] = field(repr=False)

    def form(self) -> dict[str, str]:
        raise NotImplementedError

    def authorization(self) -> str | None:
        return None


class _Token(BaseModel):
    access_token: str = Field(pattern=r"^[!-~]+$")
    expires_in: float
    given: float = Field(default_factory=lambda: time.time())

    @property
    def is_fresh(self) -> bool:
        return time.time() < self.given + self.expires_in - RENEW_EARLY


class _Answer(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


_tokens: dict[SignIn, _Token] = {}


@dataclass(frozen=True)
class Api:
    """`purpose` completes "failed to …" in an error."""

    service: str
    url: str
    setting: str
    """The variable that holds `url`."""
    sign_in: SignIn
    advice: str
    """What to do if a request is refused."""

    def get(self, reply: type[Reply], path: str, purpose: str, **query: str | int) -> Reply:
        url = f"{self.url}/{path}"
        answer = self._with_token(url, purpose, query)
        return _parsed(reply, self._body(answer, purpose, self.advice), url, self.setting, purpose)

    def find(self, reply: type[Reply], path: str, purpose: str) -> Reply | None:
        """Return None if there is no such thing."""
        try:
            return self.get(reply, path, purpose)
        except Refusal as refusal:
            if refusal.status != 404:
                raise
            return None

    def pages(
        self, reply: type[Paged], path: str, purpose: str, cursor: str, **query: str | int
    ) -> Iterator[Paged]:
        """Yield each page. `cursor` names the parameter that asks for the next."""
        for _ in range(MOST_PAGES):
            yield (page := self.get(reply, path, purpose, **query))
            if not page.next_page_token:
                return
            query[cursor] = page.next_page_token
        raise Failure(f"{self.service} sent over {MOST_PAGES} pages when asked to {purpose}.")

    def download(self, url: str, purpose: str) -> bytes:
        """Return a file, cut just past MAX_BYTES. The token goes to the service alone, and to one host."""
        trusted = host(url) if self._is_its_own(url) else None
        for _ in range(MOST_REDIRECTS + 1):
            if urlsplit(url).scheme not in ("https", urlsplit(self.url).scheme):
                break
            if host(url) == trusted:
                answer = self._with_token(url, purpose, {})
            else:
                answer = _send("GET", url, None, self.setting, purpose)
            if not (300 <= answer.status < 400 and "Location" in answer.headers):
                return self._body(answer, purpose, self.advice)
            url = urljoin(url, answer.headers["Location"])
        raise Failure(f"{self.service} gave no safe address when asked to {purpose}. Upload it by hand.")

    def check_sign_in(self) -> None:
        self._new_token()

    def _is_its_own(self, url: str) -> bool:
        domain = re.escape(host(self.sign_in.url))
        return host(url) == host(self.url) or bool(re.fullmatch(rf"([a-z0-9-]+\.)*{domain}", host(url)))

    def _with_token(self, url: str, purpose: str, query: Mapping[str, str | int]) -> _Answer:
        def send(token: _Token) -> _Answer:
            return _send("GET", url, f"Bearer {token.access_token}", self.setting, purpose, params=query)

        kept = _tokens.get(self.sign_in)
        # A token that is refused may have been revoked, or be from before a missing scope was added.
        if kept and kept.is_fresh and (answer := send(kept)).status not in (400, 401, 403):
            return answer
        return send(self._new_token())

    def _new_token(self) -> _Token:
        sign_in, purpose = self.sign_in, "sign in"
        answer = _send(
            "POST", sign_in.url, sign_in.authorization(), sign_in.setting, purpose, data=sign_in.form()
        )
        try:
            body = self._body(answer, purpose, sign_in.advice)
        except Refusal as refusal:
            # Its status says nothing of what the caller asked for.
            raise Failure(str(refusal)) from None
        _tokens[sign_in] = token = _parsed(_Token, body, sign_in.url, sign_in.setting, purpose)
        return token

    def _body(self, answer: _Answer, purpose: str, advice: str) -> bytes:
        if answer.status == 200:
            return answer.body
        token = [kept.access_token] if (kept := _tokens.get(self.sign_in)) else []
        reason = quoted(_reason(answer.body), *self.sign_in.secrets, *token)
        said = f"({reason or answer.status})"
        if is_passing(answer.status):
            wait = retry_after(answer.headers.get("Retry-After")) or RATE_WINDOW * (answer.status == 429)
            raise passing_fault(self.service, purpose, answer.status, said, False, wait)
        if not reason:
            # It is not the service's word that there is no such thing, so it must not pass for a Refusal.
            raise Failure(
                f"The answer did not come from {self.service} when it was asked to {purpose} {said}. "
                f"Check {self.setting} and {self.sign_in.setting}, and that no proxy blocks them."
            )
        raise Refusal(f"{self.service} refused to {purpose} {said}. {advice}", answer.status)


def _send(
    method: str, url: str, authorization: str | None, setting: str, purpose: str, **sent: Any
) -> _Answer:
    from requests import RequestException, request

    patience = Patience()
    while True:
        body = bytearray()
        try:
            with request(
                method,
                url,
                headers={"Authorization": authorization} if authorization else {},
                auth=lambda request: request,  # Or a .netrc file would replace the token.
                timeout=TIMEOUT,
                allow_redirects=False,
                stream=True,
                **sent,
            ) as response:
                for chunk in response.iter_content(2**16):
                    body += chunk
                    if len(body) > MAX_BYTES:
                        break
        except RequestException as error:
            raise no_answer(host(url), setting, purpose, error, writing=False) from None
        wait = retry_after(response.headers.get("Retry-After"))
        if not (response.status_code == 429 and patience.wait(wait)):
            return _Answer(response.status_code, response.headers, bytes(body))


def _parsed(reply: type[Reply], body: bytes, url: str, setting: str, purpose: str) -> Reply:
    try:
        return reply.model_validate_json(body)
    except ValueError as error:
        raise no_answer(host(url), setting, purpose, error, writing=False) from None


def _reason(body: bytes) -> str:
    """Return the service's own words for an error, or nothing if this is not one of its errors."""
    try:
        error = json.loads(body)
    except ValueError:
        return ""
    match error:
        case {"error": {"message": str(words)}} | {"message": str(words)}:
            return words
        case {"error_description": str(words)} | {"reason": str(words)} | {"error": str(words)}:
            return words
    return ""
