"""Reads the addresses of issues and comments in Linear."""

import re

KEY = re.compile(r"[A-Za-z][A-Za-z0-9]+-[0-9]+")
_LINK = re.compile(
    rf"(?i)https?://linear\.app/(?P<workspace>[^/\s]+)/issue/(?P<key>{KEY.pattern})(?:[/?#]\S*)?"
)


def key_in_link(url: str, workspace: str | None = None) -> str | None:
    """Return ENG-12 for the address of that issue, if it is in the workspace that is given."""
    found = _LINK.fullmatch(url)
    return found["key"].upper() if found and workspace in (None, found["workspace"].lower()) else None


def without_title(url: str) -> str:
    """Drop the title that Linear puts in an address. It changes, and would outlast a forgotten meeting."""
    return re.sub(r"(/issue/[^/#]+-\d+)/[^#]*", r"\1", url)
