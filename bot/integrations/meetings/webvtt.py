"""Puts what a service gives into one WebVTT file, so that it is read, limited and masked as an upload is."""

import html
import re
from collections.abc import Iterable

HEADER = b"WEBVTT\n\n"

_TIME = rb"(?:(\d{1,4}):)?(\d\d):(\d\d\.\d{3})"
_TIMING = re.compile(rb"(?m)^%b --> %b" % (_TIME, _TIME))
_OWN_HEADER = re.compile(rb"\A(?:\xef\xbb\xbf)?WEBVTT.*")


def cue(speaker: str, start: float, end: float, words: str) -> bytes:
    name, text = (html.escape(" ".join(one.split()), quote=False) for one in (speaker, words))
    voice = f"<v {name}>" if name else ""
    return f"{_timing(start, end)}\n{voice}{text}\n\n".encode()


def joined(parts: Iterable[tuple[float, bytes]]) -> bytes:
    """Join files that each count time from zero. Each comes with the second at which it began."""
    return HEADER + b"\n\n".join(_delayed(_OWN_HEADER.sub(b"", file), began) for began, file in parts)


def _delayed(cues: bytes, seconds: float) -> bytes:
    def later(hours: bytes | None, minutes: bytes, rest: bytes) -> float:
        return seconds + int(hours or 0) * 3600 + int(minutes) * 60 + float(rest)

    return _TIMING.sub(lambda row: _timing(later(*row.groups()[:3]), later(*row.groups()[3:])).encode(), cues)


def _timing(start: float, end: float) -> str:
    times = (round(max(seconds, 0) * 1000) for seconds in (start, end))
    return " --> ".join(
        f"{ms // 3_600_000:02}:{ms // 60_000 % 60:02}:{ms % 60_000 / 1000:06.3f}" for ms in times
    )
