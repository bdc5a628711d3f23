"""Gives the planner a short first look at a repository, as every turn pays for it again."""

import re
import shlex
from collections import Counter
from collections.abc import Sequence

from agents.interfaces.repository import Checkout
from agents.text import counted
from agents.text.markdown import fenced

LINES_SHOWN = 50
ADRS_SHOWN = 50
NAMES_SOUGHT = 8
FILES_FOR_A_NAME = 6
ADR = re.compile(r"(?i)(?:^|/)(?:adrs?|decisions|decision-records)/.*\.(?:md|rst|adoc|txt)$|(?:^|/)adr-?\d+")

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
    """List the files as deep as there is room for, and below that, how many each folder holds."""
    depths = range(max((path.count("/") for path in files), default=0) + 1, 0, -1)
    listings = (_listing(files, depth) for depth in depths)
    lines = next((lines for lines in listings if len(lines) <= LINES_SHOWN), None) or _listing(files, 1)
    more = len(lines) - 4 * LINES_SHOWN
    return "\n".join([*lines[:-more], f"and {more} more"] if more > 0 else lines)


def _listing(files: Sequence[str], depth: int) -> list[str]:
    counts = Counter("/".join(path.split("/")[:depth]) + "/" * (path.count("/") >= depth) for path in files)
    return [
        f"{one} ({counted(n, 'file')})" if one.endswith("/") else one for one, n in sorted(counts.items())
    ]


def _places(ticket: str, checkout: Checkout) -> str:
    """Return the files that most often hold each of the code's names that the ticket uses."""
    names = [name for name, _ in Counter(_NAME.findall(ticket)).most_common(NAMES_SOUGHT)]
    if not names:
        return ""
    search = (
        f"for name in {shlex.join(names)}; do "
        """found=$(git grep -cIwF -e "$name" | sort -s -t: -k2,2nr | """
        f"head -n {FILES_FOR_A_NAME} | paste -sd' '); "
        """test -z "$found" || echo "$name  $found"; done"""
    )
    ran = checkout.run(search)
    return "" if ran.code else ran.output.strip()
