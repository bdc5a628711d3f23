"""Recognises the ways in which people and GitHub name an issue or a pull request."""

import re

_ISSUE = re.compile(r"(?:([\w-]+/[\w.-]+))?#(\d+)|https?://[^/]+/([\w-]+/[\w.-]+)/issues/(\d+)(?:[/?#].*)?")


def key_in_link(url: str) -> str | None:
    """Return acme/api#7 for the address of that issue or pull request."""
    found = re.fullmatch(r"https?://\S+?/([\w-]+/[\w.-]+)/(?:issues|pull)/(\d+)(?:[/?#]\S*)?", url)
    return f"{found[1]}#{found[2]}" if found else None


def issue_named(word: str) -> tuple[str | None, int] | None:
    """Return the repository, if it is given, and the number in #7, acme/api#7 or a link to an issue."""
    found = _ISSUE.fullmatch(word)
    return (found[1] or found[3], int(found[2] or found[4])) if found else None
