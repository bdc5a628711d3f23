"""Drafts a comment for each open issue that an approved decision changes or cancels."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, Field

from agents.base import Agent, Capabilities, Context, Failure, NothingToDo, Unavailable
from agents.interfaces.backlog import Backlog
from agents.interfaces.tracker import Issue
from agents.meetings.material import glossary, numbered
from agents.project import issue_candidates as issues
from agents.records.backlog import Effect, IssueComment
from agents.records.minutes import Decision
from agents.text.markdown import flat

COMMENTS = 5
QUOTES = 3


class Affected(BaseModel):
    issue: int
    effect: Literal["changes", "cancels"]


class AffectedReply(BaseModel):
    affected: list[Affected] = Field(description="The most affected first. Usually empty.")


class IssueCommenter(Agent[Decision, IssueComment]):
    name = "issue_commenter"
    group = "project"
    title = "Open issues"
    produces = (IssueComment,)
    tier = "standard"
    reply = AffectedReply
    seldom_needed = True

    def takes(self, subject: Decision, has: Capabilities) -> bool:
        return has.tracker

    def run(self, subject: Decision, ctx: Context) -> Sequence[IssueComment]:
        home, lines = _home(ctx), issues.lines_near(subject, ctx)
        similar = _similar(subject, home, ctx)
        found = _open_in(home, [*issues.named_issues([subject.text], lines, ctx), *similar], ctx)
        reply = ctx.ask(
            AffectedReply,
            decision=flat(subject.text),
            transcript=numbered(lines),
            issues=[f"Issue {n} {issues.described(one)}" for n, one in enumerate(found, 1)],
            glossary=glossary(ctx),
        )
        if not all(1 <= one.issue <= len(found) for one in reply.affected):
            raise Failure("The model named an issue that it was not shown.")
        return _comments(subject, [(found[one.issue - 1], one.effect) for one in reply.affected], ctx)

    def run_offline(self, subject: Decision, ctx: Context) -> Sequence[IssueComment]:
        named = ctx.use(Backlog).named_in("\n".join((subject.text, *(one.quote for one in subject.evidence))))
        return _comments(subject, [(issue, "names") for issue in _open_in(_home(ctx), named, ctx)], ctx)


def _home(ctx: Context) -> str:
    """Return the tracker that may take this channel's words, and whose issues it may be shown."""
    if ctx.project.has_guests or not (tracker := ctx.project.tracker()):
        raise NothingToDo
    return tracker.home


def _similar(decision: Decision, home: str, ctx: Context) -> Sequence[Issue]:
    try:
        return ctx.use(Backlog).similar([decision.text], issues.CANDIDATES, home)[0]
    except Unavailable:
        raise
    except Failure as failure:
        # The decision's card gives the cause, and the poll runs this again once the backlog can be searched.
        raise NothingToDo(str(failure)) from None


def _open_in(home: str, found: Sequence[Issue], ctx: Context) -> list[Issue]:
    if not (still_open := [one for one in ctx.use(Backlog).usable_for(home, found) if one.open]):
        raise NothingToDo
    return still_open


def _comments(
    decision: Decision, affected: Sequence[tuple[Issue, Effect]], ctx: Context
) -> list[IssueComment]:
    return [
        IssueComment(
            key=issue.key,
            issue=issues.known(issue),
            effect=effect,
            source=ctx.step.source.id,
            statement=decision.text,
            evidence=decision.evidence[:QUOTES],
            thread=ctx.run.thread_url(),
        )
        for issue, effect in affected[:COMMENTS]
        if issues.still_shown(issue, ctx)
    ]


issue_commenter = IssueCommenter()
