"""Renders a record as a Markdown file that people can edit. `page_reader.parse` reads it back."""

import datetime as dt
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import yaml

from agents.code.adr_status import relative_link
from agents.interfaces.memory import REPLACING, Entry
from agents.knowledge import markdown_text
from agents.knowledge.page_reader import (
    ADR_SECTIONS,
    CLOSED,
    EVIDENCE,
    LINKS,
    LISTS,
    POINTS,
    WARNINGS,
    checksum_of,
    fields_of,
    parse,
)
from agents.records import Person, Record
from agents.records.adr import NOT_DISCUSSED, Adr
from agents.records.citation import Citation
from agents.records.item import Item
from agents.records.minutes import Action, Closure, Decision, Minutes
from agents.records.publication import Publication
from agents.records.requirement import Priority, Requirement
from agents.records.transcript import Evidence, credited, masked_quotes
from agents.text import clipped, day
from agents.text.credentials import masked, masked_value

QUOTES = 3
QUOTE_LENGTH = 300
DEPRECATED, SUPERSEDED = "deprecated", "superseded"

_FOLDERS = {Requirement: "requirements", Decision: "decisions", Minutes: "minutes"}


def path_of(entry: Entry[Record]) -> str:
    """Return a record's path within the records folder.

    An ADR has none, as its name is the repository's to give.
    """
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9-]*", entry.id):
        raise ValueError(f"{entry.id!r} can't be a file's name.")
    dated = f"{entry.origin.date}-" if isinstance(entry.record, Minutes) else ""
    return f"{_FOLDERS[type(entry.record)]}/{dated}{entry.id}.md"


def status_of(entry: Entry[Record]) -> str:
    # MADR has no word for an ADR that another has only changed.
    if entry.sources(*REPLACING if isinstance(entry.record, Adr) else ["supersedes"]):
        return SUPERSEDED
    if entry.sources("revises"):
        return "revised"
    in_madr = {"draft": "proposed", "approved": "accepted", "withdrawn": DEPRECATED}
    return in_madr.get(entry.state, entry.state) if isinstance(entry.record, Adr) else entry.state


def without_credentials(entry: Entry[Record]) -> Entry[Record]:
    """Mask the credentials that an earlier release stored.

    This comes before the checksum, or it would look like an edit.
    """
    fields = {name: masked_value(value) for name, value in fields_of(entry.record).items()}
    origin = replace(entry.origin, title=masked(entry.origin.title))
    return replace(entry, record=entry.record.model_copy(update=fields), origin=origin)


def masked_publication(publication: Publication) -> Publication:
    """Mask the credentials in a publication that an earlier release stored."""
    if publication.is_masked:
        return publication
    files = (
        one.model_copy(update={"text": _masked_file(one.text), "headline": masked(one.headline)})
        for one in publication.files
    )
    return publication.model_copy(update={"files": tuple(files)})


def _masked_file(text: str) -> str:
    if (safe := masked(text)) == text:
        return text
    return re.sub(r"(?m)^checksum: .*", f"checksum: '{parse(safe).wording}'", safe, count=1)


def render(
    entry: Entry[Record],
    *,
    approver: str | None = None,
    status: str | None = None,
    items: Sequence[Entry[Record]] = (),
    repeats: Sequence[Entry[Record]] = (),
    paths: Mapping[str, str] = {},
    repository: str | None = None,
    warnings: Sequence[str] = (),
) -> str:
    """Render a record as a Markdown file.

    `items` are for minutes to list. `paths` has this file's and those it may link to, by id, in the
    `repository` that it is published to.
    """
    entry = without_credentials(entry)
    record, links = entry.record, _links(entry)

    def link(name: str) -> str:
        if name not in paths or entry.id not in paths:
            return markdown_text.line(name)
        return f"[{name}]({relative_link(paths[entry.id], paths[name])})"

    def link_to_file(adr: Citation) -> str:
        if adr.repository != repository:
            return markdown_text.line(f"{adr.label} in {adr.repository}")
        return f"[{markdown_text.line(adr.label)}]({relative_link(paths[entry.id], adr.path)})"

    related = [f"- {how.capitalize()} {', '.join(map(link, ids))}" for how, ids in links.items()]
    related += [
        f"- Supersedes {link_to_file(adr)}" for adr in (record.supersedes if isinstance(record, Adr) else ())
    ]
    listed = {
        heading: "\n".join(f"- {link(one.id)}: {_item(one)}" for one in items if one.record.plural == heading)
        for heading in LISTS
    }
    sections = {
        WARNINGS: markdown_text.bullets(list(map(masked, warnings))),
        POINTS: markdown_text.bullets(record.points) if isinstance(record, Minutes) else "",
        **listed,
        CLOSED: markdown_text.bullets([line for one in items for line in _closed(one)]),
        EVIDENCE: "\n\n".join(_quotes(entry, repeats)),
        LINKS: "\n".join(related),
    }
    front = {
        "id": entry.id,
        "kind": record.kind,
        "status": status or status_of(entry),
        **_front_matter_of_kind(entry),
        "meeting": entry.origin.id,
        "from_notes": record.rests_on_notes,
        "date": entry.origin.date,
        "approved_by": approver and clipped(approver),
        "approved_on": entry.approval and dt.datetime.fromtimestamp(entry.approval.at, dt.UTC).date(),
        **{how.replace(" ", "_"): ids for how, ids in links.items()},
        "revision": entry.ref.hash,
        "checksum": checksum_of(fields_of(record)),
    }
    stated = {key: value for key, value in front.items() if value}
    head = yaml.safe_dump(stated, sort_keys=False, allow_unicode=True, width=1000)
    rest = (f"## {heading}\n\n{text}" for heading, text in sections.items() if text)
    return "\n\n".join(filter(None, (f"---\n{head}---", *_own_words(entry), *rest))) + "\n"


