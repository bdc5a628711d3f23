"""Checks drafts, or a pull request, against the repositories' documents."""

from collections.abc import Sequence
from itertools import zip_longest

from pydantic import BaseModel, Field

from agents.architecture.changed_lines import ChangedLines
from agents.base import NO_KEY, Capabilities, Checker, Context, Failure, NeedsModel, NothingToDo
from agents.code.listing import left_out, listing, named
from agents.interfaces.documents import Documents
from agents.meetings.material import glossary, in_order
from agents.records import Saved
from agents.records.citation import Citation
from agents.records.drift import Drift
from agents.records.findings import Finding, Review
from agents.records.item import Item
from agents.records.minutes import Decision
from agents.records.pull import Pull
from agents.records.requirement import Requirement
from agents.records.transcript import credited
from agents.repositories.architecture_documents import Document, documents_in_force, documents_of
from agents.repositories.change import ProposedChange, nothing_to_check, proposed_change
from agents.repositories.passages import Passages
from agents.repositories.repeated_findings import finish_review
from agents.text import clipped, counted
from agents.text.credentials import masked
from agents.text.markdown import flat

QUOTES = 3
CONFLICTS = 3
NEAREST = 5
"""For each draft, the paragraphs that are sought by meaning when the documents are too long to read whole."""
NOT_FOR_GUESTS = (
    "Conflicts with one of the project's documents, which are not shown in a channel with guests."
)
NO_DOCUMENTS = "There are no ADRs in force, and no architecture document."

Drafts = Sequence[Saved[Item]]


class Conflict(BaseModel):
    document: int
    lines: list[int] = Field(description="The line or adjacent lines of that document that state its side.")
    reason: str
    row: int = Field(0, description="Only for a pull request: the row of its diff that conflicts.")


class Comparison(BaseModel):
    draft: int
    conflicts: list[Conflict] = Field(description="The most serious first. Usually empty.")


class DriftReply(BaseModel):
    comparisons: list[Comparison]


class DriftDetector(Checker[Item, Drift | Review | Finding]):
    name = "drift_detector"
    group = "architecture"
    title = "Architecture"
    produces = (Drift, Review, Finding)
    checks = (Requirement, Decision)
    also_reads = (Pull,)
    optional = True
    without_key = "not checked"
    tier = "standard"
    reply = DriftReply

    def takes(self, subject: Drafts | Pull, has: Capabilities) -> bool:
        return has.repository

    def run(self, subject: Drafts | Pull, ctx: Context) -> Sequence[Drift | Review | Finding]:
        return _check_pull(subject, ctx) if isinstance(subject, Pull) else _check_drafts(subject, ctx)

    def run_offline(self, subject: Drafts | Pull, ctx: Context) -> Sequence[Drift | Review | Finding]:
        if not isinstance(subject, Pull):
            _documents(ctx)
        elif idle := _nothing_to_compare(proposed_change(subject, ctx), _on_base(subject, ctx)):
            return idle
        raise NeedsModel(NO_KEY)


def _check_drafts(subject: Drafts, ctx: Context) -> list[Drift]:
    drafts, (documents, unmatched) = dict(enumerate(in_order(subject), 1)), _documents(ctx)
    passages = _passages(documents, [draft.record.text for draft in drafts.values()], ctx)
    unread = f"{_unread(documents, passages)} {unmatched}".strip()
    if guests := ctx.project.has_guests:
        unread = unread and "Some of the documents were not read."
    comparisons = _compare([_listed(n, draft.record) for n, draft in drafts.items()], passages, unread, ctx)
    return [
        _note(draft, [one for one in comparisons if one.draft == number], passages, unread, guests)
        for number, draft in drafts.items()
    ]


def _passages(documents: Sequence[Document], texts: Sequence[str], ctx: Context) -> Passages:
    if not (passages := Passages(documents, texts)).left_out:
        return passages
    rounds = zip_longest(*ctx.use(Documents).nearest(texts, NEAREST))
    return Passages(
        documents, texts, [(one.document.name, one.line) for some in rounds for one in some if one]
    )


def _check_pull(pull: Pull, ctx: Context) -> list[Review | Finding]:
    proposal, documents = proposed_change(pull, ctx), _on_base(pull, ctx)
    if idle := _nothing_to_compare(proposal, documents):
        return idle
    files = listing(proposal.diff)
    passages = Passages(documents, about=[f"{file.path}\n{file.diff}" for file in files])
    unread, rows = _unread(documents, passages), ChangedLines(proposal, files)
    if not (comparisons := _compare([rows.as_draft(ctx)], passages, unread, ctx)):
        raise Failure("Claude's reply left the pull request out. Retry.")
    conflicts = [conflict for one in comparisons for conflict in one.conflicts]
    changed = {file.path for file in proposal.diff}
    edited = [document.name for document in documents if document.name in changed]
    summary = f"Compared with {counted(len(documents), 'document')} on {pull.base.branch}."
    if edited:
        summary += f" It changes {named(edited)}, and was held to the wording from before that."
    warnings = [*left_out("The architecture check", proposal.diff, files), unread]
    found = []
    for conflict in conflicts:
        quote = passages.quote(conflict.document, conflict.lines, about=conflict.reason)
        if finding := quote and rows.finding(conflict.row, quote, conflict.reason):
            found.append(finding)
        else:
            warnings.append(_uncited(masked(conflict.reason)))
    verdict = Review(
        by="architecture",
        commit=pull.head,
        summary=summary,
        blockers=0,
        nits=0,
        warnings=tuple(dict.fromkeys(filter(None, warnings))),
    )
    return finish_review(verdict, found, proposal, ctx)


