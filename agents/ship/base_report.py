"""Runs set-up and the base commit's checks, to learn whether a repository can be worked on."""

import re
from dataclasses import dataclass, replace

from agents.base import Failure, Stopped, Unavailable, Unworkable
from agents.code import runner_output
from agents.code.diffs import Base
from agents.interfaces.repository import Command, CommandResult, Repository
from agents.records.base_check import Verdict
from agents.ship import keep_going, totals
from agents.ship.check_runner import CheckRunner
from agents.ship.comparison import listed
from agents.text import clipped
from agents.text.credentials import masked

OUTPUT = 6000

_SERVICES = {
    service: rf"\b{port}\b.{{0,120}}(?i:refused)|(?i:refused).{{0,120}}\b{port}\b"
    for service, port in (("postgresql", 5432), ("redis", 6379))
}
_LACKS = {
    "It tried to use the network, which checks don't have.": (
        r"(?i)failure in name resolution|EAI_AGAIN|Could not resolve host|Network is unreachable"
    ),
    "Some tests did not run, as they need a browser that the sandbox lacks.": (
        r"(?i)browserType\.launch: Executable doesn't exist|Could not find Chrome"
    ),
}
_ERROR = re.compile(
    r"^(?:E +)?((?:[\w.]*(?:Error|Exception|ImproperlyConfigured)|error(?:\[\w+\])?): .+)", re.M
)
_ROOT_CAUSE = re.compile(r"^Caused by: (\S.+)", re.M)
_RAISE_LIMITS = "Unless it hangs, raise `[limits]` in countersign.toml."
_SET_CHECKS = "Set the repository's `checks` in countersign.toml to the command that runs its tests."
_SET_EITHER = "Set the repository's `setup`, `checks` or `env` in countersign.toml."


@dataclass(frozen=True)
class BaseOutcome:
    """How one check went on the base commit."""

    command: Command
    verdict: Verdict
    cause: str = ""
    """Unless it passed: why not, and what to configure."""
    tests_run: int | None = None
    failing: tuple[str, ...] = ()
    output: str = ""
    """Unless it passed: the part of its output that shows why not."""
    tests_passed: int | None = None


@dataclass(frozen=True)
class BaseReport:
    """How set-up and the checks went on the base commit. Its texts are masked."""

    setup: tuple[str, ...]
    """Set-up's commands."""
    outcomes: tuple[BaseOutcome, ...] = ()
    setup_failure: str = ""
    """Why set-up failed, and what to configure. There are then no outcomes."""
    unworkable: bool = False
    """Whether set-up failed for what this machine lacks, which no other commands would mend."""
    changed: tuple[str, ...] = ()
    """The files that the checks changed or added, if they were run `afresh`."""

    @property
    def verdict(self) -> Verdict:
        """The verdict. Only set-up or a test command can make it "could not run".

        A guessed linter has no say, as the repository's own CI may pass without it.
        """
        tests = {one.verdict for one in self._tests}
        if self.setup_failure or "could not run" in tests:
            return "could not run"
        if tests <= {"no tests"}:
            return "no tests"
        verdicts = {one.verdict for one in self.outcomes if not one.command.guessed}
        return "passed" if verdicts <= {"passed", "no tests"} else "failed"

    @property
    def cause(self) -> str:
        """What kept it from passing, and what to configure. Empty if it passed."""
        if self.setup_failure or self.verdict == "passed":
            return self.setup_failure
        absent = [] if self._tests else [f"No test command was found. {_SET_CHECKS}"]
        return " ".join([*absent, *(one.cause for one in self._worst_first if one.cause)])

    @property
    def output(self) -> str:
        """The telling part of what the check that decided the verdict printed."""
        return next((one.output for one in self._worst_first if one.output), "")

    @property
    def tests_run(self) -> int | None:
        """How many tests passed or failed, by the runners' own reports. None if there is no report."""
        return _sum([one.tests_run for one in self._tests])

    @property
    def tests_passed(self) -> int | None:
        return _sum([one.tests_passed for one in self._tests])

    @property
    def failing(self) -> tuple[str, ...]:
        """The names of the tests that fail."""
        return tuple(name for one in self._tests for name in one.failing)

    @property
    def _tests(self) -> list[BaseOutcome]:
        return [one for one in self.outcomes if one.command.kind == "test"]

    @property
    def _worst_first(self) -> list[BaseOutcome]:
        return sorted(
            self.outcomes, key=lambda one: (one.command.kind != "test", one.verdict != self.verdict)
        )


