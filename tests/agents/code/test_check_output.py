"""Old failures and new, told apart in what the real tools print."""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from agents.code.runner_output import EXCERPT
from agents.interfaces.repository import Command, CommandResult
from agents.ship.comparison import judge
from agents.ship.totals import failures, found_no_tests
from tests.support.tools import need

PYTEST = "pytest -q -p no:cacheprovider"
GO = "package cart\n"
GO_TEST = 'package cart\nimport "testing"\n'
NODE = "const { test } = require('node:test');\n"


@pytest.fixture
def outcome(tmp_path):
    """Of a command on some files, given the files of the base commit."""
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    env = {**os.environ, "PATH": path, "PYTHONDONTWRITEBYTECODE": "1", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    env.pop("PYTEST_ADDOPTS", None)

    def run(files, line):
        for name, text in {"go.mod": "module cart\n", **files}.items():
            (tmp_path / name).write_text(text)
        done = subprocess.run(
            f"({line}) 2>&1", shell=True, cwd=tmp_path, env=env, capture_output=True, text=True
        )
        for name in files:
            (tmp_path / name).unlink()
        return CommandResult(done.returncode, done.stdout)

    return lambda line, base, head, kind="test": judge(Command(kind, line), run(head, line), run(base, line))


def test_pytest_failures_are_told_apart_by_name_and_parameter(outcome):
    test = "import pytest\n@pytest.mark.parametrize('x', {})\ndef test_x(x): assert not x\n"
    base = {"test_a.py": test.format(["a - b"])}
    assert outcome(PYTEST, base, {"test_a.py": "\n\n" + base["test_a.py"]}).state == "failed before"
    worse = outcome(f"{PYTEST} --color=yes", base, {"test_a.py": test.format(["a - b", "a - c"])})
    assert (worse.state, worse.failures) == ("failed", {"test_a.py::test_x[a - c]"})


def test_a_new_failure_is_not_excused_when_pytest_lists_no_names(outcome):
    test = "def check(): assert False\ndef test_{}(): check()\n"
    line = f"{PYTEST} -rN"
    assert outcome(line, {"test_a.py": test.format("a")}, {"test_a.py": test.format("b")}).state == "failed"


def test_the_excerpt_is_short_and_shows_the_new_failure(outcome):
    old = "".join(f"def test_old_{n}(): assert {n} < 0\n" for n in range(30))
    head = {"test_a.py": old + "def test_new(): assert 'needle' == 'hay'\n", "test_b.py": old}
    found = outcome(PYTEST, {"test_a.py": old, "test_b.py": old}, head)
    assert "assert 'needle' == 'hay'" in found.excerpt
    assert len(found.excerpt) <= EXCERPT


def test_no_tests_is_not_a_pass_and_losing_them_all_is_a_failure(outcome):
    skipped = {"test_a.py": "import pytest\n@pytest.mark.skip\ndef test_a(): pass\n"}
    assert outcome(PYTEST, {}, {}).state == "not tested"
    assert outcome(PYTEST, {"test_a.py": "def test_a(): pass\n"}, skipped).state == "failed"


def test_go_tests_are_told_apart_from_each_other_and_from_a_broken_build(outcome):
    need("go", "golang-go")
    go = partial(outcome, "go test -count=1 ./...")
    base = {"a_test.go": GO_TEST + 'func TestOld(t *testing.T) { t.Fatal("old") }\n'}
    assert go(base, base | {"a.go": GO}).state == "failed before"
    new = GO_TEST + 'func TestNew(t *testing.T) { t.Run("sub", func(t *testing.T) { t.Fail() }) }\n'
    assert go(base, base | {"b_test.go": new}).failures == {"cart: TestNew", "cart: TestNew/sub"}
    assert "a.go: undefined: y" in go(base, base | {"a.go": GO + "var x = y\n"}).failures
    assert go({"a.go": GO}, {"a.go": GO}).state == "not tested"
    assert go({}, {"a_test.go": GO_TEST + "func TestFine(t *testing.T) {}\n"}).state == "passed"


def test_a_complaint_that_moves_is_old_but_one_more_of_it_is_new(outcome):
    need("go", "golang-go")
    vet = partial(outcome, "go vet ./...", kind="build")
    base = {"a.go": GO + "func A(x int) { x = x }\n"}
    assert vet(base, {"a.go": "\n\n" + base["a.go"]}).state == "failed before"
    assert vet(base, {"a.go": base["a.go"] + "func B(x int) { x = x }\n"}).state == "failed"


def test_a_linter_is_held_to_its_new_complaints(outcome):
    ruff = partial(outcome, "ruff check --no-cache --select F", kind="lint")
    base = {"a.py": "import os\nimport re\n"}
    assert ruff(base, {"a.py": "\nimport re\n"}).state == "failed before"
    (new,) = ruff(base, {"a.py": "import sys\n"}).failures
    assert new.startswith("a.py: F401")
    assert "sys" in new


@pytest.mark.parametrize("reporter", ["tap", "spec"])
@pytest.mark.long
def test_node_tests_are_told_apart_by_name(outcome, reporter):
    need("node", "nodejs")
    node = partial(outcome, f"node --test --test-reporter={reporter}")
    base = {"a.test.js": NODE + "test('old', () => { throw 1 });\n"}
    assert node(base, base | {"b.test.js": NODE + "test('fine', () => {});\n"}).state == "failed before"
    assert node(base, base | {"b.test.js": NODE + "test('new', () => { throw 1 });\n"}).failures == {"new"}
    assert node({}, {}).state == "not tested"


def test_jest_and_eslint_name_their_failures():
    """Shortened from runs of Jest 30 and ESLint 9."""
    jest = (
        "FAIL ./a.test.js\n  ● Console\n\n    console.log\n\n  ● cart › adds\n\n    Expected: 2\n\n"
        "FAIL ./b.test.js\n  ● Test suite failed to run\n\nTests:       1 failed, 1 passed, 2 total\n"
    )
    assert failures(CommandResult(1, jest)) == {
        "./a.test.js: cart › adds",
        "./b.test.js: Test suite failed to run",
    }
    eslint = (
        "\n/app/c.js\n  1:7  error  'x' is assigned a value but never used  no-unused-vars\n\n✖ 1 problem"
    )
    assert failures(CommandResult(1, eslint)) == {
        "/app/c.js: error 'x' is assigned a value but never used no-unused-vars"
    }
    assert found_no_tests(CommandResult(1, "No tests found, exiting with code 1\n"))


def test_an_unknown_tool_that_fails_as_before_is_not_known_to_have_run(outcome):
    unknown = partial(outcome, "cat said; exit 3", {"said": "2 wrong in 0.31s"})
    assert unknown({"said": "2 wrong in 12.5s"}).state == "could not run"
    assert unknown({"said": "2 wrong in 12.5s"}, kind="lint").state == "failed before"
    assert unknown({"said": "3 wrong in 0.31s"}).state == "failed"


def test_only_the_exit_code_can_pass_a_command(outcome):
    assert outcome("echo 5 passed in 0.1s; test -e fine", {"fine": ""}, {}).state == "failed"


def test_a_command_that_was_stopped_is_never_excused():
    stopped = CommandResult(137, "", "it ran for over 600 s")
    found = judge(Command("test", "pytest"), stopped, stopped)
    assert (found.state, found.says) == ("failed", "was stopped, as it ran for over 600 s")


def mocha(passing, *failing):
    """As Mocha 10 prints it. Its exit code is the number of failures."""
    listed = "".join(f"    {n}) {name}\n" for n, name in enumerate(failing, 1))
    told = "".join(
        f"  {n}) cart\n       {name}:\n     Error: Expected:\n      at test/a.js:2:26\n\n"
        for n, name in enumerate(failing, 1)
    )
    totals = f"  {passing} passing (6ms)\n  {len(failing)} failing"
    return CommandResult(len(failing), f"\n  cart\n{listed}\n\n{totals}\n\n{told}")


def test_mochas_failures_are_told_apart_by_name():
    def says(ran):
        return judge(Command("test", "mocha"), ran, mocha(2, "old", "older")).says

    assert says(mocha(3, "old", "older")).endswith("also fails on cart old, cart older")
    assert says(mocha(3, "older")) == "has no new failure. The base commit also fails on cart older"
    assert says(mocha(3, "new", "older")) == "failed on cart new"
