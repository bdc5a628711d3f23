"""Reads what a Python project declares that it needs."""

import re
import tomllib
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from agents.base import Failure
from bot.sandbox.conventions.installation import Tree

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
            raise Failure(f"The repository's pyproject.toml is not valid: {error}") from None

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
        """The requirements that installing the project itself, with its extras, would not bring."""
        found = [line for group in GROUPS for line in self._group(group)]
        poetry = self.table("tool", "poetry")
        tables = [self.table("tool", "poetry", "group", group, "dependencies") for group in GROUPS]
        tables.append(poetry.get("dev-dependencies", {}))
        if not self.buildable:
            found += self._own
            tables.append(poetry.get("dependencies", {}))
        return found + [
            name + _pip_versions(wanted)
            for table in tables
            for name, wanted in table.items()
            if name != "python"
        ]

    @property
    def extras(self) -> list[str]:
        """The extras to install.

        Those of setup.py can't be read, but pip only warns of one that is absent.
        """
        declared = self.table("project", "optional-dependencies")
        return [name for name in GROUPS if name in declared or not self.table("project")]

    @cached_property
    def lines(self) -> list[str]:
        """Every requirement, wherever it is written."""
        listed = [line for path in self.requirement_files for line in self.tree.text(path).splitlines()]
        return [*self._own, *self.requirements, *listed]

    @cached_property
    def named(self) -> set[str]:
        """The first word of each requirement."""
        words = (re.match(r"\s*([\w./-]+)", line) for line in self.lines)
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


def _pip_versions(wanted: object) -> str:
    """Translate a Poetry constraint for pip. Alternatives, which pip can't express, become no constraint."""
    if isinstance(wanted, dict) and not wanted.keys() & {"python", "markers", "platform"}:
        wanted = wanted.get("version")
    if not isinstance(wanted, str) or "|" in wanted:
        return ""
    clauses = []
    for sign, version in re.findall(r"([<>=!~^]*) *(\d[\w.*+-]*)", wanted):
        if sign not in ("^", "~"):
            clauses.append(f"{sign if sign.strip('=') else '=='}{version}")
            continue
        numbers = [int(number) for number in re.findall(r"(?:^|\.)(\d+)", version)]
        last = len(numbers) - 1
        fixed = min(1, last) if sign == "~" else next((at for at, n in enumerate(numbers) if n), last)
        clauses += [f">={version}", "<" + ".".join(map(str, [*numbers[:fixed], numbers[fixed] + 1]))]
    return ",".join(clauses)
