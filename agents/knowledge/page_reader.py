"""Reads a record's file back, however an editor or a formatter has saved it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import yaml

from agents.knowledge import markdown_text
from agents.knowledge.markdown_text import Section
from agents.records import Editable, Record, short_hash
from agents.records.adr import NOT_DISCUSSED, Adr
from agents.records.minutes import Decision, Minutes
from agents.records.requirement import Requirement

KINDS: tuple[type[Record], ...] = (Requirement, Decision, Adr, Minutes)
"""The kinds that have a file."""

ADR_SECTIONS = {
    name: mark.label
    for name, field in Adr.model_fields.items()
    for mark in field.metadata
    if isinstance(mark, Editable) and name != "title"
}
POINTS, EVIDENCE, LINKS, WARNINGS = "Key points", "Evidence", "Links", "Check before approving"
LISTS = ("Decisions", "Requirements", "Actions", "Open questions")
CLOSED = "Done and answered"
ON_MERGE = "approved on merge"
"""The status in a file that was drafted without Slack."""

_FRONT = re.compile(r"(?s)\s*---[ \t]*\n(.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|$)")
_HEADINGS = {
    heading.casefold(): heading
    for heading in (*ADR_SECTIONS.values(), POINTS, EVIDENCE, LINKS, WARNINGS, *LISTS, CLOSED)
} | {"context and problem statement": ADR_SECTIONS["context"]}
_KEYS = (
    *("id", "kind", "status", "meeting", "date", "approved_by", "approved_on", "revision", "checksum"),
    *("built_on", "revises", "supersedes", "repeats", "revised_by", "superseded_by", "said_again_as"),
    "from_notes",
)
_KEYS_OF: dict[type[Record], tuple[str, ...]] = {
    Requirement: ("type", "priority", "classified_as"),
    Decision: ("architectural",),
    Adr: ("decision-makers",),
    Minutes: ("speakers",),
}
"""The keys that the bot writes in front matter for each kind, besides `_KEYS`."""


class Unreadable(ValueError):
    """A file can't be read as a record. The message says why, in words that follow the file's name."""


@dataclass(frozen=True)
class Source:
    """A section that holds an editable field."""

    markdown: str
    reading: str
    """A hash of its plain text."""


@dataclass(frozen=True)
class Page:
    id: str
    kind: type[Record]
    revision: str
    checksum: str
    """The checksum of its editable fields when it was written."""
    status: str
    fields: dict[str, Any]
    """The fields that people may edit, as `Record.edited` takes them."""
    frame: str
    """A hash of all else that it says of the record, but for which revision this is and who approved it."""
    front: dict[str, Any]
    additions: str
    """The sections that people have added, as they wrote them."""
    added_keys: tuple[tuple[yaml.Node, yaml.Node], ...]
    """The front matter that people have added. As nodes, it keeps its types and its quoting."""
    sources: dict[str, Source]
    """The editable sections, by heading. The title's is under the empty string."""

    @property
    def stamp(self) -> str:
        """Which of the bot's writings it began as."""
        return f"{self.revision} {self.checksum}"

    @property
    def wording(self) -> str:
        return checksum_of(self.fields)

    @property
    def gist(self) -> str:
        """The same for two files that say the same."""
        return short_hash([self.id, self.status, self.wording, self.frame])

    def changes(self, record: Record) -> dict[str, Any]:
        return {
            name: value
            for name, value in self.fields.items()
            if _normalised(value) != _normalised(getattr(record, name))
        }


def fields_of(record: Record) -> dict[str, Any]:
    fields = type(record).model_fields.items()
    editable = (name for name, field in fields if any(isinstance(mark, Editable) for mark in field.metadata))
    return {name: getattr(record, name) for name in editable}


def checksum_of(fields: Mapping[str, Any]) -> str:
    """Return a hash that rewrapping leaves as it is."""
    return short_hash({name: _normalised(value) for name, value in fields.items()})[:10]


