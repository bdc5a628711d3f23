"""Reads from a test runner's output how many tests ran, and whether any were kept from starting."""

import re
from dataclasses import dataclass

from agents.code.runner_output import failures, plain
from agents.interfaces.repository import CommandResult

ENDING = 10

_PYTEST = re.compile(
    r"^[= ]*(\d+ (?:x?passed|x?failed|skipped|deselected|warnings?|errors?)(?:, \d+ [a-z ]+)*|no tests ran)"
    r" in [\d.]+s\b",
    re.M,
)
_UNITTEST = re.compile(r"^Ran (\d+) tests? in .*\n\s*(?:OK|FAILED|NO TESTS RAN)(.*)", re.M)
# Jest and Vitest, Mocha, then Node's own runner and tape.
_COUNT_FIRST = re.compile(
    r"^ *Tests:? +(\d+ (?:passed|failed|skipped|todo|total)\b.*)$|^ +(\d+ (?:passing|failing|pending))\b",
    re.M,
)
_COUNT_LAST = re.compile(r"^[#ℹ] (pass|fail|cancelled|skipped|todo) +(\d+)$", re.M)
_GO_RAN = re.compile(r"^ok +\t(?!.*\[no tests to run\])|^\s*--- FAIL: ", re.M)
_WORDS = (
    ("pass", "passed", "passing", "xpassed"),
    ("fail", "failed", "failing", "failures", "cancelled"),
    ("skipped", "pending", "todo", "xfailed", "expected failures"),
)
_ANY_PASSED = re.compile(r"^ *ok \d+ |\b[1-9]\d* passed\b", re.M)
_ENDINGS = {
    "pytest": _PYTEST,
    "unittest": _UNITTEST,
    "go": re.compile(r"^(?:ok +|FAIL|\? +)\t", re.M),
    "node": re.compile(r"^[#ℹ] suites \d+$", re.M),
    "another for JavaScript": _COUNT_FIRST,
}

_GIVES_UP = re.compile(r"^(?:No tests found|No test files found|Error: no test specified)", re.M)
_NO_TESTS = re.compile(rf"\[no test files\]|\[no tests to run\]|{_GIVES_UP.pattern}", re.M)
_UNSTARTED = re.compile(
    r"^ERROR: (?:\S+ \(unittest\.loader\.|setUp(?:Class|Module) )"
    r"|^FAIL\t\S+ \[(?:build|setup) failed\]"
    r"|^ *(?:not ok \d+ -|✖) \S+\.[cm]?[jt]sx?(?: \([\d.]+ms\))?$"
    r"|^ +● Test suite failed to run|^ FAIL +\S+ \[ |^ +\d+\) \"before (?:all|each)\" hook",
    re.M,
)
_CUT_SHORT = re.compile(r"^!+ .*(?:stopping after|Interrupted|KeyboardInterrupt|Exit: )|^panic: ", re.M)
_ASSERTED = re.compile(r"AssertionError|^E +(?:assert|Failed:) | - (?:assert|Failed:) |\(failures=", re.M)


@dataclass(frozen=True)
class Totals:
    passed: int
    failed: int
    skipped: int


def totals(output: str) -> Totals | None:
    """Return the totals that a known runner printed, if any. Go prints none."""
    text = plain(output)
    lines = [*_PYTEST.findall(text), *map("".join, _COUNT_FIRST.findall(text))]
    told = re.findall(r"(\d+) ([a-z]+)", " ".join(lines))
    told += [(number, word) for word, number in _COUNT_LAST.findall(text)]
    for ran, ending in _UNITTEST.findall(text):
        others = [(number, word) for word, number in re.findall(r"(\w[a-z ]*)=(\d+)", ending)]
        told += [(max(int(ran) - sum(int(number) for number, _ in others), 0), "passed")]
        # An error of unittest's is in the test itself, and one of pytest's is not.
        told += [(number, "failed" if word == "errors" else word) for number, word in others]
    if not (lines or told):
        return None
    return Totals(*(sum(int(number) for number, word in told if word in words) for words in _WORDS))


def tests_run(ran: CommandResult) -> int | None:
    """Return how many tests passed or failed, or None unless the runner has reported it."""
    if not (counted := totals(ran.output)):
        return None
    return counted.passed + counted.failed if started(ran.output) else 0


def tests_passed(ran: CommandResult) -> int | None:
    """Return how many tests passed, or None unless the runner has reported it."""
    counted = totals(ran.output)
    return counted.passed if counted else None


def failing_tests(ran: CommandResult) -> list[str]:
    """Return the names of the tests that failed, and of the files of tests that did not load."""
    return sorted(failures(ran.output))


def started(output: str) -> bool:
    """Return whether the output shows that any test got as far as its own code."""
    text = plain(output)
    if not (counted := totals(text)):
        return bool(_GO_RAN.search(text) or _ANY_PASSED.search(text))
    if counted.passed or not counted.failed:
        return counted.passed > 0
    # Python's runners count a test as failed when its set-up raises, as all do without a database.
    if _PYTEST.search(text) or _UNITTEST.search(text):
        return bool(_ASSERTED.search(text))
    return counted.failed > len(_UNSTARTED.findall(text))


def incomplete(output: str) -> bool:
    """Return whether some tests could not be loaded or set up, or the run ended before their turn."""
    text = plain(output)
    errors = any(re.search(r"\d error", line) for line in _PYTEST.findall(text))
    return errors or bool(_UNSTARTED.search(text)) or cut_short(text)


def cut_short(output: str) -> bool:
    return bool(_CUT_SHORT.search(plain(output)))


def ends_in_failure(output: str) -> bool:
    """Return whether the last lines report a failure.

    Only those count, as a test may itself print the failures of another run.
    """
    ending = "\n".join(plain(output).rstrip().splitlines()[-ENDING:])
    last = _PYTEST.findall(ending)[-1:]
    counted = totals(ending)
    return bool(re.search(r"\d (?:failed|error)", last[0]) if last else counted and counted.failed)


def found_no_tests(ran: CommandResult) -> bool:
    """Return whether the command ended in good order with no test run, as when all are skipped."""
    text = plain(ran.output)
    if ran.stopped or (ran.code not in (0, 5) and not _GIVES_UP.search(text)):
        return False
    counted = totals(text)
    if _GO_RAN.search(text) or started(text) or (counted and counted.failed):
        return False
    # Very quiet, pytest says it by its exit code alone.
    return bool(counted or _NO_TESTS.search(text) or (ran.code == 5 and not text.strip()))


def runners(output: str) -> set[str]:
    text = plain(output)
    return {name for name, ending in _ENDINGS.items() if ending.search(text)}
