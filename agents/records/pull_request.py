"""The branch and the pull request, as they will be written outside."""

from agents.code.diffs import Base, Change, base_after
from agents.records import Card, Record
from agents.text import clipped
from agents.text.markdown import fenced


class PullRequest(Record, frozen=True):
    kind = "pull request"
    prefix = "PR"
    plural = "Pull request"
    on_reject = "stop"

    repository: str
    branch: str
    base: Base
    """Where its changes start."""
    changes: tuple[Change, ...]
    title: str
    body: str
    """The description in markdown, in which outside text is already made literal."""
    jira: str | None = None
    """The same as `Task.jira`."""
    from_meetings: bool = False
    files: tuple[str, ...] = ()
    tested: str = ""
    checked: tuple[str, ...] = ()
    """The checks of its diff that raised no warning, a line each."""
    diff: str = ""
    """The diff, for whoever decides on the push, with any secret masked. It is not part of the body."""

    @property
    def current_base(self) -> Base:
        return base_after(self.base, self.changes)

    def card(self) -> Card:
        facts = (
            ("Branch", f"{self.branch}, into {self.base.branch}"),
            (f"Files ({len(self.files)})", clipped(", ".join(self.files), 400)),
            ("Tests", clipped(self.tested, 300)),
        )
        shown = tuple(fact for fact in facts if fact[1])
        return Card(self.title, labels=(self.repository,), facts=shown, points=self.checked)

    def document(self) -> str:
        return f"{self.body}\n## Diff\n\n{fenced(self.diff)}\n"


class NothingToOpen(Record, frozen=True):
    kind = "empty branch"
    prefix = "NIL"
    plural = "Nothing to open"
    on_reject = "stop"

    base: Base

    def card(self) -> Card:
        return Card(f"The work changes nothing in {self.base.branch}, so there is no pull request to open.")
