"""A checkout's Python files, parsed and imported, and the places in them that a violation points to."""

import ast
import importlib
import sys
import traceback
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

Definition = ast.ClassDef | ast.FunctionDef


@dataclass(frozen=True, order=True)
class Violation:
    """One line of the linter's output."""

    file: str
    """From the root of the checkout."""
    line: int
    rule: str
    wrong: str
    fix: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.rule}: {self.wrong}. Fix: {self.fix}."


class Place(NamedTuple):
    file: str
    line: int = 1

    def breaks(self, rule: str, wrong: str, fix: str) -> Violation:
        return Violation(self.file, self.line, rule, wrong, fix)


@dataclass
class Checkout:
    root: Path
    trees: dict[str, ast.Module] = field(default_factory=dict)
    """By path from the root."""
    agent_modules: list[ModuleType] = field(default_factory=list)

    def parse(self) -> list[Violation]:
        broken = []
        for package in ("agents", "bot", "evals"):
            for path in sorted((self.root / package).rglob("*.py")):
                file = path.relative_to(self.root).as_posix()
                try:
                    self.trees[file] = ast.parse(path.read_bytes())
                except (SyntaxError, ValueError) as error:
                    place = Place(file, getattr(error, "lineno", None) or 1)
                    wrong = f"it doesn't parse ({getattr(error, 'msg', error)})"
                    broken.append(place.breaks("syntax", wrong, "make it valid Python"))
        return broken

    def import_agents(self) -> list[Violation]:
        broken = []
        for file in self.trees:
            # `agents.model` defines no agent, and loads the SDK, which takes a second.
            if file.startswith("agents/") and not file.startswith("agents/model/"):
                name = file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
                try:
                    self.agent_modules.append(importlib.import_module(name))
                except Exception as error:
                    broken.append(self.import_failure(error, file, "syntax"))
        return broken

    def import_failure(self, error: Exception, file: str, rule: str) -> Violation:
        """Return a violation at the last line of the checkout's own code that ran."""
        frames = traceback.extract_tb(error.__traceback__)
        places = [Place(self._relative(frame.filename), frame.lineno or 1) for frame in frames]
        ours = [place for place in places if place.file in self.trees and not place.file.startswith("evals/")]
        wrong = f"it can't be imported ({type(error).__name__}: {str(error).rstrip('.')})"
        return [Place(file), *ours][-1].breaks(rule, " ".join(wrong.split()), "correct that error")

    def file_of(self, defined: Any) -> str:
        """Return the path of the module that defines a class or function."""
        return self._relative(getattr(sys.modules.get(defined.__module__), "__file__", None) or "")

    def definition(self, defined: Any) -> Definition | None:
        """Return the syntax tree of a top-level class or function, if it is this checkout's."""
        tree = self.trees.get(self.file_of(defined))
        nodes = (node for node in tree.body if isinstance(node, Definition)) if tree else ()
        return next((node for node in nodes if node.name == defined.__qualname__), None)

    def place_of(self, cls: type, attribute: str = "") -> Place:
        """Return the line on which the class sets the attribute, or else its first."""
        if not (node := self.definition(cls)):
            return Place(self.file_of(cls))
        assignments = (one for one in node.body if isinstance(one, ast.Assign | ast.AnnAssign))
        names = (name for one in assignments for name in ast.walk(one) if isinstance(name, ast.Name))
        lines = (name.lineno for name in names if name.id == attribute and isinstance(name.ctx, ast.Store))
        return Place(self.file_of(cls), next(lines, node.lineno))

    def nodes_near(self, *words: bytes) -> Iterator[tuple[str, ast.AST]]:
        """Yield each node of the product's files that have any of these words, with its file."""
        for file, tree in self.trees.items():
            source = b"" if file.startswith(("evals/", "bot/local/")) else (self.root / file).read_bytes()
            if any(word in source for word in words):
                yield from ((file, node) for node in ast.walk(tree))

    def _relative(self, filename: str) -> str:
        return Path(filename).as_posix().removeprefix(f"{self.root.as_posix()}/")
