"""A package.json at the repository's root."""

import json
import re
from typing import Any

from agents.base import Failure
from agents.workshop import Command
from bot.sandbox.conventions.recipe import Recipe, Step, Tree

_NEEDS = ("dependencies", "devDependencies", "optionalDependencies", "workspaces")
_MANIFESTS = r"(.*/)?package\.json|package-lock\.json|npm-shrinkwrap\.json|yarn\.lock|\.npmrc|patches/.*"
_CALL = re.compile(
    r"(?:^|(?<=[;&|(]))(?P<space> *)(?:npm|yarn|pnpm) (?:run(?:-script)? )?(?:(?:-s|--silent) )?"
    r"(?P<name>[\w:.-]+)(?: (?:-s|--silent))?(?: --(?P<arguments> [^;&|()]*?))?(?= *(?:$|[;&|)]))"
)


def checks(tree: Tree) -> list[Command]:
    """The scripts' text and not `npm test`, which would obey a branch's edit of package.json."""
    scripts = _package(tree).get("scripts") or {}
    return [
        Command(kind, _spelled_out(scripts, kind))
        for kind in ("build", "test", "lint")
        if scripts.get(kind) and "no test specified" not in scripts[kind]
    ]


def recipe(tree: Tree) -> Recipe:
    package = _package(tree)
    if not any(package.get(key) for key in _NEEDS):
        return Recipe()
    verb = "ci" if tree.matching(r"package-lock\.json|npm-shrinkwrap\.json") else "install"
    step = Step(f"npm {verb} --no-audit --no-fund", online=True)
    return Recipe((step,), tree.hashes(_MANIFESTS), kept=("(.*/)?node_modules",))


def _package(tree: Tree) -> dict[str, Any]:
    try:
        return dict(json.loads(tree.text("package.json") or "{}"))
    except (ValueError, TypeError) as error:
        raise Failure(f"The default branch's package.json is not valid: {error}") from None


def _spelled_out(scripts: dict[str, str], name: str, arguments: str = "") -> str:
    """With its pre and post scripts, and with the text of each script that it calls."""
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
