"""Turns one table's rows into experiments, each with its latest figures."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from agents.experiments.scoring import FINISHED, RUNNING
from agents.experiments.summary_rows import Amount, derivation
from agents.records import short_hash
from agents.records.experiments import Experiment
from agents.text import clipped
from bot.features.experiments.readers import vocabulary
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
from bot.features.experiments.readers.column_roles import UNSET, ColumnRoles, is_remark, setting
from bot.features.experiments.readers.csv_tables import DUPLICATE
from bot.features.experiments.readers.grouping import Group, filled_down, grouped, overlap
from bot.features.experiments.readers.shapes import to_wide
from bot.features.experiments.readers.suspects import NO_NAME, Entry
from bot.features.experiments.readers.training_logs import Figures, latest, runs_backwards, steps_of
from bot.features.experiments.readers.vocabulary import Vocabulary, columns_named

MAX_NAME, MAX_COLUMN = 80, 100
_DONE = re.compile(r"finish(ed)?|completed?|succe(ss|ssful|eded)|done|ok|passed|terminated")
_GOING = re.compile(r"running|in.progress|scheduled|pending|queued|started")
_PERCENT = re.compile(r"[(\[](in )?%[)\]]|(^|[./])%|([^\d\s]|f1)%$|^[^@]*\s%$", re.I)
"""The column's unit, and not a part of its name as in FPR@95%TPR."""

Values = dict[str, Figure | Doubt]


@dataclass(frozen=True)
class GroupedTable:
    """A table whose columns are classified and whose rows are grouped into experiments."""

    table: Table
    roles: ColumnRoles
    groups: list[Group]

    @classmethod
    def of(cls, table: Table, known: Vocabulary) -> "GroupedTable":
        rows, shape = to_wide(table.rows, known)
        roles = ColumnRoles.of(rows, shape, known)
        rows = filled_down(rows, roles)
        return cls(
            replace(table, rows=rows, gaps=() if shape.turned else table.gaps), roles, grouped(rows, roles)
        )

    @property
    def note(self) -> str | None:
        """A note on how the table was read, if a run has several values for one figure."""
        roles = self.roles
        if roles.shape.parts and not roles.step:
            return None
        if not any(overlap(group.rows, roles.labels) for group in self.groups):
            return None
        row = "from the last row with that name" if roles.naming else "from the last row of this training log"
        how = f"at the last {roles.step} that has it" if roles.step else row
        return f"Each figure is {how}, which may not be the best."

    def entries(self, number: int, numbers: Numbers, run: str | None) -> Iterator[Entry]:
        """Yield the table's experiments. `number` is the table's, and `run` the sender's name for the run."""
        roles, rows = self.roles, self.table.rows
        figures = with_units_agreed(
            [
                {c: numbers.figure(cell, _is_percent(c)) for c, cell in row.items() if c not in roles.labels}
                for row in rows
            ]
        )
        labels = [_label(group.rows[0], roles) for group in self.groups]
        has_labels = any(labels)
        about = {
            vocabulary.normalised(name): _short(setting(self.table.about, name))
            for name, cell in self.table.about.items()
            if not (is_remark(name, {cell}) or (vocabulary.is_measured(name) and is_number(cell)))
        }
        has_logs = any(len(group.members) > 1 for group in self.groups)
        for group, label in zip(self.groups, labels, strict=True):
            own = [figures[at - 1] for at, _ in group.members]
            unsure = self.table.unsure or _why_mixed(group, own, roles)
            if has_labels and (not label or (roles.name is not None and not group.name)):
                unsure = unsure or NO_NAME
            elif roles.step and has_logs and not any(is_number(row.get(roles.step)) for row in group.rows):
                unsure = unsure or f"it has no {roles.step}, and the other rows do"
            elif "fold" in map(vocabulary.normalised, group.split_by):
                unsure = unsure or "it is only one fold of several"
            values = _values(group.rows, own, roles)
            experiment = _identified(group, roles, run, alone=len(self.groups) == 1)
            experiment = experiment.model_copy(
                update={
                    "settings": about | experiment.settings,
                    "status": _status(group.rows, roles.status, roles.step),
                    "figures": {c: value.number for c, value in values.items() if isinstance(value, Figure)},
                    "units": {
                        c: value.unit
                        for c, value in values.items()
                        if isinstance(value, Figure) and value.unit
                    },
                    "doubts": {c: value.why for c, value in values.items() if isinstance(value, Doubt)},
                    "unsure": unsure,
                }
            )
            block = number, sum(gap < group.start for gap in self.table.gaps)
            under_heading = roles.shape.turned or roles.name not in roles.index
            described_by = {c for c, cell in group.rows[0].items() if as_text(cell)} - roles.metrics
            if experiment.columns or experiment.status:
                yield Entry(experiment, label, block, under_heading, frozenset(described_by))


def _label(row: Row, roles: ColumnRoles) -> tuple[str, ...]:
    """Return the row's names and the words among its settings, from left to right."""
    columns = (*roles.naming, *roles.leading, *roles.index, roles.step)
    cells = [(column, as_text(cell)) for column, cell in row.items() if column in columns]
    return tuple(text for column, text in cells if text and (column in roles.naming or is_word(text)))


