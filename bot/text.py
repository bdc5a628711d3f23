"""Lines as people read them."""

import re

from agents.records.transcript import Line
from agents.text import clock


def spoken(line: Line) -> str:
    time = "" if line.start is None else clock(line.start)
    return printable(f"{line.n:>5} {time:>7}  {line.speaker or '?'}: {line.text}")


def printable(text: str) -> str:
    """Without the control characters by which text could command a terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)
