"""Suites that never start and new tests that never run, with the real runners in the sandbox."""

from functools import partial

import pytest

from agents.interfaces.repository import CommandResult
from agents.ship import totals
from agents.ship.diff_checks import check_diff
from agents.ship.tester import tester
from tests.support.repos import GO, NODE, PYTHON
from tests.support.ship.partial_run import DOUBLE, partial_run
from tests.support.ship.plans import FILES, TEST_TOTAL, TOTAL, UNITTEST
from tests.support.tools import need

slow = partial(pytest.param, marks=pytest.mark.long)

PYTEST = "python -m pytest"
BROKEN = {"calc.py": "def add(a, b):\n    return 0\n"}
# As in a Django project, the models import only once the project's own runner has loaded the settings.
SITE = {
    "settings.py": "READY = False\n",
    "models.py": "import settings\nif not settings.READY:\n    raise OSError('Not set up')\nPRICE = 1\n",
    "runtests.py": "import settings, unittest\nsettings.READY = True\nunittest.main('test_models')\n",
    "test_models.py": (
        "import unittest, models\nclass Price(unittest.TestCase):\n"
        "    def test_price(self): self.assertEqual(models.PRICE, 1)\n"
    ),
}
DEARER = {"models.py": SITE["models.py"].replace("= 1", "= 2")}
NO_SERVER = {"conftest.py": "import pytest\n@pytest.fixture(autouse=True)\ndef server(): raise OSError\n"}
NO_DATABASE = {
    "tests/test_calc.py": (
        "import unittest\nclass Calc(unittest.TestCase):\n"
        "    def setUp(self): raise OSError('No database')\n    def test_add(self): pass\n"
    )
}


@pytest.mark.parametrize(
    ("files", "checks", "change"),
    [
        (SITE, [PYTEST], DEARER),
        slow(SITE, [PYTEST], DEARER | {"test_more.py": SITE["test_models.py"]}),
        slow(SITE, [UNITTEST], DEARER),
        slow(PYTHON | NO_SERVER, None, BROKEN),
        slow(PYTHON | NO_DATABASE, None, BROKEN),
        slow(PYTHON | {"conftest.py": "import redis\n"}, None, BROKEN),
        slow(PYTHON, ["tox"], BROKEN),
        slow(PYTHON, ["python -m nose | cat"], BROKEN),
        slow(PYTHON, ["python -m pytest", "flake9 --lint"], DOUBLE),
        slow(PYTHON | SITE, ["python -m pytest --continue-on-collection-errors"], DEARER),
    ],
    ids=[
        "no settings",
        "no settings for a new test either",
        "no settings under unittest",
        "no server",
        "no database",
        "no plugin",
        "no runner",
        "no runner in a pipe",
        "no linter",
        "only some load",
    ],
)
def test_a_suite_that_never_started_could_not_run(tmp_path, files, checks, change):
    result = partial_run(tmp_path, files, checks=checks).commit(change).run(tester)
    assert (result.state, result.blocks) == ("could not run", False)
    assert result.warnings[0].startswith("Some checks could not run")


@pytest.mark.long
def test_with_its_own_runner_the_same_break_fails(tmp_path):
    result = partial_run(tmp_path, SITE).commit(DEARER).run(tester)
    assert "failed on test_price" in result.summary


@pytest.mark.long
def test_a_suite_that_only_the_branch_keeps_from_starting_fails(tmp_path):
    assert partial_run(tmp_path).commit({"calc.py": "import missing\n"}).run(tester).blocks


@pytest.mark.long
def test_a_suite_that_cannot_run_does_not_vouch_for_a_new_test(tmp_path):
    branch = (
        partial_run(tmp_path, SITE, checks=[PYTEST]).commit({"test_more.py": SITE["test_models.py"]}).branch
    )
    assert "could not be tried" in check_diff(branch, branch.diff())[2].found[0]


OLD = {"a_test.py": "def test_old():\n    assert False\n"}


@pytest.mark.parametrize(
    ("files", "checks"),
    [
        slow(SITE, [PYTEST]),
        slow(OLD | {"pytest.ini": "[pytest]\naddopts = -x\n"}, None),
        slow(OLD, ["python -m pytest a_test.py && python -m pytest tests && true"]),
        ({}, ["python -m pytest | cat"]),
    ],
    ids=["a file that does not load", "stopping at the first", "a chain of commands", "a pipe"],
)
def test_a_new_failure_is_not_hidden_by(tmp_path, files, checks):
    result = partial_run(tmp_path, PYTHON | files, checks=checks).commit(BROKEN).run(tester)
    assert result.blocks
    assert "failed on tests/test_calc.py::test_add" in result.summary


@pytest.mark.long
def test_going_on_past_an_old_failure_finds_no_new_one_in_a_sound_branch(tmp_path):
    checks = ["python -m pytest a_test.py && python -m pytest tests"]
    assert (
        partial_run(tmp_path, PYTHON | OLD, checks=checks).commit(DOUBLE).run(tester).state == "failed before"
    )


@pytest.mark.long
def test_one_suite_that_passes_does_not_cover_for_one_that_collected_nothing(tmp_path):
    checks = ["python -m pytest", UNITTEST]
    result = partial_run(tmp_path, checks=checks).commit(DOUBLE).run(tester)
    assert (result.summary, len(result.warnings)) == (f"Not tested: {UNITTEST} ran no tests.", 1)


