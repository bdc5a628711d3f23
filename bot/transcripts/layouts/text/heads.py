"""Finds where a layout's turns begin, and sets aside the rows that only look as if they began one."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import takewhile

from bot.transcripts import markup, names
from bot.transcripts.layouts.text import templates
from bot.transcripts.layouts.text.rows import Row
from bot.transcripts.layouts.text.templates import Head
from bot.transcripts.text import ends_sentence

_FIELD = re.compile(r"\{\w{1,5}\}")


def find(turns: Sequence[str], rows: Sequence[Row]) -> list[Head]:
    """Return the heads of a layout's turns."""
    heads = of_speakers(candidates(turns, rows), rows, turns[0]) if turns else []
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
    marked = bool(_FIELD.sub("", template).strip(" \n"))
    timed = "{time}" in template
    possible = [head for head in found if head.name is None or _may_speak(head, rows, marked)]
    counts = Counter(head.name or "" for head in possible)
    speakers = names.speakers_among(counts.elements(), by_machine=timed and marked)
    usual = max(styles := Counter(head.style for head in possible), key=styles.__getitem__, default="")
    returning = [head for head in possible if head.name in speakers and counts[head.name] > 1] or possible
    spaced = sum(rows[head.at].apart for head in returning) > len(returning) * 0.8
    close = sum(_has_words_close(head, rows) for head in returning) > len(returning) * 0.7
    capitalised = sum(count for name, count in counts.items() if not name.islower()) > counts.total() / 2
    punctuated = sum(ends_sentence(row.text) for row in rows) >= len(possible) / 2

    def is_plausible_once(head: Head, name: str) -> bool:
        above = rows[head.at - 1].text if head.at and not rows[head.at].apart else "."
        apart = rows[head.at].apart or not spaced or "  " in head.style
        if head.style != usual or not (
            marked or (apart and (timed or _has_words_close(head, rows) >= close))
        ):
            tight = ":" in template and not re.search(r":[*_]{0,3}(?:\s|$)|：", rows[head.end - 1].text[:200])
            listed = markup.is_bullet(rows[head.at].text) and not markup.is_bullet(usual)
            if not marked and name.islower() and not rows[head.at].apart:
                return False
            return names.looks_like_name(name) and not (tight or listed) and (marked or (timed and apart))
        if timed:
            return name in speakers or "  " in usual
        wrapped = len(above.split(maxsplit=3)) > 3 and not ends_sentence(above)
        return name in speakers and not (
            capitalised and name.islower() and (not marked or (punctuated and wrapped))
        )

    heads: list[Head] = []
    for head in possible:
        if heads and head.at < heads[-1].end:
            continue
        # Below a bare name come its words, even if they are only "Yes" or "Until 10:30".
        awaited = bool(heads) and head.at == heads[-1].end and not heads[-1].words and not marked
        if head.name is None:
            heads.append(head)
        elif counts[head.name] > 1 and (head.name in speakers or (timed and head.style == usual)):
            heads += [head] * (not awaited or (timed and head.style == usual))
        elif not awaited and is_plausible_once(head, head.name):
            heads.append(head)
    return heads


def _has_words_close(head: Head, rows: Sequence[Row]) -> bool:
    return bool(head.words) or not all(row.apart for row in rows[head.end : head.end + 1])


def _may_speak(head: Head, rows: Sequence[Row], marked: bool) -> bool:
    name = head.name or ""
    if markup.is_heading(rows[head.at].text) and head.words and not head.stamp:
        return False
    if not marked and (name.endswith((",", "…")) or (ends_sentence(name) and not name[-2:].isupper())):
        return False
    if len(name) == 1 and (name.islower() or name.isdecimal()):  # A list's "(a)".
        return False
    return names.could_be_name(names.sender(name)) and not re.search(r"\b20\d\d\b", name)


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
    verb = (
        ending and ending[-1].islower() and ending[-1].isalpha() and not any(map(names.is_addressed, labels))
    )
    suffix = " " + " ".join(ending) if verb else ""

    def reduced(label: str) -> str:
        words = label.removeprefix(prefix).removesuffix(suffix).split()
        half = len(words) // 2
        if half > 1 and words[:half] == words[half:]:
            return " ".join(words[:half])
        return " ".join(words[1:] if len(words) > 2 and words[0] == names.initials(words[1:]) else words)

    renamed = {label: reduced(label) for label in labels}
    return [head._replace(name=renamed[head.name]) if head.name else head for head in found]


def _shared(lists: Sequence[Sequence[str]]) -> list[str]:
    """Return the words that all the lists begin with."""
    return [words[0] for words in takewhile(lambda words: len(set(words)) == 1, zip(*lists, strict=False))]
