"""Installs what the base commit needs, once, before any model's code exists. Benches get it read-only."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from agents.base import Failure
from bot.sandbox import indexes, shell
from bot.sandbox.box import PATH, Box, places
from bot.sandbox.checkout import Checkout, Origin, shown
from bot.sandbox.conventions.recipe import Recipe
from bot.sandbox.folders import locked, move_unused, scratch

UNUSED_DAYS = 14

_ENVIRONMENT = {
    "PATH": f"/deps/venv/bin:/bench/node_modules/.bin:/deps/bin:{PATH}",
    "NO_COLOR": "1",
    # Bytecode is trusted by size and whole second, so it would hide a quick edit of the same length.
    "PYTHONDONTWRITEBYTECODE": "1",
    "GOMODCACHE": "/deps/go/modules",
    "GOTOOLCHAIN": "local",
    "CC": "gcc",
    "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    "npm_config_update_notifier": "false",
}
_INSTALLING = {"GOCACHE": "/deps/go/cache", "GOBIN": "/deps/bin", "PIP_NO_CACHE_DIR": "1"}
_OFFLINE = {"GOCACHE": "/cache/go", "GOPROXY": "off", "PIP_NO_INDEX": "1", "npm_config_offline": "true"}
# Packages are linked one by one: tools keep caches in node_modules, and workspaces' links are relative.
# Go needs to write to its cache, so each bench has a copy and none can spoil another's.
_FURNISH = """
set -e
shopt -s dotglob nullglob
link() {
    mkdir -p "$1"
    for entry in "/deps/tree/$1"/*; do
        name=${entry##*/}
        if test -L "$entry"; then cp -P "$entry" "$1"
        elif [[ $name == @* || $name == .bin || $name == .cache ]]; then link "$1/$name"
        else ln -s "$entry" "$1"
        fi
    done
}
for path; do
    if test -e "./$path" || test -L "./$path"; then continue
    elif [[ /$path == */node_modules ]]; then link "./$path"
    elif test -d "$(dirname "./$path")"; then cp -a --reflink=auto "/deps/tree/$path" "./$path"
    fi
done
if test -d /deps/go/cache; then cp -a --reflink=auto /deps/go/cache /cache/go; fi
"""
_KEEP = """
for path; do mkdir -p "$(dirname "/deps/tree/$path")"; mv "./$path" "/deps/tree/$path"; done
"""


@dataclass(frozen=True)
class Dependencies:
    folder: Path
    made: list[str]
    """What the set-up added to the checkout itself, such as node_modules."""

    @property
    def environment(self) -> dict[str, str]:
        return _ENVIRONMENT | _OFFLINE

    @property
    def ignored(self) -> list[str]:
        return ["/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", path) for path in self.made]

    def furnish(self, bench: Box) -> None:
        if (ended := bench.run(_FURNISH, *self.made)).code:
            raise Failure(f"The sandbox could not lay out the dependencies: {ended.cause}")


def installed(
    recipe: Recipe, commit: str, origin: Origin, box: Box, cache: Path, hosts: Sequence[str] = ()
) -> Dependencies:
    """`cache` and `hosts`, its `setup_hosts`, belong to one repository."""
    key = repr((recipe, box.backend.toolchains(), sorted(hosts)))
    entry = cache / hashlib.sha256(key.encode()).hexdigest()[:20]
    with locked(entry, box.alive):
        if not entry.exists():
            with scratch(box.home / "benches") as folder:
                move_unused(cache, UNUSED_DAYS, folder)
                _install(recipe, Checkout.of(commit, origin, box, folder), folder).rename(entry)
        entry.touch()
    return Dependencies(entry / "deps", json.loads((entry / "made.json").read_text()))


def _install(recipe: Recipe, checkout: Checkout, folder: Path) -> Path:
    entry = folder / "entry"
    writable = {**checkout.box.writable, **places(entry, "deps"), **places(folder, "tmp")}
    box = replace(checkout.box, writable=writable, environment=_ENVIRONMENT | _OFFLINE | _INSTALLING)
    for step in recipe.steps:
        with shell.slot(box.alive):
            ran = shell.run(_online(box) if step.online else replace(box, borrowed=step.borrows), step.line)
        if ran.code and not step.optional:
            raise Failure(
                f"Set-up failed at `{step.line[:200]}`{f', as {ran.stopped}' if ran.stopped else ''}. "
                f"Mend it, or set the repository's `setup` in countersign.toml.\n{ran.output[-1500:].strip()}"
            )
    added = checkout.do("list what the set-up made", "git ls-files -z --others --directory").split(b"\0")[:-1]
    made = [path for name in added if recipe.keeps(path := shown(name).removesuffix("/"))]
    Checkout(box).do("keep what the set-up made", _KEEP, *made)
    (entry / "made.json").write_text(json.dumps(made))
    return entry


def _online(box: Box) -> Box:
    settings = indexes.settings()
    environment = _ENVIRONMENT | _INSTALLING | settings
    return replace(box, network=True, environment=environment, borrowed=indexes.local_paths(settings))
