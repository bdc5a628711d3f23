"""Makes numbered lines: cuts turns into sentences, and rejoins sentences that were split between turns."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from agents.records.transcript import Line
from bot.transcripts import names
from bot.transcripts.text import ends_sentence
from bot.transcripts.turns import Kind, Turn

MAX_SECONDS = 30
MAX_CHARACTERS = 400
MAX_NAME = 200
"""Each line repeats its speaker's name, so a huge one would multiply the file's size."""

_PAUSE = 5  # Seconds of silence that end a sentence.
_TALKED_OVER = 1  # A speaker who resumes within this many seconds was talked over, and never stopped.
_FEW_WORDS = 3

# A word and the space after it. Chinese and Japanese have no spaces, so their stops end a word too.
_WORD = re.compile(rf"[^\s。？！]{{1,{MAX_CHARACTERS - 3}}}[。？！」]{{0,3}}\s*|[。？！]\s*")
_MAY_BREAK = re.compile(r"[.?!。？！؟।\n].", re.S)


@dataclass(slots=True)
class _Piece:
    turn: Turn
    text: str
    start: float | None
    end: float | None


def lines_of(turns: Sequence[Turn]) -> tuple[Line, ...]:
    spelled = _spellings(turns)
    pieces: list[_Piece] = []
    latest: dict[str | None, int] = {}
    for turn in turns:
        speaker = spelled.get(turn.speaker)
        for place, piece in enumerate(_cut(turn)):
            at = latest.get(speaker)
            if place == 0 and at is not None and _continues(pieces[at], piece, pieces[at + 1 : at + 4]):
                pieces[at] = _Piece(turn, f"{pieces[at].text} {piece.text}", pieces[at].start, piece.end)
            else:
                latest[speaker] = len(pieces)
                pieces.append(piece)
    return tuple(
        Line(n=n, speaker=spelled.get(piece.turn.speaker), start=piece.start, end=piece.end, text=piece.text)
        for n, piece in enumerate(pieces, 1)
    )


def _spellings(turns: Sequence[Turn]) -> dict[str | None, str]:
    """Return each label's commonest spelling. Labels that differ only in case or spacing are one person."""
    counts = Counter(turn.speaker for turn in turns if turn.speaker)
    known = [label for label in counts if not names.is_unknown(label)]
    usual: dict[str, str] = {}
    spelled: dict[str | None, str] = {}
    for label in sorted(known, key=lambda label: (-counts[label], label.isupper(), label)):
        name = " ".join(label.split())[:MAX_NAME].rstrip()
        spelled[label] = usual.setdefault(name.casefold(), name)
    return spelled


def _cut(turn: Turn) -> Iterator[_Piece]:
    """Cut a turn into sentences, which share its time by their length.

    If it has no end, each has its start.
    """
    said = turn.text.lstrip()
    if not said:
        return
    start, end, limit = turn.start, turn.end, float(MAX_CHARACTERS)
    pace = (end - start) / len(said) if start is not None and end is not None and end >= start else None
    if pace:
        limit = min(limit, max(MAX_SECONDS / pace, 60))
    for first, last in _spans(said, limit, rows_are_whole=turn.kind is Kind.MESSAGE):
        text = " ".join(said[first:last].split())
        if start is None or pace is None:
            yield _Piece(turn, text, start, None)
        else:
            yield _Piece(turn, text, round(start + pace * first, 3), round(start + pace * last, 3))


def _spans(text: str, limit: float, rows_are_whole: bool) -> Iterator[tuple[int, int]]:
    """Yield each sentence's range of characters.

    A very short one ("Okay.") stays with the next, and a long one is cut, at a comma if possible.
    """
    if len(text) <= limit and not _MAY_BREAK.search(text):  # Most captions need no look at each word.
        yield 0, len(text)
        return
    words: list[str] = _WORD.findall(text)
    offsets = [0, *accumulate(map(len, words))]
    first = comma = 0
    for at, word in enumerate(words):
        while at > first and offsets[at + 1] - offsets[first] > limit:
            cut = comma if comma > (first + at) / 2 else at
            yield offsets[first], offsets[cut]
            first = cut
        last = word.rstrip()[-1]
        if last in ",;:…，、":
            comma = at + 1
        stops = not last.isalnum() and ends_sentence(word) and (at - first >= _FEW_WORDS or last in "。？！")
        if stops or (rows_are_whole and "\n" in word):
            yield offsets[first], offsets[at + 1]
            first = at + 1
    if first < len(words):
        yield offsets[first], len(text)


def _continues(before: _Piece, after: _Piece, between: list[_Piece]) -> bool:
    """Return whether `after` finishes the sentence that the same speaker left open in `before`."""
    kind = after.turn.kind
    if kind is Kind.MESSAGE or ends_sentence(before.text):
        return False
    if len(before.text) + len(after.text) >= MAX_CHARACTERS:
        return False
    if before.start is not None and not 0 <= (after.end or after.start or 0) - before.start <= MAX_SECONDS:
        return False
    if after.turn.utterance and after.turn.utterance == before.turn.utterance:
        return True
    if (between or after.turn.utterance) and names.is_unknown(after.turn.speaker or ""):
        return False
    mid_sentence = after.text[0].islower()
    trails_off = before.text.endswith(("…", "...")) and not mid_sentence
    brief = len(between) < 3 and all(len(piece.text.split()) <= _FEW_WORDS for piece in between)
    if before.end is not None and after.start is not None:
        gap = after.start - before.end
        if between:
            return gap <= _TALKED_OVER and brief and mid_sentence
        return gap <= (_TALKED_OVER if trails_off else _PAUSE)
    if kind is Kind.TYPED:
        return not between and (before.text.endswith(",") or (mid_sentence and not before.text.islower()))
    return brief and mid_sentence
