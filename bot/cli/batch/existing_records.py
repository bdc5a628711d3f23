"""Reads the records in a folder, as people have edited them, for new meetings to be compared with."""

import datetime as dt
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from pydantic import ValidationError

from agents.interfaces.memory import Entry, Link, Origin
from agents.knowledge import markdown_text
from agents.knowledge.page_reader import CLOSED, ON_MERGE, Page, Unreadable, parse
from agents.records import Person, Record, Ref, Relation
from agents.records.item import MAX_STATEMENT
from agents.records.minutes import Action, Decision, Minutes, Question
from agents.records.requirement import Requirement

LINKS: dict[str, tuple[Relation, bool]] = {
    # For each phrase in a record's file: the relation, and whether it runs from that record.
    "repeats": ("repeats", True),
    "revises": ("revises", True),
    "supersedes": ("supersedes", True),
    "revised by": ("revises", False),
    "superseded by": ("supersedes", False),
}

_FOLDERS = ("requirements", "decisions", "minutes")


def files_in(folder: Path) -> list[Path]:
    return [path for name in _FOLDERS for path in sorted((folder / name).glob("*.md"))]


def read(folder: Path, say: Callable[[str], None]) -> list[Entry[Record]]:
    """Return the approved records in date order. A file that can't be read is reported, and left out."""
    found: dict[str, Entry[Record]] = {}
    for path in files_in(folder):
        try:
            found |= {entry.id: entry for entry in _entries(path.read_text("utf-8-sig"))}
        except ValidationError as error:
            say(f"{path} is left out of the comparison: its {error.errors()[0]['loc'][0]} is not valid.")
        except (Unreadable, UnicodeDecodeError) as why:
            say(f"{path} is left out of the comparison: {why}.")
    # The other end of a link may have been dropped in review.
    links = [
        one for entry in found.values() for one in entry.links if one.source in found and one.target in found
    ]
    return [
        replace(entry, links=tuple(link for link in links if entry.id in (link.source, link.target)))
        for entry in sorted(found.values(), key=lambda entry: entry.origin.date)
    ]


def _entries(text: str) -> Iterator[Entry[Record]]:
    page = parse(text)
    if page.status.casefold() not in ("approved", ON_MERGE):
        return
    origin = _origin(page)

    def entry(id: str, record: Record, *links: Link) -> Entry[Record]:
        return Entry(Ref(id=id, hash=""), record, "approved", origin, links=links)

    if page.kind is Minutes:
        done = (one for one in _listed(text, Action.plural) if one[1].endswith(". Done."))
        closed = (Link(page.id, "closes", id) for id, _ in (*_listed(text, CLOSED), *done))
        yield entry(page.id, Minutes(**page.fields), *closed)
        for id, words in _listed(text, Action.plural):
            repeated = (Link(id, "repeats", other) for other in re.findall(r" Repeats (\S+)\.", words))
            yield entry(id, _action(words), *repeated)
        for id, words in _listed(text, Question.plural):
            yield entry(id, Question(text=words[:MAX_STATEMENT]))
    elif page.kind in (Requirement, Decision):
        yield entry(page.id, page.kind(**page.fields), *_links(page))


def _origin(page: Page) -> Origin:
    try:
        date = dt.date.fromisoformat(str(page.front.get("date"))[:10])
    except ValueError:
        raise Unreadable("the date in its front matter is not like 2026-03-04") from None
    meeting = str(page.front.get("meeting", page.id))
    return Origin(meeting, meeting, date, run=0)


def _links(page: Page) -> Iterator[Link]:
    for how, (relation, outgoing) in LINKS.items():
        named = page.front.get(how.replace(" ", "_"), [])
        for other in map(str, named if isinstance(named, list) else [named]):
            yield Link(page.id, relation, other) if outgoing else Link(other, relation, page.id)


def _listed(text: str, heading: str) -> Iterator[tuple[str, str]]:
    """Yield the id and the words of each point in one of the minutes' lists."""
    for section in markdown_text.sections(text):
        if section.heading.casefold() == heading.casefold():
            for point in section.points:
                if found := re.match(r"(?:Closes )?([A-Z]+-[\w-]+): (.+)", point):
                    yield found[1], found[2]


def _action(words: str) -> Action:
    text, _, facts = words.partition(" Owner: ")
    owner = re.split(r"\.(?: Due: | Repeats | Done\.|$)", facts)[0]
    due = re.search(r"Due: \w+ (\d+ \w+ \d{4})", facts)
    return Action(
        text=text[:MAX_STATEMENT],
        owner=Person(name=owner) if owner not in ("", "nobody named") else None,
        due_said=due[1] if due else None,
    )
