"""Finds the tests that a branch adds and that never ran. A command's exit code does not say."""

import html
import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from agents.code import runner_output
from agents.code.diffs import FileDiff
from agents.code.runners import tap
from agents.code.runners.report import Report
from agents.code.test_parsing import Case, belongs_to_tests, cases, keeps_tests_inline
from agents.interfaces.repository import CommandResult
from agents.ship import keep_going, totals
from agents.text import clipped, counted

NAMED = 3

_FIXTURE = re.compile(r"(?:\w+\.)?fixture\b")
_JUNIT = re.compile(r'<testcase classname="([^"]*)" name="([^"[]*)[^>]*>(<skipped)?')
_GO_VERBOSE = re.compile(r"^=== RUN ", re.M)
_GO = re.compile(r"^ *--- (PASS|FAIL|SKIP): (\S+)", re.M)

Run = Callable[[str], CommandResult]
Listing = Callable[[Case], list[bool]]
"""A function that says, for each time that a runner reported a test, whether it ran."""


def never_ran(
    diff: Sequence[FileDiff],
    runs: Mapping[str, CommandResult],
    on_base: Mapping[str, CommandResult],
    run: Run,
) -> list[str]:
    """Return a clause for each kind of fault.

    `runs` has each test command's result on the branch. It goes by names where the runner can give them, and
    otherwise by its totals here and on the base commit.
    """
    new, dropped = added_and_dropped(diff)
    if not new:
        return []
    tried = {line: _listing(line, ran, new, diff, run) for line, ran in runs.items()}
    listings = [listing for listing in tried.values() if listing]
    seen = {case: [ran for listing in listings for ran in listing(case)] for case in new}
    skipped = [case for case in new if seen[case] and not any(seen[case])]
    faults = [_clause(skipped, "skipped")] if skipped else []
    if not (unseen := [case for case in new if not seen[case]]):
        return faults
    if counting := [line for line, ran in runs.items() if not tried[line] and totals.report(ran).counted]:
        now, before = _sum(runs[line] for line in counting), _sum(on_base[line] for line in counting)
        gained = now.passed + now.failed - before.passed - before.failed + dropped
        if (missing := max(len(unseen) - gained, now.skipped - before.skipped - dropped)) > 0:
            some = f"{min(missing, len(unseen))} of {counted(len(unseen), 'new test')} ({_names(unseen)})"
            faults.append(f"by the runner's totals, {some} did not run")
    elif listings:
        faults.append(_clause(unseen, "never collected"))
    return faults


def added_and_dropped(diff: Sequence[FileDiff]) -> tuple[list[Case], int]:
    """Return the new tests, and how many old ones the branch deletes or marks to be skipped."""
    added: list[Case] = []
    dropped = 0
    for file in diff:
        if belongs_to_tests(file.path) or keeps_tests_inline(file.path):
            before, after = (_tests_in(file.path, text) for text in (file.before, file.after))
            added += [case for name, case in after.items() if name not in before]
            dropped += sum(name not in after or after[name].skips > old.skips for name, old in before.items())
    return added, dropped


def _tests_in(path: str, source: str | None) -> dict[str, Case]:
    """Return a file's tests, without what only has a test's name: a fixture, TestMain, or an example that Go
    just compiles.
    """
    return {
        name: case
        for name, case in (cases(path, source or "") or {}).items()
        if not (_FIXTURE.match(case.body) or name == "TestMain")
        if not (path.endswith(".go") and name.startswith("Example") and not case.asserts)
    }


