"""Times and lines as people read them."""

import re

from agents.transcript import Line


def clock(seconds: float) -> str:
    """4:05, or 1:04:05."""
    minutes, second = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{second:02}" if minutes >= 60 else f"{minutes}:{second:02}"


def spoken(line: Line) -> str:
    time = "" if line.start is None else clock(line.start)
    return printable(f"{line.n:>5} {time:>7}  {line.speaker or '?'}: {line.text}")


def printable(text: str) -> str:
    """Without the control characters by which text could command a terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)
