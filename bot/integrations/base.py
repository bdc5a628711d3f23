"""What the two trackers share: the ticket that they give, and how they are addressed."""

import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from agents.base import Failure
from agents.text.credentials import masked

Json = dict[str, Any]


@dataclass(frozen=True)
class Ticket:
    key: str
    url: str
    title: str
    description: str
    comments: tuple[str, ...]
    """Oldest first, as "Author: text"."""
    linked: tuple[str, ...]
    """A line for each linked issue, parent and subtask."""


class Unconfirmed(Exception):
    """A write was sent, and may or may not have been carried out."""


class Gone(Exception):
    """What was to be updated has surely been deleted, and is to be created again."""


class Refusal(Failure):
    """The service answered, did nothing, and would answer the same again."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


def address(url: str, setting: str) -> str:
    """Without a final slash. A bad one is not repeated in the error, as it may hold a password."""
    url = url.strip().rstrip("/")
    if not re.fullmatch(r"https?://[\w.-]+(:\d{1,5})?(/[\w./~-]*)?", url):
        raise Failure(f"{setting} must be a plain address that begins with https://, with no password in it.")
    return url


def key_of(url: str) -> str | None:
    """TASK-12 or acme/api#7, from the address of a Jira issue, or of a GitHub issue or pull request."""
    if found := re.fullmatch(r"https?://\S+/browse/(\w+-\d+)/?(?:[?#]\S*)?", url):
        return found[1]
    found = re.fullmatch(r"https?://\S+?/([\w-]+/[\w.-]+)/(?:issues|pull)/(\d+)(?:[/?#]\S*)?", url)
    return f"{found[1]}#{found[2]}" if found else None


def home_of(key: str) -> str:
    """TASK from TASK-12, and acme/api from acme/api#7."""
    return key.rpartition("#")[0] or key.rpartition("-")[0].upper()


def host(url: str) -> str:
    return urlsplit(url).netloc.lower()


def credential(token: str, setting: str) -> str:
    """Checked here because `requests` quotes a header that it cannot send."""
    if not re.fullmatch(r"[!-~]+", token.strip()):
        raise Failure(f"{setting} is empty, or has a space or a stray character in it. Copy it again.")
    return token.strip()


def quoted(reason: str, *secrets: str) -> str:
    """A service's own words, fit to be shown: a gateway's error may repeat the request's headers."""
    for secret in secrets:
        reason = reason.replace(secret, "[token]")
    return " ".join(masked(reason).split())[:300].rstrip(".")
