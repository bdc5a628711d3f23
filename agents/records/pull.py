"""Someone's pull request, at one commit."""

import re
from typing import Self

from agents.code.diffs import Base
from agents.records import Card, Record

MOST_NAMES = 20

# A template's hints and a pasted log name tickets that are not the pull request's own.
_UNSAID = re.compile(r"<!--.*?(?:-->|\Z)|```.*?(?:```|\Z)", re.DOTALL)
_NAME = re.compile(
    r"(?P<closes>\b(?:clos(?:e[sd]?)|fix(?:e[sd])?|resolve[sd]?|implements?):? +)?"
    r"(?:(?:https?://[\w.:-]+/(?P<linked>[\w-]+/[\w.-]+)/issues/|(?<![\w&/.-])(?P<home>[\w-]+/[\w.-]+)?#)"
    r"(?P<issue>\d{1,9})\b"
    r"|(?<![a-z0-9])(?P<prefix>[a-z][a-z0-9_]{1,20})-(?P<n>\d{1,9})(?![a-z0-9]))",
    re.IGNORECASE | re.ASCII,
)
# GitHub names a branch that is made from an issue 12-its-title. 2026-03-04 is a date.
_BRANCH_OF_ISSUE = re.compile(r"(?:^|/)(?:issues?[-/]|gh-)(\d{1,9})\b|(?:^|/)(\d{1,6})-[a-z]", re.IGNORECASE)


class Pull(Record, frozen=True):
    kind = "pull request to review"
    prefix = "PUL"
    plural = "Pull requests to review"
    changes_outside = True

    repository: str
    """The repository's name in the project."""
    number: int
    url: str
    title: str
    description: str
    author: str
    base: Base
    """Where it left the branch that it is to be merged into."""
    head: str
    branch: str = ""
    from_outside: bool = False
    """Whether it is from a fork, or opened by a stranger. Each of its commits waits for a member's click."""
    noted: bool = False
    """Whether an agent was given a person's note at an earlier commit. What it then found may quote that."""

    def card(self) -> Card:
        return Card(f"{self.repository}#{self.number}: {self.title}")

    def forgotten(self) -> Self:
        return self.model_copy(update={"title": "Forgotten", "description": "", "branch": ""})

    @property
    def names(self) -> list[str]:
        return names_in(self.title, self.branch, self.description)


def names_in(title: str, branch: str, description: str) -> list[str]:
    """Return what may name a ticket or a requirement, the likeliest first: TASK-12, REQ-7, #12 or
    acme/api#12.
    """
    mentioned = map(_spelled, _NAME.finditer(_UNSAID.sub(" ", description)))
    return list(dict.fromkeys([*claims_in(title, branch, description), *mentioned]))[:MOST_NAMES]


def claims_in(title: str, branch: str, description: str) -> list[str]:
    """Return those of the names that are in the title or the branch, or follow a word such as "fixes"."""
    names = [
        *map(_spelled, _NAME.finditer(title)),
        *map(_spelled, _NAME.finditer(branch.replace("_", " "))),
        *(_spelled(found) for found in _NAME.finditer(_UNSAID.sub(" ", description)) if found["closes"]),
        *(f"#{int(one or other)}" for one, other in _BRANCH_OF_ISSUE.findall(branch)),
    ]
    return list(dict.fromkeys(names))[:MOST_NAMES]


def _spelled(found: re.Match[str]) -> str:
    if found["issue"]:
        return f"{found['linked'] or found['home'] or ''}#{int(found['issue'])}"
    return f"{found['prefix'].upper()}-{int(found['n'])}"
