"""Recognises a row whose figures follow from other rows, such as an average or a total."""

import math
import statistics
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from itertools import combinations, permutations
from typing import Self

from agents.experiments.units import unit_of
from agents.records.experiments import Experiment

# A match counts only if a run would match as well no more often than this.
AMONG_RUNS = 0.02
ONE_FIGURE = 0.15
OFF_BY_A_DIGIT = 0.001

PAIRED = 6
"""The most rows among which a difference is looked for."""
SUBSETS = 8
"""The most rows whose subsets are tried."""
WEIGHTS = 20
"""The most columns that are tried as weights."""
WIDEST = 500
"""The most columns that are counted.

With more, the number of ways to choose among them would not fit a float.
"""


@dataclass(frozen=True)
class Amount:
    value: float
    step: float
    """The size of the last digit that is shown."""

    @classmethod
    def of(cls, figure: str, symbol: str | None) -> Self:
        number = Decimal(figure.removesuffix("%"))
        size = 0.01 if figure.endswith("%") else float(unit_of(symbol).in_base) if symbol else 1
        return cls(float(number) * size, float(Decimal(1).scaleb(int(number.as_tuple().exponent))) * size)


Amounts = Mapping[str, Amount]
Formula = Callable[[list[float]], float]


def amounts_of(experiment: Experiment) -> Amounts:
    return {
        name: Amount.of(figure, experiment.units.get(name)) for name, figure in experiment.figures.items()
    }


@dataclass(frozen=True)
class _Summary:
    what: str
    formulas: Sequence[Formula]
    """The formulas. Each column may use any of them."""
    rows: Sequence[Amounts]
    inexact: bool = False
    """A spreadsheet saves the digits that it shows, but works from all of them."""

    def results(self, column: str) -> Iterator[float]:
        values = [row[column].value for row in self.rows if column in row]
        for formula in self.formulas:
            with suppress(ArithmeticError, ValueError, IndexError):
                yield formula(values)


def _percentile(at: int, values: list[float]) -> float:
    return statistics.quantiles(values, n=100, method="inclusive")[at - 1]


def _deviation(freedom: int, values: list[float]) -> float:
    mean = statistics.fmean(values)
    return math.sqrt(math.fsum((value - mean) ** 2 for value in values) / (len(values) - freedom))


_EXTREMES: tuple[Formula, ...] = (min, max)
_TOTALS: tuple[Formula, ...] = (statistics.fmean, math.fsum)
_SPREADS: tuple[Formula, ...] = (
    partial(_deviation, 0),
    partial(_deviation, 1),
    lambda values: _deviation(1, values) ** 2,
    lambda values: _deviation(1, values) / math.sqrt(len(values)),
    lambda values: max(values) - min(values),
)
_CHANGES: tuple[Formula, ...] = (
    lambda pair: pair[0] - pair[1],
    lambda pair: pair[1] - pair[0],
    lambda pair: pair[0] / pair[1] - 1,
    lambda pair: 1 - pair[0] / pair[1],
)


def derivation(row: Amounts, others: Sequence[Amounts], expected: bool) -> str | None:
    """Return how a row's figures follow from the other rows, if they do.

    `expected` is for a row that stands where summaries do.
    """
    row = {name: own for name, own in row.items() if any(name in other for other in others)}
    if len(others) < 2 or not row:
        return None
    for summary in _summaries(others, expected, len(row)):
        most = (
            AMONG_RUNS if not expected else 1 if len(row) > 1 or summary.formulas is _EXTREMES else ONE_FIGURE
        )
        if _chance(row, others, summary, digits=0.5) <= most:
            return summary.what
        if expected and summary.inexact and _chance(row, others, summary, digits=1) <= OFF_BY_A_DIGIT:
            return summary.what
    average = _Summary("the average or total", _TOTALS, others)
    # One cell may have been emptied or changed since, or hold something else, such as a rank.
    for odd in row if expected and len(row) > 1 else ():
        most = OFF_BY_A_DIGIT if all(odd in other for other in others) else AMONG_RUNS
        if _chance({name: row[name] for name in row if name != odd}, others, average, digits=0.5) <= most:
            return average.what
    # A load test's total has percentiles too, which can't be worked out.
    chances = [_chance({name: own}, others, average, digits=0.5) for name, own in row.items() if expected]
    matches = [chance for chance in chances if chance < 1]
    if (
        len(matches) > 1
        and math.prod(matches) * math.comb(min(len(row), WIDEST), min(len(matches), WIDEST)) <= OFF_BY_A_DIGIT
    ):
        return average.what
    return None


def sums_up_some(row: Amounts, others: Sequence[Amounts]) -> bool:
    """Return whether it is the best or the average of any few of them."""
    sizes = range(2, len(others)) if len(others) <= SUBSETS else ()
    subsets = (some for size in sizes for some in combinations(others, size))
    summaries = (_Summary("", formulas, some) for some in subsets for formulas in (_EXTREMES, _TOTALS))
    return bool(row) and any(_chance(row, others, summary, digits=0.5) <= 1 for summary in summaries)


def _summaries(rows: Sequence[Amounts], expected: bool, figures: int) -> Iterator[_Summary]:
    yield _Summary("the highest or lowest", _EXTREMES, rows)
    yield _Summary("the average or total", _TOTALS, rows, inexact=True)
    if not expected:
        return
    yield _Summary("the median", [statistics.median], rows)
    yield from (_Summary("the spread", [formula], rows) for formula in _SPREADS)
    pairs = list(permutations(rows if len(rows) <= PAIRED else (), 2))
    yield from (_Summary("the difference between two", _CHANGES, pair, inexact=True) for pair in pairs)
    # One figure would match some of the rest too often.
    if figures == 1:
        return
    yield from (_Summary("the ratio of two", [lambda two: two[0] / two[1]], pair, True) for pair in pairs)
    yield _Summary("a summary", [*_EXTREMES, *_TOTALS, len], rows)
    yield _Summary("the geometric mean", [statistics.geometric_mean], rows)
    yield from (_Summary("a percentile", [partial(_percentile, at)], rows) for at in (90, 95, 99))
    for by in list(rows[0])[:WEIGHTS]:
        weights = [row[by].value for row in rows if by in row]
        if all(weight >= 1 and weight.is_integer() for weight in weights):
            formulas: list[Formula] = [partial(statistics.fmean, weights=weights), math.fsum]
            yield _Summary("a weighted average", formulas, rows, inexact=True)


def _chance(row: Amounts, others: Sequence[Amounts], summary: _Summary, digits: float) -> float:
    """Return roughly how often a run would come within that much of the last digit.

    Infinite if the row does not.
    """
    chance = 1.0
    for name, own in row.items():
        column = [other[name] for other in others if name in other]
        finest = min(amount.step for amount in (own, *column))
        # 0.9 among 0.88 and 0.96 has only lost its zero.
        step = own.step if abs(own.value) >= 10 * own.step else finest
        if not any(abs(own.value - result) <= step * digits * 1.000001 for result in summary.results(name)):
            return math.inf
        values = [amount.value for amount in column] or [own.value]
        with suppress(ArithmeticError, ValueError):
            reach = max(values) - min(values)
            if not min(values) <= own.value <= max(values):
                # Round numbers, such as 100, 200 and 300, often add up by chance.
                step = max(step, finest * math.gcd(*(round(one / finest) for one in (own.value, *values))))
                reach = max(map(abs, (own.value, *values)))
            chance *= min(1, 2 * digits * step / reach)
    return chance
