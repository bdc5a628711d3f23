"""Says from a command's result how many tests ran, and which failed."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from agents.code import runner_output, runners
from agents.code.runners.report import Report
from agents.interfaces.repository import CommandResult

ENDING = 10
SHELL_COULD_NOT_START_IT = (126, 127)

_ANY_PASSED = re.compile(r"^ *ok \d+ |\b[1-9]\d* passed\b", re.M)
_GIVES_UP = re.compile(r"^(?:No tests found|No test files found|Error: no test specified)", re.M)
_NO_PROGRAM = re.compile(
    r"^\S+: (?:line )?(?:\d+: )?(\S+): (?:command )?not found$|^\S+: (?<!Error: )No module named (\S+)$", re.M
)


@lru_cache(4)
def report(ran: CommandResult) -> Report:
    return runners.read(ran.whole, dict(ran.report_files))


def tests_run(ran: CommandResult) -> int | None:
    """Return how many tests passed or failed, or None unless the runner has reported it."""
    told = report(ran)
    return (told.passed + told.failed if told.started else 0) if told.counted else None


def tests_passed(ran: CommandResult) -> int | None:
    """Return how many tests passed, or None unless the runner has reported it."""
    told = report(ran)
    return told.passed if told.counted else None


def failing_tests(ran: CommandResult) -> list[str]:
    """Return the names of the tests that failed, and of the files of tests that did not load."""
    return sorted(_numbered(report(ran).failures))


def failures(ran: CommandResult) -> frozenset[str]:
    """Return the names of the failing tests, and what compilers and linters complain of.

    A traceback or a test's log may look like a complaint, so those count only where no test has failed.
    """
    told = report(ran)
    tests_failed = len(told.failures) > told.unloaded or told.unnamed
    complaints = [] if tests_failed else runner_output.complaints(ran.whole, loosely=not told.runners)
    return _numbered([*told.failures, *complaints])


def names_every_failure(ran: CommandResult) -> bool:
    told = report(ran)
    return bool(failures(ran)) and not (told.unnamed if told.counted else runner_output.has_gap(ran.whole))


def started(ran: CommandResult) -> bool:
    """Return whether the output shows that any test got as far as its own code."""
    told = report(ran)
    return told.started if told.runners else bool(_ANY_PASSED.search(runner_output.plain(ran.output)))


def lacks_a_program(ran: CommandResult) -> bool:
    return bool(ran.code in SHELL_COULD_NOT_START_IT or missing_program(ran)) and not started(ran)


def missing_program(ran: CommandResult) -> str | None:
    found = _NO_PROGRAM.search(runner_output.plain(ran.output))
    return (found[1] or found[2]) if found else None


def tests_fail(ran: CommandResult) -> bool:
    """Return whether a test command failed. `pytest | tee log` exits with 0, whatever becomes of pytest.

    Only the last lines can deny an exit code of 0, as a test may itself print the failures of another run.
    """
    if ran.code or not (told := report(ran)).counted:
        return bool(ran.code) or lacks_a_program(ran)
    ending = runners.read("\n".join(ran.output.rstrip().splitlines()[-ENDING:]), {})
    return not (told.passed or found_no_tests(ran)) or bool(
        ending.failed or ending.failures or ending.unnamed
    )


def found_no_tests(ran: CommandResult) -> bool:
    """Return whether the command ended in good order with no test run, as when all are skipped."""
    text, told = runner_output.plain(ran.output), report(ran)
    gives_up = _GIVES_UP.search(text)
    if ran.stopped or (ran.code not in (0, 5) and not gives_up):
        return False
    if started(ran) or told.failed or told.failures or told.unnamed:
        return False
    # Very quiet, pytest says it by its exit code alone.
    return bool(told.runners or gives_up or (ran.code == 5 and not text.strip()))


def _numbered(names: Iterable[str]) -> frozenset[str]:
    """Return the names with their repeats told apart, as the same name once more is a new failure."""
    return frozenset(
        name if nth == 1 else f"{name} ({nth})"
        for name, times in Counter(names).items()
        for nth in range(1, times + 1)
    )
