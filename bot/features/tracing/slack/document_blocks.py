"""Draws the team's own documents as parts of `why`."""

from collections.abc import Iterator, Sequence

from agents.code.documents import adr_label
from agents.interfaces.documents import Excerpt, TeamDocument
from agents.records import Cite
from agents.records.citation import Citation
from agents.records.drift import Drift
from agents.records.minutes import Decision
from agents.reports.work import AnyEntry
from agents.text import clipped, day
from bot.service import Service
from bot.slack import blocks as b
from bot.slack.blocks import Block, Message

MAX_QUOTES, MAX_QUOTE = 3, 300
_WHY = ("context", "decision")
"""The words by which Nygard's format and MADR head the problem and the choice."""


def conflicts(service: Service, entry: AnyEntry) -> Iterator[Block]:
    """Yield a line for each document that a record superseded, or was approved in conflict with."""
    superseded = entry.record.supersedes if isinstance(entry.record, Decision) else ()
    leads = dict.fromkeys(superseded, "Supersedes " if entry.state == "approved" else "It had superseded ")
    for one in drift.cited if (drift := entry.note(Drift)) else ():
        if one.file not in (adr.file for adr in superseded) and _is_shown(service, one):
            leads[one] = "⚠️ Approved in conflict with "
    for one in leads if leads and service.documents.shown else ():
        yield from (b.words(leads[one]), _link(one.cite), b.words(f": “{clipped(one.words, 150)}”\n"))


def _is_shown(service: Service, cited: Citation) -> bool:
    """Return False for one of our own ADRs that this channel may not see, or that has since given way."""
    adr = service.memory.entry(cited.record) if cited.record else None
    return not cited.record or bool(adr and adr.current and not adr.stale)


def draw(service: Service, document: TeamDocument) -> Message:
    """Draw a document that no meeting is behind: what it says, and what has become of it."""
    title = b.clip(f"Why {adr_label(document.path) if document.kind == 'ADR' else document.name}", 150)
    name = _link(Cite(id=document.name, label=document.name, url=document.url))
    about = (f"the team's own {document.kind}", document.status and clipped(document.status, 100))
    heading = b.words("".join(f"  ·  {one}" for one in about if one) + f"\n{document.title}".rstrip())
    quotes = [
        b.quote(b.words(f"“{b.clip(one.text, MAX_QUOTE)}” — "), _link(one.cite, f"line {one.line}"))
        for one in _gist(service.documents.excerpts(document))
    ]
    return Message(title, [b.header(title), b.rich(b.paragraph(name, heading), *quotes), _fate(document)])


def _gist(excerpts: Sequence[Excerpt]) -> list[Excerpt]:
    """Return the first paragraph of each section on the problem and the choice, or else the longest few."""
    sections: dict[str, Excerpt] = {}
    for one in excerpts:
        _, *section = one.heading.casefold().split(" › ")
        if len(section) == 1 and any(word in section[0] for word in _WHY):
            sections.setdefault(one.heading, one)
    longest = sorted(excerpts, key=lambda one: -len(one.text))
    return sorted([*sections.values()][:MAX_QUOTES] or longest[:MAX_QUOTES], key=lambda one: one.line)


def _fate(document: TeamDocument) -> Block:
    if not (decision := document.superseded_by):
        fate = (
            "Its status says that it no longer holds."
            if document.retired
            else "No decision here supersedes it."
        )
        return b.rich(b.paragraph(b.words(fate, "bold")))
    said = f" ({day(decision.date)}): {clipped(decision.record.text, MAX_QUOTE)}\n"
    unmarked = "" if document.retired else "Its file does not say so yet. "
    after = b.words(f"{said}{unmarked}To trace that: /countersign why {decision.id}")
    return b.rich(b.paragraph(b.words(f"⚠️ Superseded by {decision.id}", "bold"), after))


def _link(cite: Cite, label: str | None = None) -> Block:
    label = b.clip(label or cite.label, 200)
    return b.link(cite.url, label) if cite.url else b.words(label)