def _front_matter_of_kind(entry: Entry[Record]) -> dict[str, object]:
    match record := entry.record:
        case Requirement():
            classified = note.level if (note := entry.note(Priority)) and not record.priority else None
            return {
                "type": record.type,
                "priority": record.priority or classified,
                "classified_as": classified,
            }
        case Decision():
            return {"architectural": record.architectural}
        case Adr():
            return {"decision-makers": [clipped(name) for name in record.deciders]}
        case Minutes():
            return {"speakers": [clipped(name) for name in record.speakers]}
    raise ValueError(f"{record.plural} have no files.")


def _own_words(entry: Entry[Record]) -> Iterator[str]:
    match record := entry.record:
        case Adr():
            yield f"# {markdown_text.line(record.title)}"
            for name, heading in ADR_SECTIONS.items():
                yield f"## {heading}\n\n{_discussed(getattr(record, name))}"
        case Minutes():
            yield f"# {markdown_text.line(entry.origin.title)}, {day(entry.origin.date)}"
            yield markdown_text.paragraphs(record.summary)
        case Item():
            yield f"# {entry.id}"
            yield markdown_text.paragraphs(record.text)


def _discussed(value: str | tuple[str, ...] | None) -> str:
    if isinstance(value, tuple):
        return markdown_text.bullets(value) or NOT_DISCUSSED
    if value == NOT_DISCUSSED:
        # With its full stop escaped, it is someone's words and not the mark of an empty section.
        return NOT_DISCUSSED.replace(".", "\\.")
    return markdown_text.paragraphs(value) if value else NOT_DISCUSSED


def _links(entry: Entry[Record]) -> dict[str, list[str]]:
    links = {
        "built on": entry.targets("built on"),
        **{relation: entry.targets(relation) for relation in (*REPLACING, "repeats")},
        "revised by": entry.sources("revises"),
        "superseded by": entry.sources("supersedes"),
        "said again as": entry.sources("repeats"),
    }
    return {how: ids for how, ids in links.items() if ids}


def _item(entry: Entry[Record]) -> str:
    card = entry.record.card()
    facts = [f"{label}: {value.name if isinstance(value, Person) else value}." for label, value in card.facts]
    facts += [f"Repeats {name}." for name in entry.targets("repeats")]
    facts += ["Done."] * (entry.closed and isinstance(entry.record, Action))
    return markdown_text.line(" ".join(masked(" ".join((card.text, *facts))).split()))


def _closed(entry: Entry[Record]) -> list[str]:
    """Return a line for each item that the entry closes. It goes by the link, which a private item loses."""
    if not isinstance(closure := entry.record, Closure):
        return []
    return [f"Closes {name}: {masked(closure.text)}" for name in entry.targets("closes")]


def _quotes(entry: Entry[Record], repeats: Sequence[Entry[Record]]) -> Iterator[str]:
    evidence = masked_quotes(entry.record.evidence)
    # There are at least as many lines as the last one cited, so this is at most half of what was said.
    most = min(QUOTES, max(1, max((one.line for one in evidence), default=0) // 2))
    if isinstance(entry.record, Decision):
        yield from (f"> {markdown_text.line(masked(figure))}" for figure in entry.record.grounds)
    yield from map(_quote, sorted(evidence[:most], key=lambda one: one.line))
    for repeat in repeats[-QUOTES:]:
        for one in repeat.record.evidence[:1]:
            yield _quote(one, f", in {repeat.origin.id} on {day(repeat.origin.date)}")


def quoted(evidence: Evidence) -> str:
    """Return how its line in a file begins."""
    return "> " + markdown_text.line(f"“{clipped(masked(evidence.quote), QUOTE_LENGTH)}”")


def _quote(evidence: Evidence, where: str = "") -> str:
    when = f"line {evidence.line}" if evidence.start is None else dt.timedelta(seconds=int(evidence.start))
    return f"{quoted(evidence)} {markdown_text.line(f'— {credited(evidence)}, {when}{where}')}"
