"""Reads `Name: text`, as people type it and many tools save it, and prose with no names at all."""

import re
from collections import Counter
from collections.abc import Sequence

from bot.transcripts import labels, markup, names, summaries, times
from bot.transcripts.labels import Label
from bot.transcripts.text import ends_sentence
from bot.transcripts.turns import Kind, ParsedFile, Turn

_ROLE = re.compile(r"moderator|host|chair|facilitator|organi[sz]er|client|customer|team", re.I)


def read(rows: Sequence[str]) -> ParsedFile | None:
    start = summaries.end_of_opening(rows)
    header, turns = turns_of(rows[start:], Kind.TYPED)
    if not any(turn.speaker for turn in turns):
        return None
    if times.is_time_of_day(turns):
        times.count_from_first(turns)
    return ParsedFile("plain", turns, [*rows[:start], *header], certain=False)


def prose(rows: Sequence[str]) -> ParsedFile:
    said = (markup.bare(row) if markup.is_heading(row) else row for row in rows if not markup.is_rule(row))
    text = "\n".join("\n" * markup.is_bullet(row) + markup.without_bullet(row) for row in said)
    return ParsedFile("prose", [Turn(None, [part], kind=Kind.TYPED) for part in text.split("\n\n")])


def turns_of(rows: Sequence[str], kind: Kind) -> tuple[list[str], list[Turn]]:
    """Return the header and the turns. A row with no name continues the turn, until a heading ends it."""
    speakers = labels.speakers_of(rows, by_machine=kind is Kind.CAPTION)
    first = _first_turn(rows, speakers)
    header: list[str] = []
    turns: list[Turn] = []
    turn: Turn | None = None
    marker: float | None = None
    summary = False
    for at, (row, speaker) in enumerate(zip(rows, speakers, strict=True)):
        if not row:
            continue
        if time := labels.MARKER.fullmatch(markup.bare(row)):
            marker, summary = labels.seconds(time), False
        elif at >= first and speaker and not (summary and _is_listed(rows, at)):
            start = marker if speaker.start is None else speaker.start
            turn, summary = Turn(speaker.name, [speaker.text], start, kind=kind), False
            turns.append(turn)
        elif summaries.opens(rows, at) or markup.is_heading(row) or markup.is_rule(row):
            turn, summary = None, summaries.opens(rows, at)
            header += [row] * (at < first)
        elif at < first and (summary or kind is Kind.CAPTION or not _is_speech(row)):
            header.append(row)
        elif not summary:
            if turn is None or _may_be_another_voice(rows, at):
                turn = Turn(None, start=marker, kind=kind)
                turns.append(turn)
            elif markup.is_bullet(row):
                turn = Turn(turn.speaker, start=turn.start, kind=Kind.MESSAGE)
                turns.append(turn)
            turn.rows.append(markup.without_bullet(row))
    return header, turns


def _first_turn(rows: Sequence[str], speakers: Sequence[Label | None]) -> int:
    """Find the first turn, past any title or field that looks like one: "Apollo: kick-off", "Host: Ana"."""
    counts = Counter(speaker.name for speaker in speakers if speaker)
    first = None
    for at, speaker in enumerate(speakers):
        if speaker:
            if counts[speaker.name] > 1 or _is_sentence(speaker.text):
                return at if first is None else first
            is_title = at == 0 and rows[1:2] == [""] and any(rows[3:4]) and speaker.text.istitle()
            if first is None and not is_title and not _ROLE.fullmatch(speaker.name):
                first = at
        elif (field := _field(rows[at])) and not _is_sentence(field.text):
            first = None
    return len(rows) if first is None else first


def _field(row: str) -> Label | None:
    label = labels.label_of(row)
    return label if label and names.is_heading(label.name) else None


def _is_speech(row: str) -> bool:
    return _is_sentence(row) and not markup.is_bullet(row) and not _field(row)


def _is_sentence(text: str) -> bool:
    return ends_sentence(text) or len(text.split(maxsplit=12)) > 12


def _may_be_another_voice(rows: Sequence[str], at: int) -> bool:
    """Return whether a row such as `Tech lead: Fine.` may be someone else's.

    It may be a person or an aside. Either way, the last speaker gets no credit for it.
    """
    label = labels.label_of(rows[at])
    if label is None or markup.is_bullet(rows[at]):
        return False
    if names.is_heading(label.name):
        return not rows[at - 1]
    finished = not rows[at - 1] or ends_sentence(rows[at - 1])
    return finished and len(label.name.split()) <= 3 and label.text[:1].isupper()


def _is_listed(rows: Sequence[str], at: int) -> bool:
    """Return whether a row is a list entry, as `Bo: send the schema` is under "Action items"."""
    return bool(rows[at - 1]) or markup.is_bullet(rows[at]) or summaries.is_heading(rows[at - 2])
