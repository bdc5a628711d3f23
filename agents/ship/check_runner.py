"""Runs a repository's checks on one commit, and opens a checkout only for a result that is not remembered."""

import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from agents.code.diffs import Base
from agents.interfaces.repository import Checkout, Command, CommandResult, Repository, Results
from agents.ship import totals

log = logging.getLogger(__name__)

SHELL_COULD_NOT_START_IT = (126, 127)
KILLED = (129, 130, 137, 143)


class CheckRunner:
    def __init__(
        self,
        commands: list[Command],
        results: Results,
        checkout: Callable[[], Checkout],
        name: str,
        *,
        afresh: bool,
    ) -> None:
        self.commands = commands
        self._results, self._checkout, self._name, self._afresh = results, checkout, name, afresh
        self._known: dict[str, CommandResult] = {}
        self._ran_here: set[str] = set()

    def run(self, line: str) -> CommandResult:
        """Return a command's result, and remember it unless it was interrupted."""
        if line not in self._known:
            with self._results.locked():
                self._known[line] = (None if self._afresh else self._results.get(line)) or self._renew(line)
        return self._known[line]

    def changed(self) -> list[str]:
        """Return the files that its commands have changed or added. A remembered result changes none."""
        return self._checkout().changed() if self._ran_here else []

    def _renew(self, line: str) -> CommandResult:
        self._results.drop(line)
        for earlier in self.commands:
            # A remembered build has left nothing in this checkout.
            known = self._known.get(earlier.line)
            if (
                known
                and earlier.kind != "lint"
                and earlier.line not in self._ran_here
                and not totals.started(known.output)
            ):
                self._execute(earlier.line)
        ran = self._execute(line)
        if not (ran.stopped or ran.code in KILLED):
            self._results.put(line, ran)
        return ran

    def _execute(self, line: str) -> CommandResult:
        checkout = self._checkout()
        if Command("test", line) in self.commands:
            log.info("Running the whole suite on %s.", self._name)
        self._ran_here.add(line)
        return checkout.run(line)


@contextmanager
def check_runner(repository: Repository, base: Base, *, afresh: bool = False) -> Iterator[CheckRunner]:
    with ExitStack() as stack:
        checkout = cache(lambda: stack.enter_context(repository.checkout(base, base.commit)))
        results = repository.results(base, base.commit)
        name = f"the base commit {base.commit[:7]}"
        yield CheckRunner(repository.checks(base), results, checkout, name, afresh=afresh)
