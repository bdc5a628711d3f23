"""The set-up and checks of a package.json."""

import json
import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatch
from typing import Any

from agents.base import Failure
from agents.interfaces.repository import Command
from bot.sandbox.conventions.installation import Installation, Step, Tree, named_paths, reachable

MANIFEST = r"package\.json"
INSTALL_SCRIPTS = ("preinstall", "install", "postinstall", "prepublish", "prepare")
LOCKS = ("package-lock.json", "npm-shrinkwrap.json")

_NEEDS = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies", "workspaces")
_MANIFESTS = r"(.*/)?package\.json|package-lock\.json|npm-shrinkwrap\.json|yarn\.lock|\.npmrc|patches/.*"
_CALL = re.compile(
    r"(?:^|(?<=[;&|(]))(?P<space> *)(?:npm|yarn|pnpm) (?:run(?:-script)? )?(?:(?:-s|--silent) )?"
    r"(?P<name>[\w:.-]+)(?: (?:-s|--silent))?(?: --(?P<arguments> [^;&|()]*?))?(?= *(?:$|[;&|)]))"
)


def checks(tree: Tree) -> list[Command]:
    """Return the scripts' own text, as `npm test` would obey a branch's edit of package.json."""
    scripts = _package(tree).get("scripts") or {}
    return [
        Command(kind, _spelled_out(scripts, kind))
        for kind in ("build", "test", "lint")
        if scripts.get(kind) and "no test specified" not in scripts[kind]
    ]


def installation(tree: Tree) -> Installation:
    package = _package(tree)
    if not any(package.get(key) for key in _NEEDS):
        return Installation()
    locked = any(lock in tree.blobs for lock in LOCKS)
    step = Step(f"npm {'ci' if locked else 'install'} --no-audit --no-fund", online=True)
    inputs = tuple(
        f"{tree.blobs[path]} {path}" for path in sorted({*reads(tree), *tree.matching(_MANIFESTS)})
    )
    return Installation((step,), inputs, kept=("(.*/)?node_modules",))


def reads(tree: Tree) -> set[str]:
    """Return the root's files, and those of its workspaces, its local packages and its install scripts."""
    if "package.json" not in tree.blobs:
        return set()
    return reachable(tree, ["package.json", *LOCKS, ".npmrc", *tree.matching("patches/.*")], referred)


def referred(tree: Tree, path: str) -> Iterator[str]:
    """Yield the packages and files that installing one package.json also reads."""
    if posixpath.basename(path) != "package.json":
        return
    package, folder = _package(tree, path), posixpath.dirname(path)
    for pattern in _strings(package.get("workspaces")):
        wanted = posixpath.normpath(posixpath.join(folder, pattern, "package.json"))
        yield from (other for other in tree.matching(r".*/package\.json") if fnmatch(other, wanted))
    versions = _strings([package.get(key) for key in (*_NEEDS, "overrides")])
    scripts = _strings([package.get("scripts", {}).get(name) for name in INSTALL_SCRIPTS])
    local = (version for version in versions if version.startswith(("file:", ".")) or version.endswith("gz"))
    for named in named_paths(" ".join((*local, *scripts)), folder):
        yield from (named, *(f"{named}/{name}" for name in ("package.json", *LOCKS)))


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)


def _package(tree: Tree, path: str = "package.json") -> dict[str, Any]:
    try:
        package = dict(json.loads(tree.text(path) or "{}"))
        return package | {"scripts": dict(package.get("scripts") or {})}
    except (ValueError, TypeError) as error:
        if path != "package.json":
            return {}  # It may be a fixture. If npm needs it, npm says what is wrong.
        raise Failure(f"The repository's package.json is not valid: {error}") from None


def _spelled_out(scripts: dict[str, str], name: str, arguments: str = "") -> str:
    """Return a script's text with its pre and post scripts, and with each script that it calls expanded."""
    others = {other: text for other, text in scripts.items() if other != name}

    def called(call: re.Match[str]) -> str:
        if not others.get(call["name"]):
            return call[0]
        return f"{call['space']}( {_spelled_out(others, call['name'], call['arguments'] or '')} )"

    before, after = (
        [_spelled_out(others, h)] if others.get(h) else [] for h in (f"pre{name}", f"post{name}")
    )
    parts = [*before, _CALL.sub(called, scripts[name] + arguments), *after]
    return parts[0] if len(parts) == 1 else " && ".join(f"( {part} )" for part in parts)
