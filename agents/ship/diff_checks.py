"""Checks a branch's diff for what a person must see before it is pushed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from agents.base import Failure
from agents.code.diffs import FileDiff
from agents.code.test_parsing import belongs_to_tests, keeps_tests_inline, with_tests_of
from agents.code.weakening import adds_tests, changes_configuration, lost_tests, parse_tests
from agents.interfaces.repository import BadPath, Checkout, CommandResult
from agents.records.plan import Plan
from agents.repositories.branch import Branch
from agents.ship import totals
from agents.ship.base_report import BaseReport, check_base
from agents.ship.check_runner import run_suite
from agents.text import clipped
from agents.text.credentials import masked, secrets_in


@dataclass(frozen=True)
class DiffCheck:
    title: str
    found: tuple[str, ...] = ()
    """What needs a person's click."""
    excused: tuple[str, ...] = ()
    """What would need a click, had the approved plan not named it."""
    clean: str = "none"

    def line(self, limit: int) -> str:
        parts = [_listed(self.found, limit)] if self.found else []
        if self.excused:
            parts.append(f"as planned, {_listed(self.excused, limit // 2)}")
        return masked(f"{self.title}: {'; '.join(parts) or self.clean}.")


def check_diff(branch: Branch, diff: Sequence[FileDiff]) -> list[DiffCheck]:
    # A push also publishes what a later commit took out.
    plan, history, expected = branch.plan, list(branch.commit_diffs()), branch.expected_paths
    configured = set(plan.paths) - set(plan.keeps_configuration)
    return [
        _split_by_plan(
            "Tests deleted, skipped or emptied",
            (
                (str(loss), any(map(loss.is_called, plan.drops_tests)))
                for loss in lost_tests(parse_tests(diff))
            ),
        ),
        _split_by_plan(
            "Changes to test or CI configuration",
            ((file.path, file.path in configured) for file in diff if changes_configuration(file)),
        ),
        _new_tests(branch, diff),
        DiffCheck("Files outside the plan", tuple(file.path for file in diff if file.path not in expected)),
        _split_by_plan(
            "Symlinks and binaries",
            ((f"{f.path} ({f.special})", False) for f in history if f.special and f.after is not None),
        ),
        _secrets(branch, history),
    ]


def _secrets(branch: Branch, history: Sequence[FileDiff]) -> DiffCheck:
    texts = [(file.path, file.before or "", file.after or "") for file in history]
    texts += [("a commit message", "", change.message) for change in branch.changes]
    planned = _wording(branch.plan)
    return _split_by_plan(
        "Secrets",
        (
            (f"{kind} in {place}", secret in planned)
            for place, before, after in texts
            for secret, kind in secrets_in(after).items()
            if secret not in before
        ),
    )


def _wording(plan: Plan) -> str:
    steps = [step for task in plan.tasks for step in task.steps]
    parts = [part for step in steps for part in (step.text, step.code, step.command, step.output)]
    return "\n".join([plan.goal, plan.architecture, plan.stack, *parts])


def _new_tests(branch: Branch, diff: Sequence[FileDiff]) -> DiffCheck:
    title, base = "New tests", branch.base
    if not adds_tests(parse_tests(diff)):
        return DiffCheck(title)
    if branch.plan.tests_pass_before:
        return DiffCheck(title, excused=("they need not fail on the base commit",))
    tests = [file for file in diff if belongs_to_tests(file.path)]
    if any(file.special and file.after is not None for file in tests):
        return DiffCheck(title, ("not tried on the base commit, as they come with a binary or a symlink",))
    before = check_base(branch.repository, base)
    if before.verdict == "could not run":
        return DiffCheck(title, ("they could not be tried on the base commit, where the tests do not run",))
    with branch.repository.checkout(base, base.commit) as checkout:
        try:
            for file in sorted(tests, key=lambda file: file.after is not None):
                if file.after is None:
                    checkout.delete(file.path)
                else:
                    checkout.write(file.path, file.after)
            for file in diff:
                if keeps_tests_inline(file.path) and file.before and file.after:
                    checkout.write(file.path, with_tests_of(file.after, file.before))
        except BadPath as error:
            raise Failure(f"The new tests could not be tried on the base commit. {error}") from None
        ran_any = False
        for ran in _runs_of_new_tests(branch, checkout):
            if _fails_anew(ran, before):
                return DiffCheck(title, clean="the base commit fails them, as it should")
            ran_any |= not totals.found_no_tests(ran)
    if not ran_any:
        return DiffCheck(title, ("no test command runs them",))
    return DiffCheck(
        title, ("they do not fail on the base commit, so they do not show that the change works",)
    )


def _runs_of_new_tests(branch: Branch, checkout: Checkout) -> Iterator[CommandResult]:
    """Run the commands that the plan expects to fail, and then the whole suite, for as long as is needed.

    A plan's own command counts only if it names a failing test, as it may fail whatever the tests say.
    """
    steps = (step for task in branch.plan.tasks for step in task.steps)
    planned = [step.command for step in steps if step.expect == "fail"]
    suites = [command.line for command in branch.repository.checks(branch.base) if command.kind == "test"]
    for line in dict.fromkeys([*planned, *suites]):
        if line in suites:
            yield run_suite(checkout, line, "the base commit with the branch's tests")
        elif totals.failing_tests(ran := checkout.run(line)):
            yield ran


def _fails_anew(ran: CommandResult, before: BaseReport) -> bool:
    """Return whether tests fail that did not on the base commit without the branch's tests."""
    if totals.found_no_tests(ran) or totals.lacks_a_program(ran) or not totals.tests_fail(ran):
        return False
    if failing := set(map(masked, totals.failing_tests(ran))):
        return not failing <= set(before.failing)
    return all(one.verdict != "failed" for one in before.outcomes if one.command.kind == "test")


def _split_by_plan(title: str, items: Iterable[tuple[str, bool]]) -> DiffCheck:
    """Build a check from its items, each of which comes with whether the plan named it."""
    unique = dict.fromkeys(items)
    found = tuple(text for text, planned in unique if not planned)
    return DiffCheck(title, found, tuple(text for text, planned in unique if planned))


def _listed(items: Sequence[str], limit: int) -> str:
    shown = [clipped(items[0], limit)]
    for item in items[1:]:
        if len(", ".join([*shown, item])) > limit:
            return f"{', '.join(shown)} and {len(items) - len(shown)} more"
        shown.append(item)
    return ", ".join(shown)
