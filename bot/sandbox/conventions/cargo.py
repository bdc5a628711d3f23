"""The set-up and checks of a Cargo package or workspace."""

import posixpath
import re
import tomllib
from collections.abc import Iterator
from fnmatch import fnmatch
from typing import Any

from agents.base import Failure, Unworkable
from agents.interfaces.repository import Command
from bot.sandbox.conventions.declared import declared
from bot.sandbox.conventions.declared.shell import without_options
from bot.sandbox.conventions.installation import Installation, Step, Tree, reachable
from bot.sandbox.conventions.locks import Lock
from bot.sandbox.toolchains import Toolchain

MANIFEST = r"Cargo\.toml"

_SETTINGS = ("rust-toolchain", "rust-toolchain.toml", ".cargo/config", ".cargo/config.toml")
_OTHER_BUILD = re.compile(r"-Z|--(release|profile|target|no-run|bench)")
_SEARCHED_FOR_TESTS = 20
# Cargo takes a mirror only from a file. As a replacement for crates.io, it is never named in a lock.
# A distribution's folder of crates may have links that lead nowhere. Cargo says if it misses a file.
_USE_MIRROR = r"""read -r kind place <<<"$CARGO_MIRROR"; mkdir -p "$CARGO_HOME" && cd "$CARGO_HOME" &&
if test -n "$kind" && ! test -e config.toml; then
    if test "$kind" != registry; then cp -rL "$place" mirror; test -d mirror || exit; place=$PWD/mirror; fi
    printf '[source.crates-io]\nreplace-with = "m"\n[source.m]\n%s = "%s"\n' "$kind" "$place" >config.toml
fi"""


def checks(tree: Tree) -> list[Command]:
    # A crate with no tests, below the root or beside such a file, is most often another language's extension.
    may_be_a_part = tree.folder or tree.matching(r"pyproject\.toml|package\.json")
    if "Cargo.toml" not in tree.blobs or (may_be_a_part and not _has_tests(tree)):
        return []
    line = declared(tree, MANIFEST, _as_test_command).line
    found = [Command("test", line or f"cargo test{_scope(tree)} --no-fail-fast")]
    if tree.matching(r"\.?clippy\.toml"):
        found.append(Command("lint", f"cargo clippy{_scope(tree)} --all-targets"))
    return found


def _as_test_command(words: tuple[str, ...]) -> tuple[str, ...] | None:
    """Return a `cargo test` that goes on past a failure, or None unless it can use what set-up compiled."""
    if words[:2] != ("cargo", "test") or any(map(_OTHER_BUILD.match, words)):
        return None
    rest = without_options(words[2:], "-q|-v+|--(?:quiet|verbose|no-fail-fast)", "--color")
    return "cargo", "test", "--no-fail-fast", *rest


def installation(tree: Tree) -> Installation:
    """Fetch the crates and compile them, so that a checkout compiles only the repository's own."""
    if "Cargo.toml" not in tree.blobs:
        return Installation()
    if not tree.toolchains("rust"):
        raise Unworkable(
            "The repository has a Cargo.toml, and this machine has no Rust. Install it with rustup."
        )
    warm = Step(f"CARGO_INCREMENTAL=0 cargo test{_scope(tree)} --no-run", optional=True)
    return _running(tree, "cargo fetch") + Installation((warm,), kept=("target", r"Cargo\.lock"))


def tools(tree: Tree) -> Installation:
    """Return what any commands for the project need: its Rust, and the machine's mirror."""
    if "Cargo.toml" not in tree.blobs:
        return Installation()
    steps = (Step(_USE_MIRROR, online=True, listed=False),) if _downloads(tree) else ()
    return Installation(steps, toolchains=_rust(tree), environment={"CARGO_HOME": "/deps/cargo"})


def lock(tree: Tree) -> Lock | None:
    if not {"Cargo.toml", "Cargo.lock"} <= tree.blobs.keys():
        return None
    return Lock(("Cargo.lock",), _running(tree, "cargo update --workspace"))


