"""What `/ship` was asked to do, and what comes back once its pull request is open."""

from itertools import zip_longest
from typing import Self

from agents.code.runner_output import excerpt
from agents.records import Card, Record
from agents.text import cut
from agents.text.credentials import MASK, masked
from agents.text.markdown import fenced

ROTATE = "A credential in it was masked, and should be rotated"
COMMENT_SHOWN = 400
LOGS_SHOWN = 2400


class Task(Record, frozen=True):
    """What `/ship` was asked to do. All its text is outside data."""

    kind = "task"
    prefix = "SHIP"
    plural = "Tasks"

    title: str
    description: str = ""
    comments: tuple[str, ...] = ()
    """The ticket's comments, oldest first, each beginning with its author's name."""
    background: tuple[str, ...] = ()
    """The linked tickets, and approved records that bear on it, each beginning with its id."""
    source: str | None = None
    """What it was made from, such as TASK-1234, acme/api#12 or REQ-007. None for a sentence."""
    url: str | None = None
    jira: str | None = None
    """The key of the issue that gets the link, in any standalone tracker. Stored hashes fix the name."""
    from_meetings: bool = False
    """Whether any of this came from an approved record or a thread, and so must not become public unasked."""
    repository: str
    """The repository's name in the project."""
    branch: str
    base: str | None = None
    """The branch to start from and to merge into. None for the default branch."""
    thread: str | None = None
    """The channel and timestamp of the Slack thread that it was made from, if it was."""
    left_out: tuple[str, ...] = ()
    """What that thread has and the description lacks, each with the reason."""

    def card(self) -> Card:
        notice = _masking_notice(self.title, self.description, *self.comments)
        labels = (self.source, self.repository, self.base and f"into {self.base}", *notice)
        return Card(masked(self.title), labels=tuple(filter(None, labels)))

    def forgotten(self) -> Self:
        return type(self)(title="Forgotten task", repository=self.repository, branch="")


class Feedback(Record, frozen=True):
    """Red CI, and people's comments on a pushed branch. Approving it sends them to the implementer."""

    kind = "feedback"
    prefix = "FBK"
    plural = "Feedback on the pull request"
    approve_label = "Fix these"

    url: str
    points: tuple[str, ...]
    """The points. Each says who or what raised it, where, and in which words."""
    seen: tuple[str, ...]
    """An id for each point, so that none is brought twice."""

    def card(self) -> Card:
        points, logs = self._shown()
        return Card(self.url, labels=_masking_notice(*self.points), points=points, code=logs)

    def document(self) -> str | None:
        """Return the whole feedback, if the card shows less than the implementer will get."""
        points, logs = self._shown()
        shown, whole = "\n".join((*points, logs)), [masked(point) for point in self.points]
        if all(line.strip() in shown for point in whole for line in point.splitlines()):
            return None
        return "\n\n".join(map(fenced, whole)) + "\n"

    def _shown(self) -> tuple[tuple[str, ...], str]:
        """Return a line for each point, and the failed checks' output from their first error on."""
        points, logs = [], []
        for source, point in zip_longest(self.seen, map(masked, self.points), fillvalue=""):
            first, _, rest = point.partition("\n")
            if source.startswith("check:") and rest:
                logs.append((cut(first, 80), rest))
                point = first
            points.append(cut(point, COMMENT_SHOWN))
        if len(logs) == 1:
            return tuple(points), excerpt(logs[0][1], room=LOGS_SHOWN)
        parts = (f"{name}\n{excerpt(log, room=LOGS_SHOWN // len(logs) - len(name))}" for name, log in logs)
        return tuple(points), "\n\n".join(parts)


class Ending(Record, frozen=True):
    kind = "ending"
    prefix = "END"
    plural = "Endings"
    news = True

    merged: bool
    url: str

    def card(self) -> Card:
        return Card(
            "🎉 The pull request was merged." if self.merged else "The pull request was closed unmerged."
        )


def _masking_notice(*texts: str) -> tuple[str, ...]:
    return (ROTATE,) if any(MASK in text for text in texts) else ()
