"""How a repository is set up and checked when its configuration does not say."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import replace

from agents.interfaces.repository import Command
from bot.sandbox.conventions import cargo, go, node, python
from bot.sandbox.conventions.declared.makefile import TEST_TARGETS, Makefile
from bot.sandbox.conventions.installation import Installation, Step, Tree, wrong_values_as_failure
from bot.sandbox.conventions.locks import Lock
from bot.sandbox.conventions.projects import Language, product_folders, projects

LANGUAGES: tuple[Language, ...] = (go, cargo, python, node)
"""In the order of their set-up, as a Python or Node package may build a crate."""

_ORDER = ("build", "test", "lint")
# Gradle's `build` and Maven's `package` run the tests too.
_BUILD = re.compile(
    r"(?:(?:npm|pnpm|yarn|bun|make|cargo|go|dotnet|mvn)(?: run| -\S+)* (?:build|compile)(?::\S+)?"
    r"|cmake --build \S+|(?:npx )?tsc(?!.*--noEmit)(?: \S+)*)(?: [-.]\S*)*"
)
_LINTER = re.compile(r"lint|\b(?:ruff|flake8|mypy|pyright|black|prettier|biome|tsc|vet)\b")


@wrong_values_as_failure()
def checks(tree: Tree) -> list[Command]:
    found = [command for project in projects(tree, LANGUAGES) for command in project.checks]
    target = Makefile(tree).first_of(TEST_TARGETS)
    if target and not any(command.kind == "test" for command in found):
        found.append(Command("test", f"make {target}"))  # No language's runner was found in it to spell out.
    return sorted(found, key=lambda command: _ORDER.index(command.kind))


@wrong_values_as_failure()
def reads(tree: Tree) -> set[str]:
    """Return the files that the conventional installation reads."""
    return {path for project in projects(tree, LANGUAGES) for path in project.reads()}


@wrong_values_as_failure()
def lock(tree: Tree, path: str) -> tuple[Lock, Tree] | None:
    """Return how a lock is updated, with the files of its project."""
    folder, name = posixpath.split(path)
    project = tree.under(folder) if folder else tree
    locks = (language.lock(project) for language in LANGUAGES)
    return next(((one, project) for one in locks if one and name in one.files), None)


def configured(line: str) -> Command:
    """Classify a configured check. It is a test, unless each of its commands only builds or lints."""
    commands = [one for one in map(str.strip, re.split(r"[;&|\n]", line)) if not re.match("$|cd ", one)]
    others = [one for one in commands if not _BUILD.fullmatch(one)]
    if "test" in " ".join(commands) or not commands or not all(map(_LINTER.search, others)):
        return Command("test", line)
    return Command("lint" if others == commands else "build", line)


@wrong_values_as_failure()
def installation(tree: Tree, setup: Sequence[str] | None) -> Installation:
    if setup is None:
        return sum((project.installation() for project in projects(tree, LANGUAGES)), Installation())
    # There is no telling which files such commands read.
    own = Installation(tuple(Step(line, online=True) for line in setup), tree.hashes("(?s).*"), kept=(".*",))
    tools = _tools(tree)
    return (tools if setup else replace(tools, steps=())) + python.around(tree, own)


def _tools(tree: Tree) -> Installation:
    """Return the toolchains and installers that configured commands may call, though they need not."""
    tools = Installation()
    for language in (go, node, cargo):
        for project in (tree, *map(tree.under, product_folders(tree, language.MANIFEST))):
            tools += language.tools(project)
    return replace(tools, steps=tuple(replace(step, optional=True) for step in dict.fromkeys(tools.steps)))