def check_base(repository: Repository, base: Base, *, afresh: bool = False) -> BaseReport:
    """Run set-up and every check, unless their results are remembered. `afresh` runs them anyway."""
    setup: tuple[str, ...] = ()
    try:
        setup = tuple(map(masked, repository.setup(base)))
        with CheckRunner.of_base(repository, base, afresh=afresh) as runner:
            outcomes = tuple(_outcome(one, runner.run(runner.thorough(one))) for one in runner.commands)
            return BaseReport(setup, outcomes, changed=tuple(runner.changed() if afresh else ()))
    except (Unavailable, Stopped):
        raise
    except Failure as failure:
        return BaseReport(setup, setup_failure=str(failure), unworkable=isinstance(failure, Unworkable))


def _sum(counts: list[int | None]) -> int | None:
    known = [count for count in counts if count is not None]
    return sum(known) if known else None


def _outcome(command: Command, ran: CommandResult) -> BaseOutcome:
    tests = command.kind == "test"
    failing = tuple(map(masked, totals.failing_tests(ran))) if tests else ()
    verdict, says = _judge_tests(ran, failing) if tests else _judge_other(ran)
    shown = replace(command, line=masked(command.line))
    count, passed = (totals.tests_run(ran), totals.tests_passed(ran)) if tests else (None, None)
    if verdict == "passed":
        return BaseOutcome(shown, verdict, tests_run=count, tests_passed=passed)
    cause = f"`{clipped(shown.line, 120)}` {says}"
    return BaseOutcome(
        shown, verdict, cause, count, failing, runner_output.excerpt(ran.output, room=OUTPUT), passed
    )


def _judge_other(ran: CommandResult) -> tuple[Verdict, str]:
    if ran.stopped:
        return "could not run", f"was stopped, as {ran.stopped}. {_RAISE_LIMITS}"
    if not ran.code:
        return "passed", ""
    if totals.lacks_a_program(ran):
        return "could not run", _missing_program(ran)
    return "failed", f"ended with exit code {ran.code}."


def _judge_tests(ran: CommandResult, failing: tuple[str, ...]) -> tuple[Verdict, str]:
    if totals.found_no_tests(ran):
        return "no tests", f"ran no tests. {_SET_CHECKS}"
    if ran.stopped:
        return _judge_other(ran)
    told, text = totals.report(ran), runner_output.plain(ran.whole)
    if not totals.tests_fail(ran):
        return "passed", ""
    if totals.lacks_a_program(ran):
        return "could not run", _missing_program(ran)
    for service, refusal in _SERVICES.items():
        if re.search(refusal, text):
            return (
                "could not run",
                f'needs a server. Add "{service}" to the repository\'s `services` in countersign.toml.',
            )
    found = _ROOT_CAUSE.search(text) or _ERROR.search(text)
    error = f" It says: {clipped(masked(found[1]), 200).rstrip('.')}." if found else ""
    if not totals.started(ran):
        return "could not run", f"fails with no sign that any test ran.{error} {_SET_EITHER}"
    if told.unloaded > told.passed + told.failed:
        return "could not run", f"can't load most of its tests.{error} {_SET_EITHER}"
    if not failing and (lacking := next(filter(totals.lacks_a_program, keep_going.parts(ran)), None)):
        return "failed", _missing_program(lacking)
    says = f"failed on {listed(list(failing))}." if failing else f"ended with exit code {ran.code}."
    return "failed", " ".join([says, *(lack for lack, sign in _LACKS.items() if re.search(sign, text))])


def _missing_program(ran: CommandResult) -> str:
    program = totals.missing_program(ran)
    named = f"`{clipped(masked(program), 80)}`" if program else "a program"
    return (
        f"needs {named}, which is missing. Install it with "
        "the repository's `setup` in countersign.toml, or name its folder in `[sandbox] toolchains`."
    )
