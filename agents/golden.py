"""A golden case: material for one prompt, and what a good reply to it holds.

They are kept beside the prompt, in `<group>/<name>.cases.yaml`.
"""

from collections.abc import Iterator

import yaml
from pydantic import BaseModel, JsonValue, TypeAdapter

from agents.exercise import Exercise


class Expectation(BaseModel, frozen=True, extra="forbid"):
    """How many of the values at a place in the reply are like a pattern: at least one, unless it says."""

    that: str
    """In words, for whoever reads that it failed."""
    at: str = ""
    """Field names, joined by dots. A list stands for each of its elements."""
    like: JsonValue = None
    least: int | None = None
    most: int | None = None

    def holds(self, reply: JsonValue) -> bool:
        count = sum(_like(value, self.like) for value in _at(reply, self.at.split(".") if self.at else []))
        least = self.least if self.least is not None else int(self.most is None)
        return count >= least and (self.most is None or count <= self.most)


class Golden(BaseModel, frozen=True, extra="forbid"):
    name: str
    material: dict[str, JsonValue] = {}
    """The prompt's variables."""
    exercise: Exercise | None = None
    """In place of material, for an agent with tools. The reply is then its records by kind, or `question`."""
    expect: tuple[Expectation, ...]

    def misses(self, reply: BaseModel) -> tuple[str, ...]:
        given = reply.model_dump(mode="json")
        return tuple(one.that for one in self.expect if not one.holds(given))


class Trial(BaseModel, frozen=True):
    """How one wording of a prompt did on one case."""

    case: str
    misses: tuple[str, ...]
    """Empty if it passed."""


def parse(text: str) -> list[Golden]:
    return TypeAdapter(list[Golden]).validate_python(yaml.safe_load(text))


def _at(value: JsonValue, path: list[str]) -> Iterator[JsonValue]:
    if isinstance(value, list):
        for element in value:
            yield from _at(element, path)
    elif not path:
        yield value
    elif isinstance(value, dict) and path[0] in value:
        yield from _at(value[path[0]], path[1:])


def _like(value: JsonValue, pattern: JsonValue) -> bool:
    """Text is looked for within text, in any case. A list of patterns offers a choice."""
    if isinstance(pattern, list):
        return any(_like(value, choice) for choice in pattern)
    if isinstance(value, list):
        return any(_like(element, pattern) for element in value)
    if isinstance(pattern, dict):
        return isinstance(value, dict) and all(_like(value.get(k), part) for k, part in pattern.items())
    if isinstance(pattern, str) and pattern:
        return isinstance(value, str) and pattern.casefold() in value.casefold()
    return pattern is None or value == pattern
