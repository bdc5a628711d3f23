"""Finds the rows that may not be runs, by where they stand, how they are named and what their figures are."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, takewhile

from agents.experiments.summary_rows import Amounts, amounts_of, derivation, sums_up_some
from agents.records.experiments import Experiment
from bot.features.experiments.readers import vocabulary

FOOTER = 8
"""The most summary rows that stand together."""
LOOKED_BACK = 200
"""The most runs with which a row is compared, unless it is at the end of the file."""

NO_NAME = "it has no name, and the other rows do"


@dataclass(frozen=True)
class Entry:
    """An experiment, with its place and its label in the file."""

    experiment: Experiment
    label: tuple[str, ...]
    """The words at the start of its row."""
    block: tuple[int, int]
    """Its table, and how many empty lines stand above it there."""
    under_heading: bool = False
    """Whether its label is in a column of names."""
    described_by: frozenset[str] = frozenset()
    """The columns that it fills with something other than a metric."""

    @cached_property
    def amounts(self) -> Amounts:
        return amounts_of(self.experiment)

    @cached_property
    def pattern(self) -> tuple[str, ...]:
        """The label without its numbering, so that run-1 and run-2 have the same, as do A and B."""
        return tuple(re.sub(r"\b[^\W\d_]\b", "a", re.sub(r"[\d.]*\d", "0", word)) for word in self.label)


@dataclass(frozen=True)
class Suspicion:
    why: str
    certain: bool = False
    slight: bool = False
    """Whether it rests on one figure."""


def suspects(entries: Sequence[Entry]) -> dict[int, Suspicion]:
    """Return the doubtful rows, by place. A suspicion is certain only if the name and the figures agree."""
    named = {place for place, entry in enumerate(entries) if _is_named_as_no_run(entry)}
    apart = {place for place, entry in enumerate(entries) if entry.experiment.unsure}
    derived = _derived(entries, named, apart)
    doubtful = {*named, *apart, *derived}
    runs = [entry for place, entry in enumerate(entries) if place not in doubtful]
    found = {place: Suspicion("it stands apart, under the table") for place in _footnotes(entries)}
    for place in _undescribed(entries):
        found[place] = Suspicion("it leaves empty what all the other rows fill in")
    for place, entry in enumerate(entries):
        if place not in doubtful and _names_a_statistic(entry):
            others = [run.amounts for run in runs if run is not entry and not _names_a_statistic(run)]
            if sums_up_some(entry.amounts, others):
                found[place] = Suspicion("its figures are the best or the average of some other rows'")
    for place in named:
        if not _is_no_statistic(entries[place], runs):
            found[place] = Suspicion("it is named like a summary or a target")
    for place, what in derived.items():
        slight = len(entries[place].amounts) == 1 and place not in found and place not in apart
        found[place] = Suspicion(f"its figures are {what} of the other rows'", place in named, slight)
    # Subtotals share a label, and some are too close to their rows to tell.
    labels = {entries[place].label for place in derived} - {()}
    for place, entry in enumerate(entries):
        if entry.label in labels:
            found.setdefault(place, Suspicion("a row with the same name is a summary"))
    return found


def _is_named_as_no_run(entry: Entry) -> bool:
    word = entry.label[0] if entry.label else ""
    # Under a heading such as Model, q8 and P100 are names.
    code = entry.under_heading and bool(re.fullmatch(r"\w\w?\d*", word))
    return word.endswith(":") or vocabulary.is_target(word) or (vocabulary.is_statistic(word) and not code)


def _names_a_statistic(entry: Entry) -> bool:
    """Return whether its label has a statistic's name, as "Top-2 average" and "mean pooling" do."""
    return any(vocabulary.is_statistic(word) for word in re.findall(r"[^\W\d_]{3,}", " ".join(entry.label)))


def _is_no_statistic(entry: Entry, runs: Sequence[Entry]) -> bool:
    """Return whether a row that is named like a statistic has figures that rule that out.

    People do call a run `best` or `mean`. No best or mean of the other rows lies outside their range.
    """
    if not (entry.under_heading and vocabulary.is_within_range(entry.label[0])):
        return False
    for name, own in entry.amounts.items():
        values = [run.amounts[name].value for run in runs if name in run.amounts]
        if (
            values
            and name not in entry.described_by
            and not min(values) - own.step / 2 <= own.value <= max(values) + own.step / 2
        ):
            return True
    return not runs and entry.label[0].casefold() in ("best", "worst")


