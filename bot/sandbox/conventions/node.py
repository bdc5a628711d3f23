"""The set-up and checks of a package.json, with the members of its workspace."""

import posixpath
import re
import shlex
from collections.abc import Iterator
from dataclasses import replace

from agents.interfaces.repository import Command
from bot.sandbox.conventions import node_scripts, node_versions
from bot.sandbox.conventions.declared import declared
from bot.sandbox.conventions.installation import Installation, Step, Tree, in_folder, named_paths, reachable
from bot.sandbox.conventions.locks import Lock
from bot.sandbox.conventions.node_installers import LOCKS, SETTINGS, installer, uses_plug_and_play
from bot.sandbox.conventions.node_package import NEEDS, in_build_order, members, package, strings

MANIFEST = r"package\.json"
INSTALL_SCRIPTS = ("preinstall", "install", "postinstall", "prepublish", "prepare")

_RUNNER = re.compile(
    r"(?:(?:npx|bunx|yarn|pnpm(?: exec)?) |\S*/\.bin/)?"
    r"((?:jest|vitest|mocha|ava|tap|node --test|bun test)(?: .*)?)"
)
_TEST_SCRIPT = re.compile(r"(?:npm|yarn|pnpm|bun) (?:run )?(?:tests|unit|test[:-](?:unit|ci|all|run))\b")
_ALSO_READ = r"patches/.*|\.yarn/(patches|plugins|releases)/.*"
# Hidden files hold tools' state, such as .pnp.cjs or .svelte-kit. A build of the base's code is not kept.
_KEPT = (r"(.*/)?(node_modules|\.(?!pnpm-store)[^/]+)", r"\.yarn/.*", r"yarn\.lock|pnpm-lock\.yaml")
_ENVIRONMENT = {
    "YARN_GLOBAL_FOLDER": "/deps/yarn",
    "pnpm_config_verify_deps_before_run": "false",
    # Git's folder is read-only, and a browser would be downloaded to a home that no checkout has.
    "HUSKY": "0",
    "CYPRESS_INSTALL_BINARY": "0",
    "PUPPETEER_SKIP_DOWNLOAD": "1",
}


def checks(tree: Tree) -> list[Command]:
    """Return the package's own scripts. If it has no tests, its members' scripts supply what it lacks.

    If they have none either, a Makefile or CI may say how to run them.
    """
    if "package.json" not in tree.blobs:
        return []
    found = _checks_in(tree, "package.json")
    if "test" in (kinds := {command.kind for command in found}):
        return found
    inner = (command for path in in_build_order(tree, members(tree)) for command in _checks_in(tree, path))
    found += [command for command in inner if command.kind not in kinds]
    if not any(command.kind == "test" for command in found):
        line = declared(tree, MANIFEST, _as_test_command).line
        found += [one for one in _checks_in(tree, "package.json", test=line or "") if one.kind == "test"]
    return found


def _as_test_command(words: tuple[str, ...]) -> list[str] | None:
    """Return a command that starts a test runner or a script named for tests, or None for any other."""
    line = " ".join(words)
    if runner := _RUNNER.fullmatch(line):
        return [runner[1]]
    return [line] if _TEST_SCRIPT.match(line) else None


def _checks_in(tree: Tree, path: str, **scripts: str) -> list[Command]:
    folder = posixpath.dirname(path)

    def runnable(line: str) -> str:
        if uses_plug_and_play(tree):
            line = f"yarn exec bash -c {shlex.quote(line)}"
        # Only the programs of the repository's root are on PATH.
        if own := dict.fromkeys(filter(None, (posixpath.join(tree.folder, folder), tree.folder))):
            bins = (shlex.quote(posixpath.join("/bench", one, "node_modules/.bin")) for one in own)
            line = f"export PATH={':'.join(dict.fromkeys(bins))}:$PATH; {line}"
        return in_folder(folder, line)

    found = node_scripts.checks(package(tree, path)["scripts"] | scripts)
    return [replace(command, line=runnable(command.line)) for command in found]


def installation(tree: Tree) -> Installation:
    if "package.json" not in tree.blobs:
        return Installation()
    fields, chosen = package(tree), installer(tree)
    if not (chosen.version or members(tree) or any(fields.get(key) for key in NEEDS)):
        return tools(tree)
    steps = chosen.steps(chosen.frozen if chosen.lock(tree) else chosen.unlocked, on_path=not tree.folder)
    if tree.folder and chosen.version:
        steps += (Step(chosen.link("node_modules/.bin")),)
    return tools(tree) + Installation(steps, _inputs(tree), _KEPT)


def tools(tree: Tree) -> Installation:
    """Return what any commands for the project need: its Node and its installer."""
    if "package.json" not in tree.blobs:
        return Installation()
    return Installation(
        installer(tree).download, toolchains=node_versions.chosen(tree), environment=_ENVIRONMENT
    )


def lock(tree: Tree) -> Lock | None:
    chosen = installer(tree)
    if (name := chosen.lock(tree)) in (None, "bun.lockb"):  # That one is no text.
        return None
    update = tools(tree) + Installation(chosen.steps(chosen.update), _inputs(tree))
    return Lock((name,), update, chosen.portable)


def reads(tree: Tree) -> set[str]:
    """Return the package's files, and those of its members, its local packages and its install scripts."""
    if "package.json" not in tree.blobs:
        return set()
    own = installer(tree).lock(tree)
    first = [
        "package.json",
        *([own] if own else []),
        ".nvmrc",
        ".node-version",
        *SETTINGS,
        *tree.matching(_ALSO_READ),
    ]
    return reachable(tree, first, referred)


def referred(tree: Tree, path: str) -> Iterator[str]:
    """Yield the packages and files that installing one package.json also reads."""
    if posixpath.basename(path) != "package.json":
        return
    yield from members(tree, path)
    fields, folder = package(tree, path), posixpath.dirname(path)
    versions = list(strings([fields.get(key) for key in (*NEEDS, "overrides", "resolutions", "pnpm")]))
    scripts = strings([fields["scripts"].get(name) for name in INSTALL_SCRIPTS])
    local = (one for one in versions if re.match(r"(file|link|portal):|\.|.*(gz|\.patch)$", one))
    for named in named_paths(" ".join((*local, *scripts)), folder):
        yield from (named, *(f"{named}/{name}" for name in ("package.json", *LOCKS)))
    # npm links to such a folder. The others copy it, and the tests load the copy.
    copied = [one.removeprefix("file:") for one in versions if one.startswith("file:")]
    if copied and installer(tree).program != "npm":
        for named in named_paths(" ".join(copied), folder):
            yield from tree.files_in(named)


def _inputs(tree: Tree) -> tuple[str, ...]:
    return tree.hashes_of((*reads(tree), *tree.matching(r"(.*/)?package\.json")))
