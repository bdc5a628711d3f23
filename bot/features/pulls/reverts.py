"""Recognises a pull request that undoes another, by the words that GitHub and git give it."""

import re

from sqlalchemy import select
from sqlalchemy.orm import Session

from bot.integrations.forge import PullDetails
from bot.store.tables import TeamPullRow

# "Revert to three retries" is none: that may be just what its ticket asks for.
_TITLE = re.compile(r'(?i)\brevert(?: "(?P<quoted>.*)"|(?:\(.*?\))?!?: *(?P<plain>.*))')
_BRANCH = re.compile(r"revert-(\d{1,9})-")
_SQUASHED = re.compile(r" \(#(\d{1,9})\)$")


def is_revert(pull: PullDetails, repo: str) -> bool:
    """Return whether it takes work out. The revert of a revert puts work back."""
    title, times = pull.title, 0
    while inner := _reverted_title(title):
        title, times = inner, times + 1
    if title.startswith('Reapply "'):
        times += 2
    return times % 2 == 1 if times else bool(_reverted_numbers(pull, repo))


def reverted_by(session: Session, pull: PullDetails, repo: str) -> list[TeamPullRow]:
    """Return the merged pull requests that it undoes, by the numbers that it gives or else by the title."""
    earlier = select(TeamPullRow).filter_by(repo=repo, state="merged", into=pull.into)
    earlier = earlier.where(TeamPullRow.number < pull.number)
    if numbers := _reverted_numbers(pull, repo):
        return list(session.scalars(earlier.where(TeamPullRow.number.in_(numbers))))
    if title := _reverted_title(pull.title):
        return list(session.scalars(earlier.filter_by(title=title).order_by(-TeamPullRow.number).limit(1)))
    return []


def _reverted_title(title: str) -> str:
    found = _TITLE.search(title)
    return (found["quoted"] or found["plain"] or "") if found else ""


def _reverted_numbers(pull: PullDetails, repo: str) -> list[int]:
    # A bot's description quotes other projects' change logs, so the line has to be the first.
    said = re.match(rf"(?i)\s*reverts (?:{re.escape(repo)})?#(\d{{1,9}})\b", pull.description)
    found = (said, _BRANCH.match(pull.branch), _SQUASHED.search(_reverted_title(pull.title)))
    return [int(one[1]) for one in found if one]
