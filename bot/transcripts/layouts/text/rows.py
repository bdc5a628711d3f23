"""Prepares a text file's rows for matching against templates."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from bot.transcripts import markup, names, stamps

_ODD_SPACE = re.compile("[\u2000-\u200a\u202f]")
_SEPARATORS = {"", ",", "·", "•", "—", ">"}
"""Marks that say nothing on a row of their own, as between a name and its time on a copied page."""
_TABLE_RULE = re.compile(r"\|?(?: {0,3}:?-{1,200}:? {0,3}\|){1,20} ?:?-{0,200}:?")
_STAMP = rf"[\[(]?{stamps.MASK}[\])]?"
_INNER_HEAD = re.compile(
    rf"(?:^|(?<=[.?!…|/;] )|(?<=[。？！])|(?<=\s\s)|(?<=\s)(?=[\[(]\x01)|(?<=[a-z,] )(?P<mid>(?=[A-Z])))"
    rf"(?:{_STAMP} (?:- )?)?\*{{0,2}}"
    rf"(?P<name>[^\W\d]\w{{0,20}}(?:[ '’-]\w{{1,20}}){{0,3}})(?: {_STAMP})?\*{{0,2}}(?::[ *]|：)"
)


@dataclass(frozen=True, slots=True)
class Row:
    """A row that is not blank."""

    number: int
    text: str
    masked: str
    """The text with its stamps masked. It is empty where no turn can begin, as in a code block."""
    apart: bool
    """Whether a blank row is above it."""


def prepared(texts: Sequence[str]) -> list[Row]:
    rows: list[Row] = []
    for at, (text, outside) in enumerate(zip(texts, markup.outside_code(texts), strict=True)):
        text = text if text.isascii() else _ODD_SPACE.sub(" ", text.lstrip("\u200e\u200f"))
        if text.endswith("|") and _TABLE_RULE.fullmatch(text):
            # The row above names the table's columns.
            rows[-1:] = [Row(at, "---", "", apart=True)]
        elif text.strip() not in _SEPARATORS:
            if text.startswith("|"):
                text = text.removesuffix("|").rstrip() or text
            masked = stamps.masked(text) if outside else ""
            rows.append(Row(at + 1, text, masked, apart=at == 0 or not texts[at - 1]))
    return _unfolded(rows)


def _unfolded(rows: list[Row]) -> list[Row]:
    """Give each turn a row of its own, in a file where most turns begin in the middle of one."""
    heads = [
        [head for head in _INNER_HEAD.finditer(row.masked) if names.looks_like_name(head["name"])]
        if ":" in row.masked or "：" in row.masked
        else []
        for row in rows
    ]
    inner = [head["name"] for found in heads for head in found[1:]]
    counts = Counter(head["name"] for found in heads for head in found)
    if sum(counts[name] > 1 for name in inner) < max(len(rows) / 4, sum(map(bool, heads)) / 2, 1):
        return rows
    return [
        part
        for row, found in zip(rows, heads, strict=True)
        for part in _cut(
            row, [head.start() for head in found if head["mid"] is None or counts[head["name"]] > 1]
        )
    ]


def _cut(row: Row, places: list[int]) -> Iterator[Row]:
    for first, last in pairwise(sorted({0, *places, len(row.text)})):
        if text := row.text[first:last].rstrip(" \t|/"):
            yield Row(row.number, text, row.masked[first : first + len(text)], row.apart and not first)
