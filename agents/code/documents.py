"""Recognises a repository's ADRs, requirement and architecture documents, and diagrams by their paths."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import PurePosixPath
from typing import Literal

Kind = Literal["ADR", "requirements document", "architecture document"]

_NOT_OWN = re.compile(
    r"vendor(ed)?|node_modules|third[-_]?party|external|deps|site-packages|\.?venv"
    r"|_*(tests?|fixtures?)_*|testdata|examples?|samples?|templates?"
)
_ADR_FOLDER = re.compile(
    r"\.?(\d+[-_ ])?(adrs?|(architect(ure|ural)[-_ ]|design[-_ ])?decision(s|[-_ ](records?|log)))"
)
_NUMBERED = re.compile(r"(?:adr[-_ ]?)?(\d{1,5})(?:[-_ .].*)?")
_DATED = re.compile(r"(?:adr[-_ ]?)?(19|20)\d\d[-_.]\d\d?(?!\w)|(19|20)\d\d_\d\d_")
_TEMPLATE = re.compile(r"(adr|[-_ .\d])*template")
_ABOUT_THE_FOLDER = ("readme", "index", "_index", "toc", "contributing")
_DECISION = re.compile(r"dec-\d")
_ARCHITECTURE = re.compile(
    r"(\d+[-_ ])?((software|system|technical|solution)[-_ ])?architecture([-_ ](overview|guide|document))?"
)
_PROSE = (".md", ".markdown", ".mdx", ".rst", ".adoc", ".asciidoc")


INDEX_HEADING = "# In force from "
"""Begins each file of the bot's index of records, and is followed by a meeting's id."""


def indexed_meeting(text: str) -> str | None:
    """Return the id of the meeting whose part of that index this is, or None for any other file."""
    return found[1] if (found := re.match(rf"{INDEX_HEADING}([A-Z]+-[\w-]+)", text)) else None


def kind_of(path: str, requirements: Sequence[str] = ()) -> Kind | None:
    """Return what kind of document a file is, if any. `requirements` are patterns for `matches`."""
    if is_adr(path):
        return "ADR"
    if any(matches(path, pattern) for pattern in requirements):
        return "requirements document"
    return "architecture document" if is_architecture_document(path) else None


def matches(path: str, pattern: str) -> bool:
    """Return whether a pattern names the file, or names a folder above it and the file is prose.

    `*` stands for any part of a name, and `**` for any folders.
    """
    found = _compiled(pattern).fullmatch(path)
    return bool(found and (not found["within"] or path.lower().endswith((*_PROSE, ".txt"))))


def unmatched(patterns: Sequence[str], paths: Sequence[str]) -> list[str]:
    return [pattern for pattern in patterns if not any(matches(path, pattern) for path in paths)]


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    wildcards = {"**/": "(?:.*/)?", "*": "[^/]*", "?": "[^/]"}
    parts = re.split(r"(\*\*/|\*|\?)", pattern.removesuffix("/**").strip("/").removeprefix("./"))
    return re.compile("".join(wildcards.get(part, re.escape(part)) for part in parts) + "(?P<within>/.+)?")


def adr_label(path: str) -> str:
    """Return what people call an ADR: ADR-0007, or its file's name if it has no number."""
    number = adr_number(path)
    return PurePosixPath(path).name if number is None else f"ADR-{number:04}"


def adr_number(path: str) -> int | None:
    """Return an ADR's number: 7 for 0007-x.md, ADR-007-x.md, adr007.md or 7-x.md.

    A date is no number, and a template has none.
    """
    file = PurePosixPath(path.lower())
    if file.suffix not in _PROSE or _DATED.match(file.stem) or _TEMPLATE.fullmatch(file.stem):
        return None
    found = _NUMBERED.fullmatch(file.stem)
    return int(found[1]) if found else None


def adr_folder(paths: Iterable[str]) -> str | None:
    """Return the repository's own ADR folder. Of several, the shallowest that has numbered ADRs."""
    numbered: dict[str, int] = defaultdict(int)
    for path in paths:
        if folder := _adr_folder_of(path):
            numbered[folder] += adr_number(path) is not None
    return min(
        numbered,
        key=lambda folder: (not numbered[folder], max(folder.count("/"), 2), -numbered[folder], folder),
        default=None,
    )


def is_adr(path: str) -> bool:
    """Return whether a file is an ADR, numbered or not.

    Any ADR folder counts, as each part of a large repository may have its own.
    """
    stem = PurePosixPath(path.lower()).stem
    return bool(_adr_folder_of(path)) and stem not in _ABOUT_THE_FOLDER and not _TEMPLATE.fullmatch(stem)


def is_architecture_document(path: str) -> bool:
    """Return whether a file, or its folder at the root or among the docs, is named "architecture"."""
    file = PurePosixPath(path.lower())
    if file.suffix not in _PROSE or not _is_own(file) or _adr_folder_of(path):
        return False
    folders = (one for one in file.parents if one.parent.name in ("", "doc", "docs", "documentation"))
    return any(map(_ARCHITECTURE.fullmatch, (file.stem, *(folder.name for folder in folders))))


def is_mermaid_file(path: str) -> bool:
    file = PurePosixPath(path.lower())
    return file.suffix in (".mmd", ".mermaid") and _is_own(file)


def is_own_prose(path: str) -> bool:
    """Return whether a file is prose, and belongs neither to a dependency nor to a test's data."""
    file = PurePosixPath(path.lower())
    return (file.suffix in _PROSE or file.name in ("readme", "readme.txt")) and _is_own(file)


def _adr_folder_of(path: str) -> str | None:
    file = PurePosixPath(path)
    # Published decisions, such as decisions/DEC-001.md, don't make their folder one of ADRs.
    if file.suffix.lower() not in _PROSE or not _is_own(file) or _DECISION.match(file.name.lower()):
        return None
    return next((str(folder) for folder in file.parents if _ADR_FOLDER.fullmatch(folder.name.lower())), None)


def _is_own(file: PurePosixPath) -> bool:
    return not any(_NOT_OWN.fullmatch(part.lower()) for part in file.parts[:-1])
