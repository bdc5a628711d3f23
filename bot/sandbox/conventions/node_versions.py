"""Chooses, among the machine's versions of Node, the one that a project asks for."""

import re

from bot.sandbox.conventions.installation import Tree
from bot.sandbox.conventions.node_package import field, package
from bot.sandbox.toolchains import Toolchain

_LONG_TERM = {"gallium": "16", "hydrogen": "18", "iron": "20", "jod": "22", "krypton": "24"}


def chosen(tree: Tree) -> tuple[Toolchain, ...]:
    """Return the best fit for its version file and `engines`, or none, which leaves the one on PATH."""
    fields = package(tree)
    files = [folder.text(name) for folder in (tree, tree.root) for name in (".nvmrc", ".node-version")]
    pins = [re.sub("#.*", "", text).strip() for text in (*files, field(fields, "volta", "node"))]
    pins += re.findall(r"(?m)^node(?:js)? +(\S+)", tree.root.text(".tool-versions"))
    pin = next((_LONG_TERM.get(one.lower().removeprefix("lts/"), one) for one in pins if one), "")
    for wanted in (pin, pin.partition(".")[0], field(fields, "engines", "node")):
        if re.search(r"\d", wanted) and (
            fit := [one for one in tree.toolchains("node") if allows(wanted, one)]
        ):
            return (fit[0],)
    return ()


def allows(wanted: str, node: Toolchain) -> bool:
    """Return whether a range in npm's notation includes this version."""
    alternatives = re.sub(r"(\S+) +- +(\S+)", r">=\1 <=\2", wanted).split("||")
    clauses = (re.findall(r"([<>=^~]*) *v?(\d+(?:\.\d+)*)", one) for one in alternatives)
    return any(all(_holds(node.numbers, sign, version) for sign, version in every) for every in clauses)


def _holds(numbers: tuple[int, ...], sign: str, version: str) -> bool:
    given = tuple(map(int, version.split(".")))
    own = numbers[: len(given)]
    if fixed := {"^": 1, "~": min(2, len(given))}.get(sign):
        return own >= given and own[:fixed] == given[:fixed]
    return ("<" if own < given else ">" if own > given else "=") in (sign or "=")
