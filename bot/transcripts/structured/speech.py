"""Turns one table into turns of speech."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from bot.transcripts.structured import columns
from bot.transcripts.structured.tables import Table
from bot.transcripts.structured.timing import Timing, timing
from bot.transcripts.text import UNSPACED, ends_sentence, visible
from bot.transcripts.turns import Turn

_PAUSE = 2
"""Seconds between two words that end a turn."""


@dataclass(frozen=True)
class Speech:
    turns: Sequence[Turn]
    timing: Timing | None
    speakers: columns.Speakers | None
    by_word: bool
    width: int
    """The number of its table's columns."""

    @property
    def worth(self) -> float:
        """How good a reading of its file this is. A file may hold the same words in several tables."""
        letters = sum(len(row) - row.count(" ") for turn in self.turns for row in turn.rows)
        return (
            letters * (3 if self.speakers else 1) * (3 if self.timing else 1) * (0.8 if self.by_word else 1)
        )


def speech_of(table: Table, tables: Mapping[str, Table]) -> Speech | None:
    if not (words := columns.words_column(table)):
        return None
    said = table[words]
    when = timing({name: cells for name, cells in table.items() if name != words}, said)
    rest = {name: cells for name, cells in table.items() if not (when and name == when.column)}
    who = columns.speakers(rest, words, tables) or (_speakers_by_time(when, tables) if when else None)
    nothing = [None] * len(said)
    starts, ends = (when.starts, when.ends) if when else (nothing, nothing)
    turns = [
        Turn(visible(name) if name else None, [visible(text)], start, end)
        for name, text, start, end in zip(who.names if who else nothing, said, starts, ends, strict=True)
    ]
    single = sum(
        " " not in text.strip() and (text.isascii() or not UNSPACED.search(text[4:])) for text in said
    )
    by_word = bool(when) and len(said) > 4 and single > len(said) * 0.9 and median(map(len, said)) < 12
    if by_word:
        turns = list(_joined(turns))
    return Speech(_in_order(turns), when, who, by_word, len(table))


def _speakers_by_time(when: Timing, tables: Mapping[str, Table]) -> columns.Speakers | None:
    """Return the speakers from a table that says who spoke when, apart from the words."""
    for table in tables.values():
        names = who.names if (who := columns.stated_speakers(table, tables)) else []
        if names and (spans := timing(table, ["one short sentence"] * len(names))):
            known = sorted((at, name) for at, name in zip(spans.starts, names, strict=True) if at is not None)
            places = (
                0 if at is None else bisect_right(known, at, key=lambda one: one[0]) for at in when.starts
            )
            return columns.Speakers([known[place - 1][1] if place else "" for place in places], stated=True)
    return None


def _joined(words: Sequence[Turn]) -> Iterator[Turn]:
    """Join a list of words into sentences. Punctuation often has no time and no speaker."""
    # Some tools list every word again at the end, now with its speaker.
    labelled = {(word.start, word.text) for word in words if word.speaker}
    turn: Turn | None = None
    for word in words:
        text = word.text.strip()
        if not text or (not word.speaker and (word.start, word.text) in labelled):
            continue
        if turn and not any(map(str.isalnum, text)) and text[0] in ".,?!:;…。，、？！%":
            turn.rows[0] += text
        elif turn and _goes_on(turn, word):
            turn.rows[0] += text if UNSPACED.match(text) else f" {text}"
            turn.end = word.end or turn.end
        else:
            if turn:
                yield turn
            turn = Turn(word.speaker, [text], word.start, word.end)
    if turn:
        yield turn


def _goes_on(turn: Turn, word: Turn) -> bool:
    paused = word.start is not None and turn.end is not None and word.start - turn.end > _PAUSE
    whole = len(turn.text) > 2000 or (turn.text.count(" ") > 2 and ends_sentence(turn.text))
    return word.speaker in (turn.speaker, None) and not paused and not whole


def _in_order(turns: list[Turn]) -> list[Turn]:
    """Sort turns that are listed by speaker, or newest first. Small overlaps keep the file's order."""
    starts = [turn.start for turn in turns if turn.start is not None]
    if len(starts) < len(turns):
        return turns
    jumps = [at for at, (before, after) in enumerate(pairwise(starts), 1) if before - after > 5]
    # If the same people speak before and after a rare jump, the recording was started again.
    restarted = len(jumps) <= 1 + len(turns) // 50 and any(
        _voices(turns[:at]) & _voices(turns[at:]) for at in jumps[:1]
    )
    return sorted(turns, key=lambda turn: turn.start or 0) if jumps and not restarted else turns


def _voices(turns: Sequence[Turn]) -> set[str]:
    return {turn.speaker for turn in turns if turn.speaker}
