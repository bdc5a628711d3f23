"""Reads Zoom's saved captions: `[Ana Ruiz] 14:02:11`, then the words."""

import re
from collections.abc import Sequence

from bot.transcripts import markup, names, times
from bot.transcripts.turns import ParsedFile, Turn

_HEAD = re.compile(r"\s*\[(.{0,100})\] +(\d\d?:\d\d:\d\d)")


def read(rows: Sequence[str]) -> ParsedFile | None:
    first = next((at for at, row in enumerate(rows[:6]) if _HEAD.fullmatch(row)), None)
    if first is None or markup.opens_quotation(rows[:first]):
        return None
    turns: list[Turn] = []
    for row in rows[first:]:
        if head := _HEAD.fullmatch(row):
            turns.append(Turn(head[1] or None, start=times.seconds(head[2])))
        elif row:
            turns[-1].rows.append(row)
    if sum(names.is_heading(turn.speaker or "") for turn in turns) > len(turns) / 2:
        return None
    times.count_from_first(turns)
    return ParsedFile("zoom-captions", turns, rows[:first], certain=False)
