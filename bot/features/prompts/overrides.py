"""Reads a project's own prompts, from a folder or from a commit. Neither is trusted to be small, or text."""

from collections.abc import Iterator, Sized
from dataclasses import dataclass, field
from pathlib import Path

from agents.base import Failure
from bot.integrations.git.mirror import Mirror
from bot.integrations.project import Integrations

MAX_FILES = 500
PROMPT_KB, CASES_KB = 64, 512
SUFFIXES = (".md", ".yaml")


@dataclass(frozen=True)
class Overrides:
    """The files of a project's folder of prompts, by their paths within it."""

    texts: dict[str, str] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)
    """Why a file, or a whole subfolder, can't be used."""
    others: list[str] = field(default_factory=list)
    """Files of any other type."""

    def fault(self, path: str) -> str | None:
        at = next((part for part in (path, path.partition("/")[0]) if part in self.faults), None)
        return at and f"{at}: {self.faults[at]}"

    def accepts(self, path: str, size: int) -> bool:
        """Return whether to read the file. If not, list it under `others` or `faults`."""
        limit = PROMPT_KB if path.endswith(".md") else CASES_KB
        if not path.endswith(SUFFIXES):
            self.others.append(path)
        elif size > limit * 1024:
            self.faults[path] = f"it is over {limit} KB."
        return path.endswith(SUFFIXES) and path not in self.faults

    def add(self, path: str, data: bytes) -> None:
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError:
            text = "\0"
        if "\0" in text:
            self.faults[path] = "it is not UTF-8. Save it as UTF-8."
        else:
            text = text.replace("\r\n", "\n").replace("\r", "\n").rstrip()
            # Without its last newline, an included file would run into the line after it.
            self.texts[path] = text and f"{text}\n"


def of_project(integrations: Integrations) -> Overrides:
    """Read the project's overrides. Raise Failure if they can't be read, which differs from having none."""
    if folder := integrations.project.prompts:
        return in_folder(folder)
    for name, source in integrations.project.repositories.items():
        if source.prompts:
            mirror = integrations.repository(name).mirror
            return in_commit(mirror, mirror.heads().default.commit, source.prompts)
    return Overrides()


def in_folder(folder: Path) -> Overrides:
    found = Overrides()
    try:
        root = folder.resolve(strict=True)
        _require_few(files := list(_list_files(root, root)))
        for file in files:
            path = file.relative_to(root).as_posix().encode(errors="replace").decode()
            if not _within(file, root):
                found.faults[path] = "it is a link that leads out of the folder."
            elif not file.is_file():
                found.faults[path] = "it is not an ordinary file."
            elif found.accepts(path, file.stat().st_size):
                found.add(path, file.read_bytes())
    except (OSError, RuntimeError) as error:
        cause = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) else error
        raise Failure(f"{cause}.") from None
    return found


def in_commit(mirror: Mirror, commit: str, folder: str) -> Overrides:
    found, entries, wanted = Overrides(), mirror.entries(commit), {}
    if blocking := next((name for name in entries if f"{folder}/".startswith(f"{name}/")), None):
        raise Failure(f"{blocking} is a file, a link or a submodule, and must be a folder.")
    for name, entry in entries.items():
        path = name.removeprefix(f"{folder}/")
        if path == name or path.count("/") > 1 or any(map(_is_clutter, path.split("/"))):
            continue
        if not entry.mode.startswith("100"):
            found.faults[path] = "it is a link or a submodule, and those are not followed."
        elif found.accepts(path, entry.size):
            wanted[path] = entry
    _require_few(wanted)
    for path, data in zip(wanted, mirror.contents(list(wanted.values())), strict=True):
        found.add(path, data)
    return found


def _list_files(folder: Path, root: Path) -> Iterator[Path]:
    for entry in sorted(child for child in folder.iterdir() if not _is_clutter(child.name)):
        if not (entry.is_dir() and _within(entry, root)):
            yield entry
        elif folder is root:
            yield from _list_files(entry, root)


def _require_few(files: Sized) -> None:
    if len(files) > MAX_FILES:
        raise Failure(f"It has over {MAX_FILES} files, so it is no folder of prompts.")


def _within(file: Path, root: Path) -> bool:
    return file.resolve().is_relative_to(root)


def _is_clutter(name: str) -> bool:
    """Return whether it is something that editors, Python or people leave in such a folder."""
    return name.startswith((".", "#", "__", "README")) or name.endswith(("~", ".bak", ".orig"))
