"""Parses the label that opens a row: a speaker's name, a time, or both."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bot.transcripts import markup, names, times
from bot.transcripts.text import ends_sentence

_TIME = (
    rf"[\[(]?(?:\d{{4}}-\d\d-\d\d )?(?P<time>{times.TIME})(?P<of_day> ?[AaPp][Mm]\b)?"
    rf"(?: ?(?:-->|-|–) ?{times.TIME})?[\])]?"
)
MARKER = re.compile(_TIME)
_TIME_FIRST = re.compile(rf"{_TIME}\s+(?:[-–] )?")
_TIME_AFTER = re.compile(rf"(?P<name>[^:]{{1,80}}?) {_TIME}:\s*")
_BOLD = re.compile(
    r"(?P<mark>\*\*?|__?)(?P<name>[^*\s_][^*]{0,80}?)(?P<colon>:)? ?(?P=mark)(?![*_])"
    rf"(?: ?{_TIME})?(?P<late_colon>:)?\s*"
)
_DASHED = re.compile(r"([^:]{1,40}?) [-–—] +")
_TIGHT = re.compile(r"(\w[\w ]{0,30}):(?=[^\W\d])")


class Label(NamedTuple):
    name: str
    text: str
    start: float | None = None


def speakers_of(rows: Sequence[str], by_machine: bool) -> list[Label | None]:
    """Return, for each row, the speaker that it opens with, if any."""
    labels = _people([label_of(row) for row in markup.outside_code(rows)], rows, by_machine)
    if sum(map(bool, labels)) < 2:
        for restyled in _other_styles(rows):
            others = _people([label_of(row) for row in markup.outside_code(restyled)], rows, by_machine)
            found = [label.name for label in others if label]
            if len(found) >= len(set(found)) * 1.5 > 0:
                return others
    return labels


def label_of(row: str) -> Label | None:
    """Return whatever stands where a name would, whether or not it is one."""
    row, start = row.strip(), None
    if time := _TIME_FIRST.match(row):
        row, start = row[time.end() :], seconds(time)
    if bold := _BOLD.match(row):
        alone = bold.end() == len(row) and len(bold["mark"]) == 2
        if bold["colon"] or bold["late_colon"] or bold["time"] or alone:
            return Label(bold["name"].strip(), row[bold.end() :], seconds(bold) if bold["time"] else start)
    elif timed := _TIME_AFTER.match(row):
        return Label(timed["name"].strip(), row[timed.end() :], seconds(timed))
    elif label := names.split_label(row):
        return Label(*label, start)
    return None


def seconds(time: re.Match[str]) -> float | None:
    return None if time["of_day"] else times.seconds(time["time"])


def _other_styles(rows: Sequence[str]) -> Iterator[list[str]]:
    """Yield the rows with `- Ana: Yes`, `Ana - Yes` or `Ana:yes` rewritten as `Ana: Yes`.

    Documents are full of these, so they count only if names come back.
    """
    yield [markup.without_bullet(row.removeprefix("> ")) for row in rows]
    for style in (_DASHED, _TIGHT):
        yield [f"{name[1]}: {row[name.end() :]}" if (name := style.match(row)) else row for row in rows]


def _people(labels: list[Label | None], rows: Sequence[str], by_machine: bool) -> list[Label | None]:
    counts = Counter(label.name for label in labels if label)
    speakers = names.speakers_among(counts.elements(), by_machine)
    named = [at for at, label in enumerate(labels) if label and label.name in speakers]
    capitalised = sum(count for name, count in counts.items() if not name.islower()) > len(named) / 2
    punctuated = sum(map(ends_sentence, rows)) >= len(named) / 2

    def is_wrapped(at: int, label: Label) -> bool:
        """Return whether the row only continues a sentence, as in "one more / thing: it has to be fast"."""
        unfinished = at > 0 and len(rows[at - 1].split(maxsplit=3)) > 3 and not ends_sentence(rows[at - 1])
        return capitalised and punctuated and unfinished and label.name.islower() and counts[label.name] == 1

    return [
        label if label and label.name in speakers and not is_wrapped(at, label) else None
        for at, label in enumerate(labels)
    ]