def parse(text: str) -> Page:
    front, pairs, body = _split(text)
    name, named_kind, revision = (_word(front, key) for key in ("id", "kind", "revision"))
    kind = next((kind for kind in KINDS if kind.kind.casefold() == named_kind.casefold()), None)
    if not (name and kind and revision):
        raise Unreadable("its front matter needs the id, kind and revision that it was written with")
    lead, parts, additions = _parts(body)
    ours = [_normalised(parts[name].text) for name in (EVIDENCE, LINKS, *LISTS, CLOSED) if name in parts]
    frame = short_hash([_word(front, "date")[:10], _normalised(lead.heading), ours])
    fields = _fields(kind, front, lead, parts)
    checksum, status = _word(front, "checksum"), _word(front, "status")
    keys = tuple(pair for pair in pairs if pair[0].value not in (*_KEYS, *_KEYS_OF[kind]))
    editable = {heading: parts[heading] for heading in (POINTS, *ADR_SECTIONS.values()) if heading in parts}
    sources = {heading: _source(section, body) for heading, section in ({"": lead} | editable).items()}
    return Page(name, kind, revision, checksum, status, fields, frame, front, additions, keys, sources)


def _source(section: Section, body: str) -> Source:
    markdown = "\n".join(body.split("\n")[section.start : section.end]).strip("\n")
    return Source(markdown, short_hash([_normalised(section.heading), _normalised(section.points)]))


def _split(text: str) -> tuple[dict[str, Any], list[tuple[yaml.Node, yaml.Node]], str]:
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    if re.search(r"(?m)^(<{7}|>{7}) ", text):
        raise Unreadable("it has the markers of a merge conflict in it")
    if not (found := _FRONT.match(text)):
        raise Unreadable("it does not begin with front matter between two lines of ---")
    try:
        # This loader makes every value a string, quoted or not.
        front = yaml.load(found[1], yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        front = None
    if not isinstance(front, dict):
        raise Unreadable("its front matter is not valid YAML")
    mapping = yaml.compose(f"{found[1]}\n", yaml.SafeLoader)
    assert mapping
    return front, mapping.value, text[found.end() :]


def _word(front: dict[str, Any], key: str) -> str:
    value = front.get(key, "")
    if not isinstance(value, str):
        raise Unreadable(f"the {key} in its front matter is not a single value")
    return "" if value in ("null", "~") else value.strip()


def _parts(body: str) -> tuple[Section, dict[str, Section], str]:
    """Return the title with what follows it, our sections, and the source of those that people have added."""
    sections, lines = markdown_text.sections(body), body.split("\n")
    ends = [*(section.start for section in sections[1:]), len(lines)]
    lead, parts, added = sections[0], {}, []
    lead.end = ends[0]
    current: Section | None = lead
    for section, end in zip(sections[1:], ends[1:], strict=True):
        if section.level == 1 and current is sections[0]:
            section.blocks[:0] = lead.blocks
            lead = current = section
        elif heading := _HEADINGS.get(" ".join(section.heading.casefold().split())):
            if heading in parts:
                raise Unreadable(f"it has two sections called {heading}")
            parts[heading] = current = section
        elif current and section.level > max(current.level, 2):
            current.blocks += [
                *markdown_text.sections(markdown_text.line(section.heading))[0].blocks,
                *section.blocks,
            ]
        else:
            current = None
            added += lines[section.start : end]
        if current:
            current.end = end
    return lead, parts, "\n".join(added).strip()


def _fields(
    kind: type[Record], front: dict[str, Any], lead: Section, parts: dict[str, Section]
) -> dict[str, Any]:
    if kind is Minutes:
        return {"summary": lead.text, "points": parts[POINTS].points if POINTS in parts else ()}
    if kind is Adr:
        if not lead.level:
            raise Unreadable("it has no title")
        return {"title": lead.heading} | {name: _adr_field(name, parts) for name in ADR_SECTIONS}
    if kind is Decision:
        return {"text": lead.text, "architectural": _word(front, "architectural").lower() in ("true", "yes")}
    priority = _word(front, "priority").upper()
    overruled = priority if priority and priority != _word(front, "classified_as") else None
    return {"text": lead.text, "type": _word(front, "type").lower(), "priority": overruled}


def _adr_field(name: str, parts: dict[str, Section]) -> str | tuple[str, ...] | None:
    field, section = Adr.model_fields[name], parts.get(ADR_SECTIONS[name])
    if section is None:
        # It may only have been renamed, so this is no word that the field should be emptied.
        raise Unreadable(f"it has no section called {ADR_SECTIONS[name]}")
    if not section.blocks or section.reads(NOT_DISCUSSED):
        return "" if field.is_required() else field.default
    return section.points if field.default == () else section.text


def _normalised(value: object) -> object:
    if isinstance(value, tuple):
        return [even for point in value if (even := _normalised(point))]
    text = " ".join(str(value or "").split())
    return "" if text == NOT_DISCUSSED else text
