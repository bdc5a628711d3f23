"""Matches a layout's templates against rows."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from bot.transcripts import markup, stamps
from bot.transcripts.layouts.text.rows import Row
from bot.transcripts.stamps import Stamp

SYMBOLS = "\u2190-\u2bff\ufe0f\U0001f000-\U0001faff"
"""Arrows, shapes and emoji, for a character class."""
LEAD = (
    rf"\s{{0,40}}+(?:(?:[-+*•·–]|#{{1,6}}|[-=]{{2,20}}|#?\d{{1,4}}[.)]?|\[\d{{1,4}}\])\s{{1,8}}+"
    rf"|[>|{SYMBOLS}]\s{{0,8}}+"
    r"|!\[[^\[\]]{0,200}\](?:\([^()]{0,500}\)|\[\w{1,20}\]) ?){0,4}"
)
"""What may stand before any row: indentation, a bullet, a number, a quotation mark, an icon or a picture."""

_LONGEST = 200
_PART = re.compile(r"\{(?:name|time|words|any)\}|\s+|.")
_EMPHASIS = "*_`\\"
_FILL = r"[\s*_`\\]{0,40}+"
_NAME = (
    r"(?P<name>(?=[^\s*`\x01\x02])(?:\([^()\x01]{0,60}\)|\[[^\[\]\x01]{0,60}\]|[^\x01\x02:：\t(\[*]"
    r"|(?<=[\d-])\*{2,8}(?=[\d-])){1,100}?)"  # Stars hide a telephone number's digits.
)
# With only a space before the words, nothing but its length ends a name.
_TWO_WORDS = r"(?P<name>\w[\w'’-]{0,30} \w[\w'’-]{0,30})(?= )"
_RECIPIENT = re.compile(r" \(?to [^:\x01]{1,100}| ?\((?:privately|direct message)\)", re.I)
_WORDS = "(?P<words>.*)"
_LITERALS = {":": r"(?:：|:(?![/\\]|:\w))", "-": r"(?:(?<![^\W_])|(?=-\s))[-–—]"}


class Head(NamedTuple):
    """The rows that begin a turn, from `at` up to `end`."""

    at: int
    end: int
    name: str | None
    words: str
    stamp: Stamp | None
    style: str
    """All that it has besides its fields. A tool writes every head in one style."""


def matches(template: str, rows: Sequence[Row]) -> Iterator[Head]:
    """Yield every place where the template fits, whether or not a speaker stands where it has {name}."""
    first, *others = patterns = _patterns(template)
    for at, row in enumerate(rows[: max(len(rows) - len(others), 0)]):
        if row.masked and (opening := first.fullmatch(row.masked)):
            below = rows[at + 1 : at + len(patterns)]
            found = [pattern.fullmatch(row.masked) for pattern, row in zip(others, below, strict=True)]
            # A blank row ends a block, so a head can't begin at the end of one and go on in the next.
            if all(found) and (row.apart or not any(row.apart for row in below)):
                yield _head(at, [row, *below], [opening, *filter(None, found)])


def _head(at: int, rows: Sequence[Row], found: Sequence[re.Match[str]]) -> Head:
    name, words, stamp, style = None, "", None, ""
    for row, match in zip(rows, found, strict=True):
        fields, shape = match.re.groupindex, row.masked
        if "time" in fields:
            stamp = stamp or stamps.parse(row.text, match.start("time"))
        if "words" in fields:
            words = row.text[slice(*match.span("words"))].rstrip()
            shape = shape[: match.start("words")].rstrip() + shape[match.end("words") :]
        if "name" in fields:
            name = markup.unescaped(match["name"]).strip().lstrip("@~ ")
            # Whatever the template leaves out, a message's recipient says whether it is private.
            name += "".join(_RECIPIENT.findall(shape, match.end("name"), match.end("name") + 120)[:1])
            shape = shape.replace(match["name"], "n", 1)
        style += re.sub(r"\d+", "0", shape.replace("\2", ""))
    return Head(at, at + len(rows), name, words, stamp, style)


@lru_cache(maxsize=512)
def _patterns(template: str) -> tuple[re.Pattern[str], ...]:
    rows = [row.strip(" ") for row in template.split("\n") if row.strip()]
    return tuple(map(_pattern, rows)) if rows and len(template) <= _LONGEST else (re.compile("(?!)"),)


def _pattern(template: str) -> re.Pattern[str]:
    """Compile one row's template. A field ends at the first place where what follows it fits.

    That choice is never taken back, so no template can make matching slow.
    """
    parts = _PART.findall(template)
    groups, seen = [""], set[str]()
    for at, part in enumerate(parts):
        before, after = "".join(parts[max(at - 1, 0) : at]), "".join(parts[at + 1 : at + 2])
        if part == "{time}":
            groups[-1] += rf"{_FILL}(?:{stamps.MASK})" if part in seen else rf"{_FILL}(?P<time>{stamps.MASK})"
        elif part == "{words}" and part not in seen:
            groups[-1] += r"(?:[*_`]{1,3}(?=\s|$))?\s*+"
            groups += [_WORDS, ""]
        elif part == "{name}" and part not in seen:
            groups.append(_FILL + (_TWO_WORDS if parts[at + 1 : at + 3] == [" ", "{words}"] else _NAME))
        elif len(part) > 1 and not part.isspace():
            groups.append(".{0,200}?")
        elif part in _EMPHASIS:
            groups[-1] += r"\s{0,40}+" + re.escape(part)
        elif not part.isspace():
            groups[-1] += _FILL + _LITERALS.get(part, re.escape(part))
        elif part != " " and len(before) > 1 < len(after):
            groups[-1] += r"[*_]{0,3}(?:\t|\s\s)"
        seen.add(part)
    groups[-1] += r"[\s*_`\\]{0,40}(?:\{#[^{}]{1,80}\}|[-=]{2,20})?$"
    opening = r"[*_]{0,3}" if template[:1].isalpha() else ""
    return re.compile(LEAD + opening + "".join(one if one == _WORDS else f"(?>{one})" for one in groups))
