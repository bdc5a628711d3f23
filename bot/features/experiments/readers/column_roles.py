"""Works out which of a table's columns name a run, which configure it, and which hold its figures."""

import re
from dataclasses import dataclass
from typing import Self

from agents.experiments.columns import is_setting
from agents.records.criteria import words
from bot.features.experiments.readers import vocabulary
from bot.features.experiments.readers.cells import Cell, Row, as_text, is_number, is_word, readings
from bot.features.experiments.readers.shapes import Shape, columns_of
from bot.features.experiments.readers.vocabulary import Vocabulary, columns_named

UNSET = "none"
_MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_WHEN = re.compile(rf"\d{{1,4}}([-/.])\d\d?\1\d\d|\d\d?:\d\d|\d\d?[ -]{_MONTH}|{_MONTH}[a-z]*\.? \d")


@dataclass(frozen=True)
class ColumnRoles:
    shape: Shape
    naming: list[str]
    """The columns that say which experiment a row is, the most telling first."""
    step: str | None
    status: str | None
    index: list[str]
    history: bool
    metrics: set[str]
    leading: list[str]
    """The other columns left of the first metric, where people put a run's settings."""
    trailing: list[str]
    """The other columns right of the first metric. They may be settings, or remarks and other figures."""
    textual: set[str]
    """The leading and trailing columns that hold words."""

    @classmethod
    def of(cls, rows: list[Row], shape: Shape, known: Vocabulary) -> Self:
        columns = columns_of(rows)
        cells = {column: {row[column] for row in rows if column in row} for column in columns}
        naming, index = _naming(cells), columns_named(vocabulary.INDEX, columns)
        step, status = (
            next(iter(columns_named(names, columns)), None)
            for names in (vocabulary.STEPS, vocabulary.STATUSES)
        )
        numeric = [column for column in columns if any(map(is_number, cells[column]))]
        others = [
            column
            for column in columns
            if column not in (*naming, *index, status, *columns_named(vocabulary.STEPS, columns))
        ]
        textual = {column for column in others if column not in numeric and any(map(is_word, cells[column]))}
        # "Precision" is a metric, unless it holds fp32.
        metrics = [
            column
            for column in others
            if column not in textual and (known.has_metric([column]) or vocabulary.is_measured(column))
        ]
        ragged = [column for column in others if shape.parts and not all(column in row for row in rows)]
        starts = [column for column in (*metrics, *ragged) if not is_setting(column)] or set(numeric) & set(
            others
        )
        first = min(map(columns.index, starts), default=len(columns))
        settings = [
            column
            for column in others
            if column not in (*metrics, *ragged) and not is_remark(column, cells[column])
        ]
        leading = [column for column in settings if columns.index(column) < first or is_setting(column)]
        trailing = [column for column in settings if column not in leading]
        history = known.is_history(column for column in columns if column not in naming)
        return cls(
            shape,
            naming,
            step,
            status,
            index,
            history,
            set(metrics),
            leading,
            trailing,
            textual & set(settings),
        )

    @property
    def labels(self) -> set[str | None]:
        return {*self.naming, *self.index, self.status}

    @property
    def name(self) -> str | None:
        return (
            self.naming[0]
            if self.naming and vocabulary.normalised(self.naming[0]) not in vocabulary.REPEATS
            else None
        )

    @property
    def name_is_run(self) -> bool:
        """Whether rows with one name are one run. They need not be, as many runs can have one model."""
        return self.name is not None and vocabulary.normalised(self.name) not in vocabulary.KINDS

    @property
    def names_runs(self) -> bool:
        return bool(columns_named((*vocabulary.RUN_NAMES, *vocabulary.IDS), self.naming))


def setting(row: Row, column: str) -> str:
    """Return a cell in a form that is the same for 8 and 8.0, and for INT8 and int8."""
    number = readings(row.get(column)).get(".")
    return f"{number.normalize():f}" if number is not None else as_text(row.get(column)).casefold() or UNSET


def _naming(cells: dict[str, set[Cell]]) -> list[str]:
    def textual(column: str) -> bool:
        return any(as_text(cell) and not readings(cell) for cell in cells[column])

    # Many experiments share the name of their data.
    named = columns_named(
        (*vocabulary.NAMES, *vocabulary.IDS),
        (column for column in cells if column not in ("data.name", "data.id")),
    )
    index, kinds = (
        filter(textual, columns_named(vocabulary.INDEX, cells)),
        filter(textual, columns_named(vocabulary.KINDS, cells)),
    )
    # Every run of one MLflow experiment has that experiment's id.
    named = [
        column
        for column in named
        if vocabulary.normalised(column) not in ("id", "experiment id") or textual(column)
    ]
    found = [column for column in (*named, *index, *kinds) if any(map(as_text, cells[column]))]
    return found + columns_named(vocabulary.REPEATS, cells)


def is_remark(column: str, cells: set[Cell]) -> bool:
    """Return whether the column says when a figure was taken, or what someone made of it."""
    texts = [text for cell in cells if (text := as_text(cell))]
    dated = bool(texts) and all(_WHEN.match(text) and not is_number(text) for text in texts)
    return dated or not vocabulary.REMARKS.isdisjoint(words(column))
