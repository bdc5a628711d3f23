"""Recognises columns and labels by the names that tools give them."""

import re
from collections.abc import Iterable, Sequence

from agents.experiments.columns import MEASURES, SPLITS, STATISTIC, columns_for
from agents.records.criteria import WRAPPERS, words

RUN_NAMES = ("run name", "mlflow run name", "run")
NAMES = (*RUN_NAMES, "display name", "name", "experiment", "experiment name", "exp")
IDS = ("run id", "run uuid", "trial", "trial id", "trial name", "id", "experiment id")
KINDS = ("model", "model name", "variant", "config", "method", "algorithm", "version")
"""These name an experiment only if no two rows share one."""
REPEATS = ("seed", "fold", "dataset")
STEPS = ("step", "global step", "trainer global step", "iteration", "epoch")
STATUSES = ("status", "state", "run status")
SPLIT = ("split", "phase", "subset", "stage", "set")
METRIC = ("metric", "metric name", "key", "variable", "measure", "tag", "name")
VALUE = ("value", "metric value", "score", "result")
INDEX = ("", "unnamed 0", "index")
CLASSES = ("class", "class name", "class id", "class label", "label", "category")
STATISTICS = ("stat", "statistic", "percentile", "quantile", "aggregate")
REMARKS = {
    "note",
    "notes",
    "comment",
    "comments",
    "date",
    "time",
    "timestamp",
    "runtime",
    "duration",
    "elapsed",
}
"""Words for columns that differ between two reports of one run."""

_COMMON = MEASURES | {"rate"}
_SPREAD = re.compile(r"std|stdev|std.?dev|sd|sem?|stderr|variance|iqr|ci.?\d*|count|n|sum|(grand )?totals?")
_TARGET = re.compile(
    r"(\w+ )?(target|goal|threshold|required|requirement|criteri(on|a)|budget|limit)s?( ?%| ?\(.*\))?"
    r"|(% ?)?([δ∆]|diff|change).*\b(vs|from|over)\b.*"
)
_ALSO_NAMES = re.compile(r"best|worst|[pq]\d|n|s[de]|ci.?\d*")
"""People do call a run these."""
_LOGGED = {"lr", "learning", "time", "timestamp", "runtime", "seconds", "duration", "elapsed", "norm"}


def normalised(column: str) -> str:
    return " ".join(words(column))


def columns_named(names: Sequence[str], columns: Iterable[str]) -> list[str]:
    """Return the columns that have any of the names, in the order of `names`."""
    return sorted(
        (column for column in columns if normalised(column) in names),
        key=lambda c: names.index(normalised(c)),
    )


def is_split(word: str) -> bool:
    return normalised(word) in SPLITS


def is_statistic(label: str, column: str = "") -> bool:
    label = label.casefold().rstrip(":")
    if normalised(column) in (*NAMES, *IDS, *KINDS) and _ALSO_NAMES.fullmatch(label):
        return False
    return bool(STATISTIC.fullmatch(label) or _SPREAD.fullmatch(label))


def is_within_range(label: str) -> bool:
    """Return whether the label names a statistic that lies among the values, unlike a total or a spread."""
    return bool(STATISTIC.fullmatch(label.casefold()))


def is_target(label: str) -> bool:
    """Return whether the label names a target, or a change from something that the table need not hold.

    A row's figures can't show either.
    """
    return bool(_TARGET.fullmatch(label.casefold().rstrip(":")))


def of_statistic(label: str, column: str) -> str:
    """Name a statistic of a column. A spread's label goes last, so that it is never taken for the metric."""
    return f"{column} {label}" if _SPREAD.fullmatch(label.casefold()) else f"{label}/{column}"


def is_measured(column: str) -> bool:
    return column.casefold().endswith("loss") or not (MEASURES | SPLITS).isdisjoint(words(column))


def is_folder(key: str) -> bool:
    """Return whether a JSON key holds a part of one experiment, and is not an experiment's name."""
    return is_split(key) or normalised(key) in {*WRAPPERS, "macro avg", "weighted avg", "dataset"}


class Vocabulary:
    """The metrics that people wait for, and the common ones."""

    def __init__(self, metrics: Sequence[str]) -> None:
        # "p95 latency_ms" is found under latency_ms.
        bare = (" ".join(word for word in words(metric) if not is_statistic(word)) for metric in metrics)
        self._metrics = (*metrics, *filter(None, bare))

    def has_metric(self, names: Iterable[str]) -> bool:
        names = [name for name in dict.fromkeys(names) if re.search(r"[^\W\d_]", name)]
        return any(columns_for(metric, names) for metric in (*self._metrics, *_COMMON))

    def is_history(self, columns: Iterable[str]) -> bool:
        """Return whether a training loop logs these, with no setting that would make each row a run."""
        columns = [column for column in columns if normalised(column) not in (*INDEX, *STEPS)]
        logged = (
            is_measured(column)
            or self.has_metric([column])
            or _LOGGED.intersection(words(column))
            or f"val_{column}" in columns
            for column in columns
        )
        return any("loss" in column.casefold() or "train" in words(column) for column in columns) and all(
            logged
        )
