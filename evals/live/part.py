"""A part of the live tier is a list of cases, and a bar that their outcomes must meet."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from agents.prompting.template import Prompt
from bot.engine.routing import AnyAgent
from bot.features.prompts.golden import Examiner
from evals.live.purse import Purse


class Outcome(BaseModel, frozen=True, extra="forbid"):
    state: Literal["passed", "missed", "error"]
    """An error says nothing of the model, and is never a pass."""
    says: str = ""
    f1: float | None = None
    counts: dict[str, int] = {}
    """What its part adds up."""


@dataclass(frozen=True)
class Case:
    name: str
    estimate_usd: float
    run: Callable[[Examiner, Purse], Outcome]


@dataclass(frozen=True)
class Verdict:
    met: bool
    figures: str


@dataclass(frozen=True)
class Part:
    cases: Sequence[Case]
    prompts: Mapping[AnyAgent, Prompt]
    judge: Callable[[Mapping[str, Outcome]], Verdict]


class NotRun(Exception):
    """Says in one line why a part cannot start."""


def total(outcomes: Mapping[str, Outcome], count: str) -> int:
    return sum(outcome.counts.get(count, 0) for outcome in outcomes.values())
