"""What a Python project says that it needs."""

import re
import tomllib
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from agents.base import Failure
from bot.sandbox.conventions.recipe import Tree

GROUPS = ("test", "tests", "testing", "dev", "lint")

_GROUP = f"(?:{'|'.join(GROUPS)})"
_REQUIREMENTS = (
    rf"(?:tests?/)?requirements\.txt|requirements[-_.]{_GROUP}\.txt|{_GROUP}[-_]requirements\.txt"
    rf"|requirements/(?:base|{_GROUP})\.txt"
)


class PythonProject:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.requirement_files = tree.matching(_REQUIREMENTS)

    @cached_property
    def _pyproject(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self.tree.text("pyproject.toml"))
        except tomllib.TOMLDecodeError as error:
            raise Failure(f"The default branch's pyproject.toml is not valid: {error}") from None

    def table(self, *keys: str) -> dict[str, Any]:
        table = self._pyproject
        for key in keys:
            table = table.get(key, {})
        return table

    def configures(self, tool: str) -> bool:
        return tool in self.table("tool")

    @property
    def buildable(self) -> bool:
        if self.table("tool", "poetry").get("package-mode") is False:
            return False
        return "setup.py" in self.tree.blobs or bool(self.table("build-system"))

    @property
    def self_contained(self) -> bool:
        """Whether its source and pytest are all that its tests need."""
        project = self.table("project")
        generated = any(project.get(key) for key in ("dynamic", "scripts", "entry-points"))
        if self.buildable and (generated or not project or "setup.py" in self.tree.blobs):
            return False
        return self.named <= {"pytest"}

    @property
    def requirements(self) -> list[str]:
        """Those that installing the project itself, with its extras, would not bring."""
        found = [line for group in GROUPS for line in self._group(group)]
        poetry = self.table("tool", "poetry")
        found += [
            name for group in GROUPS for name in self.table("tool", "poetry", "group", group, "dependencies")
        ]
        found += poetry.get("dev-dependencies", {})
        if not self.buildable:
            found += [*self._own, *(name for name in poetry.get("dependencies", {}) if name != "python")]
        return found

    @property
    def extras(self) -> list[str]:
        """Those of setup.py can't be read, but pip only warns of one that is not there."""
        declared = self.table("project", "optional-dependencies")
        return [name for name in GROUPS if name in declared or not self.table("project")]

    @cached_property
    def named(self) -> set[str]:
        """The first word of each requirement."""
        lines = [line for path in self.requirement_files for line in self.tree.text(path).splitlines()]
        words = (re.match(r"\s*([\w./-]+)", line) for line in (*self._own, *self.requirements, *lines))
        return {word[1].lower() for word in words if word}

    @property
    def _own(self) -> list[str]:
        extras = self.table("project", "optional-dependencies")
        needed = self.table("project").get("dependencies", [])
        return [*needed, *(line for name in GROUPS for line in extras.get(name, []))]

    def _group(self, name: str, within: tuple[str, ...] = ()) -> Iterator[str]:
        for entry in self.table("dependency-groups").get(name, []) if name not in within else []:
            yield from (
                [entry] if isinstance(entry, str) else self._group(entry["include-group"], (*within, name))
            )
