"""Reads the exports of Whisper and Fireflies: a list of segments, as JSON or as a table."""

import csv
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from bot.transcripts import times
from bot.transcripts.errors import NotATranscript, Unreadable
from bot.transcripts.text import visible
from bot.transcripts.turns import ParsedFile, Turn

_JSON = re.compile(r"\s*(?:\{\s*[\"}]|\[\s*[{\[\"\]])")
_KNOWN = re.compile(r"\"(?:segments|sentences|transcription)\":\s*\[|\"speaker_name\":")
_WHISPER_COLUMNS = {"start", "end", "text"}
_FIREFLIES_COLUMNS = {"sentence", "starttime", "speakername"}
_STATED = {"title": "Title", "datestring": "Date", "date": "Date"}
_NUMBER = re.compile(r"\d{1,9}(?:\.\d{1,20})?(?:e-\d\d?)?")


def read(rows: Sequence[str]) -> ParsedFile | None:
    return _from_json("\n".join(rows)) if _JSON.match("".join(rows[:2])) else _from_table(rows)


def _from_json(text: str) -> ParsedFile:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        if _KNOWN.search(text) and re.search(r"\"(?:start|startTime|start_time|offsets)\":", text):
            raise Unreadable("This JSON transcript is cut short or damaged. Export it again.") from error
        raise NotATranscript.but("JSON data") from error
    for wrapper in ("data", "transcript"):  # The Fireflies API.
        document = _fields(document).get(wrapper, document)
    top = _fields(document)
    listed = next((top[key] for key in ("segments", "sentences", "transcription") if key in top), document)
    segments = [_fields(segment) for segment in listed] if isinstance(listed, list) else []
    silent = not segments and {"text", "segments"} <= top.keys()
    if not silent and sum(map(_is_segment, segments)) <= len(segments) / 2:
        raise NotATranscript.but("JSON data")
    header = [f"{name}: {_text(top[key])}" for key, name in _STATED.items() if key in top]
    return replace(_parsed(segments, unit=1), header=header, certain="language" in top)


def _from_table(rows: Sequence[str]) -> ParsedFile | None:
    for at, row in enumerate(rows[:5]):
        for delimiter in "\t,;":
            columns = [_key(column) for column in row[:300].split(delimiter)]
            if set(columns) - {"speaker", ""} == _WHISPER_COLUMNS or set(columns) >= _FIREFLIES_COLUMNS:
                return _table(rows[at + 1 :], columns, delimiter)
    return None


def _table(rows: Sequence[str], columns: list[str], delimiter: str) -> ParsedFile | None:
    # Whisper quotes nothing, so a quotation mark in its text is only text.
    unquoted = delimiter == "\t" and not any(row.startswith('"') for row in rows[:1])
    cells = (row.split("\t", len(columns) - 1) for row in rows)
    try:
        table = list(cells if unquoted else csv.reader((f"{row}\n" for row in rows), delimiter=delimiter))
    except csv.Error as error:
        raise Unreadable("This table has a quotation mark that never closes. Export it again.") from error
    segments = [
        dict(zip(columns, row, strict=False)) for row in table if any(row) and list(map(_key, row)) != columns
    ]
    starts = [segment.get("start", segment.get("starttime")) for segment in segments]
    if sum(_seconds(start, 1) is None for start in starts) > len(starts) / 2:
        return None
    # Whisper writes milliseconds and its relatives seconds. No segment lasts a hundred seconds.
    lengths = [(_seconds(row.get("end"), 1) or 0) - (_seconds(row.get("start"), 1) or 0) for row in segments]
    in_milliseconds = sum(length > 100 for length in lengths) > len(lengths) / 2
    return _parsed(segments, unit=0.001 if in_milliseconds else 1)


def _parsed(segments: Iterable[Mapping[str, object]], unit: float) -> ParsedFile:
    turns, tool = [], "whisper"
    for segment in segments:
        offsets = _fields(segment.get("offsets"))  # whisper.cpp
        start, end = (
            _seconds(offsets.get(bound), 0.001)
            if offsets
            else _seconds(segment.get(key, segment.get(f"{key}time")), unit)
            for key, bound in (("start", "from"), ("end", "to"))
        )
        speaker = _text(segment.get("speakername") or segment.get("speaker"))
        turns.append(Turn(speaker or None, [_text(segment.get("sentence", segment.get("text")))], start, end))
        if "speakername" in segment:
            tool = "fireflies"
    return ParsedFile(tool, turns, certain=False)


def _is_segment(segment: Mapping[str, object]) -> bool:
    """Return whether an object is speech. Annotations and calendar entries also have a label or a title."""
    said = "sentence" in segment or "text" in segment
    timed = "offsets" in segment or ("starttime" in segment and "speakername" in segment)
    return said and (
        timed or (_seconds(segment.get("start"), 1) is not None and not {"label", "title"} & segment.keys())
    )


def _fields(value: object) -> dict[str, object]:
    return {_key(key): field for key, field in value.items()} if isinstance(value, dict) else {}


def _key(name: str) -> str:
    return name.strip(' "').replace("_", "").replace(" ", "").lower()


def _text(value: object) -> str:
    return visible(value) if isinstance(value, str) else ""


def _seconds(value: object, unit: float) -> float | None:
    written = str(value).strip() if isinstance(value, str | int | float) else ""
    return round(float(written) * unit, 3) if _NUMBER.fullmatch(written) else times.seconds(written)
