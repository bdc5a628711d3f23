"""Finds tests that cannot fail, or that a change weakens, with no model. It reports only what is certain."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from agents.code.diffs import FileDiff
from agents.code.listing import latest_text, named
from agents.code.test_parsing import Case, cases, is_test_file
from agents.code.weakening import ParsedTests, lost_tests
from agents.records.findings import Finding, Severity
from agents.repositories.repeated_findings import with_anchors
from agents.review.changes.python_test_flaws import Flaw, python_flaws
from agents.text import clipped
from agents.text.credentials import masked

MESSAGES: dict[Flaw, tuple[Severity, str]] = {
    "empty": ("blocker", "does nothing, so it always passes. Write it, or mark it as skipped."),
    "always true": ("blocker", "asserts only what is true whatever the code does. Assert on the result."),
    "swallowed": ("blocker", "catches the failure of its own assertions. Take them out of the `try`."),
    "unasserted": ("blocker", "writes down a check and never makes it. Add the `assert`, or the call."),
    "no assertion": ("nit", "asserts nothing, so it passes on any wrong result. Assert what should happen."),
}

_ONLY_HAS_TO_RUN = re.compile(
    r"smoke|crash|panic|raise|throw|error|exception|fail|compile|import|warn|race|leak|hang|deadlock|bench"
    r"|valid|accept|allow|ignore|tolera|no_?op|\bok\b|_ok|safe|succe|works|runs|\bcan\b|_can_",
    re.IGNORECASE,
)
_VALUE = r"[\w.]+|\"[^\"\n]*\"|'[^'\n]*'"
_TAUTOLOGY = re.compile(
    rf"\bexpect\(({_VALUE})\)\.to(?:Be|Equal|StrictEqual)\(\1\)|\bexpect\(true\)\.toBeTruthy\(\)"
    rf"|\b(?:assert|require)\.(?:\w*[eE]qual)\((?:t, )?({_VALUE}), \2\)"
    r"|\b(?:assert|require)(?:\.ok|\.True)?\((?:t, )?true\)"
)
_MAY_CHECK = re.compile(
    r"(?i)assert|expect|should|must|check|verify|(?:get|find)(?:All)?By|wait|\b(?:cy|done|t)\b"
)


def ineffective_tests(parsed: Sequence[ParsedTests]) -> list[Finding]:
    """Return a finding for each test that the change writes and that cannot fail.

    One that it only moves is not its doing.
    """
    files = [one for one in parsed if is_test_file(one.file.path)]
    old_bodies = cache(lambda: {case.body for one in files for case in (one.before or {}).values()})
    lost = {(loss.path, loss.name) for loss in lost_tests(parsed)}
    found = []
    for file, tests_before, tests_after in files:
        if not (flawed := _flawed(file.path, file.after or "", tests_after)):
            continue
        before = {case.name for case, _ in _flawed(file.path, file.before or "", tests_before)}
        for case, flaw in flawed:
            if case.name in before or (file.path, case.name) in lost:
                continue
            moved = case.acts and case.body in old_bodies()
            if not moved:
                severity, says = MESSAGES[flaw]
                text = f"{clipped(case.name)} {says}"
                found.append(_finding(file, case.line, severity, text, f"{flaw}: {case.name}"))
    return found


def weakened_tests(parsed: Sequence[ParsedTests]) -> list[Finding]:
    """Return one finding for each way in which a file's tests were lost."""
    names = defaultdict(list)
    for loss in lost_tests(parsed):
        names[loss.path, loss.how].append(loss.name)
    by_path, found = {one.file.path: one for one in parsed}, []
    for (path, how), lost in names.items():
        file, before, after = by_path[path]
        first = ((before if file.after is None else after) or {}).get(lost[0])
        # Deleting or skipping a test is often meant. Leaving one that only seems to check is not.
        severity: Severity = "blocker" if how in ("emptied", "no assertions left") else "nit"
        text = (
            f"{how.capitalize()}: {named([name or path for name in lost])}. Restore what should still hold."
        )
        found.append(_finding(file, first.line if first else 1, severity, text, f"{how}: {named(lost)}"))
    return found


def _finding(file: FileDiff, line: int, severity: Severity, text: str, rule: str) -> Finding:
    finding = Finding(
        by="tests", severity=severity, path=file.path, line=line, text=masked(text), grounds=(masked(rule),)
    )
    return with_anchors(finding, latest_text(file))


def _flawed(path: str, source: str, tests: dict[str, Case] | None) -> list[tuple[Case, Flaw]]:
    if not tests or all(case.can_fail for case in tests.values()):
        return []
    flaws = python_flaws(source) if path.endswith(".py") else _other_flaws(path, source, tests)
    return [
        (case, flaw)
        for case in tests.values()
        if (flaw := flaws.get(case.line)) and not case.skips
        if flaw != "no assertion" or not _ONLY_HAS_TO_RUN.search(case.name)
    ]


def _other_flaws(path: str, source: str, tests: dict[str, Case]) -> dict[int, Flaw]:
    """Return the flaws of Go and JavaScript tests, by each test's line."""
    bare = cases(path, _TAUTOLOGY.sub("x", source)) or {}
    own = set(re.findall(r"(?m)^\s*(?:func(?:tion)?|async function|const|let) (\w+)", source))
    flaws: dict[int, Flaw] = {}
    for name, case in tests.items():
        rest = bare.get(name, case)
        calls_own = own.intersection(re.findall(r"(?<![\w.])(\w+)\(", rest.body))
        if rest.asserts or calls_own or _MAY_CHECK.search(rest.body) or name.startswith(("Example", "Fuzz")):
            continue
        if _TAUTOLOGY.search(case.body):
            flaws[case.line] = "always true"
        elif not case.acts and (path.endswith(".go") or "{" in case.body):  # Else it names a function.
            flaws[case.line] = "empty"
        elif case.acts and name != "TestMain" and not _ONLY_HAS_TO_RUN.search(case.body):
            flaws[case.line] = "no assertion"
    return flaws
