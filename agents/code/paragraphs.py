"""Splits a document into paragraphs, list items and table rows, each with the headings that it is under."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

LONGEST = 600
"""Characters, after which a paragraph is ended at the next line."""

_HEADING = re.compile(r"(#{1,6}|={1,6}) +\S")
_UNDERLINE = re.compile(r"([-=~^*#])\1{2,}")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*---)[-|: ]+")
_ITEM = re.compile(r"\s*(?:[-+*]\s|\d+(?:\.\d+)*[.)]\s|\|)")


@dataclass(frozen=True)
class Paragraph:
    lines: range
    """Their numbers, from 1."""
    under: tuple[int, ...]
    """The lines of its headings, outermost first, and of its table's header."""


def paragraphs(lines: Sequence[str]) -> Iterator[Paragraph]:
    """Yield the paragraphs of Markdown, reStructuredText, AsciiDoc or plain text.

    A heading with nothing under it is one too, as it may be all of a requirement.
    """
    levels, above = _headings(lines), list[int]()
    for start, end in pairwise([0, *levels, len(lines) + 1]):
        if start:
            above = [*(outer for outer in above if levels[outer] < levels[start]), start]
        section = list(_section(lines, range(start + 1, end), tuple(above)))
        if start and not section and levels.get(end, 0) <= levels[start]:
            yield Paragraph(range(start, start + 1), tuple(above[:-1]))
        yield from section


def title_of(lines: Sequence[str]) -> str:
    """Return a document's first heading, which is empty if it has none."""
    return next((heading_text(lines[n - 1]) for n in _headings(lines)), "")


def heading_text(line: str) -> str:
    return line.strip().strip("#=| ")


def _headings(lines: Sequence[str]) -> dict[int, int]:
    """Return the level of each heading, by its line. Underlines rank in order of their first use."""
    levels: dict[int, int] = {}
    underlines: dict[str, int] = {}
    # The rule that ends front matter underlines nothing.
    rules = [n for n, line in enumerate(lines, 1) if line.rstrip() == "---"]
    front_matter = rules[1] if rules[:1] == [1] and rules[1:] else 0
    fenced = False
    for n, (line, following) in enumerate(pairwise([*lines, ""]), 1):
        fenced ^= line.lstrip().startswith("```")
        if fenced or n <= front_matter or _is_blank(line):
            continue
        if marks := _HEADING.match(line):
            levels[n] = len(marks[1])
        elif _UNDERLINE.fullmatch(following.strip()) and (n - 1 <= front_matter or _is_blank(lines[n - 2])):
            levels[n] = underlines.setdefault(following.strip()[0], len(underlines) + 1)
    return levels


def _section(lines: Sequence[str], numbers: range, under: tuple[int, ...]) -> Iterator[Paragraph]:
    header: tuple[int, ...] = ()
    first = size = 0
    for n in (*numbers, numbers.stop):
        line = lines[n - 1] if n in numbers else ""
        is_header = n + 1 in numbers and "|" in line and _TABLE_RULE.fullmatch(lines[n])
        if first and (_is_blank(line) or is_header or size > LONGEST or _ITEM.match(line)):
            yield Paragraph(range(first, n), (*under, *header))
            first = size = 0
        if is_header or not line.strip():
            header = (n,) if is_header else ()
        elif not _is_blank(line):
            first, size = first or n, size + len(line)


def _is_blank(line: str) -> bool:
    """Return whether a line is empty, or only a rule."""
    return not line.strip() or bool(_UNDERLINE.fullmatch(line.strip()) or _TABLE_RULE.fullmatch(line))
