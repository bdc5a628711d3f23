"""Lists a repository's files in a few lines, and tells its own code from the rest."""

import re
from collections import Counter
from collections.abc import Sequence

from agents.code.diffs import is_source
from agents.code.test_parsing import belongs_to_tests
from agents.text import counted

LINES_SHOWN = 50
FOLDERS_TRIED = 20

BORROWED = re.compile(r"(?:^|/)(?:vendor|third_party|node_modules|examples?|docs?)/")


def outline(files: Sequence[str]) -> str:
    """List the files at the root, and open folders for as long as there is room, those with most code first.

    A folder that stays closed is shown with its number of files. Hidden files are left out.
    """
    visible = [path for path in files if not path.startswith(".")]
    code = Counter(folder for path in visible if is_own_code(path) for folder in _folders(path))
    opened: set[str] = set()
    for folder, _ in code.most_common(FOLDERS_TRIED):
        if len(_listing(visible, opened | {folder})) <= LINES_SHOWN:
            opened.add(folder)
    lines = _listing(visible, opened)
    more = len(lines) - 4 * LINES_SHOWN
    return "\n".join([*lines[:-more], f"and {more} more"] if more > 0 else lines)


def is_own_code(path: str) -> bool:
    return is_source(path) and not (belongs_to_tests(path) or BORROWED.search(path))


def _folders(path: str) -> list[str]:
    """Return the folders that hold a file, from the outside in, each with a final slash."""
    return [path[: slash.end()] for slash in re.finditer("/", path)]


def _listing(files: Sequence[str], opened: set[str]) -> list[str]:
    counts = Counter(next((one for one in _folders(path) if one not in opened), path) for path in files)
    return [
        f"{one} ({counted(n, 'file')})" if one.endswith("/") else one for one, n in sorted(counts.items())
    ]
