"""Says which of a table's rows are one experiment."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from bot.features.experiments.readers import vocabulary as v
from bot.features.experiments.readers.cells import Row, as_text
from bot.features.experiments.readers.layout import Layout, setting
from bot.features.experiments.readers.logs import goes_up, steps_of

Members = list[tuple[int, Row]]
"""Rows, each with its number."""


@dataclass(frozen=True)
class Group:
    name: str
    members: Members
    told_by: tuple[str, ...] = ()
    """The columns that set it apart from its namesakes."""
    by_row: bool = False
    """Whether only its place does."""

    @property
    def rows(self) -> list[Row]:
        return [row for _, row in self.members]

    @property
    def start(self) -> int:
        return self.members[0][0]


def grouped(rows: list[Row], layout: Layout) -> list[Group]:
    """In the file's order."""
    by_name: dict[str, Members] = defaultdict(list)
    for number, row in enumerate(rows, 1):
        by_name[as_text(row.get(layout.name)) if layout.name is not None else ""].append((number, row))
    groups = []
    for name, members in by_name.items():
        if layout.name is not None and not name:
            # A row whose name was left out belongs with no other.
            groups += [Group("", [member], by_row=len(rows) > 1) for member in members]
        else:
            groups += _namesakes(Group(name, members), layout)
    return sorted((one for group in groups for one in _tries(group, layout)), key=lambda one: one.start)


def filled_down(rows: list[Row], layout: Layout) -> list[Row]:
    """A name in merged cells is saved only on their first row. The others still have their settings."""
    columns = [one for one in (*layout.naming, *layout.leading) if one != layout.name]
    name, filled = "", []
    for row in rows:
        if layout.name is not None:
            parts = layout.shape.parts or (layout.step and as_text(row.get(layout.step)))
            configured = parts or any(
                as_text(row.get(one)) for one in columns if one in layout.wordy or one in layout.naming
            )
            if own := as_text(row.get(layout.name)):
                name = own
            elif configured and not layout.firm and isinstance(row.get(layout.name), str):
                row = row | {layout.name: name}
        filled.append(row)
    return filled


def overlap(rows: list[Row], labels: set[str | None]) -> bool:
    filled = [c for row in rows for c, cell in row.items() if c not in labels and as_text(cell)]
    return len(set(filled)) < len(filled)


def _namesakes(group: Group, layout: Layout) -> Iterator[Group]:
    rows = group.rows
    repeats = [one for one in layout.naming if len({as_text(row.get(one)) for row in rows} - {""}) > 1]
    for part in _split(group, [*repeats, *_differing(rows, _configuring(group, layout))]):
        own = part.rows
        if layout.firm or repeats or layout.shape.parts or layout.history or goes_up(own, layout.step):
            yield part
            continue
        # A table of runs, in which each row is one.
        others = [*layout.leading, *(one for one in layout.trailing if one in layout.wordy)]
        for run in _split(part, _differing(own, others)):
            if len(run.members) == 1:
                yield run
            else:
                yield from (replace(run, members=[member], by_row=True) for member in run.members)


def _configuring(group: Group, layout: Layout) -> list[str]:
    """The columns in which a difference makes another configuration, even within a log."""
    rows, wordy = group.rows, [one for one in layout.leading if one in layout.wordy]
    if layout.step:
        steps = [at for at in steps_of(rows, layout.step) if at is not None]
        one_log = len(set(steps)) == len(steps) and (layout.firm or not group.name)
        return [] if one_log else [c for c in wordy if not all(v.is_split(setting(row, c)) for row in rows)]
    if not layout.shape.parts:
        return wordy
    twice = overlap(rows, {*layout.labels, *layout.leading, *layout.trailing})
    trailing = [one for one in layout.trailing if one in layout.wordy and twice]
    return [*layout.leading, *trailing] if layout.shape.long or twice else []


def _differing(rows: list[Row], columns: list[str]) -> list[str]:
    if len(rows) == 1:
        return []
    return [one for one in columns if len({setting(row, one) for row in rows if one in row}) > 1]


def _split(group: Group, columns: list[str]) -> list[Group]:
    parts: dict[tuple[str, ...], Members] = defaultdict(list)
    for number, row in group.members:
        parts[tuple(setting(row, column) for column in columns)].append((number, row))
    return [replace(group, members=part, told_by=(*group.told_by, *columns)) for part in parts.values()]


def _tries(group: Group, layout: Layout) -> list[Group]:
    """A name is often used again after a crash, and exports list the tries in either order."""
    # With an id or a step, rows that differ in status are one run's progress.
    if not layout.status or layout.step or v.called(v.IDS, layout.naming):
        return [group]
    states = [as_text(row.get(layout.status)) for row in group.rows]
    said = list(filter(None, states))
    if len(set(said) if layout.shape.parts else said) < 2:
        return [group]
    tries: dict[object, Members] = defaultdict(list)
    for member, state in zip(group.members, states, strict=True):
        tries[state if layout.shape.parts else member[0]].append(member)
    return [replace(group, members=members, by_row=True) for members in tries.values()]