def _derived(entries: Sequence[Entry], named: set[int], apart: set[int]) -> dict[int, str]:
    """Return how each summary row's figures derive from others, by place.

    A summary follows the rows that it sums up, or heads the table.
    """
    found = _leading_summaries(entries, named | apart)
    ends = {entry.block: place + 1 for place, entry in enumerate(entries)}
    runs: list[Entry] = []
    since = 0
    for place, entry in enumerate(entries):
        rest = range(place, ends[entry.block])
        reach = len(runs) if len(entries) - place <= FOOTER else LOOKED_BACK
        windows = [runs[start:] for start in _window_starts(runs, since) if len(runs) - start <= reach]
        if place not in found and len(rest) <= FOOTER:
            footer = ((at, _from_any(entries[at], runs, windows, expected=True)) for at in rest)
            sums = list(takewhile(lambda pair: pair[1] or pair[0] in named or pair[0] in apart, footer))
            found |= {at: what for at, what in sums if what and len(sums) == len(rest)}
        if place not in found:
            expected = place in named or place in apart or _names_a_statistic(entry)
            expected = expected or _sums_up_group(entry, runs)
            if what := _from_any(entry, runs, windows, expected):
                found[place] = what
        if place in found or place in named or place in apart:
            since = len(runs)
        elif entry.amounts:
            runs.append(entry)
    return found


def _leading_summaries(entries: Sequence[Entry], known: set[int]) -> dict[int, str]:
    for count in range(1, min(FOOTER, len(entries) - 1)):
        runs = [entry for place, entry in enumerate(entries) if place >= count and place not in known]
        # The first of 20, 30 and 50 is the difference of the others, so only plain summaries count here.
        found = {at: _from_any(entries[at], runs, [runs], expected=at in known) for at in range(count)}
        if all(found.values()) and not any(_has_same_figures(entries[at], runs) for at in found):
            return {at: what for at, what in found.items() if what}
    return {}


def _window_starts(runs: list[Entry], since: int) -> list[int]:
    """Return where the runs that a row may sum up begin.

    That is at the first run, or after the last summary, empty line, table or change of name.
    """
    starts = {0, since}
    keys: list[Callable[[Entry], object]] = [lambda e: e.block, lambda e: e.block[0], lambda e: e.label[:1]]
    for key in keys if runs else ():
        _, last = next(groupby(reversed(runs), key))
        starts.add(len(runs) - len(list(last)))
    return sorted(starts)


def _from_any(entry: Entry, runs: list[Entry], windows: list[list[Entry]], expected: bool) -> str | None:
    if not any(len(window) > 1 for window in windows):
        return None
    if entry.label and any(run.pattern == entry.pattern for run in runs):
        return None
    if not expected and _has_same_figures(entry, runs):
        return None
    for window in windows:
        amounts = [run.amounts for run in window]
        if what := derivation(entry.amounts, amounts, expected):
            return what
    return None


def _has_same_figures(entry: Entry, runs: Sequence[Entry]) -> bool:
    return any(run.amounts == entry.amounts for run in runs)


def _sums_up_group(entry: Entry, runs: Sequence[Entry]) -> bool:
    """Return whether it is named after the rows above, but unlike them: "bert total" under bert's seeds."""
    group = runs[-1].label[:1] if runs else ()
    if not (group and entry.label and runs[-2:-1] and runs[-2].label[:1] == group):
        return False
    return group[0] in entry.label[0] and len(entry.label) != len(runs[-1].label)


def _undescribed(entries: Sequence[Entry]) -> Iterator[int]:
    """Yield a table's last rows if they lack several things that every run has, such as date and owner."""
    for _, places in groupby(range(len(entries)), lambda place: entries[place].block[0]):
        table = list(places)
        for start in range(max(2, len(table) - FOOTER), len(table)):
            above, below = ([entries[place] for place in part] for part in (table[:start], table[start:]))
            usual = frozenset.intersection(*(entry.described_by for entry in above))
            patterns = {entry.pattern for entry in above}
            if all(len(usual - last.described_by) > 1 and last.pattern not in patterns for last in below):
                yield from table[start:]


def _footnotes(entries: Sequence[Entry]) -> Iterator[int]:
    """Yield the rows after a table's only empty line, if there is just one or they fill fewer columns."""
    for table in {entry.block[0] for entry in entries}:
        places = [place for place, entry in enumerate(entries) if entry.block[0] == table]
        above = [entries[place] for place in places if entries[place].block == entries[places[0]].block]
        below = places[len(above) :]
        if len(above) < 2 or not below:
            continue
        usual = set.intersection(*(set(entry.experiment.columns) for entry in above))
        patterns = {entry.pattern for entry in above}
        for place in below:
            entry = entries[place]
            sparse = all(usual - set(entries[other].experiment.columns) for other in below[:FOOTER])
            if entry.pattern not in patterns and (len(below) == 1 or sparse):
                yield place
