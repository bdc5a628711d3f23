"""Turns one table's rows into experiments, each with its latest figures."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from agents.experiments.scoring import FINISHED, RUNNING
from agents.experiments.summary_rows import Amount, derivation
from agents.records import short_hash
from agents.records.experiments import Experiment
from agents.text import clipped
from bot.features.experiments.readers import vocabulary as v
from bot.features.experiments.readers.cells import (
    Doubt,
    Figure,
    Numbers,
    Row,
    Table,
    as_text,
    is_number,
    is_word,
    with_units_agreed,
)
from bot.features.experiments.readers.grouping import Group, filled_down, grouped, overlap
from bot.features.experiments.readers.layout import UNSET, Layout, is_remark, setting
from bot.features.experiments.readers.logs import Figures, latest, runs_backwards, steps_of
from bot.features.experiments.readers.shapes import widened
from bot.features.experiments.readers.suspects import NO_NAME, Entry
from bot.features.experiments.readers.tables import TWICE
from bot.features.experiments.readers.vocabulary import Vocabulary, called

MAX_NAME, MAX_COLUMN = 80, 100
_DONE = re.compile(r"finish(ed)?|completed?|succe(ss|ssful|eded)|done|ok|passed|terminated")
_GOING = re.compile(r"running|in.progress|scheduled|pending|queued|started")
_PERCENT = re.compile(r"[(\[](in )?%[)\]]|(^|[./])%|([^\d\s]|f1)%$|^[^@]*\s%$", re.I)
"""The column's unit, and not a part of its name as in FPR@95%TPR."""

Values = dict[str, Figure | Doubt]


@dataclass(frozen=True)
class Grouped:
    table: Table
    layout: Layout
    groups: list[Group]

    @classmethod
    def of(cls, table: Table, known: Vocabulary) -> "Grouped":
        rows, shape = widened(table.rows, known)
        layout = Layout.of(rows, shape, known)
        rows = filled_down(rows, layout)
        return cls(
            replace(table, rows=rows, gaps=() if shape.turned else table.gaps), layout, grouped(rows, layout)
        )

    @property
    def note(self) -> str | None:
        """How it was read, if a run has several values for one figure."""
        layout = self.layout
        if layout.shape.parts and not layout.step:
            return None
        if not any(overlap(group.rows, layout.labels) for group in self.groups):
            return None
        row = (
            "from the last row with that name" if layout.naming else "from the last row of this training log"
        )
        how = f"at the last {layout.step} that has it" if layout.step else row
        return f"Each figure is {how}, which may not be the best."

    def entries(self, number: int, numbers: Numbers, run: str | None) -> Iterator[Entry]:
        """`number` is the table's. `run` is the sender's name for the run."""
        layout, rows = self.layout, self.table.rows
        figures = with_units_agreed(
            [
                {c: numbers.figure(cell, _is_percent(c)) for c, cell in row.items() if c not in layout.labels}
                for row in rows
            ]
        )
        labels = [_label(group.rows[0], layout) for group in self.groups]
        has_labels = any(labels)
        about = {
            v.spelled(name): _short(setting(self.table.about, name))
            for name, cell in self.table.about.items()
            if not (is_remark(name, {cell}) or (v.is_measured(name) and is_number(cell)))
        }
        has_logs = any(len(group.members) > 1 for group in self.groups)
        for group, label in zip(self.groups, labels, strict=True):
            own = [figures[at - 1] for at, _ in group.members]
            unsure = self.table.unsure or _mixture(group, own, layout)
            if has_labels and (not label or (layout.name is not None and not group.name)):
                unsure = unsure or NO_NAME
            elif layout.step and has_logs and not any(is_number(row.get(layout.step)) for row in group.rows):
                unsure = unsure or f"it has no {layout.step}, and the other rows do"
            elif "fold" in map(v.spelled, group.told_by):
                unsure = unsure or "it is only one fold of several"
            values = _values(group.rows, own, layout)
            experiment = _identified(group, layout, run, alone=len(self.groups) == 1)
            experiment = experiment.model_copy(
                update={
                    "settings": about | experiment.settings,
                    "status": _status(group.rows, layout.status, layout.step),
                    "figures": {c: one.number for c, one in values.items() if isinstance(one, Figure)},
                    "units": {
                        c: one.unit for c, one in values.items() if isinstance(one, Figure) and one.unit
                    },
                    "doubts": {c: one.why for c, one in values.items() if isinstance(one, Doubt)},
                    "unsure": unsure,
                }
            )
            block = number, sum(gap < group.start for gap in self.table.gaps)
            under_heading = layout.shape.turned or layout.name not in layout.index
            described_by = {c for c, cell in group.rows[0].items() if as_text(cell)} - layout.metrics
            if experiment.columns or experiment.status:
                yield Entry(experiment, label, block, under_heading, frozenset(described_by))


def _label(row: Row, layout: Layout) -> tuple[str, ...]:
    """Its names and the words among its settings, from left to right."""
    columns = (*layout.naming, *layout.leading, *layout.index, layout.step)
    cells = [(column, as_text(cell)) for column, cell in row.items() if column in columns]
    return tuple(text for column, text in cells if text and (column in layout.naming or is_word(text)))


