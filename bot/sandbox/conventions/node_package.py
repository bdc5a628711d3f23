"""Reads a package.json, and finds the members of its workspace."""

import json
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from typing import Any

from agents.base import Failure
from bot.sandbox.conventions.installation import Tree

NEEDS = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")

_GLOB = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "{": "(?:", ",": "|", "}": ")"}


def package(tree: Tree, path: str = "package.json") -> dict[str, Any]:
    """Return a package.json's fields, which always include `scripts`."""
    try:
        fields = dict(json.loads(tree.text(path) or "{}"))
        return fields | {"scripts": dict(fields.get("scripts") or {})}
    except (ValueError, TypeError) as error:
        if path != "package.json" or tree.folder:
            return {"scripts": {}}  # It may be a fixture. If the installer needs it, it says what is wrong.
        raise Failure(f"The repository's package.json is not valid: {error}") from None


def field(fields: object, *keys: str) -> str:
    """Return the text under these keys, or nothing if there is none."""
    for key in keys:
        fields = fields.get(key) if isinstance(fields, dict) else None
    return fields if isinstance(fields, str) else ""


def strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from strings(part)


def members(tree: Tree, path: str = "package.json") -> list[str]:
    """Return the package.json of each member of this one's workspace."""
    folder = posixpath.dirname(path)
    declared = package(tree, path).get("workspaces")
    patterns = [
        *strings(declared.get("packages") if isinstance(declared, dict) else declared),
        *_pnpm_patterns(tree.text(posixpath.join(folder, "pnpm-workspace.yaml"))),
    ]
    found: set[str] = set()
    for pattern in sorted(patterns, key=lambda one: one.startswith("!")):
        glob = posixpath.normpath(posixpath.join(folder, pattern.removeprefix("!"), "package.json"))
        with suppress(re.error):
            matched = tree.matching(re.sub(r"\*\*/?|.", lambda at: _GLOB.get(at[0], re.escape(at[0])), glob))
            found = found.difference(matched) if pattern.startswith("!") else found.union(matched)
    return sorted(member for member in found - {path} if "node_modules/" not in member)


def in_build_order(tree: Tree, paths: list[str]) -> list[str]:
    """Return these package.json files with each after those that it depends on, unless they form a circle."""
    packages = {path: package(tree, path) for path in paths}
    named = {field(fields, "name"): path for path, fields in packages.items()}
    needs = {
        path: [other for name, other in named.items() if any(field(fields, key, name) for key in NEEDS)]
        for path, fields in packages.items()
    }
    try:
        return list(TopologicalSorter(needs).static_order())
    except CycleError:
        return paths


def _pnpm_patterns(text: str) -> list[str]:
    import yaml

    with suppress(yaml.YAMLError, AttributeError):
        return list(strings(yaml.safe_load(text).get("packages")))
    return []
