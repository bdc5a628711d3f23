"""Lets a model explore a change and submit findings, and validates those."""

import json
import posixpath
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Never, TypeVar

from pydantic import BaseModel, Field

from agents.base import Context
from agents.code.listing import Listed, latest_text, left_out, listing_with_surroundings
from agents.interfaces.repository import BadPath, Checkout
from agents.records import short_hash
from agents.records.findings import SURE, By, Finding, Meets, Review, Severity
from agents.repositories.change import MAX_INTENT
from agents.repositories.change import ProposedChange as Proposal
from agents.repositories.material import quoted
from agents.repositories.read_tools import ReadFile, read_tools
from agents.repositories.repeated_findings import earlier_findings, finish_review, with_anchors
from agents.text import clipped, lines_of
from agents.text.credentials import masked
from agents.tools import Finished, Misuse, Progress, Tool, tool

CALLERS = 3
MAX_TEXT = 1200


class Reported(BaseModel):
    path: str = Field(description="Relative to the repository's root.")
    line: int = Field(description="In the file as it now is. For a deleted file, 1.")
    text: str = Field(description="What goes wrong and when, then the fix.")
    severity: Severity
    confidence: float = Field(description="From 0 to 1: how likely it is that this is real.")


class Submission(BaseModel):
    findings: list[Reported]
    summary: str


Form = TypeVar("Form", bound=Submission)


class SubmitReview(Submission):
    """Hand in the review, which ends your work. With nothing to report, give an empty list."""

    summary: str = Field(description="One or two sentences: what the change does, and whether it is sound.")
    meets: Meets | None = Field(None, description="Only if there is a ticket: whether the change does it.")
    meets_because: str = Field("", description="With `meets`, one sentence: what does it, or is missing.")


class OpenedFiles(Progress):
    """The unchanged files that have been opened. They are the review's progress, so a restart frees none."""

    def __init__(self, changed: set[str]) -> None:
        self._changed = changed
        self._opened: list[str] = []

    def save(self) -> str:
        return json.dumps(self._opened)

    def restore(self, saved: str) -> None:
        self._opened = json.loads(saved)

    def read(self, reader: Tool[Never], call: ReadFile) -> str | Finished[Never]:
        path = posixpath.normpath(call.path)
        is_new = path not in self._changed and path not in self._opened
        if is_new and len(self._opened) >= CALLERS:
            raise Misuse(
                f"You have opened the {CALLERS} unchanged files that a review allows: "
                f"{', '.join(self._opened)}. You can still search, or submit the review."
            )
        text = reader.use(call)
        if is_new:
            self._opened.append(path)
        return text


def review(proposal: Proposal, checkout: Checkout, ctx: Context) -> list[Review | Finding]:
    """Return the review, then its findings, blockers first."""
    files = listing_with_surroundings(proposal.diff)
    asked = proposal.asked and quoted(proposal.asked, MAX_INTENT)
    reply = explore("submit_review", SubmitReview, proposal, files, checkout, ctx, asked=asked)
    found = confident_findings(reply, "reviewer", proposal, checkout)
    verdict = Review(
        commit=proposal.commit,
        summary=clipped(masked(reply.summary), MAX_TEXT),
        blockers=0,
        nits=0,
        doubtful=len(reply.findings) - len(found),
        meets=(reply.meets or "unknown") if asked else None,
        meets_because=clipped(masked(reply.meets_because), MAX_TEXT) if asked else "",
        against=short_hash(proposal.asked) if asked else "",
        warnings=left_out("The reviewer", proposal.diff, files),
    )
    return finish_review(verdict, found, proposal, ctx)


def explore(
    hand_in: str,
    form: type[Form],
    proposal: Proposal,
    files: Sequence[Listed],
    checkout: Checkout,
    ctx: Context,
    **material: object,
) -> Form:
    """Let the model read the change and look around, until it hands in findings at places that exist."""
    callers = OpenedFiles({file.path for file in proposal.diff})
    tools: list[Tool[Form]] = [
        replace(each, use=partial(callers.read, each)) if each.arguments is ReadFile else each
        for each in read_tools(checkout)
    ]

    def submit(call: Form) -> Finished[Form]:
        _require_valid(call, proposal, checkout)
        return Finished(call)

    return ctx.converse(
        [*tools, tool(hand_in, form, submit)],
        callers,
        commit=proposal.commit,
        intent=quoted(proposal.intent, MAX_INTENT),
        files=files,
        **earlier_findings(proposal, ctx),
        **material,
    )


def confident_findings(reply: Submission, by: By, proposal: Proposal, checkout: Checkout) -> list[Finding]:
    return [
        with_anchors(
            Finding(
                by=by,
                severity=each.severity,
                path=posixpath.normpath(each.path),
                line=each.line,
                text=clipped(masked(each.text), MAX_TEXT),
                confidence=each.confidence,
            ),
            _text_at(each.path, proposal, checkout),
        )
        for each in reply.findings
        if each.confidence >= SURE
    ]


def _require_valid(call: Submission, proposal: Proposal, checkout: Checkout) -> None:
    faults = [
        f"Finding {number}: {fault}"
        for number, reported in enumerate(call.findings, 1)
        if (fault := _fault(reported, proposal, checkout))
    ]
    if not call.summary.strip():
        faults.append("The summary is empty.")
    if faults:
        raise Misuse("\n".join([*faults, "Correct this, and submit the whole review again."]))


def _fault(reported: Reported, proposal: Proposal, checkout: Checkout) -> str | None:
    if not 0 <= reported.confidence <= 1:
        return "its confidence must be from 0 to 1."
    if reported.confidence < SURE:
        return None
    if not reported.text.strip():
        return "it has no text."
    try:
        last = max(len(lines_of(_text_at(reported.path, proposal, checkout))), 1)
    except BadPath as error:
        return str(error)
    path = posixpath.normpath(reported.path)
    return None if 1 <= reported.line <= last else f"{path} has no line {reported.line}: its last is {last}."


def _text_at(path: str, proposal: Proposal, checkout: Checkout) -> str:
    path = posixpath.normpath(path)
    changed = next((file for file in proposal.diff if file.path == path), None)
    return latest_text(changed) if changed else checkout.read(path)
