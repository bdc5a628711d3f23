"""Follows the paths that manifests and set-up commands name."""

import posixpath
import re
from collections.abc import Callable, Iterable

from bot.sandbox.conventions.recipe import Tree


def named_paths(text: str, folder: str = "") -> set[str]:
    """Each word of the text, read as a path from that folder. Most will not exist."""
    words = set(re.findall(r"[\w@./+-]+", text))
    return {posixpath.normpath(posixpath.join(folder, word)) for word in words} - {"."}


def reachable(tree: Tree, first: Iterable[str], referred: Callable[[Tree, str], Iterable[str]]) -> set[str]:
    """Those of the first files that exist, and every file that they lead to."""
    found: set[str] = set()
    waiting = list(first)
    while waiting:
        if (path := waiting.pop()) in tree.blobs and path not in found:
            found.add(path)
            waiting += referred(tree, path)
    return found
