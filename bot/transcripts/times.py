"""Parses times as transcription tools write them."""

import re
from collections.abc import Sequence

from bot.transcripts.turns import Turn

TIME = r"\d{1,3}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?"

_STAMP = re.compile(r"(?:(-?\d{1,4}):)?(-?\d{1,4}):(-?\d{1,2})(?:[.,](-?\d{1,9}))?")
_DAY = 24 * 3600


def seconds(stamp: str | None) -> float | None:
    match = _STAMP.fullmatch(stamp or "")
    if not match:
        return None
    if "-" in match[0]:  # Teams, for words begun before the recording.
        return 0.0
    hours, minutes, whole, fraction = match.groups("")
    if len(hours) == 1 and not fraction.startswith("0"):  # Old Teams pads nothing: 0:0:9.40 is 9.040 s.
        fraction = fraction.zfill(3)
    return round(int(hours or 0) * 3600 + int(minutes) * 60 + float(f"{whole}.{fraction}"), 3)


def count_from_first(turns: Sequence[Turn]) -> None:
    """Turn times of day into offsets from the first entry, the only start that such a file gives."""
    first = next((turn.start for turn in turns if turn.start is not None), 0)
    for turn in turns:
        if turn.start is not None:
            turn.start = elapsed(turn.start - first)


def elapsed(difference: float) -> float:
    """Return the seconds between two clock times. The clock may pass midnight or, with twelve hours, one."""
    return max(difference, 0) if difference > -3600 else difference % (_DAY / 2)


def is_time_of_day(turns: Sequence[Turn]) -> bool:
    """Return whether the times are clock times. Nobody waits four hours to say the first word."""
    return next((turn.start for turn in turns if turn.start is not None), 0) >= 4 * 3600
