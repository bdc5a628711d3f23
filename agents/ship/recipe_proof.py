"""Proves that a recipe runs a repository's own tests on its own code. No model has a say."""

from contextlib import suppress

from agents.code.diffs import Base, is_source
from agents.code.test_parsing import belongs_to_tests
from agents.interfaces.repository import BadPath, Repository
from agents.ship import totals
from agents.ship.base_report import BaseReport, check_base
from agents.text import clipped, counted
from agents.tools import Misuse

SCRIPTS = (".sh", ".bash")
"""These may be what starts the runner."""
NOT_OF_THE_CODE = (
    "The checks report as many passing tests when the repository's code is deleted, so they would not notice "
    "a change to it. They must run its own tests on the files in the checkout, not on an installed copy."
)


def proven(repository: Repository, base: Base) -> str:
    """Return what was seen on a fresh checkout, or raise Misuse with why that proves nothing."""
    report = check_base(repository, base, afresh=True)
    if report.verdict in ("could not run", "no tests"):
        raise Misuse(f"{report.cause}\n{report.output}".strip())
    if not report.tests_passed:
        raise Misuse(f"No test runner reported a passing test. Let it print its totals.\n{report.output}")
    if changed := sorted(set(report.changed).intersection(repository.files(base.commit))):
        raise Misuse(f"The checks changed files that git tracks: {clipped(', '.join(changed), 500)}.")
    if _passing_without_the_code(repository, base) >= report.tests_passed:
        raise Misuse(NOT_OF_THE_CODE)
    return _seen(report, base)


def _passing_without_the_code(repository: Repository, base: Base) -> int:
    """Return how many tests are said to pass once the source files are gone. `echo` can print any total."""
    sources = [
        path for path in repository.files(base.commit) if is_source(path) and not path.endswith(SCRIPTS)
    ]
    with repository.checkout(base, base.commit) as checkout:
        for path in [path for path in sources if not belongs_to_tests(path)] or sources:
            with suppress(BadPath):
                checkout.delete(path)
        results = [
            (one.kind, checkout.run(one.line)) for one in repository.checks(base) if one.kind != "lint"
        ]
    return sum(totals.tests_passed(ran) or 0 for kind, ran in results if kind == "test")


def _seen(report: BaseReport, base: Base) -> str:
    ran = f"On a fresh checkout of {base.commit[:7]}, {counted(report.tests_run or 0, 'test')} ran"
    if report.verdict == "passed":
        return f"{ran} and passed."
    return f"{ran} and {report.tests_passed} passed. {clipped(report.cause, 400)}"