def _identified(group: Group, roles: ColumnRoles, run: str | None, alone: bool) -> Experiment:
    """Return the experiment, with all that tells it from others in this file and in later ones."""
    rows, last = group.rows, group.rows[-1]
    told = ", ".join(f"{column} {as_text(last.get(column)) or UNSET}".strip() for column in group.split_by)
    name, row = group.name, group.start if group.by_row else None
    detail = ", ".join(filter(None, (told, f"row {row}" if row else "")))
    if row and not roles.name_is_run and not roles.status:
        # Nothing says which of these a later file's model would be.
        name, detail = "", ", ".join(filter(None, (name, detail)))
    overruled = run and not columns_named(vocabulary.RUN_NAMES, roles.naming)
    marks = _marks(rows, roles.naming[1:] if group.name and not overruled else roles.naming)
    named_run = roles.names_runs or overruled
    # Under a run's own name, a difference may be only in who measured it and where, so it is asked about.
    fixed = (
        []
        if named_run
        else [
            setting_column
            for setting_column in roles.leading
            if setting_column in roles.textual and last.get(setting_column)
        ]
    )
    marks |= {
        vocabulary.normalised(c): _short(setting(last, c))
        for c in (*fixed, *group.split_by)
        if c not in roles.naming
    }
    if run and overruled and (alone or not row):
        name, detail = run, "" if alone else ", ".join(filter(None, (group.name, detail)))
    settings = {
        vocabulary.normalised(c): _short(setting(last, c)) for c in _settings(last, roles, bool(named_run))
    }
    return Experiment(
        name=_short(name) or None,
        row=row,
        marks=marks,
        detail=_short(detail),
        settings=settings,
        by_model=bool(name) and not named_run,
    )


def _settings(row: Row, roles: ColumnRoles, named_run: bool) -> list[str]:
    """Return the columns that hold the row's settings.

    A run's other numbers change as it goes, and a log's change at every step.
    """
    trailing = [] if roles.shape.parts else [column for column in roles.trailing if as_text(row.get(column))]
    leading = [
        column for column in roles.leading if column in row and (column in roles.textual or not roles.step)
    ]
    return leading + [
        column for column in trailing if column in roles.textual or not (named_run or roles.step)
    ]


def _why_mixed(group: Group, figures: list[Figures], roles: ColumnRoles) -> str | None:
    """Return a reason not to fill the last row's gaps from earlier rows with its name, if there is one."""
    if roles.step or roles.history or roles.shape.parts:
        return None
    last = group.rows[-1]
    for row, earlier in zip(group.rows[:-1], figures, strict=False):
        if any(value and not figures[-1].get(column) for column, value in earlier.items()):
            for column in _settings(last, roles, roles.names_runs):
                if as_text(row.get(column)) and setting(row, column) != setting(last, column):
                    return f"its figures come from rows that differ in {clipped(column, 40)}"
    return None


def _marks(rows: list[Row], columns: list[str]) -> dict[str, str]:
    return {
        vocabulary.normalised(column).replace("uuid", "id"): _short(text.removesuffix(".0"))
        for row in rows
        for column in columns
        if (text := as_text(row.get(column)))
    }


def _values(rows: list[Row], figures: list[Figures], roles: ColumnRoles) -> Values:
    if roles.step or (roles.history and not roles.shape.parts):
        steps = steps_of(rows, roles.step)
        logged = [
            _amounts(row_figures) for row_figures, at in zip(figures, steps, strict=True) if at is not None
        ]
        kept = [
            (row_figures, at)
            for row, row_figures, at in zip(rows, figures, steps, strict=True)
            if at is not None or not logged or not _sums_up_log(row, row_figures, logged, roles)
        ]
        values = latest([row_figures for row_figures, _ in kept], [at for _, at in kept])
    else:
        values = {column: value for row in figures for column, value in row.items() if value}
    for column in [name for name in values if name.endswith(DUPLICATE)]:
        name, again = column.replace(DUPLICATE, ""), values.pop(column)
        if values.setdefault(name, again) != again:
            values[name] = Doubt("two columns have this name, and they differ.")
    return {clipped(column, MAX_COLUMN): value for column, value in values.items()}


def _amounts(figures: Figures) -> dict[str, Amount]:
    return {
        c: Amount.of(figure.number, figure.unit)
        for c, figure in figures.items()
        if isinstance(figure, Figure)
    }


def _sums_up_log(row: Row, figures: Figures, logged: list[dict[str, Amount]], roles: ColumnRoles) -> bool:
    word, amounts = as_text(row.get(roles.step or "")), _amounts(figures)
    if vocabulary.is_statistic(word) or vocabulary.is_target(word):
        return True
    return amounts.keys() <= set().union(*logged) and bool(derivation(amounts, logged, expected=True))


def _is_percent(column: str) -> bool:
    return "%" in column and bool(_PERCENT.search(column.replace(DUPLICATE, "")))


def _short(name: str) -> str:
    """Shorten a name. It ends in a hash, so that long names which differ only at the end stay apart."""
    return name if len(name) <= MAX_NAME else f"{name[: MAX_NAME - 9]}…{short_hash(name)[:8]}"


def _status(rows: list[Row], column: str | None, step: str | None) -> str | None:
    said = [row for row in rows if column and as_text(row.get(column))]
    if not (said and column):
        return None
    word = as_text(said[0 if runs_backwards(steps_of(said, step)) else -1][column]).casefold()
    return FINISHED if _DONE.fullmatch(word) else RUNNING if _GOING.fullmatch(word) else clipped(word, 20)
