"""Gives the planner a short first look at a repository, as every turn pays for it again."""

import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Sequence

from agents.code.diffs import is_source
from agents.interfaces.repository import Checkout
from agents.repositories.outline import outline
from agents.text.markdown import fenced

ADRS_SHOWN = 50
NAMES_SOUGHT = 12
MOST_FILES = 12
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
        "files": fenced(outline(files)),
        "adrs": adrs and fenced(adrs),
        "places": places and fenced(places),
    }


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
