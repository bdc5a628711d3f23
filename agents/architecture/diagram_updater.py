"""Brings a Mermaid diagram into line with an approved ADR."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pydantic import BaseModel, Field

from agents.architecture.diagrams import diagrams_in, replaced, tidied, why_refused
from agents.base import Agent, Capabilities, Context, Failure, NothingToDo
from agents.code.documents import is_architecture_document, is_mermaid_file
from agents.records import Ask, short_hash
from agents.records.adr import Adr
from agents.records.diagram import DiagramChange
from agents.text import clipped
from agents.text.markdown import fenced, flat
from agents.text.relevance import closest_first

ROOM = 24_000
"""The most characters of diagrams. The model may have to write them all out again."""
LARGE_SHARE = 0.3
"""The share of a diagram's lines that can be removed or rewritten without a warning."""


class Redrawn(BaseModel):
    diagram: int
    reason: str
    mermaid: str = Field(description="The whole new diagram, with no fence around it.")


class DiagramReply(BaseModel):
    changes: list[Redrawn] = Field(description="Empty for no change.")


@dataclass(frozen=True)
class _Found:
    repository: str
    path: str
    position: int
    source: str
    file: str


class DiagramUpdater(Agent[Adr, DiagramChange]):
    name = "diagram_updater"
    group = "architecture"
    title = "Diagram"
    produces = (DiagramChange,)
    tier = "standard"
    reply = DiagramReply
    without_key = "refuses"
    optional = True

    def takes(self, subject: Adr, has: Capabilities) -> bool:
        return has.repository

    def run(self, subject: Adr, ctx: Context) -> Sequence[DiagramChange]:
        shown = dict(enumerate(_closest(_diagrams(ctx), subject), 1))
        reply = ctx.ask(
            DiagramReply,
            adr=[flat(line) for line in subject.document().split("\n") if line],
            diagrams=[(n, flat(f"{d.path} in {d.repository}"), fenced(d.source)) for n, d in shown.items()],
            remarks=[flat(remark.text) for remark in ctx.step.remarks],
        )
        if any(redrawn.diagram not in shown for redrawn in reply.changes):
            raise Failure("Claude changed a diagram that does not exist.")
        changes = (_change(shown[redrawn.diagram], redrawn, subject, ctx) for redrawn in reply.changes)
        return [change for change in changes if change.after != change.before]

    def run_offline(self, subject: Adr, ctx: Context) -> Sequence[DiagramChange] | Ask:
        _diagrams(ctx)
        return super().run_offline(subject, ctx)


def with_change(change: DiagramChange, text: str) -> str:
    """Return the file with the change made, wherever in it the diagram has moved to."""
    diagrams = diagrams_in(change.path, text)
    for diagram in (*diagrams[change.position : change.position + 1], *diagrams):
        if diagram.source == change.after:
            return text
        if diagram.source == change.before:
            _require_utf8(change.path, text)
            return replaced(text, diagram, change.after)
    raise Failure(
        f"The diagram in {change.path} has changed or gone since this was drafted, so nothing was pushed. "
        "Withdraw this, then Redo the Diagram step."
    )


def _diagrams(ctx: Context) -> list[_Found]:
    found = [
        one
        for name in ctx.project.repositories
        if ctx.project.takes_meeting_text(name)
        for one in _read(name, ctx)
    ]
    if not found:
        raise NothingToDo("There is no Mermaid diagram in a repository that takes meeting text.")
    return found


def _read(name: str, ctx: Context) -> Iterator[_Found]:
    repository = ctx.project.repository(name)
    commit = repository.latest().commit
    for path in repository.files(commit):
        if is_architecture_document(path) or is_mermaid_file(path):
            text = repository.read(commit, path) or ""
            for position, diagram in enumerate(diagrams_in(path, text)):
                yield _Found(name, path, position, diagram.source, text)


def _closest(diagrams: Sequence[_Found], adr: Adr) -> list[_Found]:
    chosen, room = [], ROOM
    for position in closest_first([one.source for one in diagrams], [f"{adr.title} {adr.outcome}"]):
        if len(diagrams[position].source) <= room:
            room -= len(diagrams[position].source)
            chosen.append(position)
    if not chosen:
        raise Failure(f"The diagram in {diagrams[0].path} is too large to redraw: over {ROOM:,} characters.")
    return [diagrams[position] for position in sorted(chosen)]


def _change(old: _Found, redrawn: Redrawn, adr: Adr, ctx: Context) -> DiagramChange:
    after, key = tidied(redrawn.mermaid), f"{old.repository}:{old.path}:{old.position}"
    if why := why_refused(old.source, after):
        raise Failure(f"Claude's new diagram for {old.path} was refused, because it {why}.")
    _require_utf8(old.path, old.file)
    # Two installations may share a repository, and each has an ARC-001.
    suffix = short_hash([ctx.run.origin.title, key])[:6]
    return DiagramChange(
        key=key,
        repository=old.repository,
        path=old.path,
        position=old.position,
        before=old.source,
        after=after,
        reason=clipped(redrawn.reason, 300),
        adr=ctx.step.source.id,
        title=clipped(adr.title, 120),
        branch=f"countersign/diagram-{ctx.step.source.id.lower()}-{suffix}",
        thread=ctx.run.thread_url(),
        evidence=adr.evidence[:1],
        warnings=_removal_warning(old.source, after),
    )


def _removal_warning(before: str, after: str) -> tuple[str, ...]:
    old, new = (Counter(filter(None, map(str.strip, source.split("\n")))) for source in (before, after))
    lost = (old - new).total()
    much = lost > max(1, LARGE_SHARE * old.total())
    return (f"It removes or rewrites {lost} of the diagram's {old.total()} lines.",) if much else ()


def _require_utf8(path: str, text: str) -> None:
    """Refuse a file that is not UTF-8.

    Bytes that could not be read would be written back as replacement characters.
    """
    if "\ufffd" in text:
        raise Failure(f"{path} is not UTF-8, so changing it would damage it. Save it as UTF-8, then retry.")


diagram_updater = DiagramUpdater()
