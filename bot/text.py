"""Lines as people read them."""

import re

from agents.records.transcript import Line
from agents.text import clock

# Where the decimal mark is a comma, a spreadsheet starts a cell at each semicolon.
_FORMULA = re.compile(r'(?:^|(?<=;))(?=[\s"]*[-=+@])')


def spoken(line: Line) -> str:
    time = "" if line.start is None else clock(line.start)
    return printable(f"{line.n:>5} {time:>7}  {line.speaker or '?'}: {line.text}")


def printable(text: str) -> str:
    """Without the control characters by which text could command a terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def without_formulas(cell: str) -> str:
    """Return a CSV cell on one line, with an apostrophe before all that a spreadsheet would run."""
    return _FORMULA.sub("'", printable(cell))
