"""The branch and the pull request, as they will be written outside."""

from agents.records import Card, Record
from agents.workshop import Base, Change


class PullRequest(Record, frozen=True):
    kind = "pull request"
    prefix = "PR"
    plural = "Pull request"
    on_reject = "stop"

    repository: str
    branch: str
    base: Base
    changes: tuple[Change, ...]
    title: str
    body: str
    """Markdown, in which outside text is already made literal."""
    jira: str | None = None

    def card(self) -> Card:
        return Card(self.title)
