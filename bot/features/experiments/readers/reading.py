"""Gathers the experiments of all a file's tables, and sets apart the rows that may not be runs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from agents.experiments.columns import SPLITS
from agents.records.criteria import words
from agents.records.experiments import Experiment
from agents.text import clipped
from agents.text.credentials import MASK
from bot.features.experiments.readers.cells import Numbers, Table, Unreadable
from bot.features.experiments.readers.masking import masked_table
from bot.features.experiments.readers.rows import GroupedTable
from bot.features.experiments.readers.suspects import Entry, suspects
from bot.features.experiments.readers.vocabulary import (
    Vocabulary,
    is_statistic,
    is_target,
    is_within_range,
)

MAX_EXPERIMENTS = 2000
MAX_TABLES = 200


@dataclass(frozen=True)
class Reading:
    experiments: tuple[Experiment, ...]
    notes: tuple[str, ...] = ()


def read_tables(
    tables: Sequence[Table], known: Vocabulary, run: str | None = None, decimal_comma: bool = False
) -> Reading:
    if len(tables) > MAX_TABLES:
        raise Unreadable(f"It has {len(tables):,} tables. Export at most {MAX_TABLES}.")
    safe = [masked_table(table) for table in tables]
    found = [GroupedTable.of(table, known) for table in _by_split([table for table, _ in safe], known)]
    if (count := sum(len(grouped.groups) for grouped in found)) > MAX_EXPERIMENTS:
        raise Unreadable(f"It has {count:,} experiments. Export at most {MAX_EXPERIMENTS:,}.")
    cells = (
        cell
        for grouped in found
        for row in grouped.table.rows
        for c, cell in row.items()
        if c not in grouped.roles.labels
    )
    numbers = Numbers(cells, decimal_comma)
    entries = _joined(found, [list(grouped.entries(n, numbers, run)) for n, grouped in enumerate(found, 1)])
    if not any(entry.experiment.columns for entry in entries):
        raise Unreadable("I found no figures in it. It needs named metrics with numbers, as CSV or JSON.")
    experiments, left_out, suspected = [], [], suspects(entries)
    for place, entry in enumerate(entries):
        if not (suspicion := suspected.get(place)):
            experiments.append(entry.experiment)
        elif suspicion.certain:
            left_out.append(entry.label[0])
        else:
            doubt = {"unsure": suspicion.why, "may_be_chance": suspicion.slight}
            experiments.append(entry.experiment.model_copy(update=doubt))
    notes = list(dict.fromkeys(note for grouped in found if (note := grouped.note)))
    if left_out:
        notes.append(
            f"Left out, as they sum up other rows: {clipped(', '.join(dict.fromkeys(left_out)), 100)}."
        )
    if kinds := dict.fromkeys(kind for _, kinds in safe for kind in kinds):
        notes.append(f"🔑 Rotate what I found in it: {', '.join(kinds)}. I kept only {MASK} instead.")
    return Reading(tuple(experiments), tuple(notes))


def _by_split(tables: list[Table], known: Vocabulary) -> list[Table]:
    """Prefix the metrics with their table's split.

    Tables titled "Training set" and "Test set" hold different figures under the same names.
    """
    splits = [" ".join(sorted(SPLITS.intersection(words(table.title)))) for table in tables]
    if len(set(splits) - {""}) < 2:
        return tables

    def named(column: str, split: str) -> str:
        return f"{split}/{column}" if split and known.has_metric([column]) else column

    return [
        replace(table, rows=[{named(c, split): cell for c, cell in row.items()} for row in table.rows])
        for table, split in zip(tables, splits, strict=True)
    ]


def _joined(tables: list[GroupedTable], found: list[list[Entry]]) -> list[Entry]:
    """Join the entries of several tables.

    Tables with different columns can each give a part of one run. Any other entry of the same name is
    another run.
    """
    if len(found) == 1:
        return found[0]
    has_labels = any(entry.label for entries in found for entry in entries)
    headers = [{column for row in grouped.table.rows for column in row} for grouped in tables]
    joined: list[Entry] = []
    for grouped, header, entries in zip(tables, headers, found, strict=True):
        before = list(joined)
        earlier = [(at, old) for at, old in enumerate(joined) if headers[old.block[0] - 1] != header]
        matches = [[at for at, old in earlier if _are_parts(old, entry)] for entry in entries]
        taken = {entry.experiment.name for entry in joined} | ({None} if joined else set())
        for entry, match in zip(entries, matches, strict=True):
            experiment = entry.experiment
            if len(match) == 1 and sum(match[0] in other for other in matches) == 1:
                old = joined[match[0]]
                doubt = _why_two_runs(experiment, tables[old.block[0] - 1].table.title, grouped.table.title)
                joined[match[0]] = _merged(old, experiment, doubt)
                continue
            changes: dict[str, object] = {}
            if experiment.name in taken:
                where = clipped(grouped.table.title, 40) or f"table {entry.block[0]}"
                changes = {
                    "row": len(joined) + 1,
                    "detail": ", ".join(filter(None, (experiment.detail, where))),
                }
            if why := experiment.unsure or _why_no_run(entry, grouped.table.title, before, has_labels):
                changes["unsure"] = why
            joined.append(replace(entry, experiment=experiment.model_copy(update=changes)))
    return joined


def _why_no_run(entry: Entry, title: str, earlier: list[Entry], has_labels: bool) -> str | None:
    """Return why a row of one table among several may not be a run, if there is a reason."""
    if has_labels and not entry.label:
        return "it has no name, and the runs in another table do"
    if entry.block[0] > 1 and (is_target(title) or (is_statistic(title) and not is_within_range(title))):
        return f"its table is titled “{clipped(title, 40)}”"
    for old in earlier:
        shared = old.amounts.keys() & entry.amounts.keys() if old.label == entry.label else set()
        small = [abs(entry.amounts[name].value) < abs(old.amounts[name].value) / 3 for name in shared]
        if len(small) > 1 and all(small):
            return "its figures are all far smaller than in an earlier table, as a spread's would be"
    return None


def _why_two_runs(part: Experiment, earlier: str, title: str) -> str | None:
    """Return why two joined parts may be different runs, if there is a reason.

    A title can name a configuration, such as INT8, unless it only repeats its table's columns.
    """
    named = {word for column in part.columns for word in words(column)}
    if not (part.by_model and title) or title == earlier or named.issuperset(words(title)):
        return None
    return f"its figures come from two tables, and only one is titled “{clipped(title, 40)}”"


def _are_parts(earlier: Entry, later: Entry) -> bool:
    first, other = earlier.experiment, later.experiment
    if (
        first.name != other.name
        or (not first.name and earlier.label != later.label)
        or first.row
        or other.row
    ):
        return False
    pairs = (
        (first.settings | first.marks, other.settings | other.marks),
        (first.figures | first.doubts, other.figures | other.doubts),
        (first.units, other.units),
    )
    same_status = len({first.status, other.status} - {None}) < 2
    return (
        same_status
        and not other.unsure
        and all(a[key] == b[key] for a, b in pairs for key in a.keys() & b.keys())
    )


def _merged(entry: Entry, part: Experiment, doubt: str | None) -> Entry:
    whole = entry.experiment
    fields = ("marks", "settings", "figures", "units", "doubts")
    changes = {name: getattr(whole, name) | getattr(part, name) for name in fields}
    changes |= {"status": whole.status or part.status, "unsure": whole.unsure or doubt}
    return replace(entry, experiment=whole.model_copy(update=changes))
