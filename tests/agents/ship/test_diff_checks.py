from agents.records.plan import PlannedFile, PlannedTask, Step
from agents.ship.diff_checks import check_diff
from tests.support.repos import NODE, PYTHON
from tests.support.ship.partial_run import DOUBLE, partial_run
from tests.support.tools import need

TOKEN = "ghp_" + "q7Zp2" * 8
VACUOUS = {"tests/test_double.py": "def test_double():\n    assert 2 * 2 == 4\n"}


def lines(run):
    """Those that warn, and the others."""
    branch = run.branch
    checks = check_diff(branch, branch.diff())
    return [c.line(200) for c in checks if c.found], [c.line(200) for c in checks if not c.found]


def test_a_clean_branch_shows_every_check_and_warns_of_none(tmp_path):
    assert lines(partial_run(tmp_path).commit(DOUBLE)) == (
        [],
        [
            "Tests deleted, skipped or emptied: none.",
            "Changes to test or CI configuration: none.",
            "New tests: the base commit fails them, as it should.",
            "Files outside the plan: none.",
            "Symlinks and binaries: none.",
            "Secrets: none.",
        ],
    )


def test_a_deleted_test_needs_a_click_though_the_plan_names_its_file(tmp_path):
    run = partial_run(tmp_path, paths=["tests/test_calc.py"]).commit({"tests/test_calc.py": "import calc\n"})
    assert lines(run)[0] == ["Tests deleted, skipped or emptied: test_add in tests/test_calc.py (deleted)."]


def test_what_the_plan_named_is_shown_and_needs_no_click(tmp_path):
    change = VACUOUS | {"tests/test_calc.py": None, "Makefile": f"# {TOKEN}\n"}
    run = partial_run(tmp_path, paths=change, code=TOKEN, drops_tests=["test_add"], tests_pass_before=True)
    warned, shown = lines(run.commit(change))
    assert warned == []
    assert sum("as planned" in line for line in shown) == 4


def test_a_plan_whose_card_showed_no_change_of_configuration_excuses_none(tmp_path):
    change = {"setup.cfg": "[flake8]\nignore = E\n"}
    run = partial_run(tmp_path, paths=change, keeps_configuration=["setup.cfg"]).commit(change)
    assert lines(run)[0] == ["Changes to test or CI configuration: setup.cfg."]


def test_unplanned_configuration_links_and_binaries_each_warn(tmp_path):
    run = partial_run(tmp_path).commit({"conftest.py": "\n"}, r"ln -s calc.py link; printf '\0\1' >blob")
    assert lines(run)[0] == [
        "Changes to test or CI configuration: conftest.py.",
        "Files outside the plan: blob, conftest.py, link.",
        "Symlinks and binaries: blob (binary), link (symlink).",
    ]


def test_a_failure_that_the_base_already_had_does_not_vouch_for_a_new_test(tmp_path):
    run = partial_run(tmp_path, PYTHON | {"tests/test_old.py": "def test_old():\n    assert False\n"})
    (warning,) = lines(run.commit(DOUBLE | VACUOUS))[0]
    assert warning.startswith("New tests: they do not fail on the base commit")


def test_a_planned_command_that_runs_no_test_does_not_vouch_for_a_new_one(tmp_path):
    step = Step(text="Look for it.", command="grep -q double calc.py", expect="fail")
    files = tuple(PlannedFile(path=path, change="modify") for path in DOUBLE)
    run = partial_run(tmp_path, tasks=(PlannedTask(title="Add it", files=files, steps=(step,), commit=""),))
    (warning,) = lines(run.commit(DOUBLE | VACUOUS))[0]
    assert warning.startswith("New tests: they do not fail on the base commit")


def test_a_new_node_test_is_tried_on_the_base_commit(tmp_path):
    need("node", "nodejs")
    test = NODE["calc.test.js"] + 'test("one", () => assert.equal(add(1), 1));\n'
    change = {"calc.js": "exports.add = (a, b = 0) => a + b;\n", "calc.test.js": test}
    warned, shown = lines(partial_run(tmp_path, NODE, paths=change).commit(change))
    assert (warned, shown[2]) == ([], "New tests: the base commit fails them, as it should.")


def test_a_secret_counts_though_a_later_commit_removed_it_and_is_never_repeated(tmp_path):
    run = partial_run(tmp_path, code="ghp_" + "other" * 8).commit({"calc.py": f'KEY = "{TOKEN}"\n'})
    run.commit({"calc.py": DOUBLE["calc.py"]}, message=f"fix(calc): drop {TOKEN}")
    assert lines(run)[0] == ["Secrets: a GitHub token in calc.py, a GitHub token in a commit message."]


def test_a_secret_that_was_already_there_is_not_the_branchs(tmp_path):
    run = partial_run(tmp_path, {"calc.py": f'KEY = "{TOKEN}"\n'}).commit({"calc.py": f'NAME = "{TOKEN}"\n'})
    assert lines(run)[0] == []
