"""What comes of comparing with the backlog: a note on a ticket, or a comment for a decision."""

from typing import Literal

from pydantic import BaseModel

from agents.records import Card, Cite, Note, Record, Section
from agents.records.ticket import Ticket

Effect = Literal["changes", "cancels", "names"]
"""What a decision does to an issue. Plain rules can tell only that it names one."""


class KnownIssue(BaseModel, frozen=True):
    """An issue of the backlog, as it stood when it was compared."""

    key: str
    url: str
    title: str
    summary: str
    """The same as `Issue.summary`."""

    @property
    def section(self) -> Section:
        link = Cite(id=self.key, label=f"{self.key} {self.title}", url=self.url)
        return Section(title="In the tracker", facts=((link,),))


class BacklogMatch(Note, frozen=True):
    kind = "backlog match"

    verdict: Literal["match", "new", "no verdict", "has its issue"]
    issue: KnownIssue | None = None
    unfiled: str | None = None
    """The id of the ticket that it looks like, if that had no issue yet."""
    compared: tuple[str, ...] | None = None
    """The keys of the issues that it was compared with, or None if the backlog could not be searched."""

    @property
    def finding(self) -> str:
        return self.verdict

    def applies_to(self, draft: Record) -> bool:
        # A note that says nothing is left off the card, so that comparing again does not outdate its buttons.
        silent = self.verdict in ("new", "has its issue") and not self.warnings
        return not (silent or (isinstance(draft, Ticket) and draft.linked))

    def card(self) -> Card:
        return Card(self.verdict.capitalize(), sections=(self.issue.section,) if self.issue else ())


class IssueComment(Record, frozen=True):
    """Tells the people of an open issue that a decision changes or cancels it."""

    kind = "issue comment"
    prefix = "CMT"
    plural = "Issue comments"

    issue: KnownIssue
    effect: Effect
    source: str
    """The decision's id."""
    statement: str
    thread: str | None = None

    @property
    def heading(self) -> str:
        return f"{self.source}, an approved decision, {self.effect} this issue"

    def card(self) -> Card:
        return Card(
            f"{self.source} {self.effect} {self.issue.summary}.",
            sections=(self.issue.section,),
            facts=(("Decided", self.statement),),
        )
