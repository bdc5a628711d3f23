"""Brings a lock up to date with its manifests by its own installer, which needs the network to do so."""

import re
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from bot.sandbox.conventions.installation import Installation, Step, Tree

Portable = Callable[[str, str, Mapping[str, str]], str]
"""Given a file's old text, its new text and `indexes.settings()`, returns the text to commit.

That holds no trace of this machine, such as its mirror's address.
"""

_URL = re.compile(r"""https?://[^\s"'#,}]+""")


@dataclass(frozen=True)
class Lock:
    """How one project's lock is updated."""

    files: tuple[str, ...]
    """The names of the files in the project's folder that the update may write."""
    update: Installation
    """It has the hashes of whatever it reads, and keeps each pin that the manifests still allow."""
    portable: Portable = lambda old, new, settings: new

    def installation(self, tree: Tree, settings: Mapping[str, str]) -> Installation:
        """Return the update, with a last step that stores the files. They may hold the indexes' addresses."""
        store = f'for file in {shlex.join(self.files)}; do ! test -f "$file" || cp "$file" /deps; done'
        stored = self.update + Installation((Step(store),), (repr(sorted(settings.items())),))
        return replace(stored, kept=()).within(tree.folder)

    def updated(self, tree: Tree, folder: Path, settings: Mapping[str, str]) -> dict[str, str]:
        """Return each file's new text by its path from the root, from the folder that the update filled."""
        texts = {}
        for name in self.files:
            if written := _text(folder / name):
                new = self.portable(tree.text(name), written, settings)
                windows = "\r\n" in (tree.read(name) or "")
                texts[tree.from_root(name)] = re.sub("\r?\n", "\r\n", new) if windows else new
        return texts


def without_mirror(old: str, new: str, mirror: str, public: str) -> str:
    """Give each address on the mirror the one that the old lock had for that file, or else the public one.

    A lock that already names the mirror belongs to a team that uses it, and goes on naming it.
    """
    start = f"{mirror.rstrip('/')}/"
    known: dict[str, list[str]] = {}
    for url in _URL.findall(old):
        known.setdefault(url.rpartition("/")[2], []).append(url)
    usual = start if start in old else f"{public}/"

    def restored(url: re.Match[str]) -> str:
        if (path := url[0].removeprefix(start)) == url[0]:
            return url[0]
        same = (had for had in known.get(path.rpartition("/")[2], ()) if had.endswith(f"/{path}"))
        return next(same, usual + path)

    return _URL.sub(restored, new)


def _text(file: Path) -> str:
    """Read a file that the sandbox wrote, without following a link."""
    return file.read_bytes().decode(errors="replace") if file.is_file() and not file.is_symlink() else ""