def _listing(
    line: str, ran: CommandResult, new: Sequence[Case], diff: Sequence[FileDiff], run: Run
) -> Listing | None:
    """Return which tests a command ran, or None unless every runner of the command can name its tests.

    pytest runs the new ones again, and so does Go if it has not listed its tests.
    """
    told = totals.report(ran)
    runners = told.runners
    if (
        not runners
        or runners - {"pytest", "go", "node"}
        or ("node" in runners and runner_output.has_gap(ran.whole))
    ):
        return None
    output = runner_output.plain(ran.whole)
    verbose = "go" in runners and bool(_GO_VERBOSE.search(output)) and not runner_output.has_gap(output)
    python = [case for case in new if "pytest" in runners and case.path.endswith(".py")]
    go = [case for case in new if "go" in runners and not verbose and case.path.endswith(".go")]
    sources = {file.path: file.after or "" for file in diff}
    again = _run_again(line, python, go, sources, run) if python or go else ""
    # The command may set those options itself.
    if (python and "<testsuite" not in again) or (go and not re.search("^(?:PASS|FAIL)$", again, re.M)):
        return None
    points = tap.node_points(output) if "node" in runners else []

    def reports(case: Case) -> list[bool]:
        if case.path.endswith(".py"):
            return list(_in_junit(case, sources[case.path], again))
        if case.path.endswith(".go"):
            return [
                how != "SKIP"
                for how, name in _GO.findall(output if verbose else again)
                if case.name in name.split("/")
            ]
        return list(_in_node(case, points))

    return reports


def _run_again(
    line: str, python: Sequence[Case], go: Sequence[Case], sources: Mapping[str, str], run: Run
) -> str:
    """Run the new tests again.

    Return only the lines that name tests, as the whole output may be too long to keep.
    """
    chosen = " or ".join(sorted({case.short_name for case in python})) or "no_new_test"
    # A suite's methods are reached only through another function, so then all have to run.
    functions = all(f"func {case.name}(" in sources[case.path] for case in go)
    only = f" -run=^({'|'.join(case.name for case in go)})$" if functions else ""
    pytest = shlex.quote(f" --junitxml=/dev/stdout -k '{chosen}'")
    options = f'export PYTEST_ADDOPTS="$PYTEST_ADDOPTS"{pytest} GOFLAGS="$GOFLAGS"{shlex.quote(f" -v{only}")}'
    wanted = shlex.quote(r"<testsuite |<testcase [^>]*>(<skipped)?|--- (PASS|FAIL|SKIP): \S+|^(PASS|FAIL)$")
    return run(f"{options}\n(\n{keep_going.rewritten(line)}\n) 2>&1 | grep -aoE {wanted}").whole


def _in_junit(case: Case, source: str, report: str) -> Iterator[bool]:
    """Yield whether a test ran, for each time that a JUnit report names it.

    pytest names a module from its own root, which may lie below the repository's.
    """
    module = ["", *case.path.removesuffix(".py").split("/")]
    places = [".".join([*module, *name.split("::")]) for name in _inherited_as(case, source)]
    for owner, name, skipped in _JUNIT.findall(report):
        if any(place.endswith(html.unescape(f".{owner}.{name}")) for place in places):
            yield not skipped


def _inherited_as(case: Case, source: str) -> list[str]:
    """Return its own name, and its name in each subclass in the file, as a mixin's tests run only there."""
    owners = [case.name.rpartition("::")[0]]
    for name, bases in re.findall(r"(?m)^class (\w+)\(([^)]*)\)", source):
        owners += [name] if set(re.findall(r"\w+", bases)) & set(owners) else []
    return [case.name, *(f"{owner}::{case.short_name}" for owner in owners[1:])]


def _in_node(case: Case, points: Sequence[tap.Point]) -> Iterator[bool]:
    """Yield whether a test ran, for each time that Node's output names it.

    A title may be a template, and `cases` numbers the second of two that are alike.
    """
    title = _unescaped(re.sub(r" \(\d+\)$", "", case.short_name)).strip()
    pattern = ".*".join(map(re.escape, re.split(r"\$\{.*?\}", title)))
    for point in points:
        if re.fullmatch(rf"(?:.*::)?{pattern}(?: \(\d+\))?", _unescaped(point.name).strip()):
            yield point.ending != "skipped"


def _unescaped(title: str) -> str:
    return title.replace("\\", "")


def _sum(runs: Iterable[CommandResult]) -> Report:
    return sum(map(totals.report, runs), Report())


def _clause(tests: Sequence[Case], how: str) -> str:
    return (
        f"the new tests {_names(tests)} were {how}"
        if tests[1:]
        else f"the new test {_names(tests)} was {how}"
    )


def _names(tests: Sequence[Case]) -> str:
    more = f" and {len(tests) - NAMED} more" * (len(tests) > NAMED)
    return ", ".join(clipped(case.short_name, 60) for case in tests[:NAMED]) + more
