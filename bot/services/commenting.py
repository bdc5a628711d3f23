"""Keeps one comment on a pull request."""

import re

from agents.base import Failure
from agents.review.pulls.comment import comment
from agents.review.pulls.verdict import Verdict
from bot.services.github import TIMEOUT, GitHub
from bot.services.outages import repeatable
from bot.services.outside import Outside
from bot.services.tickets import Gone

MARKER = "<!-- countersign review {} -->\n"


class Commenting:
    action = "comments on the pull request"
    timeout = float(TIMEOUT)
    conclusive = True

    def apply(self, outside: Outside, record: Verdict, marker: str) -> str:
        return _github(outside, record).comment(record.number, MARKER.format(marker) + _body(outside, record))

    def find(self, outside: Outside, record: Verdict, marker: str) -> str | None:
        return _github(outside, record).find_comment(record.number, MARKER.format(marker))

    def update(self, outside: Outside, record: Verdict, receipt: str) -> str:
        github, comment_id = _github(outside, record), int(receipt.rpartition("-")[2])
        if (there := github.comment_text(comment_id)) is None:
            github.pull(record.number)  # A token that has lost its access finds no comment either.
            raise Gone
        marker = re.match(MARKER.format(r"[\w-]+"), there)
        with repeatable():
            github.edit_comment(comment_id, (marker[0] if marker else "") + _body(outside, record))
        return receipt


def _github(outside: Outside, record: Verdict) -> GitHub:
    if not (github := outside.github(record.repository)):
        raise Failure(f"{record.repository} is no longer on GitHub in countersign.toml.")
    return github


def _body(outside: Outside, record: Verdict) -> str:
    """Asked at each write, as a repository can become public at any time."""
    return comment(record, public=not outside.takes_meeting_text(record.repository))
