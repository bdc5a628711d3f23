"""Checks drafts against the repository's ADRs and architecture document."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, Field

from agents.architecture.passages import Passages
from agents.architecture.reading import Document, documents_in_force
from agents.base import Checker, Context, Failure, Means, NothingToDo
from agents.meeting import Item
from agents.records import Ask, Card, Note, Saved
from agents.requirements.material import flat, in_order
from agents.requirements.minutes import Decision
from agents.requirements.requirement_extractor import Requirement
from agents.text import clipped

QUOTES = 3
CONFLICTS = 3


class Drift(Note, frozen=True):
    kind = "drift"

    verdict: Literal["no conflict", "in conflict", "not checked"]
    unread: str = ""
    """Which documents it was not checked against, and why."""

    @property
    def finding(self) -> str:
        return self.verdict

    @property
    def conflict(self) -> bool:
        return self.verdict == "in conflict"

    def card(self) -> Card:
        return Card(self.verdict, facts=(("Architecture check", self.unread),) if self.unread else ())


class Conflict(BaseModel):
    document: int
    lines: list[int] = Field(description="The line or adjacent lines of that document that state its side.")
    reason: str


class Comparison(BaseModel):
    draft: int
    conflicts: list[Conflict] = Field(description="The most serious first. Usually empty.")


class DriftReply(BaseModel):
    comparisons: list[Comparison]


class DriftDetector(Checker[Item, Drift]):
    name = "drift_detector"
    group = "architecture"
    title = "Architecture"
    produces = (Drift,)
    checks = (Requirement, Decision)
    tier = "standard"
    reply = DriftReply

    def takes(self, subject: Sequence[Saved[Item]], has: Means) -> bool:
        return has.repository

    def run(self, subject: Sequence[Saved[Item]], ctx: Context) -> Sequence[Drift]:
        drafts, documents = dict(enumerate(in_order(subject), 1)), _documents(ctx)
        listed = [_listed(number, draft.record) for number, draft in drafts.items()]
        passages = Passages(documents, about=[draft.record.text for draft in drafts.values()])
        unread = _unread(documents, passages)
        if not passages:
            raise Failure(unread)
        reply = ctx.ask(
            DriftReply,
            documents=str(passages),
            drafts="\n".join(listed),
            glossary=[flat(f"{term}: {meaning}") for term, meaning in sorted(ctx.glossary.items())],
            remarks=[flat(remark.text) for remark in ctx.remarks],
        )
        if any(one.conflicts and one.draft not in drafts for one in reply.comparisons):
            raise Failure("Claude reported a conflict in a draft that does not exist.")
        return [
            _note(draft, [one for one in reply.comparisons if one.draft == number], passages, unread)
            for number, draft in drafts.items()
        ]

    def run_offline(self, subject: Sequence[Saved[Item]], ctx: Context) -> Sequence[Drift] | Ask:
        _documents(ctx)
        return super().run_offline(subject, ctx)


def _documents(ctx: Context) -> list[Document]:
    documents = [one for one in documents_in_force(ctx) if one.lines is None or "".join(one.lines).strip()]
    if not documents:
        raise NothingToDo("There are no ADRs in force, and no architecture document.")
    return documents


def _listed(number: int, draft: Item) -> str:
    quotes = (
        f"  Said by {flat(said.speaker or '?')}: {flat(said.quote)}" for said in draft.evidence[:QUOTES]
    )
    return "\n".join((f"Draft {number} ({draft.kind}): {flat(draft.text)}", *quotes))


def _unread(documents: Sequence[Document], passages: Passages) -> str:
    said = []
    if count := len(passages.left_out):
        said.append(f"Too much to read: {count} of {len(documents)} documents left out, wholly or in part.")
    if names := [document.name for document in documents if document.lines is None]:
        said.append(f"Not read, being a link or not UTF-8 text: {clipped(', '.join(names))}.")
    return " ".join(said)


def _note(draft: Saved[Item], comparisons: Sequence[Comparison], passages: Passages, unread: str) -> Drift:
    if not comparisons:
        skipped = "Not checked: the architecture check skipped it."
        return Drift(about=draft.ref, verdict="not checked", warnings=(skipped,))
    conflicts = (conflict for comparison in comparisons for conflict in comparison.conflicts)
    warnings = list(dict.fromkeys(_warning(draft.record, conflict, passages) for conflict in conflicts))
    if more := warnings[CONFLICTS:]:
        warnings[CONFLICTS:] = [f"Further conflicts with the architecture: {len(more)}."]
    verdict: Literal["in conflict", "no conflict"] = "in conflict" if warnings else "no conflict"
    return Drift(about=draft.ref, verdict=verdict, unread=unread, warnings=tuple(warnings))


def _warning(draft: Item, conflict: Conflict, passages: Passages) -> str:
    reason = clipped(conflict.reason)
    quote = passages.quote(conflict.document, conflict.lines, about=f"{draft.text} {reason}")
    if quote is None:
        return f"May conflict with the architecture, but the lines cited do not exist. {reason}".strip()
    theirs = f"Conflicts with {quote.document}, line {quote.line}: “{quote.words}”"
    return f"{theirs} This says: “{clipped(draft.text)}” {reason}".strip()


drift_detector = DriftDetector()
