"""Writes a verdict as the one comment that the bot keeps on a pull request."""

import re

from agents.base import Failure
from agents.records.verdict import Verdict
from agents.review.changes.comment import comment
from bot.integrations.errors import Gone, repeatable
from bot.integrations.forge import HostedForge
from bot.integrations.http import TIMEOUT
from bot.integrations.project import Integrations

MARKER = "<!-- countersign review {} -->\n"


class Commenting:
    action = "comments on the pull request"
    timeout = float(TIMEOUT)
    conclusive = True

    def apply(self, integrations: Integrations, record: Verdict, marker: str) -> str:
        return _forge(integrations, record).comment(
            record.number, MARKER.format(marker) + _body(integrations, record)
        )

    def find(self, integrations: Integrations, record: Verdict, marker: str) -> str | None:
        return _forge(integrations, record).find_comment(record.number, MARKER.format(marker))

    def update(self, integrations: Integrations, record: Verdict, receipt: str) -> str:
        forge = _forge(integrations, record)
        if (existing := forge.comment_text(receipt)) is None:
            forge.pull(record.number)  # A token that has lost its access finds no comment either.
            raise Gone
        marker = re.match(MARKER.format(r"[\w-]+"), existing)
        with repeatable():
            forge.edit_comment(receipt, (marker[0] if marker else "") + _body(integrations, record))
        return receipt


def _forge(integrations: Integrations, record: Verdict) -> HostedForge:
    if not (forge := integrations.hosted_forge(record.repository)):
        raise Failure(f"{record.repository} is no longer on GitHub in countersign.toml.")
    return forge


def _body(integrations: Integrations, record: Verdict) -> str:
    """Return the comment's text. Each write asks whether the repository is public, as that can change."""
    return comment(record, public=not integrations.takes_meeting_text(record.repository))
