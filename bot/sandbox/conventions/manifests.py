"""Finds which of a branch's changes affect its dependencies."""

import configparser
import json
import posixpath
import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from bot.sandbox.conventions import node, node_installers, python, reads
from bot.sandbox.conventions.installation import Tree, named_paths, reachable, wrong_values_as_failure

_LOCKS = {
    "package.json": node_installers.LOCKS,
    "pnpm-workspace.yaml": ("pnpm-lock.yaml",),
    "Cargo.toml": ("Cargo.lock",),
    "go.mod": ("go.mod",),  # It lists the indirect requirements too, and go.sum follows it.
    "pyproject.toml": ("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml"),
}
_MANIFEST = re.compile(
    r"(.*/)?(package(-lock)?\.json|npm-shrinkwrap\.json|\.npmrc|\.yarnrc(\.yml)?|pnpm-(lock|workspace)\.yaml"
    r"|pyproject\.toml|setup\.(py|cfg)|Pipfile|pylock\.toml|environment\.ya?ml|go\.(mod|sum|work|work\.sum)"
    r"|Cargo\.toml|Gemfile|composer\.json|pom\.xml|build\.gradle(\.kts)?|mix\.exs|[^/]+\.lockb?)"
    r"|.*(requirements|constraints).*\.(txt|in)"
)
_SAMPLE = re.compile(r"(^|/)(_*fixtures_*|testdata|node_modules|vendor)/")
_PACKAGE_KEYS = re.compile(
    r".*[dD]ependencies.*|overrides|resolutions|workspaces|pnpm|catalogs?|packageManager|name|version|bin"
)
_PINNED = re.compile(
    "[dD]ependenc|overrides|resolutions|workspaces|catalog|members|patch|sources|requires-python"
)
_BUILD_TOOLS = re.compile(r"poetry.*|setuptools.*|hatch|flit|pdm|uv|maturin|scikit-build|meson-python|tox")


@dataclass(frozen=True)
class ManifestChanges:
    """The same as `DependencyChanges`, with paths in place of diffs."""

    read: tuple[str, ...] = ()
    unread: tuple[str, ...] = ()
    stale_locks: tuple[str, ...] = ()
    locks: tuple[str, ...] = ()
    """The locks that set-up reads and must update, as they or their manifests changed."""


def is_manifest(path: str) -> bool:
    """Return whether a file is a manifest or a lock, by its name alone."""
    return bool(_MANIFEST.fullmatch(path)) and not _SAMPLE.search(path)


@wrong_values_as_failure()
def read_by_setup(tree: Tree, setup: Sequence[str] | None) -> set[str]:
    if setup is None:
        return reads(tree)
    if not setup:
        return set()
    # Such commands may read any manifest, and do read the files that they name.
    named = named_paths(re.sub(r"\bmake\b", "Makefile", "\n".join(setup)))
    first = [*filter(is_manifest, tree.blobs), *named]
    return reachable(tree, first, python.referred) | reachable(tree, first, node.referred)


@wrong_values_as_failure()
def changed_manifests(base: Tree, branch: Tree, setup: Sequence[str] | None) -> ManifestChanges:
    differing = sorted({path for path, _ in base.blobs.items() ^ branch.blobs.items()})
    if not differing:
        return ManifestChanges()
    inputs = read_by_setup(base, setup) | read_by_setup(branch, setup)
    relevant = [
        path
        for path in differing
        if (path in inputs or is_manifest(path)) and _for_setup(base, path) != _for_setup(branch, path)
    ]
    read = [path for path in relevant if path in inputs]
    added = [path for path in differing if path not in base.blobs]
    read += [new for path in read if is_manifest(path) for new in _newly_named(base, branch, path, added)]
    locks = sorted({lock for path in relevant for lock in _affected_locks(base, branch, path, path in read)})
    touched = {
        path for path in (*locks, *read) if any(posixpath.basename(path) in one for one in _LOCKS.values())
    }
    return ManifestChanges(
        tuple(sorted(set(read))),
        tuple(path for path in relevant if path not in read),
        tuple(lock for lock in locks if lock not in differing),
        tuple(sorted(touched & inputs & branch.blobs.keys())),
    )


def _newly_named(base: Tree, branch: Tree, manifest: str, added: Sequence[str]) -> Iterator[str]:
    """Yield the new files that a manifest has come to name, also by folder or package. A build needs them."""
    words = named_paths(branch.text(manifest)) - named_paths(base.text(manifest))
    endings = tuple(f"/{form}" for word in words for form in (word, word.replace(".", "/")))
    for path in added:
        folders = (str(folder) for folder in PurePosixPath(path).parents[:-1])
        named = (folder for folder in folders if f"/{folder}".endswith(endings))
        if f"/{path}".endswith(endings) or any(not base.matching(f"{re.escape(f)}/.*") for f in named):
            yield path


def _affected_locks(base: Tree, branch: Tree, manifest: str, read: bool) -> list[str]:
    """Return the locks that a manifest's change puts out of date.

    A workspace's lock lies in a folder above its members, and also pins their names and versions.
    """
    locks = _LOCKS.get(posixpath.basename(manifest), ())
    before, after = _for_setup(base, manifest), _for_setup(branch, manifest)
    own, *above = PurePosixPath(manifest).parents
    if (
        isinstance(after, dict)
        and _packages(before) == _packages(after)
        and _identity(before) == _identity(after)
    ):
        return []
    for folder in (own, *above) if read else (own,):
        if found := [path for lock in locks if (path := str(folder / lock)) in branch.blobs]:
            return found
    return []


def _identity(package: object) -> object:
    if not isinstance(package, dict):
        return None
    inner = (_identity(package.get(key)) for key in ("project", "package", "workspace"))
    return (package.get("name"), package.get("version"), *inner)


def _packages(table: object) -> list[object]:
    """Return the parts of a manifest that a lock pins."""
    found: list[object] = []
    for key, value in sorted(table.items()) if isinstance(table, dict) else ():
        found += [(key, value)] if _PINNED.search(key) else _packages(value)
    return found


def _for_setup(tree: Tree, path: str) -> object:
    """Return the part of a file that set-up depends on, without the settings of linters and test runners."""
    if path not in tree.blobs:
        return None if posixpath.basename(path) == "package.json" else {}
    try:
        match posixpath.basename(path):
            case "package.json":
                package = json.loads(tree.text(path))
                scripts = package.get("scripts") or {}
                # An install script may call any of the others.
                called = {"scripts": scripts} if scripts.keys() & set(node.INSTALL_SCRIPTS) else {}
                return called | {key: part for key, part in package.items() if _PACKAGE_KEYS.fullmatch(key)}
            case "pyproject.toml":
                project = tomllib.loads(tree.text(path))
                tools = project.pop("tool", {}).items()
                return project | {
                    f"tool.{name}": part for name, part in tools if _BUILD_TOOLS.fullmatch(name)
                }
            case "Cargo.toml":
                return tomllib.loads(tree.text(path))
            case "setup.cfg":
                parser = configparser.RawConfigParser()
                parser.read_string(tree.text(path))
                return {
                    name: dict(parser[name]) for name in parser if name.startswith(("metadata", "options"))
                }
    except (ValueError, AttributeError, configparser.Error):
        pass
    return tree.blobs[path]
