"""Gives the planner a short first look at a repository, as every turn pays for it again."""

import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Sequence

from agents.code.diffs import is_source
from agents.code.test_parsing import belongs_to_tests
from agents.interfaces.repository import Checkout
from agents.text import counted
from agents.text.markdown import fenced

LINES_SHOWN = 50
ADRS_SHOWN = 50
FOLDERS_TRIED = 20
NAMES_SOUGHT = 12
MOST_FILES = 12
FILES_FOR_A_NAME = 6
ADR = re.compile(r"(?i)(?:^|/)(?:adrs?|decisions|decision-records)/.*\.(?:md|rst|adoc|txt)$|(?:^|/)adr-?\d+")

_BORROWED = re.compile(r"(?:^|/)(?:vendor|third_party|node_modules|examples?|docs?)/")
# A word that is called, follows a backtick, or has an underscore or a capital inside it.
_NAME = re.compile(
    r"\b[A-Za-z_]\w{2,}(?=\()|(?<=`)[A-Za-z_]\w{2,}(?=`)|\b[A-Za-z]\w*(?:_|[a-z][A-Z])\w+", re.A
)


def orientation(files: Sequence[str], ticket: str, checkout: Checkout) -> dict[str, object]:
    """Return what the planner's prompt says of the repository's files."""
    adrs = "\n".join(sorted(filter(ADR.search, files))[-ADRS_SHOWN:])
    places = _places(ticket, checkout)
    return {
        "files": fenced(_outline(files)),
        "adrs": adrs and fenced(adrs),
        "places": places and fenced(places),
    }


def _outline(files: Sequence[str]) -> str:
    """List the files at the root, and open folders for as long as there is room, those with most code first.

    A folder that stays closed is shown with its number of files. Hidden files are left out.
    """
    visible = [path for path in files if not path.startswith(".")]
    code = Counter(folder for path in visible if _is_own_code(path) for folder in _folders(path))
    opened: set[str] = set()
    for folder, _ in code.most_common(FOLDERS_TRIED):
        if len(_listing(visible, opened | {folder})) <= LINES_SHOWN:
            opened.add(folder)
    lines = _listing(visible, opened)
    more = len(lines) - 4 * LINES_SHOWN
    return "\n".join([*lines[:-more], f"and {more} more"] if more > 0 else lines)


def _is_own_code(path: str) -> bool:
    return is_source(path) and not (belongs_to_tests(path) or _BORROWED.search(path))


def _folders(path: str) -> list[str]:
    """Return the folders that hold a file, from the outside in, each with a final slash."""
    return [path[: slash.end()] for slash in re.finditer("/", path)]


def _listing(files: Sequence[str], opened: set[str]) -> list[str]:
    counts = Counter(next((one for one in _folders(path) if one not in opened), path) for path in files)
    return [
        f"{one} ({counted(n, 'file')})" if one.endswith("/") else one for one, n in sorted(counts.items())
    ]


def _places(ticket: str, checkout: Checkout) -> str:
    """Return the files that hold each name of the code that the ticket uses, unless it is all over."""
    names = [name for name, _ in Counter(_NAME.findall(ticket)).most_common(NAMES_SOUGHT)]
    if not names:
        return ""
    ran = checkout.run(
        f"for name in {shlex.join(names)}; do "
        f"""git grep -cIwF -e "$name" | head -n {MOST_FILES + 1} | sed "s/^/$name /"; done"""
    )
    found: dict[str, dict[str, int]] = defaultdict(dict)
    for name, path, lines in re.findall(r"(?m)^(\w+) (.+):(\d+)$", ran.output):
        found[name][path] = int(lines)
    telling = {
        name: sorted(filter(is_source, counts), key=lambda path: -counts[path])[:FILES_FOR_A_NAME]
        for name, counts in found.items()
        if len(counts) <= MOST_FILES
    }
    return "\n".join(
        f"{name}  " + " ".join(f"{path}:{found[name][path]}" for path in paths)
        for name, paths in telling.items()
        if paths
    )
