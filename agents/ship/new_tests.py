"""Finds the tests that a branch adds and that never ran. A command's exit code does not say."""

import html
import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from agents.code import runner_output
from agents.code.diffs import FileDiff
from agents.code.test_parsing import Case, belongs_to_tests, cases
from agents.interfaces.repository import Checkout, CommandResult
from agents.ship import totals
from agents.text import clipped, counted

NAMED = 3

_FIXTURE = re.compile(r"(?:\w+\.)?fixture\b")
_JUNIT = re.compile(r'<testcase classname="([^"]*)" name="([^"[]*)[^>]*>(<skipped)?')
_GO = re.compile(r"^ *--- (PASS|FAIL|SKIP): (\S+)", re.M)
_NODE_TAP = re.compile(r"^ *(?:not )?ok \d+ - (.*?)( # (?:SKIP|TODO).*)?$", re.M)
_NODE_SPEC = re.compile(r"^ *[✔✖﹣⚠] (.*) \([\d.]+ms\)( # .*)?$", re.M)

Listing = Callable[[Case], list[bool]]
"""A function that says, for each time that a runner reported a test, whether it ran."""


def never_ran(
    diff: Sequence[FileDiff],
    runs: Mapping[str, CommandResult],
    checkout: Checkout,
    on_base: Callable[[str], CommandResult],
) -> list[str]:
    """Return a clause for each kind of fault.

    `runs` has each test command's result on the branch. It goes by names where the runner can give them, and
    otherwise by its totals here and on the base commit.
    """
    new, dropped = _added_and_dropped(diff)
    if not new:
        return []
    tried = {line: _listing(line, ran, new, diff, checkout) for line, ran in runs.items()}
    listings = [listing for listing in tried.values() if listing]
    seen = {case: [ran for listing in listings for ran in listing(case)] for case in new}
    skipped = [case for case in new if seen[case] and not any(seen[case])]
    faults = [_clause(skipped, "skipped")] if skipped else []
    if not (unseen := [case for case in new if not seen[case]]):
        return faults
    if counting := [line for line, ran in runs.items() if not tried[line] and totals.totals(ran.output)]:
        now, before = _sum(runs[line] for line in counting), _sum(map(on_base, counting))
        gained = now.passed + now.failed - before.passed - before.failed + dropped
        if (missing := max(len(unseen) - gained, now.skipped - before.skipped - dropped)) > 0:
            some = f"{min(missing, len(unseen))} of {counted(len(unseen), 'new test')} ({_names(unseen)})"
            faults.append(f"by the runner's totals, {some} did not run")
    elif listings:
        faults.append(_clause(unseen, "never collected"))
    return faults


def _added_and_dropped(diff: Sequence[FileDiff]) -> tuple[list[Case], int]:
    """Return the new tests, and how many old ones the branch deletes or marks to be skipped."""
    added: list[Case] = []
    dropped = 0
    for file in diff:
        if belongs_to_tests(file.path):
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
    line: str, ran: CommandResult, new: Sequence[Case], diff: Sequence[FileDiff], checkout: Checkout
) -> Listing | None:
    """Return which tests a command ran, or None unless every runner of the command can name its tests.

    pytest and Go run the new ones again.
    """
    runners = totals.runners(ran.output)
    if (
        not runners
        or runners - {"pytest", "go", "node"}
        or ("node" in runners and runner_output.has_gap(ran.output))
    ):
        return None
    python = [case for case in new if "pytest" in runners and case.path.endswith(".py")]
    go = [case for case in new if "go" in runners and case.path.endswith(".go")]
    sources = {file.path: file.after or "" for file in diff}
    again = _run_again(line, python, go, sources, checkout) if python or go else ""
    # The command may set those options itself.
    if (python and "<testsuite" not in again) or (go and not re.search("^(?:PASS|FAIL)$", again, re.M)):
        return None

    def reports(case: Case) -> list[bool]:
        if case.path.endswith(".py"):
            return list(_in_junit(case, sources[case.path], again))
        if case.path.endswith(".go"):
            return [how != "SKIP" for how, name in _GO.findall(again) if case.name in name.split("/")]
        return list(_in_node(case, runner_output.plain(ran.output)))

    return reports


def _run_again(
    line: str, python: Sequence[Case], go: Sequence[Case], sources: Mapping[str, str], checkout: Checkout
) -> str:
    """Run the new tests again.

    Return only the lines that name tests, as the whole output may be too long to keep.
    """
    chosen = " or ".join(sorted({case.short_name for case in python})) or "no_new_test"
    # A suite's methods are reached only through another function, so then all have to run.
    functions = all(f"func {case.name}(" in sources[case.path] for case in go)
    only = f" -run=^({'|'.join(case.name for case in go)})$" if functions else ""
    pytest = f"{runner_output.PYTEST_KEEP_GOING} --junitxml=/dev/stdout -k '{chosen}'"
    options = f"export PYTEST_ADDOPTS={shlex.quote(pytest)} GOFLAGS={shlex.quote(f'-v{only}')}"
    wanted = shlex.quote(r"<testsuite |<testcase [^>]*>(<skipped)?|--- (PASS|FAIL|SKIP): \S+|^(PASS|FAIL)$")
    return checkout.run(f"{options}\n(\n{runner_output.unchained(line)}\n) 2>&1 | grep -aoE {wanted}").output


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


def _in_node(case: Case, text: str) -> Iterator[bool]:
    """Yield whether a test ran, for each time that Node's output names it.

    A title may be a template, and `cases` numbers the second of two that are alike.
    """
    title = _unescaped(re.sub(r" \(\d+\)$", "", case.short_name)).strip()
    pattern = ".*".join(map(re.escape, re.split(r"\$\{.*?\}", title)))
    for name, skipped in (*_NODE_TAP.findall(text), *_NODE_SPEC.findall(text)):
        if re.fullmatch(rf"(?:.*::)?{pattern}(?: \(\d+\))?", _unescaped(name).strip()):
            yield not skipped


def _unescaped(title: str) -> str:
    return title.replace("\\", "")


def _sum(runs: Iterable[CommandResult]) -> totals.Totals:
    return totals.totals("\n".join(ran.output for ran in runs)) or totals.Totals(0, 0, 0)


def _clause(tests: Sequence[Case], how: str) -> str:
    return (
        f"the new tests {_names(tests)} were {how}"
        if tests[1:]
        else f"the new test {_names(tests)} was {how}"
    )


def _names(tests: Sequence[Case]) -> str:
    more = f" and {len(tests) - NAMED} more" * (len(tests) > NAMED)
    return ", ".join(clipped(case.short_name, 60) for case in tests[:NAMED]) + more
