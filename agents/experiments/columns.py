"""Finds the columns of a results file that a criterion's metric means."""

import re
from collections.abc import Collection
from functools import lru_cache

from agents.experiments.units import split_unit
from agents.records.criteria import Words, words

SPLITS = {"train", "val", "eval", "test", "dev", "holdout"}
RATES = {"accuracy", "precision", "recall", "f1", "auc", "auroc", "map", "iou", "dice", "rate", "wer", "bleu"}
MEASURES = RATES - {"rate"} | {"loss", "error", "rmse", "mae", "mse", "r2", "perplexity", "latency"}
STATISTIC = re.compile(r"mean|average|avg|median|min|max|minimum|maximum|best|worst|[pq]\d[\d.]*|\d[\d.]*%")

_SETTINGS = {"params", "config", "hparams", "hyperparameters", "args", "settings"}
_NARROWING = {"train", "class", "min", "max", "minimum", "maximum", "best", "worst", "delta", "baseline"}
_NARROWING |= {"target", "targets", "goal", "goals", "threshold", "thresholds", "stop", "stopping"}


def columns_for(metric: str, columns: Collection[str]) -> list[str]:
    """Return the columns that a metric may mean. There are several if it can't be told which is meant."""
    return list(_columns_for(metric, tuple(columns)))


@lru_cache(maxsize=256)
def _columns_for(metric: str, columns: tuple[str, ...]) -> list[str]:
    wanted = words(metric)
    exact = [column for column in columns if words(column) == wanted]
    if exact:
        # Keras calls the training figure by the bare name, and people rarely mean that one.
        return exact + _held_out(wanted, columns)
    bare = [column for column in columns if ("train", *words(column)) == wanted]
    if bare and _held_out(wanted[1:], columns):
        return bare
    found = [column for column in columns if wanted in _shortenings(column)]
    name, unit = split_unit(metric)
    if found or not unit:
        return found
    # The column may be in another unit, or have its units in its cells.
    names = {column: split_unit(column)[0] for column in columns}
    return [column for column in columns if names[column] in _columns_for(name, tuple(names.values()))]


def _held_out(bare: Words, columns: tuple[str, ...]) -> list[str]:
    splits = SPLITS - {"train"}
    others = (column for column in columns if words(column) != bare)
    return [column for column in others if tuple(w for w in words(column) if w not in splits) == bare]


def is_setting(column: str) -> bool:
    """Return whether a tool has filed it as one."""
    return not _SETTINGS.isdisjoint(re.split(r"[./]", column.casefold())[:-1])


def is_indirect(column: str, metric: str) -> bool:
    """Return whether it is a training figure, one class, an extreme or a setting, which the metric does not
    say.
    """
    unasked = set(words(column)) - set(words(metric))
    if column.startswith("class/") and unasked == {"class"}:
        return False
    settings = _SETTINGS.intersection(re.split(r"[./]", column.casefold())[:-1])
    # A count of examples can well be a parameter. An accuracy there was aimed at, and not measured.
    aimed_at = settings - set(re.findall(r"\w+", metric.casefold())) and MEASURES.intersection(words(metric))
    return bool(unasked & _NARROWING or aimed_at)


@lru_cache(maxsize=4096)
def _shortenings(column: str) -> frozenset[Words]:
    """Return a column's names without its folders, its split or its unit.

    `top5_accuracy` is still another metric than `accuracy`.
    """
    forms = set()
    for name in (column, re.sub(r"\s*[(\[][^()\[\]]*[)\]]$|_epoch$", "", column)):
        parts = re.split(r"[./]", name)
        forms |= {words("/".join(parts[start:])) for start in range(len(parts))}
    forms |= {(*form[1:], form[0]) for form in forms if form and STATISTIC.fullmatch(form[0])}
    return frozenset(forms | {tuple(word for word in form if word not in SPLITS) for form in forms})
