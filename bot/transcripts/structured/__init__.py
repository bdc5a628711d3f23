"""Reads JSON, JSON Lines, CSV and TSV, by inferring what their fields mean."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from statistics import median
from typing import Literal

from bot.transcripts.errors import MayBeAMeeting, NotATranscript
from bot.transcripts.layouts import recognise
from bot.transcripts.structured.speech import Speech, speech_of
from bot.transcripts.structured.tables import Table, csv_table, json_document, json_tables, plain_name
from bot.transcripts.text import count_words, ends_sentence, visible
from bot.transcripts.turns import ParsedFile

_STATED = {
    "Title": re.compile(r"(?:meeting )?(?:title|topic|subject)|meeting name"),
    "Date": re.compile(r"(?:meeting )?date(?: string)?|start(?:ed at| time)"),
}
_LEVELS = {"debug", "info", "warn", "warning", "error"}
_LONGEST_GAP = 180
"""Seconds between one turn and the next, in most of a meeting."""
_NARROW = 5
_OPENING = 5000
_SLOWEST = 0.5
"""Seconds for a letter."""


def read(rows: Sequence[str], asked: bool) -> ParsedFile | None:
    """Return the speech in a structured file, or None if the file is text of some other kind."""
    if (document := json_document(rows)) is not None:
        return _from_json(document, asked)
    if found := csv_table(rows):
        return _best({"": found[0]}, "csv", found[1], asked)
    return None


def _from_json(document: object, asked: bool) -> ParsedFile:
    fields = _outer_fields(document)
    header = [
        f"{label}: {visible(value)}"
        for label, names in _STATED.items()
        for name, value in fields.items()
        if isinstance(value, str) and names.fullmatch(name)
    ]
    if parsed := _best(json_tables(document), "json", header, asked):
        return parsed
    if fields.get("segments") == [] and "text" in fields:
        return ParsedFile("json", [])
    if isinstance(text := fields.get("transcript"), str) and (text := visible(text).strip()):
        parsed = recognise([row.rstrip() for row in text.splitlines()], asked)
        return replace(parsed, header=[*header, *parsed.header])
    raise NotATranscript.but("JSON data")


def _outer_fields(value: object, levels: int = 3) -> dict[str, object]:
    """Return the fields that are in no list. The outermost of a name wins."""
    if not isinstance(value, dict) or not levels:
        return {}
    inner = {name: one for field in value.values() for name, one in _outer_fields(field, levels - 1).items()}
    return inner | {plain_name(key): field for key, field in value.items() if not isinstance(field, dict)}


def _best(tables: Mapping[str, Table], format: str, header: Sequence[str], asked: bool) -> ParsedFile | None:
    readings = (speech_of(table, tables) for table in tables.values() if not _is_plainly_data(table))
    speech = max(filter(None, readings), key=lambda one: one.worth, default=None)
    if not speech or not speech.turns:
        return None
    verdict = _verdict(speech)
    if verdict == "data":
        return None
    if verdict == "maybe" and not asked:
        raise MayBeAMeeting
    day = [f"Date: {speech.timing.day}"] if speech.timing and speech.timing.day else []
    return ParsedFile(format, speech.turns, [*header, *day])


def _is_plainly_data(table: Table) -> bool:
    """Return whether a table is a log, or is long and opens as no meeting does."""
    opening = {name: cells[:_OPENING] for name, cells in table.items()}
    if any(sum(cell.lower() in _LEVELS for cell in cells) > len(cells) / 2 for cells in opening.values()):
        return True
    if opening == table:
        return False
    speech = speech_of(opening, {})
    return not speech or _verdict(speech) == "data"


def _verdict(speech: Speech) -> Literal["meeting", "maybe", "data"]:
    """Tell a meeting from other tables of people, times and text, such as reviews, tickets and logs."""
    turns, when, who = [turn for turn in speech.turns if turn.text.strip()], speech.timing, speech.speakers
    if not turns:
        return "data"
    stops = sum(ends_sentence(turn.text) for turn in turns) >= len(turns) * 0.3
    wordy = stops or median(count_words(turn.text) for turn in turns) >= 3
    voices = [name for name, _ in groupby(turn.speaker for turn in turns if turn.speaker)]
    take_turns, stated = len(voices) > len(set(voices)), who is not None and who.stated
    if not when:
        # With no times, only a table that holds little else can be one.
        if not (wordy and speech.width <= _NARROW and (stated or (stops and take_turns))):
            return "data"
        return "meeting" if stated and take_turns else "maybe"
    starts = [turn.start for turn in turns if turn.start is not None]
    if median([after - before for before, after in pairwise(starts)] or [0]) > _LONGEST_GAP:
        return "maybe" if stated and stops else "data"
    # A log can have people and sentences too, but it gives clock times and no ends, and asks nothing.
    recorded = (any(when.ends) and who) or not when.by_clock
    asks = any(mark in turn.text for turn in turns for mark in "?？؟")
    spoken = (when.pace or 0) <= _SLOWEST
    if wordy and (
        stated or (recorded and spoken and (stops or any(when.ends))) or (take_turns and stops and asks)
    ):
        return "meeting"
    return "maybe" if stated or (wordy and (take_turns or (recorded and stops))) else "data"