def _compare(drafts: Sequence[str], passages: Passages, unread: str, ctx: Context) -> list[Comparison]:
    if not passages:
        raise Failure(unread)
    reply = ctx.ask(
        DriftReply,
        documents=str(passages),
        drafts="\n".join(drafts),
        glossary=glossary(ctx),
        remarks=[flat(remark.text) for remark in ctx.step.remarks],
    )
    comparisons = [one for one in reply.comparisons if 1 <= one.draft <= len(drafts)]
    if any(one.conflicts for one in reply.comparisons if one not in comparisons):
        raise Failure("Claude reported a conflict in a draft that does not exist.")
    return comparisons


def _documents(ctx: Context) -> tuple[list[Document], str]:
    """Return the documents, and a sentence on any that the configuration names but that do not exist."""
    found, patterns = documents_in_force(ctx)
    unmatched = f"No file matches requirement_documents: {clipped(', '.join(patterns))}." if patterns else ""
    if not (documents := _not_blank(found)):
        raise Failure(unmatched) if unmatched else NothingToDo(NO_DOCUMENTS)
    return documents, unmatched


def _on_base(pull: Pull, ctx: Context) -> list[Document]:
    """Return the documents at the pull request's base commit.

    Only its own repository's count, as they are quoted to whoever can read the pull request.
    """
    return _not_blank(documents_of(pull.repository, ctx, pull.base.commit))


def _not_blank(documents: Sequence[Document]) -> list[Document]:
    return [one for one in documents if one.lines is None or "".join(one.lines).strip()]


def _nothing_to_compare(proposal: ProposedChange, documents: Sequence[Document]) -> list[Review | Finding]:
    if documents and proposal.diff:
        return []
    return nothing_to_check("architecture", proposal, "It changes nothing." if documents else NO_DOCUMENTS)


def _uncited(reason: str) -> str:
    return f"May conflict with the architecture, but the lines cited do not exist. {clipped(reason)}".strip()


def _listed(number: int, draft: Item) -> str:
    quotes = (
        f"  {'Said by ' * (not said.from_notes)}{credited(said, '?')}: {flat(said.quote)}"
        for said in draft.evidence[:QUOTES]
    )
    return "\n".join((f"Draft {number} ({draft.kind}): {flat(draft.text)}", *quotes))


def _unread(documents: Sequence[Document], passages: Passages) -> str:
    said = []
    if count := len(passages.left_out):
        said.append(f"Too much to read: {count} of {len(documents)} documents left out, wholly or in part.")
    if names := [document.name for document in documents if document.lines is None]:
        said.append(f"Not read, being a link or not UTF-8 text: {clipped(', '.join(names))}.")
    return " ".join(said)


def _note(
    draft: Saved[Item], comparisons: Sequence[Comparison], passages: Passages, unread: str, guests: bool
) -> Drift:
    if not comparisons:
        skipped = "Not checked: the architecture check skipped it."
        return Drift(about=draft.ref, verdict="not checked", warnings=(skipped,))
    if not (conflicts := [conflict for comparison in comparisons for conflict in comparison.conflicts]):
        return Drift(about=draft.ref, verdict="no conflict", unread=unread)
    if guests:
        return Drift(about=draft.ref, verdict="in conflict", unread=unread, warnings=(NOT_FOR_GUESTS,))
    found = dict(_warning(draft.record, conflict, passages) for conflict in conflicts)
    warnings = list(found)[:CONFLICTS]
    cited = tuple(dict.fromkeys(filter(None, map(found.get, warnings))))
    if more := len(found) - len(warnings):
        warnings.append(f"Further conflicts with the architecture: {more}.")
    return Drift(about=draft.ref, verdict="in conflict", unread=unread, warnings=tuple(warnings), cited=cited)


def _warning(draft: Item, conflict: Conflict, passages: Passages) -> tuple[str, Citation | None]:
    reason = clipped(conflict.reason)
    quote = passages.quote(conflict.document, conflict.lines, about=f"{draft.text} {reason}")
    if quote is None:
        return _uncited(reason), None
    document = passages.document(conflict.document)
    citation = Citation(
        repository=document.repository,
        path=document.path,
        name=document.name,
        line=quote.line,
        words=quote.words,
        url=document.link(quote.line),
        record=document.record,
    )
    theirs = f"Conflicts with {quote.document}, line {quote.line}: “{quote.words}”"
    return f"{theirs} This says: “{clipped(draft.text)}” {reason}".strip(), citation


drift_detector = DriftDetector()
