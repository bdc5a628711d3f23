"""Reads time zones as people type them. An abbreviation or an offset does not say when clocks change."""

import datetime as dt
import re
from collections import Counter
from collections.abc import Iterable
from zoneinfo import ZoneInfo

from bot.events.timetable import zone_named

_PLACES = {
    "est edt et eastern": ("America/New_York",),
    "cdt ct central": ("America/Chicago",),
    "mdt": ("America/Denver",),
    "pst pdt pt pacific": ("America/Los_Angeles",),
    "hst": ("Pacific/Honolulu",),
    "wet west": ("Europe/Lisbon",),
    "cet cest met": ("Europe/Paris",),
    "eet eest": ("Europe/Athens",),
    "cst": ("America/Chicago", "America/Mexico_City", "Asia/Shanghai"),
    "mst mt mountain": ("America/Denver", "America/Phoenix"),
    "gmt gmt0 gmt+0 gmt-0 greenwich": ("UTC", "Europe/London"),
    "bst": ("Europe/London", "Asia/Dhaka"),
    "ist": ("Asia/Kolkata", "Europe/Dublin", "Asia/Jerusalem"),
    "cordoba": ("Europe/Madrid", "America/Argentina/Cordoba"),
    "san_juan": ("America/Puerto_Rico", "America/Argentina/San_Juan"),
    "victoria": ("America/Vancouver", "Australia/Melbourne"),
}
PLACES = {name: places for names, places in _PLACES.items() for name in names.split()}
"""Names that the zone database lacks, or takes for something else than people do. The likeliest is first."""
_OFFSET = re.compile(r"(?:gmt|utc)?_?[-+]_?\d[\d:]*")
_FIXED = re.compile(r"EST|MST|(?:Etc/)?(?:GMT.*|Greenwich)")


def meanings(words: str) -> tuple[str, ...]:
    """Return the zones that someone may mean. There are none for an offset, or for what is unknown."""
    name = re.sub("(_standard|_daylight)?_time$", "", _folded(words))
    if name in PLACES:
        return PLACES[name]
    zone = None if is_offset(words) else zone_named(words)
    return (zone.key,) if zone else ()


def is_offset(words: str) -> bool:
    """Return whether it is an offset. Those are ambiguous: Etc/GMT+5 is behind Greenwich, GMT+5 ahead."""
    return bool(_OFFSET.fullmatch(_folded(words)))


def is_fixed(zone: str) -> bool:
    """Return whether a stored zone is one that never follows summer time, though its users may."""
    return bool(_FIXED.fullmatch(zone))


def meant_by(fixed: str, people: Iterable[ZoneInfo]) -> str:
    """Return the commonest of these people's zones that fits a fixed one, or else its likeliest meaning."""
    offset = _standard_offset(ZoneInfo(fixed))
    offsets = (offset, -offset) if is_offset(fixed) else (offset,)
    fitting = Counter(one.key for one in people if _standard_offset(one) in offsets and not is_fixed(one.key))
    return next(iter([*sorted(fitting, key=lambda key: (-fitting[key], key)), *meanings(fixed), fixed]))


def _folded(words: str) -> str:
    return "_".join(words.casefold().split()).removeprefix("etc/")


def _standard_offset(zone: ZoneInfo) -> dt.timedelta:
    year = dt.datetime.now(dt.UTC).year
    return min(dt.datetime(year, month, 15, tzinfo=zone).utcoffset() or dt.timedelta() for month in (1, 7))
