"""A golden case: material for one prompt, and what a good reply to it holds.

They are kept beside the prompt, in `<group>/<name>.cases.yaml`.
"""

import json
import re
from collections.abc import Iterator
from functools import reduce
from types import NoneType
from typing import Annotated, Any, Literal, get_args, get_origin

import yaml
from pydantic import AfterValidator, BaseModel, Field, JsonValue, TypeAdapter
from pydantic.fields import FieldInfo

from agents.records.plan import PlannedTask

Forms = list[Any]
"""The types that a value at one place in a reply can have, with lists and unions taken apart."""


def _inside(path: str) -> str:
    if {".", "..", ".git"} & set(path.lower().split("/")):
        raise ValueError("must be a file's plain path from the repository's root")
    return path


FilePath = Annotated[str, Field(pattern=r"^[\w.-]+(/[\w.-]+)*$"), AfterValidator(_inside)]


class HiddenCheck(BaseModel, frozen=True, extra="forbid"):
    """A check that runs on a fresh checkout of what the implementer committed. No model sees it."""

    that: str
    """What is expected, in words, for whoever reads that it failed."""
    run: str
    """A command for a shell at the repository's root. It passes by exiting with 0."""


class Exercise(BaseModel, frozen=True, extra="forbid"):
    task: str = Field(min_length=1)
    """The planner's ticket, the goal of the implementer's plan, or the reviewed change's intent."""
    files: dict[FilePath, str]
    """The default branch."""
    change: dict[FilePath, str | None] = {}
    """The files that a branch has written, whole, or deleted: what is reviewed, or what has blockers."""
    plan: PlannedTask | None = None
    blockers: tuple[str, ...] = ()
    """The implementer is given a task of a plan, these to fix, or the conflicts of `meanwhile`."""
    meanwhile: dict[FilePath, str | None] = {}
    """The files that the default branch has written or deleted since, which conflict with `change`."""
    afterwards: tuple[HiddenCheck, ...] = ()


class Expectation(BaseModel, frozen=True, extra="forbid"):
    """How many of the values at a place in the reply are like a pattern: at least one, unless it says."""

    that: str
    """What is expected, in words, for whoever reads that it failed."""
    at: str = ""
    """Field names, joined by dots. A list stands for each of its elements."""
    like: JsonValue = None
    """Anything, unless it says.

    - A list offers a choice, and a mapping gives a pattern for each of some fields.
    - A list in the reply is like a pattern if one of its elements is, so `{}` finds one that is not empty.
    - A number, a truth value or one of a fixed set of values, such as a verdict, must be equal.
    - Other text is looked for within text, in any case, but never within a longer number. A space at either
      end stands for the edge of a word, and "" finds only empty text.
    """
    least: int | None = None
    most: int | None = None

    def holds(self, reply: BaseModel) -> bool:
        forms = reduce(_field, self._path, [type(reply)])
        count = sum(_like(one, self.like, forms) for one in _at(reply.model_dump(mode="json"), self._path))
        return count >= self._least and (self.most is None or count <= self.most)

    def faults(self, reply: type[BaseModel]) -> Iterator[str]:
        if self._least <= 0 and self.most is None:
            yield "any count would do, so give `most`, or a `least` above 0"
        if self.most is not None and self.most < max(self._least, 0):
            yield "no count would do, as `most` is below `least`"
        # A place is checked as the pattern that would reach it.
        pattern = self.like
        for name in reversed(self._path):
            pattern = {name: pattern}
        yield from _mismatches(pattern, [reply], [])

    @property
    def _path(self) -> list[str]:
        return self.at.split(".") if self.at else []

    @property
    def _least(self) -> int:
        return self.least if self.least is not None else int(self.most is None)


class GoldenCase(BaseModel, frozen=True, extra="forbid"):
    name: str
    material: dict[str, JsonValue] = {}
    """The prompt's variables."""
    exercise: Exercise | None = None
    """What an agent with tools is given in place of material.

    The reply is then its records by kind, or `question`.
    """
    expect: tuple[Expectation, ...]

    def misses(self, reply: BaseModel) -> tuple[str, ...]:
        return tuple(one.that for one in self.expect if not one.holds(reply))

    def faults(self, reply: type[BaseModel]) -> tuple[str, ...]:
        """Return why the case would pass or fail whatever the reply said, as with a typo under `most: 0`."""
        if not self.expect:
            return (f"“{self.name}” expects nothing.",)
        return tuple(
            f"“{self.name}”, “{one.that}”: {fault}." for one in self.expect for fault in one.faults(reply)
        )


