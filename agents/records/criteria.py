"""Parses a criterion as people type one: `accuracy >= 0.9`, or "labelled examples at least 1,000"."""

import operator
import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from agents.text import clipped

MOST = 10
MAX_METRIC = 60

_TESTS = {"≥": operator.ge, "≤": operator.le, ">": operator.gt, "<": operator.lt, "=": operator.eq}
_SIGNS = {
    "≥": r">=|=>|≥|⩾|\b(?:at least|no less than|no fewer than)\b",
    "≤": r"<=|=<|≤|⩽|\b(?:at most|no more than|up to)\b",
    ">": r">|\b(?:more than|greater than|above|over)\b",
    "<": r"<|\b(?:less than|fewer than|below|under)\b",
    "=": r"==?|\b(?:equals|exactly)\b",
}
_SIGN = "|".join(_SIGNS.values())
_METRIC = r"[^\W\d][\w ./@()%-]*?"
_METRIC_FIRST = re.compile(
    rf"(?P<metric>{_METRIC}):?(?: (?:is|of|must be))? ?(?P<sign>{_SIGN}) ?(?P<number>[-+.\d$€£].*)", re.I
)
_NUMBER_FIRST = re.compile(rf"(?P<sign>{_SIGN}) ?(?P<number>[-\d.,]+%?) (?P<metric>{_METRIC})", re.I)


Words = tuple[str, ...]

WRAPPERS = {"metrics", "metric", "params", "config", "summary", "data", "results", "info", "tags", "run"}
"""Where tools file a figure, which says nothing of what it measures."""

_SPELLINGS = {
    "acc": "accuracy",
    "labeled": "labelled",
    "training": "train",
    "valid": "val",
    "validation": "val",
    "evaluation": "eval",
}


class BadCriterion(ValueError):
    """A criterion can't be read. The message names the line, and what is wrong with it."""


@dataclass(frozen=True)
class Criterion:
    metric: str
    sign: str
    threshold: Decimal
    percent: bool = False

    def __str__(self) -> str:
        return f"{self.metric} {self.bar}"

    @property
    def bar(self) -> str:
        return f"{self.sign} {self.threshold.normalize():,f}{'%' * self.percent}"

    def holds(self, value: Decimal) -> bool:
        """Return whether a value, on the threshold's own scale, meets the criterion."""
        return bool(_TESTS[self.sign](value, self.threshold))


@lru_cache(maxsize=4096)
def words(name: str) -> Words:
    """Return a name's words, which are the same for `metrics.valAcc`, `val/accuracy` and "Validation accuracy
    (%)".
    """
    *folders, last = re.split(r"[./]", re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", name).casefold())
    path = " ".join([*(one for one in folders if one.strip() not in WRAPPERS), last])
    return tuple(
        _SPELLINGS.get(word, word) for word in re.findall(r"[^\W_]+", re.sub(r"f1.?score", "f1", path))
    )


def criteria_in(lines: Iterable[str]) -> tuple[Criterion, ...]:
    parts = (part for line in lines for part in re.split(r"(?i);|&&|,? and |, ", line))
    found = tuple(dict.fromkeys(_criterion(part) for part in parts if part.strip()))
    if not found:
        raise BadCriterion("Give at least one criterion, such as accuracy >= 0.9")
    if len(found) > MOST:
        raise BadCriterion(f"That is {len(found)} criteria, and a decision can have {MOST}")
    return found


def _criterion(typed: str) -> Criterion:
    line = " ".join(typed.replace("`", "").replace("−", "-").split())
    line = re.sub(r"^(?:[-*•]|\d+[.)]) ", "", line).removesuffix(".")
    shown = f"“{clipped(line, 80)}”"
    match = _METRIC_FIRST.fullmatch(line) or _NUMBER_FIRST.fullmatch(line)
    if not match or not words(match["metric"]) or re.search(r"(?i)\b(not|no|never)$", match["metric"]):
        raise BadCriterion(f"{shown} is not a metric, a comparison and a number, as accuracy >= 0.9 is")
    if len(match["metric"]) > MAX_METRIC:
        raise BadCriterion(f"The metric in {shown} is over {MAX_METRIC} characters. Name it as your files do")
    sign = next(sign for sign, forms in _SIGNS.items() if re.fullmatch(forms, match["sign"], re.I))
    number = match["number"].removesuffix("%").strip()
    return Criterion(match["metric"].strip(), sign, _threshold(number, shown), match["number"].endswith("%"))


def _threshold(number: str, shown: str) -> Decimal:
    if re.fullmatch(r"[1-9]\d{0,2}\.\d00", number):
        whole, fraction = number.replace(".", ""), Decimal(number).normalize()
        raise BadCriterion(f"In {shown}, {number} could be {whole} or {fraction:f}. Write one of those")
    if re.fullmatch(r"[-+]?[1-9]\d{0,2}([,_ '’]\d{3}){1,5}(\.\d{1,12})?", number):
        return Decimal(re.sub(r"[,_ '’]", "", number))
    if re.fullmatch(r"[-+]?(\d{1,15}|\d{0,15}[.,]\d{1,12})([eE][-+]?1?\d)?", number):
        return Decimal(number.replace(",", "."))
    raise BadCriterion(f"{shown} must end with one plain number. Put any unit in the name: latency_ms <= 200")
