"""Reads what commands print: what compilers and linters complain of, and the part that shows a failure."""

import re
from collections.abc import Iterator

from agents.text.credentials import masked

EXCERPT = 1200

# Colours and cursor movements, links, and the choice of a character set.
_COLOUR = re.compile(r"\x1b\[[0-9;:?]*[A-Za-z]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b\(B")
_GAP = re.compile(r"^\[\d+ bytes left out\]$", re.M)

_WITH_COLUMN = re.compile(r"^(?:vet: )?(?:\./)?([^\s:(]+\.\w+)(?::\d+:\d+|\(\d+,\d+\)):? (.+)$", re.M)
_WITH_LINE = re.compile(r"^(?:\./)?([^\s:]+\.\w+):\d+: (.+)$", re.M)
_WITH_ARROW = re.compile(r"^(\S.*)\n *--> (\S+?):\d+:\d+$", re.M)

_VARIES = re.compile(
    r"\b\d+(?:\.\d+)? ?(?:[nµm]?s|seconds?)\b|(?<=duration_ms):? [\d.]+|0x[0-9a-f]+|/tmp/\S+"
    r"|\d{4}-\d\d-\d\d[T ][\d:_.]+|(?<=\w):\d+(?::\d+)*|(?<=line )\d+"
)
_FAILURE_START = re.compile(
    r"^(?:=+ (?:FAILURES|ERRORS) =|\s*--- FAIL|panic: |\s*not ok |\s*● |✖ failing)", re.M
)
_ANY_ERROR = re.compile(r"Error\b|\berror[:\[ ]|\bFAIL|\d failing$", re.M)


def plain(output: str) -> str:
    return uncoloured(output).replace("\r", "")


def has_gap(output: str) -> bool:
    """Return whether the sandbox left out its middle."""
    return bool(_GAP.search(output))


def complaints(output: str, *, loosely: bool) -> list[str]:
    """Return each complaint with its file, and without its line, which an edit above it would move.

    `loosely` also takes those that give no column, which is the shape of a traceback's lines too.
    """
    text = plain(output)
    located = _WITH_COLUMN.findall(text) + (_WITH_LINE.findall(text) if loosely else [])
    located += [(path, message) for message, path in _WITH_ARROW.findall(text)]
    return [f"{path}: {normalised(message)}" for path, message in (*located, *_eslint(text))]


def normalised(output: str) -> str:
    """Return the output without the times, addresses and line numbers that differ between two runs of the
    same failure.
    """
    return " ".join(_VARIES.sub("", plain(output)).split())


def excerpt(output: str, about: frozenset[str] = frozenset(), room: int = EXCERPT) -> str:
    """Return the output's end, and the part where it first reports one of these failures, or else any
    failure.
    """
    text = masked(plain(output)).strip()
    if len(text) <= room:
        return text
    first = told.start() if (told := _FAILURE_START.search(text) or _ANY_ERROR.search(text)) else 0
    places = [text.find(re.split(r"::|: ", name)[-1], first) for name in about]
    place = min((place for place in places if place >= 0), default=first)
    text = text[text.rfind("\n", 0, place) + 1 :]
    return text if len(text) <= room else f"{text[: room * 2 // 3]}\n…\n{text[3 - room // 3 :]}"


def _eslint(text: str) -> Iterator[tuple[str, str]]:
    path = ""
    for line in text.splitlines():
        if problem := re.match(r" +\d+:\d+ +((?:error|warning) .+)", line):
            yield path, problem[1]
        elif line.strip():
            path = line


_NAME = r"(?:passw(?:or)?d|secret|token|(?:api|access|secret|private)[_-]?key)"
_SIGN = r"""[^\s"'`&,;()\[\]<>]"""
_NAMED = re.compile(
    rf"""(?i)(\b(?:bearer|basic) +|--[\w-]{{0,30}}{_NAME} +|{_NAME}["']?(?: ?= ?|: +| ?: ?(?=["']))["']?)"""
    rf"(?={_SIGN}{{0,40}}\d)(?={_SIGN}{{0,40}}[a-z]){_SIGN}{{12,}}"
)


def uncoloured(output: str) -> str:
    return _COLOUR.sub("", output)


def sanitised(output: str) -> str:
    # Colours go first, as a code such as `[31m` would pass for the start of the word after it.
    return _NAMED.sub(r"\1[secret]", masked(uncoloured(output)))
