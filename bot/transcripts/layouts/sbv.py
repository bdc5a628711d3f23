"""Reads SubViewer files: Meet's chat, with names, and YouTube's captions, without."""

import re
from collections.abc import Sequence

from bot.transcripts import names, times
from bot.transcripts.turns import Kind, ParsedFile, Turn

_TIMING = re.compile(r"(\d\d?:\d\d:\d\d\.\d{3}),(\d\d?:\d\d:\d\d\.\d{3})")


def read(rows: Sequence[str]) -> ParsedFile | None:
    if not _TIMING.fullmatch(rows[0].strip()):
        return None
    turns: list[Turn] = []
    for row in map(str.strip, rows):
        if timing := _TIMING.fullmatch(row):
            turns.append(Turn(None, start=times.seconds(timing[1]), end=times.seconds(timing[2])))
        elif row:
            turns[-1].rows.append(row)
    labelled = [(turn, label) for turn in turns if turn.rows and (label := names.split_label(turn.rows[0]))]
    if len(labelled) > len(turns) / 2:
        for turn, (name, text) in labelled:
            # Meet shows every message for three seconds, which says nothing of when it ended.
            turn.speaker, turn.rows[0], turn.end, turn.kind = name, text, None, Kind.MESSAGE
    return ParsedFile("sbv", turns)
