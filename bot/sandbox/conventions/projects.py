"""Finds a repository's projects, at its root and below it, so that a language need only know one folder."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

from agents.interfaces.repository import Command
from bot.sandbox.conventions.installation import Installation, Tree, in_folder
from bot.sandbox.conventions.locks import Lock

DEEPEST = 3

_NOT_THE_PRODUCT = re.compile(
    r"(?i)(^|/)(\.[^/]*|[^/]*\{[^/]*|_*((example|sample|demo|fixture|template|doc|bench(mark)?|test)s?)_*"
    r"|testdata|website|node_modules|vendor|third[-_]party)(/|$)"
)


class Language(Protocol):
    """A module with one language's conventions. Paths and commands start from the folder of the tree given.

    For a folder without a project of that language, each function returns something empty.
    """

    MANIFEST: str
    """A pattern for the name of a file that marks a project."""

    def checks(self, tree: Tree) -> list[Command]: ...

    def installation(self, tree: Tree) -> Installation: ...

    def lock(self, tree: Tree) -> Lock | None: ...

    def reads(self, tree: Tree) -> set[str]:
        """Return the files that the installation reads, with the manifests of a workspace's members."""


@dataclass(frozen=True)
class Project:
    """A language in a folder. Its paths and commands start from the repository's root."""

    language: Language
    tree: Tree

    @cached_property
    def checks(self) -> list[Command]:
        found = self.language.checks(self.tree)
        return [replace(command, line=in_folder(self.tree.folder, command.line)) for command in found]

    def installation(self) -> Installation:
        return self.language.installation(self.tree).within(self.tree.folder)

    def reads(self) -> set[str]:
        return {self.tree.from_root(path) for path in self.language.reads(self.tree)}

    @property
    def has_tests(self) -> bool:
        return any(command.kind == "test" for command in self.checks)

    def includes(self, other: "Project") -> bool:
        """Return whether the other is a part of this one: a member of its workspace, or under its tests."""
        if other.language is not self.language:
            return False
        inside = not self.tree.folder or other.tree.folder.startswith(f"{self.tree.folder}/")
        manifests = map(other.tree.from_root, other.tree.matching(other.language.MANIFEST))
        return inside and (self.has_tests or not self.reads().isdisjoint(manifests))


def projects(tree: Tree, languages: Sequence[Language]) -> list[Project]:
    """Return each language at the root, and then the projects below it that have something to check.

    Where the root has tests, only other tests are worth an installation that might fail.
    """
    found = [Project(language, tree) for language in languages]
    tested = any(project.has_tests for project in found)
    for language in languages:
        for folder in product_folders(tree, language.MANIFEST):
            project = Project(language, tree.under(folder))
            if any(outer.includes(project) for outer in found):
                continue
            if project.has_tests if tested else project.checks:
                found.append(project)
    return found


def product_folders(tree: Tree, manifest: str) -> Iterator[str]:
    """Yield the folders below the root that hold such a file, each before those within it."""
    for folder in sorted({posixpath.dirname(path) for path in tree.matching(f".*/(?:{manifest})")}):
        if folder.count("/") < DEEPEST and not _NOT_THE_PRODUCT.search(folder):
            yield folder