MANY = "import pytest\n@pytest.mark.parametrize('n', range(3))\ndef test_many(n): pass\n"


@pytest.mark.parametrize(
    ("path", "test", "how"),
    [
        ("tests/test_new.py", "import pytest\ndef test_add(): pytest.importorskip('freezegun')\n", "skipped"),
        slow("tests/test_new.py", "import pytest\n@pytest.mark.xfail\ndef test_add(): assert 0\n", "skipped"),
        slow(
            "tests/test_new.py",
            "import pytest\npytest.importorskip('no')\ndef test_add(): pass\n",
            "never collected",
        ),
        slow("tests/check_new.py", "def test_add(): pass\n", "never collected"),
        slow(
            "tests/test_new.py", "import pytest\n@pytest.mark.slow\ndef test_add(): pass\n", "never collected"
        ),
    ],
    ids=["skips itself", "may fail", "its file is skipped", "misnamed file", "deselected"],
)
def test_a_new_test_that_did_not_run_is_no_pass_though_others_did(tmp_path, path, test, how):
    files = PYTHON | {"pytest.ini": "[pytest]\naddopts = -q -m 'not slow'\nmarkers = slow\n"}
    result = partial_run(tmp_path, files).commit({path: test, "tests/test_many.py": MANY}).run(tester)
    assert (result.summary, len(result.warnings)) == (f"Not tested: the new test test_add was {how}.", 1)


@pytest.mark.long
def test_an_old_skip_and_a_fixture_with_a_tests_name_raise_no_doubt(tmp_path):
    old = {"tests/test_old.py": "import pytest\n@pytest.mark.skip\ndef test_old(): pass\n"}
    new = f"{MANY}@pytest.fixture\ndef test_data(): pass\nclass TestNew:\n    def test_it(self): pass\n"
    result = partial_run(tmp_path, PYTHON | old).commit({"tests/test_new.py": new}).run(tester)
    assert (result.state, result.warnings) == ("passed", ())


@pytest.mark.long
def test_a_new_test_that_runs_only_in_a_subclass_has_run(tmp_path):
    test = "import abc\nclass Shared(abc.ABC):\n    def test_it(self): pass\nclass TestOne(Shared): pass\n"
    assert partial_run(tmp_path).commit({"tests/test_new.py": test}).run(tester).state == "passed"


@pytest.mark.long
def test_old_tests_that_the_change_makes_skip_themselves_are_no_pass(tmp_path):
    guarded = (
        "import calc, pytest\n@pytest.mark.skipif(not hasattr(calc, 'X'), reason='')\ndef test_x(): pass\n"
    )
    files = PYTHON | {"tests/test_x.py": guarded, "calc.py": PYTHON["calc.py"] + "X = 1\n"}
    result = partial_run(tmp_path, files).commit({"calc.py": PYTHON["calc.py"]}).run(tester)
    assert result.summary.endswith("skips 1 test more than on the base commit.")


@pytest.mark.parametrize(
    ("path", "test", "state"),
    [
        slow("test_total.py", TEST_TOTAL, "passed"),
        ("test_total.py", TEST_TOTAL.replace("    def", "    @unittest.skip('')\n    def"), "not tested"),
        slow("tests/test_total.py", TEST_TOTAL, "not tested"),
    ],
    ids=["runs", "skipped", "in a folder that is no package"],
)
def test_a_runner_that_names_no_tests_is_held_to_its_totals(tmp_path, path, test, state):
    change = {path: test, "invoice.py": FILES["invoice.py"] + TOTAL}
    assert partial_run(tmp_path, FILES, checks=[UNITTEST]).commit(change).run(tester).state == state


@pytest.mark.parametrize("reporter", ["tap", pytest.param("spec", marks=pytest.mark.long)])
def test_node_names_a_skipped_test_and_one_that_it_never_found(tmp_path, reporter):
    need("node", "nodejs")
    head = 'const test = require("node:test");\n'
    ran = "test('it\\'s #1', () => {});\nfor (const n of [1]) test(`row ${n}`, () => {});\n"
    change = {
        "a.test.js": f"{head}{ran}test('off', (t) => t.skip());\n",
        "b.spec.js": f"{head}test('lost', f);",
    }
    result = (
        partial_run(tmp_path, NODE, checks=[f"node --test --test-reporter={reporter}"])
        .commit(change)
        .run(tester)
    )
    assert (
        result.summary == "Not tested: the new test off was skipped; the new test lost was never collected."
    )


@pytest.mark.long
def test_go_names_a_test_that_short_mode_skips(tmp_path):
    need("go", "golang-go")
    tests = (
        "func TestRuns(t *testing.T) {}\nfunc TestSlow(t *testing.T) { if testing.Short() { t.Skip() } }\n"
    )
    result = (
        partial_run(tmp_path, GO)
        .commit({"new_test.go": f'package calc\nimport "testing"\n{tests}'})
        .run(tester)
    )
    assert result.summary == "Not tested: the new test TestSlow was skipped."


def test_a_suite_in_which_all_is_skipped_ran_nothing():
    assert totals.found_no_tests(CommandResult(0, "Ran 2 tests in 0.001s\n\nOK (skipped=2)\n"))
    assert totals.found_no_tests(CommandResult(0, "\n  0 passing (1ms)\n  2 pending\n"))
    assert not totals.found_no_tests(CommandResult(0, "Ran 2 tests in 0.001s\n\nOK (skipped=1)\n"))
