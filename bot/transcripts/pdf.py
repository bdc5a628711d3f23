"""Extracts the text of a PDF, without its pages' headers and footers, and with wrapped rows rejoined."""

import json
import re
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from statistics import median_low
from typing import NamedTuple

from bot.transcripts.errors import Unreadable
from bot.transcripts.text import UNSPACED, ends_sentence

MAX_PAGES = 1000
MAX_SECONDS = 10
"""Of CPU time, so that a busy machine refuses nothing."""

_INSTEAD = "Export the transcript as .txt or .docx."
_FAULTS = {
    "locked": f"This PDF needs a password. {_INSTEAD}",
    "damaged": f"This PDF is damaged. {_INSTEAD}",
    "long": f"This PDF has over {MAX_PAGES:,} pages. Split it and send each part.",
    "heavy": f"This PDF takes too much time or memory to open. {_INSTEAD}",
    "fonts": f"This PDF's fonts don't say which letters they show. {_INSTEAD}",
    "scan": f"This PDF has pictures of pages and no text, as a scan does. {_INSTEAD}",
}
_MARGIN = 0.12
_NUMBER = re.compile(r"\d+")
# A bullet, a label or a time, by which a row may open a turn.
_OPENING = re.compile(r"[-–•●*\[<(]|(?![a-z]+ )(?:[^\s:：]{1,40} ?){1,5}+[:：]")


class _Row(NamedTuple):
    text: str
    left: float
    right: float
    bottom: float
    top: float

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def shape(self) -> str:
        return _NUMBER.sub("0", self.text)


def text_of(data: bytes) -> str:
    pages = _pages(data)
    rows = [row for page in _without_furniture(pages) for row in page]
    if sum(map(bool, pages)) < len(pages) / 2 or not rows:
        raise Unreadable(_FAULTS["scan"])
    if sum(row.text.count("\ufffd") / len(row.text) for row in rows) > len(rows) / 5:
        raise Unreadable(_FAULTS["fonts"])
    # In a file where nothing wraps, the longest row does not show the margin.
    margin = max(0.75, *(row.right for row in rows))
    gaps = [above.bottom - below.top for above, below in pairwise(rows) if above.bottom > below.bottom]
    usual = min(median_low(gaps or [0]), rows[0].height)
    return rows[0].text + "".join(
        _between(above, below, margin, usual) + below.text for above, below in pairwise(rows)
    )


def _pages(data: bytes) -> list[list[_Row]]:
    program = [
        sys.executable,
        "-P",
        str(Path(__file__).with_name("pdf_rows.py")),
        str(MAX_PAGES),
        str(MAX_SECONDS),
    ]
    try:
        ran = subprocess.run(
            program, input=data, capture_output=True, env={}, timeout=12 * MAX_SECONDS, check=True
        )
    except subprocess.SubprocessError as error:
        raise Unreadable(_FAULTS["heavy"]) from error
    pages = json.loads(ran.stdout)
    if isinstance(pages, str):
        raise Unreadable(_FAULTS[pages])
    return [[_Row(*row) for row in page] for page in pages]


def _without_furniture(pages: Sequence[Sequence[_Row]]) -> Iterator[list[_Row]]:
    """Yield each page without its header and footer: rows in a margin that most pages have, numbers aside."""
    outer = [set(_in_margins(page)) for page in pages]
    inner = Counter(
        row.shape for page, edge in zip(pages, outer, strict=True) for row in page if row not in edge
    )
    places: defaultdict[str, list[float]] = defaultdict(list)
    for edge in outer:
        for row in edge:
            places[row.shape].append(row.bottom)
    if len(pages) == 1:
        # Nothing can repeat, so only the place tells.
        furniture = {shape for shape, at in places.items() if not 0.07 < at[0] < 0.95 and "0" in shape}
    else:
        # A title page often has none.
        most = max(2, (len(pages) - 1) / 2)
        furniture = {
            shape for shape, at in places.items() if len(at) >= most or not any(map(str.isalpha, shape))
        }
    for page, edge in zip(pages, outer, strict=True):
        # A speaker's label may end several pages, but it also stands within them.
        yield [row for row in page if not (row in edge and row.shape in furniture and inner[row.shape] < 2)]


def _in_margins(page: Sequence[_Row]) -> Iterator[_Row]:
    """Yield the rows at the top and at the bottom that a gap sets apart from the rest."""
    downward = sorted(page, key=lambda row: -row.bottom)
    for rows in (downward[:4], downward[:-5:-1]):
        for count, (row, further) in enumerate(pairwise(rows), 1):
            if _MARGIN < row.bottom < 1 - _MARGIN:
                break
            if abs(row.bottom - further.bottom) > 1.5 * row.height:
                yield from rows[:count]
                break


def _between(above: _Row, below: _Row, margin: float, usual_gap: float) -> str:
    """Return what parts two rows: a blank row, a break, or a space where the text only wrapped."""
    if below.left >= above.right and below.bottom < above.top and above.bottom < below.top:
        return " "  # Cells of one row of a table.
    if above.bottom - below.top > usual_gap + above.height / 3:
        return "\n\n"
    unspaced = bool(UNSPACED.match(below.text))
    first_word = 2 if unspaced else len(below.text.split()[0]) + 2
    full = above.right + (below.right - below.left) * first_word / len(below.text) > margin
    # A short row with no stop may be a speaker's name.
    goes_on = below.text[0].islower() or ends_sentence(below.text) or below.right > above.right * 0.7
    if not (full and goes_on) or _OPENING.match(below.text):
        return "\n"
    hyphenated = above.text.endswith("-") and not above.text.endswith(" -")
    return "" if unspaced or hyphenated else " "
