"""Runs a repository's checks on one commit, and opens a checkout only for a result that is not remembered."""

import logging
import re
import shlex
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from functools import cached_property, partial
from typing import Self

from agents.code.diffs import Base
from agents.code.runners import REPORT_FILES
from agents.interfaces.repository import Checkout, Command, CommandResult, Repository
from agents.repositories.branch import Branch
from agents.ship import keep_going, totals

log = logging.getLogger(__name__)

KILLED = (129, 130, 137, 143)
"""The exit codes of a command that a signal ended."""

_PATTERNS = shlex.join([*(f":(glob)**/{one}" for one in REPORT_FILES), ":(exclude,glob)**/node_modules/**"])
# They are removed, so that they can't pass for the next command's.
_TAKE_REPORT_FILES = (
    f"git ls-files -z --others -- {_PATTERNS} | while IFS= read -rd '' file; "
    """do printf '\\0%s\\0' "$file"; cat "./$file"; rm "./$file"; done 2>/dev/null"""
)


class CheckRunner(ExitStack):
    """Runs commands on one commit, each once at most. Leaving its block closes the checkout."""

    def __init__(
        self, repository: Repository, base: Base, commit: str, dependencies_of: str | None, afresh: bool
    ) -> None:
        super().__init__()
        self.commands = repository.checks(base)
        self._name = f"the {'base commit' if commit == base.commit else 'branch at'} {commit[:7]}"
        self._open: Callable[[], AbstractContextManager[Checkout]] = partial(
            repository.checkout, base, commit, dependencies_of=dependencies_of
        )
        self._results = repository.results(base, commit, dependencies_of=dependencies_of)
        self._afresh, self._on_base = afresh, commit == base.commit
        self._known: dict[str, CommandResult] = {}
        self._builds: list[str] = []
        """The remembered commands that may have built something, which the checkout then lacks."""

    @classmethod
    def of_base(cls, repository: Repository, base: Base, *, afresh: bool = False) -> Self:
        return cls(repository, base, base.commit, None, afresh)

    @classmethod
    def of_branch(cls, branch: Branch, *, afresh: bool = False) -> Self:
        return cls(branch.repository, branch.base, branch.head, branch.head, afresh)

    def run(self, command: Command) -> CommandResult:
        """Return a check's result. The base commit's is remembered at once, and a branch's by `remember`."""
        return self._result(command.line, command.kind)

    def run_some_tests(self, line: str) -> CommandResult:
        """Return the result of a line that runs a few of the tests, and remember it."""
        ran = self._result(line, None)
        self.remember(line)
        return ran

    def thorough(self, command: Command) -> Command:
        """Return a check in the form that gets furthest here: as it is, or going on past its failures."""
        ran = self.run(command)
        failed = totals.tests_fail(ran) if command.kind == "test" else ran.code
        if ran.stopped or not (failed and keep_going.is_needed(command.line, ran)):
            return command
        further = self.run(going_on := replace(command, line=keep_going.rewritten(command.line)))
        # Rewriting may have broken a line that is more than a list of commands.
        worse = (
            totals.started(further) < totals.started(ran)
            or totals.report(further).total < totals.report(ran).total
        )
        return command if further.stopped or worse else going_on

    def remember(self, line: str) -> None:
        ran = self._known[line]
        if not (ran.stopped or ran.code in KILLED):
            self._results.put(line, ran)

    def forget(self, line: str) -> None:
        self._results.drop(line)

    def changed(self) -> list[str]:
        """Return the files that its commands have changed or added. A remembered result changes none."""
        return self._checkout.changed() if "_checkout" in vars(self) else []

    @cached_property
    def _checkout(self) -> Checkout:
        return self.enter_context(self._open())

    def _result(self, line: str, kind: str | None) -> CommandResult:
        if line in self._known:
            return self._known[line]
        with self._results.locked():
            if not self._afresh and (ran := self._results.get(line)):
                self._known[line] = ran
                if kind == "build" or (kind == "test" and not totals.report(ran).runners):
                    self._builds.append(line)
                return ran
            self.forget(line)
            while self._builds:
                self._checkout.run(self._builds.pop(0))
            ran = run_suite(self._checkout, line, self._name) if kind == "test" else self._checkout.run(line)
            self._known[line] = keep_going.as_chained(ran)
            if self._on_base:
                self.remember(line)
        return self._known[line]


def run_suite(checkout: Checkout, line: str, where: str) -> CommandResult:
    """Run one of the repository's test commands, and add the report files that it leaves."""
    log.info("Running the whole suite on %s.", where)
    ran = checkout.run(line)
    if totals.report(ran).runners & {"pytest", "java"} or re.search(r"mvn|gradle", line + ran.output):
        _, *files = checkout.run(_TAKE_REPORT_FILES).whole.split("\0")
        return replace(ran, report_files=tuple(zip(files[::2], files[1::2], strict=False)))
    return ran
