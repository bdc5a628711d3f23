"""Finds where a layout's turns begin, and sets aside the rows that only look as if they began one."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import takewhile

from bot.transcripts import markup, names, title_and_date
from bot.transcripts.layouts.text import templates
from bot.transcripts.layouts.text.rows import Row
from bot.transcripts.layouts.text.templates import Head
from bot.transcripts.text import ends_sentence

_ADDRESS = re.compile(r" <[^<>]{1,120}>")
_FIELD = re.compile(r"\{\w{1,5}\}")


def find(turns: Sequence[str], rows: Sequence[Row]) -> list[Head]:
    """Return the heads of a layout's turns."""
    heads = of_speakers(candidates(turns, rows), rows, turns[0]) if turns else []
    # Where turns have times, a label with none above or below them all is a field, such as "Host: Ana".
    if (timed := [head for head in heads if head.stamp]) and "{time}" in turns[0]:
        known = {head.name for head in timed}
        heads = [head for head in heads if timed[0].at <= head.at <= timed[-1].at or head.name in known]
    # A copy often starts just below the first turn's time.
    if heads and turns[0] == "{time}\n{name}" and (at := heads[0].at - 2) >= 0:
        above = heads[0]._replace(at=at, end=at + 1, name=rows[at].text, stamp=None)
        heads[:0] = [above] * any(head.name == above.name for head in heads)
    return heads


def candidates(turns: Iterable[str], rows: Sequence[Row]) -> list[Head]:
    """Return the places where a template fits. At each, the first template that fits counts."""
    found: dict[int, Head] = {}
    for template in turns:
        for head in templates.matches(template, rows):
            found.setdefault(head.at, head)
    return _without_shared_words([found[at] for at in sorted(found)])


def of_speakers(found: Sequence[Head], rows: Sequence[Row], template: str) -> list[Head]:
    """Return those of the candidates whose label is a speaker's."""
    # A private message that was not seen to begin would become part of the public one above it.
    if sum(names.is_addressed(head.name or "") for head in found) > len(found) / 4:
        return [head for head in found if head.stamp or " to " in (head.name or "").lower()]
    usual = _Usual(found, rows, template)
    heads: list[Head] = []
    for head in usual.possible:
        above = heads[-1] if heads else None
        if above and head.at < above.end:
            continue
        # Below a bare name come its words, even if they are only "Yes" or "Until 10:30".
        awaited = bool(above and head.at == above.end and not above.words and not usual.marked)
        if awaited and len(heads) == 1 and usual.is_title(heads[0], head):
            heads[0] = head
        elif head.name is None or usual.admits(head, head.name, awaited):
            heads.append(head)
    return heads


