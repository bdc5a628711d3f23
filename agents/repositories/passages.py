"""Picks the passages of documents that fit in one request, numbered so that a model can cite them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from agents.records import short_hash
from agents.repositories.architecture_documents import Document
from agents.text import clipped
from agents.text.markdown import flat
from agents.text.relevance import closest_first

ROOM = 60_000
PASSAGE = 6_000
"""The most characters in a passage. Most ADRs fit in one, and so are shown whole or not at all."""
QUOTE = 300


@dataclass(frozen=True)
class Quote:
    document: str
    line: int
    words: str
    marks: tuple[str, ...]
    """A hash of each line that was cited, which stays the same when the line moves."""


class Passages:
    def __init__(self, documents: Sequence[Document], about: Sequence[str]) -> None:
        passages = [(document, rows) for document in documents for rows in _cut(document)]
        texts = [f"{document.name}\n{_numbered(rows)}" for document, rows in passages]
        chosen: dict[Document, dict[int, str]] = {document: {} for document in documents}
        room, cut_short = ROOM, set()
        for position in closest_first(texts, about):
            document, rows = passages[position]
            if len(texts[position]) <= room:
                room -= len(texts[position])
                chosen[document] |= rows
            else:
                cut_short.add(document)
        self._shown = dict(enumerate((one for one in chosen.items() if one[1]), 1))
        self.left_out = [document.name for document in documents if document in cut_short]
        """The documents that were left out, wholly or in part, for want of room."""

    def __bool__(self) -> bool:
        return bool(self._shown)

    def __str__(self) -> str:
        return "\n\n".join(
            f"Document {number}: {flat(document.name)}\n{_numbered(rows)}"
            for number, (document, rows) in self._shown.items()
        )

    def quote(self, number: int, lines: Sequence[int], about: str) -> Quote | None:
        """Return the first of the lines that was shown, with any cited lines that run on from it."""
        document, rows = self._shown.get(number, (None, {}))
        cited = [n for n in lines if n in rows]
        if not (document and cited):
            return None
        first = last = cited[0]
        while first - 1 in cited:
            first -= 1
        while last + 1 in cited:
            last += 1
        words = " ".join(rows[n].strip() for n in range(first, last + 1))
        if len(words) > QUOTE:
            # Many editors keep a whole paragraph on one line.
            sentences = re.split(r"(?<=[.!?])\s+", words)
            words = sentences[closest_first(sentences, [about])[0]]
        marks = tuple(short_hash([document.name, rows[n].split()]) for n in range(first, last + 1))
        return Quote(document.name, first, clipped(words, QUOTE), marks)


def _cut(document: Document) -> Iterator[dict[int, str]]:
    rows: dict[int, str] = {}
    size = 0
    for n, line in enumerate(document.lines or (), 1):
        if rows and size + len(line) > PASSAGE:
            yield rows
            rows, size = {}, 0
        if line.strip():
            rows[n] = line
            size += len(line)
    if rows:
        yield rows


def _numbered(rows: dict[int, str]) -> str:
    return "\n".join(f"[{n}] {flat(rows[n])}" for n in sorted(rows))
