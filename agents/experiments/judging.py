"""Compares one experiment's figures with one criterion. Whatever could be read two ways is not met."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from decimal import Context, Decimal

from agents.experiments.columns import RATES, columns_for, is_indirect
from agents.experiments.units import CURRENCY, Unit, split_unit, unit_of
from agents.records.criteria import Criterion, words
from agents.records.experiments import Experiment
from agents.text import clipped

SMALL_PERCENTAGE = 10


@dataclass(frozen=True)
class CriterionResult:
    criterion: Criterion
    met: bool = False
    figure: str | None = None
    """The figure, with its column: "val/accuracy 0.91"."""
    doubt: str | None = None
    weak: bool = False
    """Whether it says too little to replace an earlier result."""

    def __str__(self) -> str:
        if self.figure:
            return f"{'✓' if self.met else '✗'}\N{NO-BREAK SPACE}{self.figure} (needs {self.criterion.bar})"
        return f"{self.criterion.metric} {'is in doubt' if self.doubt else 'is missing'}"


def units_in(criterion: Criterion, experiment: Experiment) -> set[Unit]:
    """Return what a criterion that names no unit would be taken to mean, going by this experiment alone."""
    columns = [one for one in columns_for(criterion.metric, experiment.columns) if one in experiment.figures]
    of_cells = {one: unit_of(experiment.units[one]).unscaled for one in columns if one in experiment.units}
    return {unit for one in columns if (unit := split_unit(one)[1] or of_cells.get(one))}


def judge(criterion: Criterion, experiment: Experiment, units: Collection[Unit] = ()) -> CriterionResult:
    """Compare one experiment's figure with a criterion.

    `units` are those in which other experiments give the metric.
    """
    metric = criterion.metric
    if not (columns := columns_for(metric, experiment.columns)):
        return CriterionResult(criterion, weak=True)
    column = columns[0]
    if len({experiment.amount(one) for one in columns}) > 1:
        return undecidable(criterion, columns)
    if all(is_indirect(one, metric) for one in columns):
        doubt = f"There is only {column}. If that figure is meant, edit the criterion to name it."
        return CriterionResult(criterion, doubt=doubt, weak=True)
    if column in experiment.doubts:
        return CriterionResult(criterion, doubt=f"{column}: {experiment.doubts[column]}")
    figure = experiment.figures[column]
    number, percent = Decimal(figure.removesuffix("%")), figure.endswith("%")
    symbol, wanted = experiment.units.get(column), split_unit(metric)[1]
    own = unit_of(symbol) if symbol else split_unit(column)[1]
    if wanted and not own and words(column)[-1:] != words(metric)[-1:]:
        doubt = f"{column} has no unit. Put one in the file, or take it out of the criterion."
        return CriterionResult(criterion, doubt=doubt, weak=True)
    if own and not percent:
        meant = {wanted} if wanted else {*units, *units_in(criterion, experiment)}
        if symbol or meant != {own}:
            return _converted(criterion, column, number, own, symbol, meant)
    if not percent and _scale_is_unclear(criterion, number):
        fix = "Write percentages with %, in the criterion or the file."
        doubt = f"{column} is {number:.6g} against {criterion.bar}: only one may be a percentage. {fix}"
        return CriterionResult(criterion, doubt=doubt)
    scale = _scale(criterion, number, percent)
    met, rounded = criterion.holds(number * scale), round(number, 4) if abs(number) < 10**9 else number
    # 0.89999 must not be shown as a 0.9 that fails.
    shown = rounded if rounded and criterion.holds(rounded * scale) == met else number
    return CriterionResult(
        criterion, met, f"{column} {clipped(f'{shown.normalize():,f}', 30)}{'%' * percent}"
    )


def _converted(
    criterion: Criterion, column: str, number: Decimal, own: Unit, symbol: str | None, meant: set[Unit]
) -> CriterionResult:
    """Compare a figure that has a unit.

    It is met or missed only if that holds in every unit that the criterion could mean.
    """
    money = symbol and re.match(CURRENCY, symbol)
    shown = _plain(number) + (f" {symbol}" if symbol else "")
    if symbol and money and not money[0].isalpha():
        shown = f"{'-' * (number < 0)}{money[0]}{_plain(abs(number))}{symbol[money.end() :]}"
    factors = {own.in_terms_of(unit) for unit in meant}
    verdicts = {factor and criterion.holds(number * factor) for factor in factors}
    if None in factors or criterion.percent or (not own.known and _scale_is_unclear(criterion, number)):
        fix = "Give every figure in the criterion's unit, and name that as in cost_usd or latency_ms."
        return CriterionResult(criterion, doubt=f"{column} is {shown}, which I can't compare. {fix}")
    if len(verdicts) > 1:
        fix = "Edit the criterion to name its unit, as in latency_ms."
        return CriterionResult(criterion, doubt=f"{column} is {shown}, and others are in another unit. {fix}")
    if len(factors) == 1 and (factor := factors.pop()) and factor != 1:
        shown += f" = {_plain(number * factor)}"
    return CriterionResult(criterion, bool(verdicts.pop()), f"{column} {shown}")


def _plain(number: Decimal) -> str:
    return clipped(f"{Context(prec=12).create_decimal(number).normalize():,f}", 30)


def undecidable(criterion: Criterion, columns: Sequence[str]) -> CriterionResult:
    metric, choice = criterion.metric, clipped(" or ".join(columns), 150)
    likeliest = max(columns, key=lambda one: (not is_indirect(one, metric), len(words(one))))
    hint = f", such as {likeliest}" if len(set(map(words, columns))) > 1 else ""
    return CriterionResult(
        criterion, doubt=f"{metric} could be {choice}. Edit the criterion to name one{hint}."
    )


def _scale(criterion: Criterion, number: Decimal, percent: bool) -> Decimal:
    """Return the factor that brings the number to the threshold's scale."""
    if percent:
        return Decimal(1 if criterion.percent or abs(criterion.threshold) > 1 else "0.01")
    return Decimal(100 if criterion.percent and abs(number) <= 1 else 1)


def _scale_is_unclear(criterion: Criterion, number: Decimal) -> bool:
    threshold, holds = criterion.threshold, criterion.holds
    if criterion.percent:
        return threshold < SMALL_PERCENTAGE and 0 < number <= 1 and holds(number) != holds(number * 100)
    rate = not RATES.isdisjoint(words(criterion.metric))
    if 0 < threshold <= 1 < number <= 100:
        return rate or (number > 10 * threshold and holds(number) and not holds(number / 100))
    return rate and 0 < number <= 1 < threshold <= 100
