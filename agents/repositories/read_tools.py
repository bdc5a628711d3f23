"""Tools with which a model reads a checkout, and can change nothing."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import PurePosixPath
from typing import Never

from pydantic import BaseModel, Field

from agents.interfaces.repository import BadPath, Checkout
from agents.repositories.masked_file import MaskedFile
from agents.text import lines_of
from agents.text.credentials import MASK
from agents.tools import Misuse, Tool, tool

FILES_SHOWN = 200
MATCHES_SHOWN = 60
MATCH_WIDTH = 240
PAGE = 20_000
MASKED = (
    f"[{MASK} stands for a credential. Keep it in that line when you change this file, and the real value "
    "stays. It can't be copied to another file.]"
)
NOT_SOURCE = (".git", "node_modules", "__pycache__", ".venv")


class ListFiles(BaseModel):
    """List the files in a folder, at any depth."""

    folder: str = Field(".", description="Relative to the repository's root.")


class ReadFile(BaseModel):
    """Read a text file, or some of its lines, each after its number and a tab. A long one comes in parts."""

    path: str = Field(description="Relative to the repository's root.")
    first: int = Field(1, description="The first line to show, counting from 1.")
    last: int = Field(0, description="The last line to show, or 0 to read to the end.")


class Search(BaseModel):
    """Find the lines that match a pattern, as `grep -rnE` would."""

    pattern: str = Field(description="An extended regular expression. Case matters.")
    path: str = Field(".", description="The file or folder to search.")


def read_tools(checkout: Checkout) -> list[Tool[Never]]:
    return [
        tool("list_files", ListFiles, partial(_list_files, checkout)),
        tool("read_file", ReadFile, partial(_read_file, checkout)),
        tool("search", Search, partial(_search, checkout)),
    ]


@contextmanager
def bad_path_as_misuse() -> Iterator[None]:
    """Turn a bad path into a message for the model, so that it can try another."""
    try:
        yield
    except BadPath as error:
        raise Misuse(str(error)) from None


def _list_files(checkout: Checkout, call: ListFiles) -> str:
    skipped = " -o ".join(f"-name {name}" for name in NOT_SOURCE)
    line = (
        rf"find {_path_argument(call.folder)} -mindepth 1 \( {skipped} \) -prune -o ! -type d -print | sort"
    )
    return (
        _first_rows(checkout, line, FILES_SHOWN, "Name a folder further down.") or "There are no files there."
    )


def _read_file(checkout: Checkout, call: ReadFile) -> str:
    with bad_path_as_misuse():
        text = checkout.read(call.path)
    if not text:
        return "The file is empty."
    # The whole file is masked, as a page may hold only some lines of a key.
    shown = MaskedFile(text).shown
    page = _page(lines_of(shown), call)
    return f"{page}\n{MASKED}" if shown != text and MASK in page else page


def _page(lines: list[str], call: ReadFile) -> str:
    first, last = max(call.first, 1), min(call.last if call.last > 0 else len(lines), len(lines))
    if first > last:
        raise Misuse(f"There are no such lines: {call.path} has {len(lines)}.")
    rows: list[str] = []
    room = PAGE
    for number, line in enumerate(lines[first - 1 : last], first):
        room -= len(line) + len(f"{number}\t\n")
        if rows and room < 0:
            return "\n".join([*rows, f"[It has {len(lines)} lines. Read on from line {number}.]"])
        rows.append(f"{number}\t{line[:PAGE]}{' [the line goes on]' if len(line) > PAGE else ''}")
    return "\n".join(rows)


def _search(checkout: Checkout, call: Search) -> str:
    skipped = " ".join(f"--exclude-dir={name}" for name in NOT_SOURCE)
    grep = f"grep -rnHIE {skipped} -e {_quoted(call.pattern)} {_path_argument(call.path)}"
    line = f"{grep} | cut -c-{MATCH_WIDTH} | sort -t: -k1,1 -k2,2n"
    return _first_rows(checkout, line, MATCHES_SHOWN, "Narrow the pattern or the path.") or "Nothing matches."


def _first_rows(checkout: Checkout, line: str, limit: int, advice: str) -> str:
    ran = checkout.run(f"{line} | sed -n '1,{limit + 1}p'")
    if ran.stopped:
        raise Misuse(f"That was stopped, as {ran.stopped}. {advice}")
    rows = [row.removeprefix("./") for row in ran.output.split("\n") if row]
    return "\n".join([*rows[:limit], f"[There is more. {advice}]"] if len(rows) > limit else rows)


def _path_argument(path: str) -> str:
    """Quote a path for the shell. It starts with a dot, so that no program takes it for an option."""
    place = PurePosixPath(path)
    if place.is_absolute() or ".." in place.parts:
        raise Misuse("Give a path inside the repository, relative to its root.")
    return _quoted("/".join([".", *place.parts]))


def _quoted(argument: str) -> str:
    if "\0" in argument:
        raise Misuse("An argument cannot hold a NUL character.")
    return shlex.quote(argument)
