"""Learns how a file's turns are written, and so which rows between them are nobody's speech."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from bot.transcripts import markup, names, stamps
from bot.transcripts.layouts.text.rows import Row
from bot.transcripts.layouts.text.templates import Head
from bot.transcripts.stamps import Stamp
from bot.transcripts.text import ends_sentence, names_a_tool

_MARKER = re.compile(rf"[^\w\x01]{{0,12}}(?P<time>{stamps.MASK})[^\w\x01]{{0,12}}(?:\{{#[^{{}}]{{1,80}}\}})?")
_TIMED = re.compile(
    rf"\s{{0,8}}(?:[-*] )?[*\\\[(]{{0,4}}(?P<time>{stamps.MASK})[*\\\])]{{0,4}}(?::| [-–—|])?\s++(?=\S)"
)
_SUMMARY = re.compile(
    r"(?:(?:ai|meeting|suggested|key|quick) )?"
    r"(?:summary|summary keywords|overview|details|recap|outline|action items|next steps|takeaways):?",
    re.I,
)
_OUTCOMES = re.compile(r"(?:action(?: item| point)?|decision|next step|to-?do|follow-?up|task)s?:?", re.I)
_INLINE_SUMMARY = re.compile(r"\**(?:AI|Meeting) (?:summary|recap)\**:", re.I)
_FRAMED = re.compile(r"[-=*~_—]{2,40} .{1,200} [-=~—]{2,40}|(?:\*\*\*|-!-|-->|<--|===|---) .{0,300}")
_CALLOUT = re.compile(r"\s{0,8}\W{0,4}[A-Z][A-Z ]{3,30}: ")
_AMOUNTS = re.compile(r"(?:\W{0,3}\d{1,2} [^\W\d]{1,12}){0,3}\W{0,3}")


class Habits:
    """What most of a file's turns have in common."""

    def __init__(self, rows: Sequence[Row], heads: Sequence[Head]) -> None:
        self.rows = rows
        self.heads = {head.at: head for head in heads}
        self.speakers = Counter(head.name.casefold() for head in heads if head.name)
        self._awaiting_words = {head.end for head in heads if not head.words}
        self._names = {head.name for head in heads if head.name}
        self.markers = {
            at: stamp for at, row in enumerate(rows) if (stamp := _marker(row)) and not self._is_answer(at)
        }
        for head in heads:
            for at in range(head.at, head.end):
                self.markers.pop(at, None)

        def mostly(count: int, share: float = 0.5) -> bool:
            return count > len(heads) * share

        below = [
            [at for at in range(head.end + (not head.words), after.at) if at not in self.markers]
            for head, after in pairwise(heads)
        ]
        said = [[at for at in places if ends_sentence(rows[at].text)] for places in below]
        self.timed = mostly(sum(bool(head.stamp) for head in heads)) or not heads
        self.words_below = mostly(len(self._awaiting_words))
        self.spaced = mostly(sum(rows[head.at].apart for head in heads[1:]), 0.4)
        self.bulleted = mostly(sum(markup.is_bullet(rows[head.at].text) for head in heads))
        self.punctuated = mostly(sum(ends_sentence(self.last_words(head)) for head in heads), 0.6)
        self.wraps = any(not rows[at].apart for places in said for at in places)
        self.paragraphs = any(
            rows[at].apart
            for places in (said if self.punctuated else below)
            for at in places
            if not self._repeats_a_head(at)
        )

    def last_words(self, head: Head) -> str:
        """Return the end of a turn's first paragraph."""
        words, at = head.words, head.end
        while at < min(len(self.rows), head.end + 40) and not ends_sentence(words):
            if at in self.heads or (words and (self.rows[at].apart or markup.is_bullet(self.rows[at].text))):
                break
            words, at = words if at in self.markers else self.rows[at].text, at + 1
        return words

    def comes_back(self, head: Head) -> bool:
        return self.speakers[(head.name or "").casefold()] > 1

    def timed_words(self, at: int) -> tuple[Stamp, str] | None:
        """Return the time and words of a row that has no name, in a file whose rows open with times."""
        row = self.rows[at]
        if self.timed and at not in self._awaiting_words and (match := _TIMED.match(row.masked)):
            stamp = stamps.parse(row.text, match.start("time"))
            if stamp and (not self.words_below or not match[0][0].startswith("\1")):
                return stamp, row.text[match.end() :]
        return None

    def is_heading(self, at: int) -> bool:
        """Return whether a row opens a section, by its marks or by standing alone among sentences."""
        row = self.rows[at]
        if at in self.heads or at in self.markers or not row.masked:
            return markup.is_rule(row.text)
        if markup.is_heading(row.text) or markup.is_rule(row.text):
            return True
        if at in self._awaiting_words or markup.is_bullet(row.text):
            return False
        if self.is_summary(at) or (
            self.lists_outcomes(at) and not row.text.islower() and not self.words_below
        ):
            return True
        bare = markup.bare(row.text)
        if len(bare) > 50 or len(bare.split()) > 5 or ends_sentence(bare) or bare[:1].islower():
            return False
        marked = bare.endswith(":") or row.text.startswith("**")
        below = self.rows[at + 1 : at + 2]
        listed = any(markup.is_bullet(row.text) for row in below)
        if row.apart:
            alone = any(row.apart for row in below) and at + 1 not in self.heads and not self.paragraphs
            return (marked or listed or alone or self.punctuated) and not bare.endswith((",", "…", "..."))
        return listed and not marked and self.is_finished(at - 1) and not self.words_below

    def is_summary(self, at: int) -> bool:
        """Return whether a tool's summary begins here. A lone "details" may be part of a wrapped sentence."""
        row = self.rows[at]
        if len(row.text) > 60 or not _SUMMARY.fullmatch(markup.bare(row.text)):
            return bool(_INLINE_SUMMARY.match(row.text))
        marked = row.text.endswith(":") or markup.bare(row.text) != row.text.strip()
        apart = row.apart or self.is_finished(at - 1)
        return (marked and apart) or ((marked or apart) and not row.text.islower())

    def lists_outcomes(self, at: int) -> bool:
        return bool(_OUTCOMES.fullmatch(markup.bare(self.rows[at].text[:60])))

    def listed(self) -> set[int]:
        """Return the rows of the lists below headings such as "Action items", where `Bo:` is no speaker."""
        entries = set[int]()
        opened = -2
        for at, row in enumerate(self.rows):
            if at not in self.heads and (self.is_summary(at) or self.lists_outcomes(at)):
                opened = at
            elif at not in self.markers and not self.is_heading(at):
                goes_on = at - 1 in entries and (not row.apart or markup.is_bullet(row.text))
                entries.update([at] * (at - 1 == opened or goes_on))
        return entries

    def is_finished(self, at: int) -> bool:
        return ends_sentence(self.rows[at].text)

    def is_notice(self, at: int) -> bool:
        """Return whether a tool put this row among the turns, such as "Ana joined" in any language."""
        row = self.rows[at]
        timed = self.timed_words(at)
        text = timed[1] if timed else row.text.strip()
        if at in self._awaiting_words and at + 1 in self.heads:
            return False
        if self._repeats_a_head(at):
            return True
        if at in self._awaiting_words or not row.masked:
            return False
        if _FRAMED.fullmatch(text):
            return True
        if not self.timed or not self.speakers:
            return False
        if _CALLOUT.match(text) and names_a_tool(text):
            return True
        if timed and (
            text.startswith("* ") or (timed[0].of_day and ": " not in text and not self.words_below)
        ):
            return True
        if len(text) > 120 or not (timed or row.apart or self._is_last_of_turn(at)):
            return False
        if timed and not self.words_below and self.punctuated and not ends_sentence(text):
            return (len(text.split()) <= 8 and not text[0].islower()) or self._is_about_a_speaker(text)
        return self._is_about_a_speaker(text) and (bool(timed) or not ends_sentence(text))

    def _is_last_of_turn(self, at: int) -> bool:
        ends = at + 1 in self.heads or at + 1 == len(self.rows)
        return ends and (self.is_finished(at - 1) or names_a_tool(self.rows[at].text))

    def _is_about_a_speaker(self, text: str) -> bool:
        words = markup.bare(text).lstrip("*[(@ ").split()
        return any(
            " ".join(words[:count]) in self._names and not words[count][0].isupper()
            for count in range(max(len(words) - 6, 1), len(words))
        )

    def _repeats_a_head(self, at: int) -> bool:
        """Return whether a row has only what a head beside it says: initials, the name or a number."""
        row = self.rows[at]
        if len(row.text) > 120 or (not self.words_below and not self.markers):
            return False
        text = markup.bare(row.masked.replace("\1", "").replace("\2", ""))
        if text.isdecimal():
            below = self.heads.get(at + 1)
            return row.apart and (
                at + 1 in self.markers or bool(below and self.rows[at + 1].masked[0] == "\1")
            )
        if text != row.text and self.timed and text in self._names and "\1" in row.masked:
            return True
        for head in filter(None, map(self.heads.get, range(at - 3, at + 4))):
            name = head.name or ""
            initials = names.initials(name.split())
            if at < head.at and text in (initials, initials[:1]) and at not in self._awaiting_words:
                return True
            beside = head.at - at <= 2 and at <= head.end and (" " in name or at + 1 == head.at)
            if name and beside and text.startswith(name) and _AMOUNTS.fullmatch(text, len(name)):
                return not ends_sentence(text) and self.timed
        return not text and "\1" not in row.masked

    def _is_answer(self, at: int) -> bool:
        """Return whether a row that is only a time is all that a turn says."""
        return at in self._awaiting_words and (at + 1 in self.heads or at + 1 == len(self.rows))


def _marker(row: Row) -> Stamp | None:
    match = _MARKER.fullmatch(row.masked)
    if (
        match is None
        or ends_sentence(row.masked)
        or (" " in row.text and row.text[-1].isalpha() and ":" not in row.text)
    ):
        return None
    return stamps.parse(row.text, match.start("time"))