class Trial(BaseModel, frozen=True):
    """How one wording of a prompt did on one case."""

    case: str
    misses: tuple[str, ...]
    """The expectations that it missed. Empty if it passed."""


def parse(text: str) -> list[GoldenCase]:
    return TypeAdapter(list[GoldenCase]).validate_python(yaml.safe_load(text))


def _at(value: JsonValue, path: list[str]) -> Iterator[JsonValue]:
    if isinstance(value, list):
        for element in value:
            yield from _at(element, path)
    elif not path:
        yield value
    elif isinstance(value, dict) and path[0] in value:
        yield from _at(value[path[0]], path[1:])


def _like(value: JsonValue, pattern: JsonValue, forms: Forms) -> bool:
    if isinstance(pattern, list):
        return any(_like(value, choice, forms) for choice in pattern)
    if isinstance(value, list):
        return any(_like(element, pattern, forms) for element in value)
    if isinstance(pattern, dict):
        return isinstance(value, dict) and all(
            _like(value.get(name), part, _field(forms, name)) for name, part in pattern.items()
        )
    fixed = str not in forms and any(map(_choices, forms))
    if isinstance(pattern, str) and not fixed:
        return isinstance(value, str) and _contains(value, pattern)
    return pattern is None or value == pattern


def _contains(text: str, pattern: str) -> bool:
    if not (words := pattern.strip()):
        return not text.strip()
    before = r"(?<!\w)" * pattern.startswith(" ") + r"(?<!\d)(?<!\d[.,])" * words[0].isdigit()
    after = r"(?!\w)" * pattern.endswith(" ") + r"(?![.,]?\d)" * words[-1].isdigit()
    return bool(re.search(before + re.escape(words.casefold()) + after, text.casefold()))


def _mismatches(pattern: JsonValue, forms: Forms, path: list[str]) -> Iterator[str]:
    place = f"`{'.'.join(path)}`" if path else "the reply"
    if isinstance(pattern, list):
        if not pattern:
            yield f"an empty choice matches nothing in {place}"
        for choice in pattern:
            yield from _mismatches(choice, forms, path)
    elif isinstance(pattern, dict) and (fields := [name for form in forms for name in _fields(form)]):
        for name, part in pattern.items():
            if name in fields:
                yield from _mismatches(part, _field(forms, name), [*path, name])
            else:
                yield f"{place} has no `{name}`, only {', '.join(fields)}"
    elif pattern is not None and not any(_admits(form, pattern) for form in forms):
        kinds = " or ".join(_described(form) for form in forms if form is not NoneType)
        yield f"{place} is {kinds}, and never {json.dumps(pattern, ensure_ascii=False)}"


def _admits(form: Any, value: JsonValue) -> bool:
    if choices := _choices(form):
        return value in choices
    return type(value) is form or (type(value) is int and form is float)


def _described(form: Any) -> str:
    if choices := _choices(form):
        return " or ".join(map(json.dumps, choices))
    plain = {str: "text", int: "a whole number", float: "a number", bool: "true or false"}
    return plain.get(form, f"made of {', '.join(_fields(form))}")


def _choices(form: Any) -> tuple[Any, ...]:
    return get_args(form) if get_origin(form) is Literal else ()


def _field(forms: Forms, name: str) -> Forms:
    fields = (field for form in forms if (field := _fields(form).get(name)))
    return [form for field in fields for form in _unwrapped(field.annotation)]


def _fields(form: Any) -> dict[str, FieldInfo]:
    return form.model_fields if isinstance(form, type) and issubclass(form, BaseModel) else {}


def _unwrapped(annotation: Any) -> Iterator[Any]:
    parts = get_args(annotation)
    if not parts or _choices(annotation):
        yield annotation
        return
    for part in parts[:1] if get_origin(annotation) is Annotated else parts:
        if part is not ...:
            yield from _unwrapped(part)
