"""Reads the Test Anything Protocol, which tap, tape and others print, and the reports of `node --test`."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

from agents.code.runners.report import Report, count, numbers, tally

_POINT = re.compile(r"( *)(not )?ok \d+(?: -)? ?(.*?)(?: # (?:time=.*|((?i:SKIP|TODO)).*))?$")
_SPEC = re.compile(r"^ *([✔✖﹣⚠]) (.*) \([\d.]+ms\)( # .*)?$", re.M)
_NODE_TOTALS = re.compile(r"^[#ℹ] (suites|pass|fail|cancelled|skipped|todo) (\d+)$", re.M)
_FILE = re.compile(r"\S+\.[cm]?[jt]sx?")

Ending = Literal["passed", "failed", "skipped"]


class Point(NamedTuple):
    """One line of a report: a test, an assertion or a group of them."""

    name: str
    ending: Ending
    group: bool = False
    heading: str = ""
    """The comment above it, in which tape names the test."""


def node(text: str) -> Report | None:
    told: Counter[str] = Counter()
    for word, number in _NODE_TOTALS.findall(text):
        told[word] += int(number)
    if "suites" not in told:
        return None
    points = node_points(text)
    names = [point.name for point in points if point.ending == "failed"]
    unloaded = sum(bool(_FILE.fullmatch(name)) for name in names)
    return tally(
        "node",
        told["pass"],
        max(told["fail"] + told["cancelled"] - unloaded, 0),
        told["skipped"] + told["todo"],
        names,
        unloaded=unloaded,
        listed=[point.name for point in points if not _FILE.fullmatch(point.name)],
    )


def node_points(text: str) -> list[Point]:
    """Return what `node --test` says of each test, with either of its usual reporters."""
    # The recap of the failures repeats each under a line that says where it is.
    lines = _SPEC.findall(re.sub(r"(?m)^test at .*\n.*$", "", text))
    spec = (
        Point(name, "skipped" if note else "failed" if mark == "✖" else "passed")
        for mark, name, note in lines
    )
    return [*_points(text), *spec]


def tap(text: str) -> Report | None:
    points = list(_points(text)) if count(r"^1\.\.\d+|^TAP version ", text) else []
    if not points:
        told = numbers(" ".join(re.findall(r"^ *Asserts: +(.*)", text, re.M)))
        passed, failed = told["pass"] + told["passed"], told["fail"] + told["failed"]
        return tally("tap", passed, failed, told["skip"] + told["todo"], []) if told else None
    endings = Counter(point.ending for point in points if not point.group)
    failing = [point for point in points if point.ending == "failed"]
    unloaded = sum(not point.group and bool(_FILE.fullmatch(point.name)) for point in failing)
    return tally(
        "tap",
        endings["passed"],
        endings["failed"] - unloaded,
        endings["skipped"],
        [": ".join(filter(None, (point.heading, point.name))) for point in failing],
        unloaded=unloaded,
        cut_short=bool(count(r"^ *Bail out!", text)) or not count(r"^1\.\.\d+", text),
    )


def _points(text: str) -> Iterator[Point]:
    heading, depth, in_details = "", 0, False
    for line in text.splitlines():
        if re.fullmatch(r" +(?:---|\.\.\.)", line):
            in_details = line.endswith("-")
        elif in_details and line[:1] in ("", " "):
            continue
        elif comment := re.match(r" *# (?:Subtest: )?(.+)", line):
            heading = comment[1]
        elif found := _POINT.match(line):
            indent, failed, name, skipped = found.groups()
            ending: Ending = "skipped" if skipped else "failed" if failed else "passed"
            group, in_details = len(indent) < depth, False
            yield Point(name, ending, group, "" if group or heading == name else heading)
            depth = len(indent)
