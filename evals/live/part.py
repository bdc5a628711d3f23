"""A part of the live evals: a list of cases, and a target that their outcomes must meet."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from agents.prompting.template import Prompt
from bot.features.prompts.golden import CaseRunner
from bot.routing import AnyAgent
from evals.live.spend_cap import SpendCap


class Outcome(BaseModel, frozen=True, extra="forbid"):
    state: Literal["passed", "missed", "error"]
    """An error says nothing of the model, and is never a pass."""
    says: str = ""
    f1: float | None = None
    counts: dict[str, int] = {}
    """Figures that its part adds up over all cases."""


@dataclass(frozen=True)
class Case:
    name: str
    estimate_usd: float
    run: Callable[[CaseRunner, SpendCap], Outcome]


@dataclass(frozen=True)
class Summary:
    met: bool
    figures: str


@dataclass(frozen=True)
class Part:
    cases: Sequence[Case]
    prompts: Mapping[AnyAgent, Prompt]
    summarise: Callable[[Mapping[str, Outcome]], Summary]


class NotRun(Exception):
    """A part cannot start. The message says why in one line."""


def total(outcomes: Mapping[str, Outcome], count: str) -> int:
    return sum(outcome.counts.get(count, 0) for outcome in outcomes.values())
