"""Groups a table's rows into experiments."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from bot.features.experiments.readers import vocabulary
from bot.features.experiments.readers.cells import Row, as_text
from bot.features.experiments.readers.column_roles import ColumnRoles, setting
from bot.features.experiments.readers.training_logs import goes_up, steps_of

Members = list[tuple[int, Row]]
"""Rows, each with its number."""


@dataclass(frozen=True)
class Group:
    """The rows of one experiment."""

    name: str
    members: Members
    split_by: tuple[str, ...] = ()
    """The columns that set it apart from others of its name."""
    by_row: bool = False
    """Whether only its place in the file sets it apart."""

    @property
    def rows(self) -> list[Row]:
        return [row for _, row in self.members]

    @property
    def start(self) -> int:
        return self.members[0][0]


def grouped(rows: list[Row], roles: ColumnRoles) -> list[Group]:
    """Return the groups in the file's order."""
    by_name: dict[str, Members] = defaultdict(list)
    for number, row in enumerate(rows, 1):
        by_name[as_text(row.get(roles.name)) if roles.name is not None else ""].append((number, row))
    groups = []
    for name, members in by_name.items():
        if roles.name is not None and not name:
            # A row whose name was left out belongs with no other.
            groups += [Group("", [member], by_row=len(rows) > 1) for member in members]
        else:
            groups += _split_same_name(Group(name, members), roles)
    return sorted(
        (attempt for group in groups for attempt in _split_retries(group, roles)),
        key=lambda attempt: attempt.start,
    )


def filled_down(rows: list[Row], roles: ColumnRoles) -> list[Row]:
    """Fill in names from the row above, as a name in merged cells is saved only on their first row.

    The other rows of such cells still have their settings.
    """
    columns = [column for column in (*roles.naming, *roles.leading) if column != roles.name]
    name, filled = "", []
    for row in rows:
        if roles.name is not None:
            parts = roles.shape.parts or (roles.step and as_text(row.get(roles.step)))
            configured = parts or any(
                as_text(row.get(column))
                for column in columns
                if column in roles.textual or column in roles.naming
            )
            if own := as_text(row.get(roles.name)):
                name = own
            elif configured and not roles.name_is_run and isinstance(row.get(roles.name), str):
                row = row | {roles.name: name}
        filled.append(row)
    return filled


def overlap(rows: list[Row], labels: set[str | None]) -> bool:
    """Return whether two of the rows fill the same column, apart from the labels."""
    filled = [c for row in rows for c, cell in row.items() if c not in labels and as_text(cell)]
    return len(set(filled)) < len(filled)


def _split_same_name(group: Group, roles: ColumnRoles) -> Iterator[Group]:
    rows = group.rows
    repeats = [
        column for column in roles.naming if len({as_text(row.get(column)) for row in rows} - {""}) > 1
    ]
    for part in _split(group, [*repeats, *_differing(rows, _configuring(group, roles))]):
        own = part.rows
        if roles.name_is_run or repeats or roles.shape.parts or roles.history or goes_up(own, roles.step):
            yield part
            continue
        # A table of runs, in which each row is one.
        others = [*roles.leading, *(column for column in roles.trailing if column in roles.textual)]
        for run in _split(part, _differing(own, others)):
            if len(run.members) == 1:
                yield run
            else:
                yield from (replace(run, members=[member], by_row=True) for member in run.members)


def _configuring(group: Group, roles: ColumnRoles) -> list[str]:
    """Return the columns in which a difference makes another configuration, even within a log."""
    rows, textual = group.rows, [column for column in roles.leading if column in roles.textual]
    if roles.step:
        steps = [at for at in steps_of(rows, roles.step) if at is not None]
        one_log = len(set(steps)) == len(steps) and (roles.name_is_run or not group.name)
        return (
            []
            if one_log
            else [c for c in textual if not all(vocabulary.is_split(setting(row, c)) for row in rows)]
        )
    if not roles.shape.parts:
        return textual
    twice = overlap(rows, {*roles.labels, *roles.leading, *roles.trailing})
    trailing = [column for column in roles.trailing if column in roles.textual and twice]
    return [*roles.leading, *trailing] if roles.shape.long or twice else []


def _differing(rows: list[Row], columns: list[str]) -> list[str]:
    if len(rows) == 1:
        return []
    return [column for column in columns if len({setting(row, column) for row in rows if column in row}) > 1]


def _split(group: Group, columns: list[str]) -> list[Group]:
    parts: dict[tuple[str, ...], Members] = defaultdict(list)
    for number, row in group.members:
        parts[tuple(setting(row, column) for column in columns)].append((number, row))
    return [replace(group, members=part, split_by=(*group.split_by, *columns)) for part in parts.values()]


def _split_retries(group: Group, roles: ColumnRoles) -> list[Group]:
    """Split a group into its tries by their status.

    A name is often used again after a crash, and exports list the tries in either order.
    """
    # With an id or a step, rows that differ in status are one run's progress.
    if not roles.status or roles.step or vocabulary.columns_named(vocabulary.IDS, roles.naming):
        return [group]
    states = [as_text(row.get(roles.status)) for row in group.rows]
    said = list(filter(None, states))
    if len(set(said) if roles.shape.parts else said) < 2:
        return [group]
    tries: dict[object, Members] = defaultdict(list)
    for member, state in zip(group.members, states, strict=True):
        tries[state if roles.shape.parts else member[0]].append(member)
    return [replace(group, members=members, by_row=True) for members in tries.values()]
