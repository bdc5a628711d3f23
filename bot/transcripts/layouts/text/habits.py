"""Learns what most of a file's turns have in common. A row that breaks these habits is seldom speech."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, zip_longest

from bot.transcripts import markup, stamps, talk
from bot.transcripts.layouts.text.rows import Row
from bot.transcripts.layouts.text.templates import Head
from bot.transcripts.stamps import Stamp
from bot.transcripts.text import ends_sentence

_MARKER = re.compile(rf"[^\w\x01]{{0,12}}(?P<time>{stamps.MASK})[^\w\x01]{{0,12}}(?:\{{#[^{{}}]{{1,80}}\}})?")
_TIMED = re.compile(
    rf"\s{{0,8}}(?:[-*] )?[*\\\[(<]{{0,4}}(?P<time>{stamps.MASK})[*\\\])>]{{0,4}}(?::| [-–—|])?\s++(?=\S)"
)
_LONGEST_TURN = 600  # Seconds.


class Habits:
    """A file's rows and heads, which are known by their index, and how its turns are usually written."""

    def __init__(self, rows: Sequence[Row], heads: Iterable[Head]) -> None:
        self.rows = rows
        self.heads = {head.at: head for head in heads}
        found = list(self.heads.values())
        self.speakers = Counter(head.name.casefold() for head in found if head.name)
        self.first_words = {head.end for head in found if not head.words}
        """The rows just below a head that has no words of its own."""
        inside = {at for head in found for at in range(head.at, head.end)}
        self.markers = {
            at: stamp for at in range(len(rows)) if at not in inside and (stamp := self._marker(at))
        }
        """The rows that are only a time."""

        def mostly(facts: Iterable[object], share: float = 0.5) -> bool:
            return sum(map(bool, facts)) > len(found) * share

        self.timed = mostly(head.stamp for head in found) or not found
        self.words_below = mostly(not head.words for head in found)
        self.spaced = mostly((rows[head.at].apart for head in found[1:]), 0.4)
        self.bulleted = mostly(map(self.is_bullet, self.heads))
        self.capitalised = mostly((not self.said(head)[:1].islower() for head in found), 0.7)
        self.punctuated = mostly((ends_sentence(self.said(head)) for head in found), 0.6)
        later = [
            at
            for head, after in pairwise(found)
            for at in range(head.end + (not head.words), after.at)
            if at not in self.markers
        ]
        self.later_rows = Counter(
            row.text for at, row in enumerate(rows) if at not in inside and at not in self.first_words
        )
        """How often each text follows a turn's first words."""
        said = [at for at in later if self.is_finished(at) or not (self.punctuated or self._leads_in(at))]
        self.wraps = any(not rows[at].apart for at in said)
        self.paragraphs = any(rows[at].apart for at in said)

    def said(self, head: Head) -> str:
        """Return a turn's first words, up to the end of a sentence or a paragraph."""
        words = [head.words] if head.words else []
        for at in range(head.end, min(len(self.rows), head.end + 40)):
            over = words and (ends_sentence(words[-1]) or self.rows[at].apart or self.is_bullet(at))
            if over or at in self.heads:
                break
            if at not in self.markers:
                words.append(self.rows[at].text.strip())
        return " ".join(words)

    def answers(self, head: Head) -> bool:
        return talk.is_reply(self.said(head))

    def comes_back(self, head: Head) -> bool:
        return self.speakers[(head.name or "").casefold()] > 1

    def is_bullet(self, at: int) -> bool:
        return markup.is_bullet(self.rows[at].text)

    def is_finished(self, at: int) -> bool:
        return ends_sentence(self.rows[at].text)

    def ends_turn(self, at: int) -> bool:
        return at + 1 in self.heads or at + 1 == len(self.rows)

    def timed_words(self, at: int) -> tuple[Stamp, str] | None:
        """Return the time and words of a row that has no name, in a file whose turns have times."""
        row = self.rows[at]
        match = _TIMED.match(row.masked) if self.timed and at not in self.first_words else None
        # Where the words have rows of their own, "10:30 suits me" is only speech.
        if not match or (self.words_below and match.start("time") == 0):
            return None
        stamp = stamps.parse(row.text, match.start("time"))
        return (stamp, row.text[match.end() :]) if stamp else None

    def later_stamps(self) -> Iterator[tuple[Head, int, Stamp]]:
        """Yield each turn's later rows that have a time like its head's, and before the next head's."""
        for head, after in zip_longest(self.heads.values(), list(self.heads.values())[1:]):
            if not head.stamp:
                continue
            last = after.stamp.start if after and after.stamp else head.stamp.start + _LONGEST_TURN
            for at in range(head.end + (not head.words), after.at if after else len(self.rows)):
                place = self.rows[at].masked.find("\1")
                stamp = stamps.parse(self.rows[at].text, place) if place >= 0 else None
                if stamp and stamp.of_day == head.stamp.of_day and head.stamp.start <= stamp.start <= last:
                    yield head, at, stamp

    def _leads_in(self, at: int) -> bool:
        """Return whether a row is attached to the head below it, as a cue's number is."""
        return at + 1 in self.heads and not self.rows[at + 1].apart

    def _marker(self, at: int) -> Stamp | None:
        row = self.rows[at]
        match = _MARKER.fullmatch(row.masked)
        spelled = row.text[-1].isalpha() and " " in row.text and ":" not in row.text
        answers = at in self.first_words and self.ends_turn(at)
        if not match or ends_sentence(row.masked) or spelled or answers:
            return None
        return stamps.parse(row.text, match.start("time"))
