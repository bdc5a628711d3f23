"""Renders the index of the records in force, from their files.

Each meeting has a file of its own in the index. Two meetings' pull requests therefore never conflict, and
publishing one meeting reads and writes nothing of the others.
"""

import datetime as dt
import posixpath
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from agents.code.adr_status import relative_link
from agents.code.documents import INDEX_HEADING
from agents.knowledge import markdown_text
from agents.knowledge.page_reader import ON_MERGE, Page, Unreadable, parse
from agents.records.adr import Adr
from agents.records.minutes import Decision
from agents.records.publication import Publication
from agents.records.requirement import Requirement
from agents.text import day

FOLDER = "index"
_LISTED = (Decision, Adr, Requirement)
_IN_FORCE = ("approved", "accepted", ON_MERGE)


class Index(NamedTuple):
    """One meeting's file in the index."""

    path: str
    text: str | None
    """None if nothing of the meeting is in force, so that it has no file."""


def index_of(folder: str, meeting: str, pages: Mapping[str, Page]) -> Index:
    """Return a meeting's part of the index. `pages` are its files, by their paths in the repository."""
    path = posixpath.join(folder, FOLDER, f"{meeting}.md")
    listed = [
        (file, page)
        for kind in _LISTED
        for file, page in sorted(pages.items(), key=lambda pair: (len(pair[1].id), pair[1].id))
        if page.kind is kind and page.status in _IN_FORCE
    ]
    if not listed:
        return Index(path, None)
    lines = "".join(_line(path, file, page) for file, page in listed)
    return Index(path, f"{INDEX_HEADING}{meeting}{_held(listed[0][1])}\n\n{lines}")


def pages_in(texts: Mapping[str, str]) -> dict[str, Page]:
    """Return those of the files that hold a record, by path."""
    pages = {}
    for path, text in texts.items():
        with suppress(Unreadable):
            pages[path] = parse(text)
    return pages


def index_in_data_folder(publication: Publication) -> Index:
    return index_of("", publication.meeting, pages_in({file.path: file.text for file in publication.files}))


def _held(page: Page) -> str:
    try:
        return f", {day(dt.date.fromisoformat(str(page.front.get('date'))[:10]))}"
    except ValueError:
        return ""


def _line(index: str, file: str, page: Page) -> str:
    number = re.search(r"\d+", posixpath.basename(file)) if page.kind is Adr else None
    name = markdown_text.line(f"ADR-{int(number[0]):04}" if number else page.id)
    priority = page.front.get("priority") if page.kind is Requirement else None
    title = page.fields["title" if page.kind is Adr else "text"] + (f" ({priority})" if priority else "")
    return f"- [{name}]({relative_link(index, file)}): {markdown_text.line(' '.join(title.split()))}\n"
