"""Stores the results of a live run, and compares a later run with them."""

import datetime as dt
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, TypeAdapter

from evals.live.part import Outcome

F1_NOISE = 0.1
"""The change in F1 that is ignored. A meeting has few labels, so one item moves it by some hundredths."""


class Results(BaseModel, frozen=True, extra="forbid"):
    """The results of one part."""

    answered_by: str
    on: dt.date
    models: dict[str, str]
    """Each agent's model."""
    prompts: dict[str, str]
    """The hash of each agent's prompt."""
    figures: str
    cases: dict[str, Outcome]


_FILE = TypeAdapter(dict[str, Results])


@dataclass(frozen=True)
class Comparison:
    worse: list[str]
    better: list[str]
    notes: list[str]


def load(path: Path) -> dict[str, Results]:
    return _FILE.validate_json(path.read_bytes()) if path.exists() else {}


def save(path: Path, parts: Mapping[str, Results]) -> None:
    """Save these parts. The others are read again, as another run may have saved its own meanwhile."""
    kept = dict(sorted({**load(path), **parts}.items()))
    draft = path.with_name(f"{path.name}.draft")
    draft.write_bytes(_FILE.dump_json(kept, indent=2, exclude_defaults=True) + b"\n")
    draft.replace(path)


def compare(then: Results, now: Results) -> Comparison:
    pairs = {
        name: (then.cases[name], outcome)
        for name, outcome in now.cases.items()
        if name in then.cases and outcome.state != "error"
    }
    worse = [name for name, (old, new) in pairs.items() if _is_better(old, new)]
    better = [name for name, (old, new) in pairs.items() if _is_better(new, old) and name not in worse]
    described = {name: f"{name} ({_brief(old)}, now {_brief(new)})" for name, (old, new) in pairs.items()}
    return Comparison(
        [described[name] for name in worse], [described[name] for name in better], [*_notes(then, now)]
    )


def _is_better(one: Outcome, other: Outcome) -> bool:
    if one.f1 is not None and other.f1 is not None and round(one.f1 - other.f1, 3) > F1_NOISE:
        return True
    return one.state == "passed" and other.state != "passed"


def _brief(outcome: Outcome) -> str:
    return outcome.state if outcome.f1 is None else f"{outcome.state} with F1 {outcome.f1:.2f}"


def _notes(then: Results, now: Results) -> Iterator[str]:
    for heading, names in (
        ("New cases", [name for name in now.cases if name not in then.cases]),
        ("Cases that are gone", [name for name in then.cases if name not in now.cases]),
        (
            "Changed prompts",
            [name for name, new in now.prompts.items() if then.prompts.get(name, new) != new],
        ),
        ("Changed models", [name for name, new in now.models.items() if then.models.get(name, new) != new]),
    ):
        if names:
            yield f"{heading}: {'; '.join(names)}"
