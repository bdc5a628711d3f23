"""Reads what test runners, compilers and linters print: which failures it names, and where."""

import re
from collections import Counter
from collections.abc import Iterator

from agents.text.credentials import masked

EXCERPT = 1200
PYTEST_KEEP_GOING = "--continue-on-collection-errors --maxfail=0"

_PYTEST = re.compile(r"^(?:FAILED|ERROR|SUBFAIL\S*) ([^\s\[:(]+(?:::[^\s\[]+)?(?:\[.*?\])?)(?: - .*)?$", re.M)
_PYTEST_TOTALS = re.compile(r"^[= ]*((?:\d+ [a-z ]+, )*\d+ [a-z ]+) in [\d.]+s\b", re.M)
_UNITTEST = re.compile(r"^(?:FAIL|ERROR): (\w+ \([\w.]+\).*)$", re.M)
_TAP = re.compile(r"^ *not ok \d+ (?:- )?(?!.*# (?:TODO|SKIP))(.+)$", re.M)
_NODE_SPEC = re.compile(r"^ *✖ (.+) \([\d.]+ms\)$", re.M)
_VITEST = re.compile(r"^ FAIL +(\S+ [>\[] .+)$", re.M)
_MOCHA_FAILING = re.compile(r"^ +(\d+) failing$", re.M)
# Each suite has a line, further indented than the last, and the test's own ends in a colon.
_MOCHA = re.compile(r"^  \d+\) ((?:.+\n {5,}(?=\S))*?.+):$", re.M)
_GAP = re.compile(r"^\[\d+ bytes left out\]$", re.M)
_RECAP = re.compile(r"^(?:✖ failing tests:|Summary of all failing tests)$", re.M)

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
    return re.sub(r"\x1b\[[\d;?]*[A-Za-z]|\r", "", output)


def has_gap(output: str) -> bool:
    """Return whether the sandbox left out its middle."""
    return bool(_GAP.search(output))


def unchained(line: str) -> str:
    """Return a command line whose later commands run even if an earlier one fails."""
    return line.replace(" && ", " ; ")


def failures(output: str) -> frozenset[str]:
    """Return names that stay the same when lines move.

    Empty unless they account for every failure reported.
    """
    text = _RECAP.split(plain(output))[0]
    by_pytest = _PYTEST.findall(text)
    totals = " ".join(_PYTEST_TOTALS.findall(text))
    if has_gap(text) and not totals:
        return frozenset()
    if len(by_pytest) < sum(map(int, re.findall(r"(\d+) (?:failed|error)", totals))):
        return frozenset()
    by_mocha = [" ".join(name.split()) for name in _MOCHA.findall(_after(_MOCHA_FAILING, text))]
    if len(by_mocha) < sum(map(int, _MOCHA_FAILING.findall(text))):
        return frozenset()
    names = [*by_pytest, *_go(text), *_jest(text), *by_mocha]
    names += [name for runner in (_UNITTEST, _TAP, _NODE_SPEC, _VITEST) for name in runner.findall(text)]
    # A traceback has lines of the looser shape too, and they differ when the same test fails in a new place.
    located = _WITH_COLUMN.findall(text) + ([] if names else _WITH_LINE.findall(text))
    located += [(path, message) for message, path in _WITH_ARROW.findall(text)]
    names += [f"{path}: {normalised(message)}" for path, message in (*located, *_eslint(text))]
    # The same complaint once more in the same file is a new failure.
    return frozenset(
        name if nth == 1 else f"{name} ({nth})"
        for name, times in Counter(names).items()
        for nth in range(1, times + 1)
    )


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


def _after(pattern: re.Pattern[str], text: str) -> str:
    return text[found.end() :] if (found := pattern.search(text)) else ""


def _go(text: str) -> Iterator[str]:
    """Yield Go's failures. Its output names a package only after that package's tests."""
    found: list[str] = []
    for line in text.splitlines():
        if test := re.match(r"\s*--- FAIL: (\S+)|(panic: .*|fatal error: .*)", line):
            found.append(test[1] or normalised(test[2]))
        elif package := re.match(r"FAIL\t(\S+)( \[.*\])?", line):
            yield from [f"{package[1]}: {name}" for name in found] or [f"{package[1]}{package[2] or ''}"]
            found = []


def _jest(text: str) -> Iterator[str]:
    path = None
    for line in text.splitlines():
        if suite := re.match(r" ?(?:FAIL|PASS) +(.+?)(?: \([\d.]+ ?m?s\))?$", line):
            path = suite[1]
        elif path and (test := re.match(r"  ● (?!Console$)(.+)", line)):
            yield f"{path}: {test[1]}"


def _eslint(text: str) -> Iterator[tuple[str, str]]:
    path = ""
    for line in text.splitlines():
        if problem := re.match(r" +\d+:\d+ +((?:error|warning) .+)", line):
            yield path, problem[1]
        elif line.strip():
            path = line


_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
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
