"""Picks the passages of documents that fit in one request, numbered so that a model can cite them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from agents.code.paragraphs import paragraphs
from agents.records import short_hash
from agents.repositories.architecture_documents import Document
from agents.text import clipped
from agents.text.markdown import flat
from agents.text.relevance import closest_first

ROOM = 60_000
WHOLE = 6_000
"""The most characters in a document that is shown whole or not at all, as most ADRs are."""
PASSAGE = 1_000
"""Characters in a passage of a longer one. They are few, so that there is room for one on every draft."""
QUOTE = 300


@dataclass(frozen=True)
class Quote:
    document: str
    line: int
    words: str
    marks: tuple[str, ...]
    """A hash of each line that was cited, which stays the same when the line moves."""


class Passages:
    def __init__(
        self, documents: Sequence[Document], about: Sequence[str], near: Sequence[tuple[str, int]] = ()
    ) -> None:
        """`near` has lines, by document's name, that are close in meaning to `about`, the closest first."""
        passages = [(document, rows) for document in documents for rows in _cut(document)]
        texts = [f"{document.name}\n{_numbered(rows)}" for document, rows in passages]
        chosen: dict[str, dict[int, str]] = {document.name: {} for document in documents}
        room, cut_short = ROOM, set()
        holding = {(one.name, n): at for at, (one, rows) in enumerate(passages) for n in rows}
        by_meaning = [holding[line] for line in near if line in holding]
        turns = zip_longest(by_meaning, closest_first(texts, about))
        for position in dict.fromkeys(one for turn in turns for one in turn if one is not None):
            document, rows = passages[position]
            shown = chosen[document.name]
            new = {n: row for n, row in rows.items() if n not in shown}
            size = 1 + len(_numbered(new) if shown else texts[position])
            if size <= room:
                room -= size
                shown |= new
            else:
                cut_short.add(document.name)
        self._shown = dict(enumerate(((one, chosen[one.name]) for one in documents if chosen[one.name]), 1))
        self.left_out = [document.name for document in documents if document.name in cut_short]
        """The documents that were left out, wholly or in part, for want of room."""

    def __bool__(self) -> bool:
        return bool(self._shown)

    def __str__(self) -> str:
        return "\n\n".join(
            f"Document {number}: {flat(document.name)}\n{_numbered(rows)}"
            for number, (document, rows) in self._shown.items()
        )

    def document(self, number: int) -> Document:
        return self._shown[number][0]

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
    """Yield a document's passages, each with the headings that it is under."""
    lines = document.lines or ()
    if sum(map(len, lines)) <= WHOLE:
        yield from filter(None, [{n: line for n, line in enumerate(lines, 1) if line.strip()}])
        return
    rows: dict[int, str] = {}
    for paragraph in paragraphs(lines):
        more = {n: lines[n - 1] for n in (*paragraph.under, *paragraph.lines)}
        if rows and sum(map(len, (rows | more).values())) > PASSAGE:
            yield rows
            rows = {}
        rows |= more
    if rows:
        yield rows


def _numbered(rows: dict[int, str]) -> str:
    return "\n".join(f"[{n}] {flat(rows[n])}" for n in sorted(rows))