class _Usual:
    """How a template's heads usually look. A name that does not come back must look the same."""

    def __init__(self, found: Sequence[Head], rows: Sequence[Row], template: str) -> None:
        self._rows, self._labelled, self._timed = rows, ":" in template, "{time}" in template
        self.marked = bool(_FIELD.sub("", template).strip(" \n"))
        """Whether anything but space sets the name off."""
        self.possible = heads = [
            head for head in found if head.name is None or self._may_speak(head, head.name)
        ]
        self._counts = counts = Counter(head.name or "" for head in heads)
        self._speakers = names.speakers_among(counts.elements(), by_machine=self._timed and self.marked)
        self._style = max(styles := Counter(head.style for head in heads), key=styles.__getitem__, default="")
        sure = [head for head in heads if head.name in self._speakers and counts[head.name] > 1] or heads
        self._spaced = sum(rows[head.at].apart for head in sure) > len(sure) * 0.8
        self._close = sum(map(self._has_words_close, sure)) > len(sure) * 0.7
        self._inline = sum(bool(head.words) for head in sure) > len(sure) * 0.8
        self._capitals = sum(count for name, count in counts.items() if not name.islower()) > len(heads) / 2
        self._punctuated = sum(ends_sentence(row.text) for row in rows) >= len(heads) / 2

    def admits(self, head: Head, name: str, awaited: bool) -> bool:
        by_tool = self._timed and head.style == self._style
        if self._counts[name] > 1 and (name in self._speakers or by_tool):
            return by_tool or not awaited
        if awaited or (self._inline and not head.words):
            return False
        if head.style != self._style or not (self.marked or self._stands_as_usual(head)):
            return names.looks_like_name(name) and self._is_plain_enough(head, name)
        if self._timed:
            return name in self._speakers or "  " in self._style
        return name in self._speakers and not (self._capitals and name.islower() and self._runs_on(head))

    def is_title(self, first: Head, below: Head) -> bool:
        """Return whether the first row only looks like a name, above that of someone who speaks again."""
        name = below.name or ""
        return self._counts[first.name or ""] == 1 < self._counts[name] and names.is_full_name(name)

    def _may_speak(self, head: Head, name: str) -> bool:
        if markup.is_heading(self._rows[head.at].text) and head.words and not head.stamp:
            return False
        sentence = name.endswith((",", "…", "...")) or (ends_sentence(name) and not name[-2:].isupper())
        lettered = len(name) == 1 and (name.islower() or name.isdecimal())  # A list's "(a)".
        set_off = (self.marked or "  " in head.style) and " " in name and names.looks_like_name(name)
        if lettered or (sentence and not set_off):
            return False
        return names.could_be_name(names.sender(name)) and not re.search(r"\b20\d\d\b", name)

    def _is_set_off(self, head: Head) -> bool:
        return self._rows[head.at].apart or not self._spaced or "  " in head.style

    def _stands_as_usual(self, head: Head) -> bool:
        return self._is_set_off(head) and (self._timed or self._has_words_close(head) or not self._close)

    def _has_words_close(self, head: Head) -> bool:
        return bool(head.words) or not all(row.apart for row in self._rows[head.end : head.end + 1])

    def _is_plain_enough(self, head: Head, name: str) -> bool:
        """Return whether a head in a style of its own is one all the same, and no list entry or "C:drive"."""
        row = self._rows[head.at]
        tight = self._labelled and not re.search(
            r":[*_]{0,3}(?:\s|$)|：", self._rows[head.end - 1].text[:200]
        )
        if tight or (markup.is_bullet(row.text) and not markup.is_bullet(self._style)):
            return False
        return self.marked or (self._timed and self._is_set_off(head) and (row.apart or not name.islower()))

    def _runs_on(self, head: Head) -> bool:
        """Return whether a row only continues a sentence, as in "one more / thing: it has to be fast"."""
        above = "" if self._rows[head.at].apart or not head.at else self._rows[head.at - 1].text
        unfinished = len(above.split(maxsplit=3)) > 3 and not ends_sentence(above)
        return not self.marked or (self._punctuated and unfinished)


def _without_shared_words(found: list[Head]) -> list[Head]:
    """Reduce each label to the name in it, as in "Ana said", "from Ana" and "Ana Ruiz Ana Ruiz"."""
    labels = {head.name: head.name.split() for head in found if head.name}
    counts = Counter(head.name for head in found)
    usual = [words for name, words in labels.items() if counts[name] > 1]
    usual = usual if len(usual) > 1 else list(labels.values())
    if len(usual) < 2:
        return found
    opening = _shared([words[:-1] for words in usual])
    ending = _shared([words[:0:-1] for words in usual])[::-1]
    prefix = f"{opening[0]} " if opening and (opening[0].islower() or opening[0] == "From") else ""
    if opening and not opening[-1].isalnum():  # What is left of a time, up to a dash.
        prefix = " ".join([*opening, ""])
    last = ending[-1] if ending and not any(map(names.is_addressed, labels)) else ""
    filler = last.isalpha() and (last.islower() or (found[0].stamp and title_and_date.is_weekday(last)))
    suffix = " " + " ".join(ending if last.islower() else [last]) if filler else ""

    def reduced(label: str) -> str:
        words = _ADDRESS.sub("", label).removeprefix(prefix).removesuffix(suffix).split()
        half = len(words) // 2
        if half > 1 and words[:half] == words[half:]:
            return " ".join(words[:half])
        return " ".join(words[1:] if len(words) > 2 and words[0] == names.initials(words[1:]) else words)

    renamed = {label: reduced(label) for label in labels}
    return [head._replace(name=renamed[head.name]) if head.name else head for head in found]


def _shared(lists: Sequence[Sequence[str]]) -> list[str]:
    """Return the words that all the lists begin with."""
    return [words[0] for words in takewhile(lambda words: len(set(words)) == 1, zip(*lists, strict=False))]
