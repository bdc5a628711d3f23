"""Writes the whole index in someone's checkout, for records that were merged without their part of it."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from agents.code.documents import indexed_meeting, is_adr
from agents.interfaces.memory import REPLACING
from agents.knowledge.page_reader import Page
from agents.knowledge.record_index import FOLDER, index_of, pages_in


def write_index(root: Path, folder: str) -> int:
    """Write a file for each meeting with records in force, remove the others, and return how many it has."""
    paths = (path for path in _markdown_under(root) if path.startswith(f"{folder}/") or is_adr(path))
    meetings: defaultdict[str, dict[str, Page]] = defaultdict(dict)
    pages = pages_in({path: _read(root / path) for path in paths})
    # Without Slack, nothing changes the status in the file of a record that is replaced.
    replaced = {str(name) for page in pages.values() for how in REPLACING for name in page.front.get(how, ())}
    for path, page in pages.items():
        meeting = str(page.front.get("meeting"))
        if page.id not in replaced and re.fullmatch(r"[A-Z]+-[\w-]+", meeting):
            meetings[meeting][path] = page
    parts = (index_of(folder, meeting, theirs) for meeting, theirs in meetings.items())
    wanted = {root / path: text for path, text in parts if text}
    for file in (root / folder / FOLDER).glob("*.md"):
        if indexed_meeting(_read(file)):
            file.unlink()
    for file, text in wanted.items():
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(text.encode())
    return len(wanted)


def _markdown_under(root: Path) -> Iterator[str]:
    for folder, inner, names in os.walk(root):
        inner[:] = [name for name in inner if not name.startswith(".")]
        yield from (Path(folder, name).relative_to(root).as_posix() for name in names if name.endswith(".md"))


def _read(file: Path) -> str:
    return file.read_text("utf-8-sig", "replace") if file.is_file() else ""