def reads(tree: Tree) -> set[str]:
    """Return the project's files, and the manifests of its members and of the crates in its folders."""
    if "Cargo.toml" not in tree.blobs:
        return set()
    return reachable(tree, ["Cargo.toml", "Cargo.lock", *_SETTINGS], _referred)


def _running(tree: Tree, line: str) -> Installation:
    # A crate may depend on one in a folder beside it.
    inputs = tree.root.hashes(rf"(.*/)?(Cargo\.(toml|lock)|{'|'.join(map(re.escape, _SETTINGS))})")
    return tools(tree) + Installation((Step(line, online=_downloads(tree)),), inputs)


def _scope(tree: Tree) -> str:
    workspace = _toml(tree, "Cargo.toml").get("workspace")
    return " --workspace" if workspace is not None and "default-members" not in workspace else ""


def _has_tests(tree: Tree) -> bool:
    sources = tree.matching(r".*\.rs")[:_SEARCHED_FOR_TESTS]
    inline = (re.search(r"#\[(cfg\(test|(\w+::)?test)\b", tree.text(path)) for path in sources)
    return bool(tree.matching(r"(.*/)?tests(/.*)?\.rs")) or any(inline)


def _referred(tree: Tree, path: str) -> Iterator[str]:
    if posixpath.basename(path) != "Cargo.toml":
        return
    manifest = _toml(tree, path)
    local = (need["path"] for need in _needs(manifest) if "path" in need)
    for pattern in (*manifest.get("workspace", {}).get("members", ()), *local):
        wanted = posixpath.normpath(posixpath.join(posixpath.dirname(path), pattern, "Cargo.toml"))
        found = (other for other in tree.matching(r".*/Cargo\.toml") if fnmatch(other, wanted))
        yield from (other for other in found if other.count("/") == wanted.count("/"))


def _downloads(tree: Tree) -> bool:
    needs = (
        need for path in reads(tree) if path.endswith("Cargo.toml") for need in _needs(_toml(tree, path))
    )
    # What lies outside the project's folder has not been read.
    outside = tree.folder and any('"../' in tree.text(path) for path in reads(tree))
    return bool(outside) or any(not need.keys() & {"path", "workspace"} for need in needs)


def _needs(table: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Yield each dependency's table, for whatever target or purpose."""
    for key, part in table.items():
        if isinstance(part, dict) and key.endswith(("dependencies", "crates-io")):
            yield from (need if isinstance(need, dict) else {} for need in part.values())
        elif isinstance(part, dict) and key != "metadata":
            yield from _needs(part)


def _rust(tree: Tree) -> tuple[Toolchain, ...]:
    """Return the Rust that a rust-toolchain file names, or else the first that is new enough."""
    text = "".join(folder.text(name) for folder in (tree, tree.root) for name in _SETTINGS[:2])
    channel = re.search(r"""(?:\A\s*|^channel\s*=\s*['"])(nightly|beta|\d[\d.]*)""", text, re.M)
    manifest = _toml(tree, "Cargo.toml")
    oldest = (
        part.get("package", {}).get("rust-version") for part in (manifest, manifest.get("workspace", {}))
    )
    least = tuple(int(n) for one in oldest if isinstance(one, str) for n in re.findall(r"\d+", one))
    if not (channel or least):
        return ()
    have = tree.toolchains("rust")
    named = (one for one in have if channel and re.search(rf"(^|-){re.escape(channel[1])}\b", one.version))
    return (*named, *(one for one in have if one.numbers >= least))[:1]


def _toml(tree: Tree, path: str) -> dict[str, Any]:
    try:
        return tomllib.loads(tree.text(path))
    except tomllib.TOMLDecodeError as error:
        if path != "Cargo.toml" or tree.folder:
            return {}  # If Cargo needs it, Cargo says what is wrong.
        raise Failure(f"The repository's Cargo.toml is not valid: {error}") from None
