"""Splits WebVTT, SRT and their relatives into cues: perhaps an id, a timing row, then text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from bot.transcripts import times

TEAMS_ID = re.compile(r"([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}(?:/\d+)?)(?:-\d+)?")
WEBEX_ID = re.compile(r"\d+ [\"“](.*)[\"”](?: \(\d*\))?")

_TIMING = re.compile(r"\s*(-?\d+:[-\d:.,]{1,20})\s*--?>\s*(-?\d+:[-\d:.,]{1,20})(?:\s+\w+:\S+)*")


@dataclass(slots=True)
class Cue:
    id: str
    start: float | None
    end: float | None
    rows: list[str] = field(default_factory=list)


def split(rows: Sequence[str]) -> tuple[list[str], list[Cue]]:
    """Return the rows before the first cue, and the cues. A cue's rows run up to the next cue."""
    header: list[str] = []
    cues: list[Cue] = []
    body = header
    for row in rows:
        if "->" in row and (timing := _TIMING.fullmatch(row)):
            name = _take_id(body, cues[-1].id if cues else "0")
            cues.append(Cue(name, times.seconds(timing[1]), times.seconds(timing[2])))
            body = cues[-1].rows
        else:
            body.append(row.strip())
    return header, cues


def _take_id(body: list[str], previous: str) -> str:
    """Remove the next cue's id from the end of these rows, and return it.

    An id stands alone just above its timing. Where blank rows were lost or added, its shape tells.
    """
    only_text = len(body) == 2 and not previous and not body[-1].isdecimal()
    if body[-2:-1] == [""] and body[-1] and not only_text:
        return body.pop()
    if body[-1:] == [""]:
        body.pop()
    last = body[-1] if body else ""
    counts_on = previous.isdecimal() and len(previous) < 10 and last == str(int(previous) + 1)
    return body.pop() if counts_on or TEAMS_ID.fullmatch(last) or WEBEX_ID.fullmatch(last) else ""
