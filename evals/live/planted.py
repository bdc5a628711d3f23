"""Small changes, some with a bug planted in them, and whether a finding is that bug.

The changes in `diffs/` and their labels are model-written.
"""

from pathlib import Path
from typing import Self

import yaml
from pydantic import BaseModel, Field, model_validator

from agents.prompting.golden import Exercise
from agents.records.findings import Finding
from agents.text import lines_of

FOLDER = Path(__file__).with_name("diffs")
NEAR = 3
"""Lines."""


class Mend(BaseModel, frozen=True, extra="forbid"):
    path: str
    old: str
    new: str


class Bug(BaseModel, frozen=True, extra="forbid"):
    what: str
    places: dict[str, tuple[str, ...]] = Field(min_length=1)
    """By file, a part of each line that it is fair to point at."""
    words: tuple[str, ...] = Field(min_length=1)
    """A finding that speaks of it has one of these, in any case."""
    mend: Mend
    """With this, the proof passes."""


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


def read(path: Path) -> Diff:
    return Diff.model_validate(yaml.safe_load(path.read_text("utf-8")))
