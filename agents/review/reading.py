"""One review of one change, wherever the change came from."""

import json
import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, Never

from pydantic import BaseModel, Field

from agents.base import Context
from agents.exploring import ReadFile, read_tools
from agents.review.credentials import masked
from agents.review.findings import SURE, Finding, Review
from agents.review.listing import lines_of, listing
from agents.text import clipped
from agents.tools import Finished, Misuse, Tool, tool
from agents.workshop import BadPath, Bench, FileDiff

CALLERS = 3
MAX_TEXT = 1200
MAX_INTENT = 12_000


@dataclass(frozen=True)
class Proposal:
    commit: str
    diff: Sequence[FileDiff]
    intent: str
    """What the change is meant to do."""


class Reported(BaseModel):
    path: str = Field(description="Relative to the repository's root.")
    line: int = Field(description="In the file as it now is. For a deleted file, 1.")
    text: str = Field(description="What goes wrong and when, then the fix.")
    severity: Literal["blocker", "nit"]
    confidence: float = Field(description="From 0 to 1: how likely it is that this is real.")


class SubmitReview(BaseModel):
    """Hand in the review, which ends your work. With nothing to report, give an empty list."""

    findings: list[Reported]
    summary: str = Field(description="One or two sentences: what the change does, and whether it is sound.")


class Callers:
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


def review(proposal: Proposal, bench: Bench, ctx: Context) -> list[Review | Finding]:
    """The review, then its findings, blockers first."""
    files = listing(proposal.diff)
    rejected = [saved.record for saved in ctx.rejected(Finding)]
    noted = [saved.record for saved in ctx.so_far(Finding) if not saved.record.blocks]
    callers = Callers({file.path for file in files})
    tools: list[Tool[SubmitReview]] = [
        replace(each, use=partial(callers.read, each)) if each.arguments is ReadFile else each
        for each in read_tools(bench)
    ]
    tools.append(tool("submit_review", SubmitReview, partial(_submit, proposal, bench)))
    reply = ctx.converse(
        tools,
        callers,
        commit=proposal.commit,
        intent=proposal.intent[:MAX_INTENT],
        files=files,
        rejected=rejected,
        noted=noted,
        remarks=[remark.text for remark in ctx.remarks],
    )
    sure = [_finding(each, proposal.commit) for each in reply.findings if each.confidence >= SURE]
    findings = _unheard(sure, rejected, noted)
    blockers = sum(finding.blocks for finding in findings)
    unseen = clipped(", ".join(file.path for file in files if not file.seen), 400)
    verdict = Review(
        commit=proposal.commit,
        summary=clipped(masked(reply.summary), MAX_TEXT),
        blockers=blockers,
        nits=len(findings) - blockers,
        doubtful=len(reply.findings) - len(sure),
        warnings=(f"The reviewer did not see all of the changes to: {unseen}.",) if unseen else (),
    )
    return [verdict, *findings]


def _submit(proposal: Proposal, bench: Bench, call: SubmitReview) -> Finished[SubmitReview]:
    faults = [
        f"Finding {number}: {fault}"
        for number, reported in enumerate(call.findings, 1)
        if (fault := _fault(reported, proposal, bench))
    ]
    if not call.summary.strip():
        faults.append("The summary is empty.")
    if faults:
        raise Misuse("\n".join([*faults, "Correct this, and submit the whole review again."]))
    return Finished(call)


def _fault(reported: Reported, proposal: Proposal, bench: Bench) -> str | None:
    if not 0 <= reported.confidence <= 1:
        return "its confidence must be from 0 to 1."
    if reported.confidence < SURE:
        return None
    if not reported.text.strip():
        return "it has no text."
    path = posixpath.normpath(reported.path)
    if changed := next((file for file in proposal.diff if file.path == path), None):
        text = changed.before if changed.after is None else changed.after
    else:
        try:
            text = bench.read(path)
        except BadPath as error:
            return str(error)
    last = max(len(lines_of(text or "")), 1)
    return None if 1 <= reported.line <= last else f"{path} has no line {reported.line}: its last is {last}."


def _finding(reported: Reported, commit: str) -> Finding:
    return Finding(
        commit=commit,
        severity=reported.severity,
        path=posixpath.normpath(reported.path),
        line=reported.line,
        text=clipped(masked(reported.text), MAX_TEXT),
        confidence=reported.confidence,
    )


def _unheard(findings: list[Finding], rejected: list[Finding], noted: list[Finding]) -> list[Finding]:
    """A nit that was noted before may still come back as a blocker."""
    settled, known = {finding.point for finding in rejected}, {finding.point for finding in noted}
    new = [f for f in findings if f.point not in settled and (f.blocks or f.point not in known)]
    return sorted(dict.fromkeys(new), key=lambda finding: (not finding.blocks, finding.path, finding.line))
