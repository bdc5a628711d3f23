"""Reads what a Python project declares: its workspace, its requirements and its test command."""

import posixpath
import re
import shlex
import sys
import tomllib
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any

from agents.base import Failure
from bot.sandbox.conventions.declared import Declared, declared, tox
from bot.sandbox.conventions.installation import Tree
from bot.sandbox.conventions.projects import product_folders
from bot.sandbox.conventions.python_needs import Needs, package_name
from bot.sandbox.conventions.python_runners import as_test_command

MANIFEST = r"pyproject\.toml|setup\.(py|cfg)|requirements[^/]*\.txt|pytest\.ini"
GROUPS = ("test", "tests", "testing", "dev", "lint")

_GROUP = f"(?:{'|'.join(GROUPS)})"
_REQUIREMENTS = (
    rf"(?:tests?/)?requirements\.txt|requirements[-_.]{_GROUP}\.txt|{_GROUP}[-_]requirements\.txt"
    rf"|requirements/(?:base|{_GROUP})\.txt"
)
_TASK_TABLES = (("poe", "tasks"), ("pdm", "scripts"), ("taskipy", "tasks"))


class PythonProject:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree

    @cached_property
    def _pyproject(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self.tree.text("pyproject.toml"))
        except tomllib.TOMLDecodeError as error:
            if self.tree.folder:
                return {}  # It may be a template. If the installer needs it, it says what is wrong.
            raise Failure(f"The repository's pyproject.toml is not valid: {error}") from None

    def table(self, *keys: str) -> dict[str, Any]:
        table = self._pyproject
        for key in keys:
            table = part if isinstance(part := table.get(key), dict) else {}
        return table

    def configures(self, tool: str) -> bool:
        return tool in self.table("tool")

    @property
    def name(self) -> str:
        return package_name(str((self.table("tool", "poetry") | self.table("project")).get("name", "")))

    @cached_property
    def members(self) -> dict[str, "PythonProject"]:
        """The other projects of its uv workspace, by their folders."""

        def listed(folder: str, key: str) -> bool:
            patterns = map(posixpath.normpath, self.table("tool", "uv", "workspace").get(key, ()))
            return any(
                fnmatchcase(folder, one) and ("**" in one or one.count("/") == folder.count("/"))
                for one in patterns
            )

        folders = map(posixpath.dirname, self.tree.matching(r".+/pyproject\.toml"))
        return {
            folder: PythonProject(self.tree.under(folder))
            for folder in folders
            if listed(folder, "members") and not listed(folder, "exclude")
        }

    @property
    def workspace(self) -> list["PythonProject"]:
        return [self, *self.members.values()]

    @cached_property
    def nested(self) -> list[str]:
        """The folders within it that have manifests of their own."""
        return list(dict.fromkeys((*self.members, *product_folders(self.tree, MANIFEST))))

    @property
    def local_packages(self) -> list[str]:
        """The paths of the folders and archives that it depends on, from the repository's root."""
        sources = (self.table("tool", "uv", "sources"), *self._poetry_tables.values())
        entries = (entry for table in sources for entry in table.values())
        return [
            self.tree.from_root(one["path"]) for one in entries if isinstance(one, dict) and "path" in one
        ]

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
        # pip can read a list that has no text here, such as a link or PowerShell's UTF-16.
        return self.named <= {"pytest"} and None not in map(self.tree.read, self.requirement_files)

    @cached_property
    def declared(self) -> Declared:
        scripts = [*self._tasks(), tox.script(self.tree, sys.version_info.minor)]
        return declared(self.tree, MANIFEST, as_test_command, scripts)

    @cached_property
    def needs(self) -> Needs:
        """What its scripts install before they run the tests."""
        return Needs.of(self.tree, self.declared.calls)

    @property
    def requirement_files(self) -> list[str]:
        return list(dict.fromkeys((*self.tree.matching(_REQUIREMENTS), *self.needs.files)))

    @property
    def extras(self) -> list[str]:
        """The extras that tests need.

        Those of setup.py can't be read, but pip only warns of one that is absent.
        """
        known = self.table("project", "optional-dependencies") | self.table("tool", "poetry", "extras")
        wanted = dict.fromkeys((*GROUPS, *self.needs.extras, *(known if self.needs.all_extras else ())))
        readable = self.table("project") or self.table("tool", "poetry") or not self.buildable
        dynamic = "optional-dependencies" in self.table("project").get("dynamic", ())
        return [name for name in wanted if name in known or dynamic or not readable]

    @property
    def groups(self) -> list[str]:
        """The dependency groups that tests need."""
        known = self.table("dependency-groups") | self.table("tool", "poetry", "group")
        default = self.table("tool", "uv").get("default-groups")
        wanted = (*GROUPS, *self.needs.groups, *(default if isinstance(default, list) else ()))
        return [name for name in dict.fromkeys(wanted) if name in known]

    @property
    def requirements(self) -> list[str]:
        """The requirements that installing the project itself with pip would not bring."""
        found = [line for group in self.groups for line in self._group(group)]
        return found if self.buildable else found + self._own

    @cached_property
    def lines(self) -> list[str]:
        """Every requirement that is installed, wherever it is written."""
        listed = [line for path in self.requirement_files for line in self.tree.text(path).splitlines()]
        by_uv = self.table("tool", "uv").get("dev-dependencies", ())
        by_poetry = (name for table in self._poetry_tables.values() for name in table if name != "python")
        return [*self._own, *self.requirements, *listed, *self.needs.packages, *by_uv, *by_poetry]

    @cached_property
    def named(self) -> set[str]:
        """The first word of each requirement."""
        return set(map(package_name, self.lines)) - {""}

    @property
    def _poetry_tables(self) -> dict[str, dict[str, Any]]:
        tables = {key: self.table("tool", "poetry", key) for key in ("dependencies", "dev-dependencies")}
        return tables | {
            name: self.table("tool", "poetry", "group", name, "dependencies") for name in self.groups
        }

    @property
    def _own(self) -> list[str]:
        extras = self.table("project", "optional-dependencies")
        needed = self.table("project").get("dependencies", [])
        return [*needed, *(line for name in self.extras for line in extras.get(name, []))]

    def _group(self, name: str, within: tuple[str, ...] = ()) -> Iterator[str]:
        for entry in self.table("dependency-groups").get(name, []) if name not in within else []:
            yield from (
                [entry] if isinstance(entry, str) else self._group(entry["include-group"], (*within, name))
            )

    def _tasks(self) -> Iterator[str]:
        """Yield the script of each task runner's `test`."""
        for keys in _TASK_TABLES:
            yield _task_text(self.table("tool", *keys).get("test"))
        for name in ("test", "default"):
            hatch = self.table("tool", "hatch", "envs", name)
            installs = (f"pip install {shlex.quote(line)}" for line in hatch.get("dependencies", ()))
            extras = (f"pip install .[{extra}]" for extra in hatch.get("features", ()))
            yield "\n".join((*installs, *extras, _task_text(hatch.get("scripts", {}).get("test"))))


def _task_text(task: object) -> str:
    if isinstance(task, dict):
        task = task.get("cmd") or task.get("shell")
    text = "\n".join(map(str, task)) if isinstance(task, list) else str(task or "")
    return re.sub(r"\{args:?([^}]*)\}", r"\1", text)
