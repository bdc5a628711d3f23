"""Reads the reports of pytest, and of unittest and Django's runner."""

import json
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from agents.code.runners.report import Report, count, numbers, tally

REPORT_FILES = (".pytest_cache/v/cache/nodeids", ".pytest_cache/v/cache/lastfailed")

_TOTALS = re.compile(
    r"^[= ]*(\d+ (?:x?passed|x?failed|skipped|deselected|warnings?|errors?)(?:, \d+ [a-z ]+)*|no tests ran)"
    r" in [\d.]+(?:s| seconds)\b",
    re.M,
)
_BEGINS = re.compile(r"=+ (test session starts|FAILURES|ERRORS|PASSES) =")
_PROGRESS = re.compile(r"^([.sxXFE]+) +\[ *\d+%\]$", re.M)
_PROGRESS_WORDS = {
    ".": "passed",
    "X": "xpassed",
    "F": "failed",
    "E": "errors",
    "s": "skipped",
    "x": "xfailed",
}
_FAILURE = re.compile(
    r"^(?:FAILED|ERROR|SUBFAIL.*?) ([^\s\[:(]+(?:::[^\s\[]+(?:\[.*?\])?)?)(?: - .*)?$", re.M
)
_CUT_SHORT = re.compile(r"^!+ .*(?:stopping after|Interrupted|KeyboardInterrupt|Exit: )", re.M)

_RAN = re.compile(r"^Ran (\d+) tests? in .*\n\s*(?:OK|FAILED|NO TESTS RAN)(.*)", re.M)
_CASE = re.compile(r"^(?:FAIL|ERROR|UNEXPECTED SUCCESS): ([\w.]+ \([\w.]+\))(.*)$", re.M)
_ASSERTED = re.compile(r"AssertionError|^E +(?:assert|Failed:) | - (?:assert|Failed:) |\(failures=", re.M)


def pytest(text: str, files: Mapping[str, str]) -> Report | None:
    own = _without_nested_runs(text)
    if totals := _TOTALS.findall(own):
        told = numbers(" ".join(totals))
    elif marks := "".join(_PROGRESS.findall(own)):  # With -qq, these are all that it counts with.
        told = Counter(_PROGRESS_WORDS[mark] for mark in marks)
    else:
        return None
    errors = told["error"] + told["errors"]
    names = _FAILURE.findall(own)
    if len(names) < told["failed"] + errors:
        names = _cached(files, "lastfailed") or names
    nodes = {node.partition("[")[0] for node in _cached(files, "nodeids")}
    report = tally(
        "pytest",
        told["passed"] + told["xpassed"],
        told["failed"],
        told["skipped"] + told["xfailed"],
        names,
        unloaded=sum("::" not in name for name in names),
        cut_short=bool(_CUT_SHORT.search(own)) or not (totals or "[100%]" in own),
        listed=[node.rpartition("::")[2].rpartition(".")[2] for node in sorted(nodes) if node[-3:] != ".py"],
    )
    return replace(report, started=_started(report, text), unnamed=len(names) < report.failed + errors)


def unittest(text: str) -> Report | None:
    if not (runs := _RAN.findall(_without_nested_runs(text))):
        return None
    told: Counter[str] = Counter()
    for word, number in re.findall(r"(\w[a-z ]*)=(\d+)", " ".join(ending for _, ending in runs)):
        told[word] += int(number)
    cases = _CASE.findall(text)
    # A module that does not load is counted as a test, and a class whose set-up fails is not.
    modules = sum("(unittest.loader." in name for name, _ in cases)
    classes = sum(name.startswith(("setUpClass ", "setUpModule ")) for name, _ in cases)
    reported = told["failures"] + told["errors"] + told["unexpected successes"]
    # Each failing subtest is reported, though its test is counted once.
    repeats = len(cases) - len({name for name, _ in cases})
    ran = sum(int(number) for number, _ in runs) - modules
    failed = min(max(reported - modules - classes - repeats, 0), ran)
    skipped = told["skipped"] + told["expected failures"]
    names = ["".join(case) for case in cases]
    report = tally(
        "unittest", max(ran - failed - skipped, 0), failed, skipped, names, unloaded=modules + classes
    )
    return replace(report, started=_started(report, text), unnamed=len(names) < reported)


def _started(report: Report, text: str) -> bool:
    """Return whether a test ran. One also fails when its set-up raises, as all do without a database."""
    return report.passed > 0 or (report.failed > 0 and bool(_ASSERTED.search(text)))


def _without_nested_runs(text: str) -> str:
    """Return the output without the runs of pytest that a test makes, and pytest shows with its failure."""
    if not count(r"^-+ Captured ", text):
        return text
    kept, depth = [], 0
    for line in text.splitlines():
        if begins := _BEGINS.match(line):
            depth = depth + 1 if begins[1] == "test session starts" else max(depth, 1)
        if depth <= 1:
            kept.append(line)
        if depth and _TOTALS.match(line):
            depth -= 1
    return "\n".join(kept)


def _cached(files: Mapping[str, str], name: str) -> list[str]:
    """Return the tests that pytest has noted in these files of its cache."""
    try:
        return [str(node) for path in files if path.endswith(f"/{name}") for node in json.loads(files[path])]
    except (ValueError, TypeError):
        return []
