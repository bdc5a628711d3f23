"""`Name: text`, as people type it and many tools save it, and prose with no names at all."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from bot.transcripts import clock, markup, names
from bot.transcripts.lines import ends_sentence
from bot.transcripts.turns import Kind, Reading, Turn

_TIME = rf"[\[(]?(?P<time>{clock.TIME})(?P<of_day> ?[AaPp][Mm]\b)?(?: ?(?:-->|-|–) ?{clock.TIME})?[\])]?"
_MARKER = re.compile(_TIME)
_TIME_FIRST = re.compile(rf"{_TIME}\s+(?:[-–] )?")
_TIME_AFTER = re.compile(rf"(?P<name>[^:]{{1,80}}?) {_TIME}:\s*")
_BOLD = re.compile(rf"\*\*(?P<name>[^*]{{1,80}}?)(?P<colon>:)? ?\*\*(?: ?{_TIME})?(?P<late_colon>:)?\s*")
_ROLE = re.compile(r"moderator|host|chair|facilitator|organi[sz]er|client|customer|team", re.I)


class _Label(NamedTuple):
    name: str
    text: str
    start: float | None = None


def read(rows: Sequence[str]) -> Reading | None:
    header, turns = turns_of(rows, Kind.TYPED)
    if not any(turn.speaker for turn in turns):
        return None
    if clock.is_time_of_day(turns):
        clock.count_from_first(turns)
    return Reading("plain", turns, header, certain=False)


def prose(rows: Sequence[str]) -> Reading:
    said = (markup.bare(row) if markup.is_heading(row) else row for row in rows if not markup.is_rule(row))
    paragraphs = "\n".join("\n" * markup.is_bullet(row) + markup.without_bullet(row) for row in said).split(
        "\n\n"
    )
    return Reading("prose", [Turn(None, [text], kind=Kind.TYPED) for text in paragraphs], certain=False)


def turns_of(rows: Sequence[str], kind: Kind) -> tuple[list[str], list[Turn]]:
    """The header and the turns. A row with no name continues the turn, until a heading ends it."""
    labels = [_label(row) for row in rows]
    speakers = names.speakers_among(
        (label.name for label in labels if label), by_machine=kind is Kind.CAPTION
    )
    first = _first_turn(rows, labels, speakers)
    header: list[str] = []
    turns: list[Turn] = []
    turn: Turn | None = None
    marker: float | None = None
    summary = False
    for at, (row, label) in enumerate(zip(rows, labels, strict=True)):
        if not row:
            continue
        apart = at == 0 or not rows[at - 1]
        if time := _MARKER.fullmatch(markup.bare(row)):
            marker, summary = _seconds(time), False
        elif at >= first and label and label.name in speakers and not (summary and _lists(rows, at)):
            turn, summary = (
                Turn(label.name, [label.text], marker if label.start is None else label.start, kind=kind),
                False,
            )
            turns.append(turn)
        elif markup.is_summary_heading(row) or markup.is_heading(row) or markup.is_rule(row):
            turn, summary = None, markup.is_summary_heading(row)
            header += [row] * (at < first)
        elif at < first and (summary or kind is Kind.CAPTION or not _is_speech(row, label)):
            header.append(row)
        elif not summary:
            if turn is None or (apart and label and names.is_heading(label.name)):
                turn = Turn(None, start=marker, kind=kind)
                turns.append(turn)
            elif markup.is_bullet(row):
                turn = Turn(turn.speaker, start=turn.start, kind=Kind.MESSAGE)
                turns.append(turn)
            turn.rows.append(markup.without_bullet(row))
    return header, turns


def _label(row: str) -> _Label | None:
    row, start = row.strip(), None
    if time := _TIME_FIRST.match(row):
        row, start = row[time.end() :], _seconds(time)
    if bold := _BOLD.match(row):
        if bold["colon"] or bold["late_colon"] or bold["time"] or bold.end() == len(row):
            return _Label(bold["name"].strip(), row[bold.end() :], _seconds(bold) if bold["time"] else start)
    elif timed := _TIME_AFTER.match(row):
        return _Label(timed["name"].strip(), row[timed.end() :], _seconds(timed))
    elif label := names.split_label(row):
        return _Label(*label, start)
    return None


def _seconds(time: re.Match[str]) -> float | None:
    return None if time["of_day"] else clock.seconds(time["time"])


def _first_turn(rows: Sequence[str], labels: Sequence[_Label | None], speakers: set[str]) -> int:
    """Passes over a title or a field that only looks like a turn: "Apollo: kick-off", "Host: Ana"."""
    counts = Counter(label.name for label in labels if label)
    first = None
    for at, label in enumerate(labels):
        if label and label.name in speakers:
            if counts[label.name] > 1 or _is_speech(label.text, None):
                return at if first is None else first
            is_title = at == 0 and rows[1:2] == [""] and rows[3:4] not in ([""], []) and label.text.istitle()
            if first is None and not is_title and not _ROLE.fullmatch(label.name):
                first = at
        elif label and names.is_heading(label.name) and not _is_speech(label.text, None):
            first = None
    return len(rows) if first is None else first


def _is_speech(row: str, label: _Label | None) -> bool:
    if markup.is_bullet(row) or (label and names.is_heading(label.name)):
        return False
    return ends_sentence(row) or len(row.split(maxsplit=12)) > 12


def _lists(rows: Sequence[str], at: int) -> bool:
    """Under "Action items", `Bo: send the schema` is a list entry, until a blank row ends the list."""
    return bool(rows[at - 1]) or markup.is_summary_heading(rows[at - 2])
