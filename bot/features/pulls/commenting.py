"""Keeps one comment on a pull request."""

import re

from agents.base import Failure
from agents.records.verdict import Verdict
from agents.review.changes.comment import comment
from bot.integrations.base import Gone
from bot.integrations.errors import repeatable
from bot.integrations.github.forge import TIMEOUT, GitHub
from bot.integrations.project import Integrations

MARKER = "<!-- countersign review {} -->\n"


class Commenting:
    action = "comments on the pull request"
    timeout = float(TIMEOUT)
    conclusive = True

    def apply(self, integrations: Integrations, record: Verdict, marker: str) -> str:
        return _github(integrations, record).comment(
            record.number, MARKER.format(marker) + _body(integrations, record)
        )

    def find(self, integrations: Integrations, record: Verdict, marker: str) -> str | None:
        return _github(integrations, record).find_comment(record.number, MARKER.format(marker))

    def update(self, integrations: Integrations, record: Verdict, receipt: str) -> str:
        github, comment_id = _github(integrations, record), int(receipt.rpartition("-")[2])
        if (there := github.comment_text(comment_id)) is None:
            github.pull(record.number)  # A token that has lost its access finds no comment either.
            raise Gone
        marker = re.match(MARKER.format(r"[\w-]+"), there)
        with repeatable():
            github.edit_comment(comment_id, (marker[0] if marker else "") + _body(integrations, record))
        return receipt


def _github(integrations: Integrations, record: Verdict) -> GitHub:
    if not (github := integrations.github(record.repository)):
        raise Failure(f"{record.repository} is no longer on GitHub in countersign.toml.")
    return github


def _body(integrations: Integrations, record: Verdict) -> str:
    """Asked at each write, as a repository can become public at any time."""
    return comment(record, public=not integrations.takes_meeting_text(record.repository))
