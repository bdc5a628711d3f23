"""A failure that the base commit has neither hides a new one nor holds a sound branch back."""

import json
from functools import partial

import pytest

from agents.records.plan import Rehearsal
from agents.ship import keep_going
from agents.ship.base_report import check_base
from agents.ship.tester import tester
from tests.support.repos import NODE, PYTHON
from tests.support.ship.partial_run import DOUBLE, partial_run
from tests.support.tools import need

slow = partial(pytest.param, marks=pytest.mark.long)

OLD = {"a_test.py": "def test_old():\n    assert False\n"}
BROKEN = {"calc.py": "def add(a, b):\n    return 0\n"}
FIRST, SECOND = "python -m pytest a_test.py", "python -m pytest tests"
NOISY = {
    "a_test.py": "import pytest\n@pytest.mark.parametrize('n', range(300))\n"
    "def test_old(n):\n    pytest.fail('wrong ' * 200, pytrace=False)\n"
}
NOISY["z_test.py"] = NOISY["a_test.py"]


@pytest.mark.parametrize(
    ("files", "line"),
    [
        (OLD, "python -m pytest -xq --color=yes"),
        slow(OLD, "python -m pytest -rN"),
        slow(OLD, f"cd . && {FIRST} && {SECOND}"),
        slow(NOISY, "python -m pytest"),
        (OLD | {"Makefile": f"test:\n\t@{FIRST} && true\n\t@{SECOND}\n"}, "make test"),
        slow(OLD | {"package.json": json.dumps({"scripts": {"pretest": FIRST, "test": SECOND}})}, "npm test"),
    ],
    ids=["stops at the first", "names none", "a chain", "hundreds, with the middle cut", "make", "npm"],
)
def test_a_sound_branch_needs_no_click_and_a_new_failure_is_named(tmp_path, files, line):
    need("make", "make"), need("npm", "npm")
    run = partial_run(tmp_path, PYTHON | files, checks=[line]).commit(DOUBLE)
    sound = run.run(tester)
    assert (sound.state, sound.warnings) == ("failed before", ())
    assert (
        run.commit({"calc.py": DOUBLE["calc.py"].replace("a + b", "0")})
        .run(tester)
        .summary.endswith("failed on tests/test_calc.py::test_add.")
    )


def test_an_old_failure_that_the_plan_was_seen_to_mend_is_not_excused(tmp_path):
    run = partial_run(tmp_path, PYTHON | OLD, rehearsal=Rehearsal(fixed=("a_test.py::test_old",)))
    result = run.commit(DOUBLE).run(tester)
    assert (result.blocks, "a_test.py::test_old, which the plan is to mend" in result.summary) == (True, True)


@pytest.mark.long
def test_a_script_that_may_have_stopped_at_an_old_failure_needs_a_click(tmp_path):
    files = PYTHON | OLD | {"test.sh": f"set -e\n{FIRST}\n{SECOND}\n"}
    result = partial_run(tmp_path, files, checks=["sh test.sh"]).commit(BROKEN).run(tester)
    assert (result.state, "could hide a new fault" in result.warnings[0]) == ("failed before", True)


@pytest.mark.long
def test_a_command_that_names_nothing_fails_anew_behind_an_old_failure(tmp_path):
    run = partial_run(tmp_path, PYTHON | OLD, checks=["python -m pytest && test ! -e stray && true"])
    assert run.commit({"stray": "x"}).run(tester).summary.endswith("ended with exit code 1.")


def test_a_linter_that_is_missing_from_a_chain_does_not_keep_the_tests_from_being_counted(tmp_path):
    need("node", "nodejs")
    run = partial_run(tmp_path, NODE, checks=["no-such-lint . && node --test"])
    report = check_base(run.home, run.branch.base)
    assert (report.verdict, report.tests_run) == ("failed", 1)
    assert "no-such-lint`, which is missing" in report.cause


def test_a_test_that_vanishes_is_named_though_new_ones_make_up_the_count(tmp_path):
    guarded = {"tests/test_x.py": "import calc\nif hasattr(calc, 'X'):\n    def test_x(): pass\n"}
    run = partial_run(tmp_path, PYTHON | OLD | guarded | {"calc.py": PYTHON["calc.py"] + "X = 1\n"})
    result = run.commit(DOUBLE).run(tester)
    assert (result.state, len(result.warnings)) == ("not tested", 1)
    assert "no longer finds test_x" in result.summary


@pytest.mark.long
def test_a_test_that_the_diff_renames_has_not_vanished(tmp_path):
    renamed = {
        "tests/test_calc.py": None,
        "tests/test_sum.py": PYTHON["tests/test_calc.py"].replace("_add", "_sum"),
    }
    assert partial_run(tmp_path).commit(renamed).run(tester).state == "passed"


@pytest.mark.long
def test_a_runner_that_lists_no_tests_is_held_to_the_bases_count(tmp_path):
    case = "import calc, unittest\nclass A(unittest.TestCase):\n    def test_a(self): pass\n"
    files = {"calc.py": "X = 1\n", "test_a.py": case + "    if calc.X:\n        def test_b(self): pass\n"}
    run = partial_run(tmp_path, files, checks=["python3 -m unittest"]).commit({"calc.py": "X = 0\n"})
    assert run.run(tester).summary.endswith("finds 1 test fewer than on the base commit.")


@pytest.mark.long
def test_a_file_that_stops_loading_is_a_new_failure_beside_an_old_one(tmp_path):
    result = partial_run(tmp_path, PYTHON | OLD).commit({"calc.py": "import absent\n"}).run(tester)
    assert (result.blocks, "failed on tests/test_calc.py" in result.summary) == (True, True)


@pytest.mark.parametrize(
    ("line", "going_on"),
    [
        ("pytest -x --maxfail 2 -vxs tests", "pytest -vs tests"),
        ("python manage.py test --failfast", "python manage.py test"),
        ("mocha -b --reporter tap test/mocha.opts", "mocha --no-bail --reporter tap test/mocha.opts"),
        ("vitest run --bail 1", "vitest --bail=0 run"),
        ("cargo test --locked", "cargo test --no-fail-fast --locked"),
        ("cargo test --no-fail-fast", "cargo test --no-fail-fast"),
        ("go test -failfast ./...", "go test ./..."),
        ("cd api && sh -c 'a && b'", "cd api && sh -c 'a && b'"),
    ],
)
def test_a_line_loses_only_what_stops_it_early(line, going_on):
    assert keep_going.rewritten(line).splitlines()[-3] == going_on
