"""Turns the other shapes of table into one with a column for each metric."""

import re
from dataclasses import dataclass

from agents.records.criteria import words
from bot.features.experiments.readers.cells import Row, as_text, is_number, is_unit, readings, with_unit
from bot.features.experiments.readers.vocabulary import (
    CLASSES,
    IDS,
    INDEX,
    KINDS,
    METRIC,
    NAMES,
    SPLIT,
    STATISTICS,
    STEPS,
    VALUE,
    Vocabulary,
    columns_named,
    is_measured,
    is_split,
    is_statistic,
    normalised,
    of_statistic,
)

_CHARTED = re.compile(r"(.+) - (.+?)(__MIN|__MAX)?")


def columns_of(rows: list[Row]) -> list[str]:
    return list(dict.fromkeys(column for row in rows for column in row))


@dataclass(frozen=True)
class Shape:
    long: bool = False
    """Whether each row had one figure."""
    parts: bool = False
    """Whether each row is only a part of an experiment."""
    turned: bool = False
    """Whether the rows are no longer the file's."""


def to_wide(rows: list[Row], known: Vocabulary) -> tuple[list[Row], Shape]:
    columns = columns_of(rows)
    metric, value = columns_named(METRIC, columns), columns_named(VALUE, columns)
    long = bool(metric and value) and (
        normalised(metric[0]) != "name" or known.has_metric(_column_texts(rows, metric[0]))
    )
    turned = not long and _is_transposed(rows, columns, known)
    for unit in [name for name in columns[1:] if words(name)[-1:] in (("unit",), ("units",), ("currency",))]:
        if any(is_unit(cell) for cell in _column_texts(rows, unit)):
            measured = value[:1] if long else columns[1:] if turned else [_measured_in(unit, rows, columns)]
            rows = [
                {c: with_unit(x, r.get(unit)) if c in measured else x for c, x in r.items() if c != unit}
                for r in rows
            ]
            columns.remove(unit)
    if long:
        rows = [_one_figure(row, metric[0], value[0]) for row in rows]
        if len(columns) == 2 and columns_named((*NAMES, *KINDS), columns_of(rows)):
            return _listed(rows), Shape(turned=True)
    elif columns_named(STEPS, columns) and any(_CHARTED.fullmatch(column) for column in columns):
        return _charted(rows, columns_named(STEPS, columns)[0]), Shape(turned=True)
    elif turned:
        rows = _transposed(rows, columns)
    columns = columns_of(rows)
    if columns and "macro avg" in _column_texts(rows, columns[0]):
        return [_report(rows, columns[0])], Shape(turned=True)
    rows, folded = _folded(rows, columns, known)
    columns = columns_of(rows)
    labels = (*columns_named(SPLIT, columns), *columns_named((*INDEX, "dataset"), columns))
    # Not all, as there may be an average of the splits under them.
    if split := next((c for c in labels if 2 * sum(map(is_split, _column_texts(rows, c))) > len(rows)), None):
        return [_of_split(row, split, known) for row in rows], Shape(long, True, turned)
    return rows, Shape(long, long or folded, turned)


def _measured_in(unit: str, rows: list[Row], columns: list[str]) -> str:
    """Return the column that a column of units is for: the one that it names, or else its neighbour."""
    place = columns.index(unit)
    named = [column for column in columns if column != unit and words(column) == words(unit)[:-1] != ()]
    beside = [
        column for column in columns[place - 1 : place + 2] if any(map(readings, _column_texts(rows, column)))
    ]
    return next(iter(named + beside), unit)


def _folded(rows: list[Row], columns: list[str], known: Vocabulary) -> tuple[list[Row], bool]:
    """Move the labels of statistics and classes into the columns' names, as they are of one experiment."""
    labels = [candidate for candidate in columns if all(_column_texts(rows, candidate))]
    statistics = [
        candidate
        for candidate in labels
        if all(is_statistic(label, candidate) for label in _column_texts(rows, candidate))
    ]
    # A figure can be 50% too.
    statistics = [
        candidate for candidate in statistics if not known.has_metric([candidate]) and candidate == labels[0]
    ]
    classes = columns_named(CLASSES, columns) or (
        columns_named(INDEX, labels) if "support" in columns else []
    )
    if any(
        len(set(_column_texts(rows, candidate))) == len(rows)
        for candidate in columns_named((*NAMES, *IDS, *KINDS), labels)
    ):
        classes = columns_named(CLASSES[:4], columns)
    statistics = columns_named(STATISTICS, columns) or [
        candidate
        for candidate in statistics
        if normalised(candidate) in INDEX or not any(map(readings, _column_texts(rows, candidate)))
    ]
    by = next(iter(statistics or classes), None)
    if by is None:
        return rows, False

    def named(column: str, label: str) -> str:
        if not (label and (known.has_metric([column]) or is_measured(column))):
            return column
        return of_statistic(label, column) if statistics else f"class/{label}/{column}"

    return [{named(c, as_text(r.get(by))): cell for c, cell in r.items() if c != by} for r in rows], True


def _is_transposed(rows: list[Row], columns: list[str], known: Vocabulary) -> bool:
    down = bool(columns) and known.has_metric(_column_texts(rows, columns[0]))
    return "macro avg" in columns or (down and not known.has_metric(columns[1:]))


def _column_texts(rows: list[Row], column: str) -> list[str]:
    return [as_text(row.get(column)) for row in rows]


def _one_figure(row: Row, metric: str, value: str) -> Row:
    name = as_text(row.get(metric)) or value
    return {
        name if c == value else c: cell for c, cell in row.items() if c not in (metric, name) or c == value
    }


def _listed(pairs: list[Row]) -> list[Row]:
    """Make runs from a list of keys and values that also has each run's name. A new name starts a new run."""
    runs: list[Row] = [{}]
    for pair in pairs:
        if columns_named((*NAMES, *KINDS), pair.keys() & runs[-1].keys()):
            runs.append({})
        runs[-1] |= pair
    return runs


def _charted(rows: list[Row], step: str) -> list[Row]:
    """Read a W&B chart, which has a column for each run and metric: "bold-sun-3 - accuracy"."""
    return [
        {"run": match[1], step: row.get(step), match[2]: cell}
        for row in rows
        for column, cell in row.items()
        if (match := _CHARTED.fullmatch(column)) and not match[3] and as_text(cell)
    ]


def _transposed(rows: list[Row], columns: list[str]) -> list[Row]:
    first, *others = columns
    # A heading such as "Value", or pandas's "values", names nothing.
    return [
        {
            "": None if normalised(name) in ("values", *VALUE) else name,
            **{as_text(row.get(first)): row.get(name) for row in rows},
        }
        for name in others
    ]


def _report(rows: list[Row], first: str) -> Row:
    """Make one experiment of scikit-learn's report, whose rows are classes. pandas repeats its accuracy."""
    figures: Row = {}
    for row in rows:
        name = as_text(row.get(first))
        if name == "accuracy":
            figures[name] = next(
                (cell for column, cell in row.items() if column != first and is_number(cell)), None
            )
        else:
            figures |= {f"{name}/{column}": cell for column, cell in row.items() if column != first}
    return figures


def _of_split(row: Row, split: str, known: Vocabulary) -> Row:
    name = as_text(row.get(split)) or "unnamed"
    return {
        f"{name}/{column}" if known.has_metric([column]) else column: cell
        for column, cell in row.items()
        if column != split
    }
