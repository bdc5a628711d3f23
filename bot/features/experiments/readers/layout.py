"""What a table's columns are for: which name a run, which configure it, and which hold its figures."""

import re
from dataclasses import dataclass
from typing import Self

from agents.experiments.columns import is_setting
from agents.records.criteria import words
from bot.features.experiments.readers import vocabulary as v
from bot.features.experiments.readers.cells import Cell, Row, as_text, is_number, is_word, readings
from bot.features.experiments.readers.shapes import Shape, columns_of
from bot.features.experiments.readers.vocabulary import Vocabulary, called

UNSET = "none"
_MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_WHEN = re.compile(rf"\d{{1,4}}([-/.])\d\d?\1\d\d|\d\d?:\d\d|\d\d?[ -]{_MONTH}|{_MONTH}[a-z]*\.? \d")


@dataclass(frozen=True)
class Layout:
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
    """Those right of it that are no metric. They may be settings, or remarks and other figures."""
    wordy: set[str]
    """Those of both that hold words."""

    @classmethod
    def of(cls, rows: list[Row], shape: Shape, known: Vocabulary) -> Self:
        columns = columns_of(rows)
        cells = {column: {row[column] for row in rows if column in row} for column in columns}
        naming, index = _naming(cells), called(v.INDEX, columns)
        step, status = (next(iter(called(names, columns)), None) for names in (v.STEPS, v.STATUSES))
        numeric = [one for one in columns if any(map(is_number, cells[one]))]
        others = [one for one in columns if one not in (*naming, *index, status, *called(v.STEPS, columns))]
        wordy = {one for one in others if one not in numeric and any(map(is_word, cells[one]))}
        # "Precision" is a metric, unless it holds fp32.
        metrics = [
            one for one in others if one not in wordy and (known.has_metric([one]) or v.is_measured(one))
        ]
        ragged = [one for one in others if shape.parts and not all(one in row for row in rows)]
        starts = [one for one in (*metrics, *ragged) if not is_setting(one)] or set(numeric) & set(others)
        first = min(map(columns.index, starts), default=len(columns))
        settings = [
            one for one in others if one not in (*metrics, *ragged) and not is_remark(one, cells[one])
        ]
        leading = [one for one in settings if columns.index(one) < first or is_setting(one)]
        trailing = [one for one in settings if one not in leading]
        history = known.is_history(one for one in columns if one not in naming)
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
            wordy & set(settings),
        )

    @property
    def labels(self) -> set[str | None]:
        return {*self.naming, *self.index, self.status}

    @property
    def name(self) -> str | None:
        return self.naming[0] if self.naming and v.spelled(self.naming[0]) not in v.REPEATS else None

    @property
    def firm(self) -> bool:
        """Whether rows with one name are one run. Many runs can have one model."""
        return self.name is not None and v.spelled(self.name) not in v.KINDS

    @property
    def names_runs(self) -> bool:
        return bool(called((*v.RUN_NAMES, *v.IDS), self.naming))


def setting(row: Row, column: str) -> str:
    """The same for 8 and 8.0, and for INT8 and int8."""
    number = readings(row.get(column)).get(".")
    return f"{number.normalize():f}" if number is not None else as_text(row.get(column)).casefold() or UNSET


def _naming(cells: dict[str, set[Cell]]) -> list[str]:
    def wordy(column: str) -> bool:
        return any(as_text(cell) and not readings(cell) for cell in cells[column])

    # Many experiments share the name of their data.
    named = called((*v.NAMES, *v.IDS), (one for one in cells if one not in ("data.name", "data.id")))
    index, kinds = filter(wordy, called(v.INDEX, cells)), filter(wordy, called(v.KINDS, cells))
    # Every run of one MLflow experiment has that experiment's id.
    named = [one for one in named if v.spelled(one) not in ("id", "experiment id") or wordy(one)]
    found = [one for one in (*named, *index, *kinds) if any(map(as_text, cells[one]))]
    return found + called(v.REPEATS, cells)


def is_remark(column: str, cells: set[Cell]) -> bool:
    """Whether it says when a figure was taken, or what someone made of it."""
    texts = [text for cell in cells if (text := as_text(cell))]
    dated = bool(texts) and all(_WHEN.match(text) and not is_number(text) for text in texts)
    return dated or not v.REMARKS.isdisjoint(words(column))
