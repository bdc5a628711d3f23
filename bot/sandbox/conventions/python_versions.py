"""Chooses the Python that a project asks for, from those that the machine has."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from agents.base import Unworkable
from bot.sandbox.conventions.installation import Tree
from bot.sandbox.conventions.python_project import PythonProject
from bot.sandbox.toolchains import Toolchain


def chosen_python(project: PythonProject) -> Toolchain | None:
    """Return the Python to use, or None if the project names no version.

    `.python-version` says which it prefers. If the machine lacks that, any that its manifests allow will do.
    """
    pinned = _pinned(project.tree)
    ranges = list(dict.fromkeys(text for one in project.workspace for text in _ranges(one)))
    if not (pinned or ranges):
        return None
    found = project.tree.toolchains("python")
    allowed = [one for one in found if all(_allows(text, one) for text in ranges)]
    preferred = [one for version in pinned for one in allowed if one.numbers[:2] == version[:2]]
    if preferred:
        return next((one for one in preferred if one.numbers == pinned[0]), preferred[0])
    if allowed:
        # The machine's usual version, or the nearest to it, is the likeliest to have wheels.
        near = (pinned[0] if pinned else found[0].numbers)[1]
        return min(allowed, key=lambda one: abs(one.numbers[1] - near))
    wanted = " and ".join(ranges) or ".".join(map(str, pinned[0]))
    has = ", ".join(one.version for one in sorted(found, key=lambda one: one.numbers)) or "none"
    raise Unworkable(
        f"{project.tree.folder or 'The repository'} needs Python {wanted}, and the sandbox has {has}. "
        "Install that version on the bot's machine, with pyenv or uv, or in the sandbox's image."
    )


def _pinned(tree: Tree) -> list[tuple[int, ...]]:
    """Return the versions in the nearest `.python-version`, in the project's folder or above it."""
    folder = PurePosixPath(tree.folder)
    texts = (tree.root.text(str(place / ".python-version")) for place in (folder, *folder.parents))
    versions = re.findall(r"(?m)^(?:c?python[-@]?)?(\d+\.\d+(?:\.\d+)?)", next(filter(None, texts), ""))
    return [tuple(map(int, version.split("."))) for version in versions]


def _ranges(project: PythonProject) -> Iterator[str]:
    stated = (
        project.table("project").get("requires-python"),
        project.table("tool", "poetry", "dependencies").get("python"),
        *re.findall(r"(?m)^python_requires *= *(\S.*)", project.tree.text("setup.cfg")),
        *re.findall(r"""python_requires *= *["']([^"']+)""", project.tree.text("setup.py")),
    )
    return (text.strip() for text in stated if isinstance(text, str))


def _allows(text: str, python: Toolchain) -> bool:
    """Return whether a version is in a range, which may use Poetry's `^`, `~` and `||`."""
    text = re.sub(r"\^ *(\d+)([\d.]*)", r">=\1\2,==\1.*", text)
    text = re.sub(r"~ *(\d+\.\d+)([\d.]*)", r">=\1\2,==\1.*", text)
    version = ".".join(map(str, python.numbers))
    try:
        return any(SpecifierSet(_with_signs(part)).contains(version) for part in re.split(r"\|+", text))
    except InvalidSpecifier:
        return True  # The installer says what is wrong with it.


def _with_signs(clauses: str) -> str:
    found = re.findall(r"([<>=!~]*) *(\d[\w.*]*)", clauses)
    return ",".join(
        f"{sign}{number}" if sign else f"=={number.removesuffix('.*')}.*" for sign, number in found
    )
