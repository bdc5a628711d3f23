"""Finds the figures at the end of a training log, which is seldom where it was at its best."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from decimal import Decimal
from itertools import pairwise

from bot.features.experiments.readers.cells import Doubt, Figure, Row, as_text, readings
from bot.features.experiments.readers.vocabulary import is_measured

Figures = Mapping[str, Figure | Doubt | None]
Steps = Sequence[Decimal | None]

STOPS = Doubt("it is empty where the log ends, as if the run diverged. Attach the run's final figures.")
SHUFFLED = Doubt(
    "its steps are out of order, so the last is not plain. Sort the log, or attach its last row."
)


def steps_of(rows: list[Row], step: str | None) -> Steps:
    return [readings(row.get(step)).get(".") if step else None for row in rows]


def goes_up(rows: list[Row], step: str | None) -> bool:
    """Return whether the steps go up or start again, as in a log. A table of runs can have epochs too."""
    if step is None:
        return False
    steps = [at for at in steps_of(rows, step) if at is not None]
    shapes = {(row.get(step), *(c for c, cell in row.items() if as_text(cell))) for row in rows}
    moves = [after - before for before, after in pairwise(steps)]
    restarted = moves.count(Decimal(1)) > len(moves) / 2 and all(move == 1 or move <= 0 for move in moves)
    return restarted or (steps == sorted(steps) and len(shapes) == len(rows))


def runs_backwards(steps: Steps) -> bool:
    known = [at for at in steps if at is not None]
    return len(set(known)) > 1 and known == sorted(known, reverse=True)


def latest(rows: Sequence[Figures], steps: Steps) -> dict[str, Figure | Doubt]:
    """Return each column's last figure in the file's order, so a restarted run ends with its last try."""
    log = list(zip(steps, rows, strict=True))
    if runs_backwards(steps):
        log.sort(key=lambda line: Decimal("Infinity") if line[0] is None else line[0])
    values: dict[str, Figure | Doubt] = {}
    logged: dict[str, list[Decimal | None]] = defaultdict(list)
    gaps: dict[str, list[int]] = defaultdict(lambda: [0])
    for at, row in log:
        # A row of figures that are all new is another phase, such as the test after training.
        new = {c for c, value in row.items() if value and is_measured(c)}
        another_phase = at is not None and bool(new) and new.isdisjoint(values)
        for column, value in row.items():
            if value:
                values[column] = value
                logged[column].append(at)
                gaps[column].append(0)
            elif not another_phase and (at is None or logged[column][-1:] != [at]):
                gaps[column][-1] += 1
    for column in values:
        *usual, last = gaps[column]
        known = [at for at in logged[column] if at is not None]
        # A setting is logged once, and a validation figure only every so often.
        overdue = last > max(usual) and (len(usual) > 1 or is_measured(column))
        if overdue or (last and not known):
            values[column] = STOPS
        elif known and known[-1] < max(known) and len(set(known)) == len(known):
            values[column] = SHUFFLED
    return values