def _identified(group: Group, layout: Layout, run: str | None, alone: bool) -> Experiment:
    """The experiment with all that tells it from others, in this file and in later ones."""
    rows, last = group.rows, group.rows[-1]
    told = ", ".join(f"{column} {as_text(last.get(column)) or UNSET}".strip() for column in group.told_by)
    name, row = group.name, group.start if group.by_row else None
    detail = ", ".join(filter(None, (told, f"row {row}" if row else "")))
    if row and not layout.firm and not layout.status:
        # Nothing says which of these a later file's model would be.
        name, detail = "", ", ".join(filter(None, (name, detail)))
    overruled = run and not called(v.RUN_NAMES, layout.naming)
    marks = _marks(rows, layout.naming[1:] if group.name and not overruled else layout.naming)
    named_run = layout.names_runs or overruled
    # Under a run's own name, a difference may be only in who measured it and where, so it is asked about.
    fixed = [] if named_run else [one for one in layout.leading if one in layout.wordy and last.get(one)]
    marks |= {
        v.spelled(c): _short(setting(last, c)) for c in (*fixed, *group.told_by) if c not in layout.naming
    }
    if run and overruled and (alone or not row):
        name, detail = run, "" if alone else ", ".join(filter(None, (group.name, detail)))
    settings = {v.spelled(c): _short(setting(last, c)) for c in _settings(last, layout, bool(named_run))}
    return Experiment(
        name=_short(name) or None,
        row=row,
        marks=marks,
        detail=_short(detail),
        settings=settings,
        by_model=bool(name) and not named_run,
    )


def _settings(row: Row, layout: Layout, named_run: bool) -> list[str]:
    """A run's other numbers change as it goes, and a log's do at every step."""
    trailing = [] if layout.shape.parts else [one for one in layout.trailing if as_text(row.get(one))]
    leading = [one for one in layout.leading if one in row and (one in layout.wordy or not layout.step)]
    return leading + [one for one in trailing if one in layout.wordy or not (named_run or layout.step)]


def _mixture(group: Group, figures: list[Figures], layout: Layout) -> str | None:
    """Why not to fill the last row's gaps from earlier rows with its name."""
    if layout.step or layout.history or layout.shape.parts:
        return None
    last = group.rows[-1]
    for row, earlier in zip(group.rows[:-1], figures, strict=False):
        if any(value and not figures[-1].get(column) for column, value in earlier.items()):
            for column in _settings(last, layout, layout.names_runs):
                if as_text(row.get(column)) and setting(row, column) != setting(last, column):
                    return f"its figures come from rows that differ in {clipped(column, 40)}"
    return None


def _marks(rows: list[Row], columns: list[str]) -> dict[str, str]:
    return {
        v.spelled(column).replace("uuid", "id"): _short(text.removesuffix(".0"))
        for row in rows
        for column in columns
        if (text := as_text(row.get(column)))
    }


def _values(rows: list[Row], figures: list[Figures], layout: Layout) -> Values:
    if layout.step or (layout.history and not layout.shape.parts):
        steps = steps_of(rows, layout.step)
        logged = [_amounts(one) for one, at in zip(figures, steps, strict=True) if at is not None]
        kept = [
            (one, at)
            for row, one, at in zip(rows, figures, steps, strict=True)
            if at is not None or not logged or not _sums_up_log(row, one, logged, layout)
        ]
        values = latest([one for one, _ in kept], [at for _, at in kept])
    else:
        values = {column: value for row in figures for column, value in row.items() if value}
    for column in [one for one in values if one.endswith(TWICE)]:
        name, again = column.replace(TWICE, ""), values.pop(column)
        if values.setdefault(name, again) != again:
            values[name] = Doubt("two columns have this name, and they differ.")
    return {clipped(column, MAX_COLUMN): value for column, value in values.items()}


def _amounts(figures: Figures) -> dict[str, Amount]:
    return {c: Amount.of(one.number, one.unit) for c, one in figures.items() if isinstance(one, Figure)}


def _sums_up_log(row: Row, figures: Figures, logged: list[dict[str, Amount]], layout: Layout) -> bool:
    word, amounts = as_text(row.get(layout.step or "")), _amounts(figures)
    if v.is_statistic(word) or v.is_yardstick(word):
        return True
    return amounts.keys() <= set().union(*logged) and bool(derivation(amounts, logged, expected=True))


def _is_percent(column: str) -> bool:
    return "%" in column and bool(_PERCENT.search(column.replace(TWICE, "")))


def _short(name: str) -> str:
    """Long names that differ only at the end must stay apart."""
    return name if len(name) <= MAX_NAME else f"{name[: MAX_NAME - 9]}…{short_hash(name)[:8]}"


def _status(rows: list[Row], column: str | None, step: str | None) -> str | None:
    said = [row for row in rows if column and as_text(row.get(column))]
    if not (said and column):
        return None
    word = as_text(said[0 if runs_backwards(steps_of(said, step)) else -1][column]).casefold()
    return FINISHED if _DONE.fullmatch(word) else RUNNING if _GOING.fullmatch(word) else clipped(word, 20)
