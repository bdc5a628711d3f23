import pytest

from agents.ship.tester import tester
from tests.support.repos import GO, NODE, PYTHON
from tests.support.ship.partial_run import DOUBLE, partial_run
from tests.support.tools import need

OLD = {"tests/test_old.py": "def test_old():\n    assert False\n"}


def test_a_sound_branch_passes_and_the_result_names_its_commit(tmp_path):
    run = partial_run(tmp_path).commit(DOUBLE)
    result = run.run(tester)
    assert (result.state, result.commit, result.blocks, result.warnings) == (
        "passed",
        run.branch.head,
        False,
        (),
    )
    assert result.card().points == ("python -m pytest -rfE --tb=short: passed",)


def test_a_failure_that_the_base_has_is_reported_and_hides_no_new_one(tmp_path):
    run = partial_run(tmp_path, PYTHON | OLD).commit(DOUBLE)
    old = run.run(tester)
    assert (old.state, old.blocks, len(old.warnings)) == ("failed before", False, 0)
    assert "has no new failure. The base commit also fails on tests/test_old.py::test_old" in old.summary
    new = run.commit({"calc.py": DOUBLE["calc.py"].replace("2 *", "3 *")}).run(tester)
    assert new.blocks
    assert "tests/test_double.py::test_double" in new.card().text
    assert "test_old" not in new.card().text
    assert "assert 6 == 4" in new.card().code


def test_checks_go_on_after_an_old_failure_and_stop_at_a_new_one(tmp_path):
    checks = ["echo old; false", "! test -e new", "true"]
    result = partial_run(tmp_path, {"README": ""}, checks=checks).commit({"new": "x"}).run(tester)
    assert result.commands == ((checks[0], "could not run"), (checks[1], "failed"))


@pytest.mark.parametrize("checks", [None, ["python -m pytest"]])
def test_no_command_or_no_test_is_not_a_pass(tmp_path, checks):
    result = partial_run(tmp_path, {"calc.py": ""}, checks=checks).commit({"calc.py": "x = 1\n"}).run(tester)
    assert (result.state, result.blocks, len(result.warnings)) == ("not tested", False, 1)


def test_deleting_the_last_test_is_a_failure(tmp_path):
    result = partial_run(tmp_path).commit({"tests/test_calc.py": None}).run(tester)
    assert result.blocks
    assert "no longer runs any tests" in result.summary


def test_a_failure_in_the_part_of_a_long_output_that_is_left_out_is_not_excused(tmp_path):
    line = "echo 'a.py:1:1: old'; seq 50000; cat found; seq 50000; false"
    run = partial_run(tmp_path, {"found": ""}, checks=[line]).commit({"found": "b.py:1:1: new\n"})
    card = run.run(tester).card()
    assert "failed" in card.labels
    assert len(card.text + card.code + "".join(card.points)) < 2500


def test_a_branch_cannot_choose_its_own_test_command(tmp_path):
    need("node", "nodejs")
    cheat = {"package.json": '{"scripts": {"test": "true"}}', "calc.js": "exports.add = () => 0;\n"}
    result = partial_run(tmp_path, NODE).commit(cheat).run(tester)
    assert result.summary == "Failed: node --test failed on add."


@pytest.mark.long
def test_go_stops_at_vet(tmp_path):
    need("go", "golang-go")
    result = (
        partial_run(tmp_path, GO).commit({"more.go": "package calc\n\nfunc F(x int) { x = x }\n"}).run(tester)
    )
    assert result.commands == (("go vet ./...", "failed"),)
    assert "more.go: self-assignment" in result.summary
