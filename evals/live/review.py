"""The `review` part, which runs the reviewer on clean diffs and on diffs with one known bug.

The diffs in `diffs/` and their labels are model-written.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Self

import yaml
from pydantic import BaseModel, Field, ValidationError, model_validator
from yaml import YAMLError

from agents.prompting.golden import Exercise
from agents.prompting.template import Prompt, Read
from agents.records.findings import Finding
from agents.review.changes.reviewer import reviewer
from agents.text import clipped, lines_of
from bot.features.prompts.golden import CaseRunner
from bot.settings import Settings
from evals.live import estimate
from evals.live.part import Case, NotRun, Outcome, Part, Summary, total
from evals.live.spend_cap import SpendCap

FOUND, OF_EVERY = 10, 12
"""The share of the bugs that must be found."""
DIFFS = Path(__file__).with_name("diffs")
NEAR = 3
"""How many lines from a bug a finding may point."""


class Fix(BaseModel, frozen=True, extra="forbid"):
    path: str
    old: str
    new: str


class Bug(BaseModel, frozen=True, extra="forbid"):
    what: str
    places: dict[str, tuple[str, ...]] = Field(min_length=1)
    """By file, a part of each line that it is fair to point at."""
    words: tuple[str, ...] = Field(min_length=1)
    """A finding is about this bug if it has one of these words, in any case."""
    fix: Fix
    """The edit with which the diff's proof passes."""


class Diff(BaseModel, frozen=True, extra="forbid"):
    exercise: Exercise
    """All that the reviewer is shown."""
    bug: Bug | None = None
    proof: str
    """A shell script that passes if the change behaves."""

    @property
    def after(self) -> dict[str, str]:
        files = {**self.exercise.files, **self.exercise.change}
        return {path: text for path, text in files.items() if text is not None}

    @property
    def places(self) -> list[tuple[str, int]]:
        listed = self.bug.places if self.bug else {}
        return [(path, self._line(path, part)) for path, parts in listed.items() for part in parts]

    def is_the_bug(self, finding: Finding) -> bool:
        there = any(path == finding.path and abs(line - finding.line) <= NEAR for path, line in self.places)
        said = finding.text.casefold()
        return there and self.bug is not None and any(word.casefold() in said for word in self.bug.words)

    def _line(self, path: str, part: str) -> int:
        found = [n for n, line in enumerate(lines_of(self.after.get(path, "")), 1) if part in line]
        if len(found) != 1:
            raise ValueError(f"{part!r} must be on one line of {path}, and is on {len(found)}")
        return found[0]

    @model_validator(mode="after")
    def _has_its_places(self) -> Self:
        if self.bug and not self.places:
            raise ValueError("a bug needs a place")
        return self


def read_diff(path: Path) -> Diff:
    return Diff.model_validate(yaml.safe_load(path.read_text("utf-8")))


def part(settings: Settings, folder: Path, read: Read) -> Part:
    prompt = Prompt.load(reviewer.group, reviewer.name, read)
    diffs = {path.stem: _read(path) for path in sorted(folder.glob("*.yaml"))}
    if {bool(diff.bug) for diff in diffs.values()} != {True, False}:
        raise NotRun(f"{folder} needs both diffs with a bug and clean ones.")
    cases = [
        Case(name, estimate.loop(settings, reviewer, prompt, diff.exercise), partial(_run, prompt, diff))
        for name, diff in diffs.items()
    ]
    return Part(cases, {reviewer: prompt}, partial(_summarise, diffs))


def scored(diff: Diff, findings: Sequence[Finding]) -> Outcome:
    blockers = [finding for finding in findings if finding.blocks]
    if not diff.bug:
        if blockers:
            says = f"a blocker on a clean diff: {_quoted(blockers)}"
            return Outcome(state="missed", says=says, counts={"false alarms": 1})
        return Outcome(state="passed", says="clean, and no blocker")
    hits = [finding for finding in findings if diff.is_the_bug(finding)]
    others = [finding for finding in blockers if finding not in hits]
    besides = f" Other blockers: {_quoted(others)}" if others else ""
    if any(hit.blocks for hit in hits):
        return Outcome(state="passed", says=f"found.{besides}")
    if hits:
        return Outcome(state="missed", says=f"only a nit: {_quoted(hits)}{besides}", counts={"nits": 1})
    return Outcome(state="missed", says=f"not found: {diff.bug.what}{besides}")


def _read(path: Path) -> Diff:
    try:
        return read_diff(path)
    except (ValidationError, YAMLError) as error:
        raise NotRun(f"{path.name} is not a diff to review: {clipped(str(error))}") from None


def _run(prompt: Prompt, diff: Diff, runner: CaseRunner, spend_cap: SpendCap) -> Outcome:
    done = runner.work(reviewer, prompt, diff.exercise)
    if done.gave_up:
        return Outcome(state="missed", says=f"expected: {done.gave_up}")
    return scored(diff, [record for record in done.records if isinstance(record, Finding)])


def _summarise(diffs: Mapping[str, Diff], outcomes: Mapping[str, Outcome]) -> Summary:
    found = [outcomes[name].state == "passed" for name, diff in diffs.items() if diff.bug]
    clean = [outcomes[name].state == "passed" for name, diff in diffs.items() if not diff.bug]
    needed = -(-len(found) * FOUND // OF_EVERY)
    figures = (
        f"{sum(found)} of {len(found)} bugs found ({needed} needed), "
        f"{total(outcomes, 'nits')} more only as a nit; "
        f"{sum(clean)} of {len(clean)} clean diffs passed, {total(outcomes, 'false alarms')} with a blocker"
    )
    return Summary(sum(found) >= needed and all(clean), figures)


def _quoted(findings: Sequence[Finding]) -> str:
    return " ".join(f"{one.path}:{one.line} “{clipped(one.text, 400)}”" for one in findings)
