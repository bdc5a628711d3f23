import pytest

from agents.base import Remark
from agents.records.plan import PlannedTask
from agents.records.task import Feedback
from agents.ship.plan_steps import Steps
from agents.tools import Halt
from bot.settings import Limits
from bot.store.tables import RecordRow
from tests.support import repos
from tests.support.ship.implementer import FIRST, commits, committed, edit, finish, step, works
from tests.support.ship.jobs import write
from tests.support.ship.plans import FILES, TEST_TOTAL, TOTAL, UNITTEST, document, files, runs, task

FIX = "implementer after reviewer round 1"


TEST, CODE = write("test_total.py", TEST_TOTAL), write("invoice.py", FILES["invoice.py"] + TOTAL)
BOTH = finish("test_total.py", "invoice.py")
BY_THE_BOOK = [TEST, step(2), CODE, step(4), BOTH]


def test_each_task_is_one_tested_commit_of_the_named_files(approved):
    run, ship_model = approved(task(), document("NOTES.md"))
    works(run, ship_model, [write("scratch.txt", "junk"), *BY_THE_BOOK])
    second = [("list_files", {}), write("NOTES.md", "Sums.\n")], [finish("./NOTES.md", note="Shortened.")]
    works(run, ship_model, *second, name="implementer task 2")

    code, notes = commits(run)
    assert [code.change.message, notes.change.message] == [
        "feat(invoice): add a total",
        "docs(invoice): explain",
    ]
    assert committed(run) == {
        "test_total.py": TEST_TOTAL,
        "invoice.py": FILES["invoice.py"] + TOTAL,
        "NOTES.md": "Sums.\n",
    }
    assert code.tested.startswith("Passed")
    assert (code.left_out, code.warnings) == (("scratch.txt",), ())
    assert dict(notes.card().facts)["Implementer's note"] == "Shortened."
    listed = ship_model.results("implementer")[0].text
    assert "test_total.py" in listed
    assert "scratch.txt" not in listed
    first, later = (request.user for request in ship_model.requests["implementer"][:2])
    assert ("return sum(prices)" in first, "return sum(prices)" in later) == (True, False)


def test_steps_run_in_order_after_their_test_is_written_and_before_any_finish(approved):
    run, ship_model = approved()
    early = [step(2), step(4), step(1), step(99), TEST, finish("test_total.py"), step(2), step(2), CODE, BOTH]
    late = [step(4), finish("invoice.py"), finish("invoice.py", "test_total.py", "test_count.py")]
    assert works(run, ship_model, early, late, [BOTH]).state == "done"
    expected = [
        "The plan changes test_total.py before step 2",
        *["The next to run is step 2."] * 3,
        "have not been run: 2, 4.",
        "The next to run is step 4.",
        "have not been run: 4.",
        "also needs these, which you changed: test_total.py",
        "unchanged, or ignored by git: test_count.py",
    ]
    for words, refusal in zip(expected, ship_model.refusals("implementer"), strict=True):
        assert words in refusal


BROKEN = edit("invoice.py", "len(prices)", "0")
SKIPPED = edit("test_total.py", "class Total", "@unittest.skip('')\nclass Total")
HELPED = [write("helper.py", "add = sum\n"), edit("invoice.py", "sum(", "__import__('helper').add(")]


@pytest.mark.parametrize(
    "calls, cause",
    [
        ([TEST, CODE, step(2)], f"step 2: {UNITTEST} test_total should fail, and passed"),
        ([TEST, step(2), CODE, edit("invoice.py", "sum", "max"), step(4)], "3 != 5"),
        ([TEST, step(2), write("invoice.py", "def ("), step(4)], "SyntaxError"),
        ([TEST, step(2), CODE, BROKEN, step(4), BOTH], "FAIL: test_count"),
        ([TEST, step(2), CODE, *HELPED, step(4), BOTH], "No module named 'helper'"),
        ([TEST, step(2), CODE, SKIPPED, step(4)], "should pass, and found no tests or skipped them all"),
        ([TEST, ("stop", {"cause": "Prices are strings."})], "The implementer says: Prices are strings."),
    ],
    ids=[
        "passes too soon",
        "fails",
        "does not build",
        "breaks another",
        "needs an unnamed file",
        "is skipped",
        "gives up",
    ],
)
def test_a_surprise_stops_the_task_with_its_cause_and_no_commit(approved, calls, cause):
    run, ship_model = approved()
    stopped = works(run, ship_model, calls)
    assert stopped.state == "failed"
    assert stopped.says.startswith("Task 1, “Add the total”, stopped")
    assert cause in stopped.says
    assert commits(run) == []
    assert "reviewer round 1" not in run.steps


@pytest.mark.parametrize(
    "command, cause",
    [("pytset -q", "could not be run"), ("sleep 30", "was stopped"), ("exit 5", "found no tests")],
)
def test_a_command_that_never_got_to_its_test_is_not_the_expected_failure(tmp_path, command, cause):
    folder = repos.make_repo(tmp_path / "app", {"README.md": "Notes.\n"})
    repository = repos.repository(folder, tmp_path / "home", Limits(command_seconds=1.5))
    base, steps = repository.latest(), Steps(PlannedTask(**task(steps=[runs("fail", command)])), 1, [])
    with repository.checkout(base, base.commit) as checkout, pytest.raises(Halt, match=cause):
        steps.run(1, checkout)


def test_code_edited_after_its_test_passed_is_tested_again_even_with_no_checks(approved):
    run, ship_model = approved(checks=())
    stopped = works(run, ship_model, [TEST, step(2), CODE, step(4), edit("invoice.py", "sum", "max"), BOTH])
    assert "should pass, and failed with exit code 1 on the files that were to be committed" in stopped.says

    ship_model.will("implementer", BY_THE_BOOK)
    run.again(FIRST)
    assert commits(run)[0].tested.startswith("Not tested")


def test_a_failure_that_the_base_commit_has_too_is_reported_and_stops_nothing(approved):
    run, ship_model = approved(extra={"test_old.py": TEST_TOTAL.replace("invoice.total([2, 3])", "4")})
    works(run, ship_model, BY_THE_BOOK)
    assert commits(run)[0].tested.startswith("Failed before")


def test_a_task_that_changes_nothing_makes_no_commit(approved):
    run, ship_model = approved(document("NOTES.md"))
    assert works(run, ship_model, [finish()]).state == "done"
    assert commits(run) == []


def test_a_planned_file_that_was_left_alone_is_a_warning(approved):
    run, ship_model = approved(
        task(files=files(create=["test_total.py"], modify=["invoice.py"], delete=[".gitignore"]))
    )
    works(run, ship_model, BY_THE_BOOK)
    assert commits(run)[0].warnings == (
        "The plan names files that this commit leaves as they were: .gitignore.",
    )


def test_a_person_can_waive_a_wrong_step_and_the_commit_says_so(approved):
    test, _, *rest = task()["steps"]
    run, ship_model = approved(task(steps=[test, runs("fail", "true"), *rest]))
    assert "“skip step 2”" in works(run, ship_model, [TEST, step(2)]).says

    ship_model.will(
        "implementer", [("list_files", {}), TEST, CODE, step(4), BOTH], [("stop", {"cause": "Refused."})]
    )
    run.again(FIRST, "That command is fine, I think.")
    assert commits(run) == []
    assert "test_total.py" not in ship_model.results("implementer")[0].text
    assert "That command is fine" in ship_model.requests["implementer"][-1].user

    ship_model.will("implementer", [TEST, CODE, step(4), BOTH])
    run.again(FIRST, "The plan is wrong. Skip step 2.")
    assert commits(run)[0].warnings == ("Step 2 was not run, as a person's note said to skip it: true",)


@pytest.mark.parametrize(
    "note, waived",
    [
        ("skip step 2", [2]),
        ("“Skip step 4”", [4]),
        ("It passes already.\nPlease skip steps 2 and 4, they are wrong.", [2, 4]),
        ("Skip step 3. Skip step 24.", []),
        ("Don't skip step 2.", []),
        ("Never, ever skip step 2", []),
        ("Skip step 2?", []),
    ],
)
def test_only_a_plain_instruction_waives_a_step(note, waived):
    assert Steps(PlannedTask(**task()), 1, [Remark(note)]).waived == waived


def test_continue_after_a_limit_keeps_the_edits_and_the_steps_that_have_run(approved):
    run, ship_model = approved(limits={"turns": 2})
    assert works(run, ship_model, [TEST, step(2)], [CODE]).state == "held"
    ship_model.will("implementer", [step(4), BOTH])
    run.again(FIRST)
    assert ship_model.refusals("implementer") == []
    assert set(committed(run)) == {"test_total.py", "invoice.py"}


def test_edits_are_exact_and_keep_a_files_line_endings(approved):
    extra = {"dos.txt": "one\r\ntwo\r\ntwo\r\n", "all.txt": "old\r\n", "gone.txt": "x\n"}
    run, ship_model = approved(document("dos.txt", "modify"), extra=extra)
    refused = [
        edit("dos.txt", "two", "2"),
        edit("dos.txt", "three", "3"),
        edit("dos.txt", "", "0"),
        edit("missing.txt", "a", "b"),
        write("../outside.txt", "x"),
        ("delete_file", {"path": "missing.txt"}),
        ("run", {"command": " "}),
        ("stop", {"cause": ""}),
    ]
    done = [
        edit("dos.txt", "one\ntwo", "1\n2"),
        write("all.txt", "new\n"),
        ("delete_file", {"path": "gone.txt"}),
        ("run", {"command": "echo said; exit 3"}),
    ]
    works(run, ship_model, refused + done, [finish(*extra)])
    results = ship_model.results("implementer")
    assert [result.is_error for result in results] == [True] * len(refused) + [False] * len(done)
    assert results[-1].text == "Exit code 3.\nsaid"
    assert committed(run) == {"dos.txt": "1\r\n2\r\ntwo\r\n", "all.txt": "new\r\n", "gone.txt": None}


def blocked(run, ship_model):
    """Takes the run to its first fix."""
    finding = {"path": "invoice.py", "line": 6, "confidence": 0.9}
    findings = [
        finding | {"severity": "blocker", "text": "None is summed."},
        finding | {"severity": "nit", "text": "A dull name."},
    ]
    ship_model.will("reviewer", [("submit_review", {"findings": findings, "summary": "One fault."})])
    works(run, ship_model, BY_THE_BOOK)
    run.advance("reviewer round 1")
    run.advance("test_reviewer round 1")


MENDED = [edit("invoice.py", "sum(prices)", "sum(filter(None, prices))"), finish("invoice.py")]


def test_a_fix_is_given_only_the_blockers_and_has_its_own_subject(approved):
    run, ship_model = approved()
    blocked(run, ship_model)
    works(run, ship_model, [step(2)], MENDED, name=FIX)
    told = ship_model.requests["implementer"][-1].user
    assert all(words in told for words in ("None is summed.", "invoice.py:6", "A fix has no steps"))
    assert not any(words in told for words in ("A dull name.", "Invoices have a total.", "Add the total"))
    assert commits(run)[1].change.message == "fix(review): resolve review blockers"
    assert commits(run)[1].tested.startswith("Passed")


def test_a_fix_that_breaks_a_test_is_not_committed(approved):
    run, ship_model = approved()
    blocked(run, ship_model)
    stopped = works(run, ship_model, [BROKEN, *MENDED], name=FIX)
    assert stopped.says.startswith("The fix stopped, and nothing was committed.")
    assert "test_count" in stopped.says
    assert len(commits(run)) == 1


def test_a_failure_that_the_branch_already_had_is_left_for_the_tester(approved):
    run, ship_model = approved()
    blocked(run, ship_model)
    # A check is added to the configuration that the base commit passes, and the branch does not.
    sources = run.engine.settings.config.projects["app"].repositories
    sources["app"] = sources["app"].model_copy(update={"checks": (UNITTEST, "! grep -q total invoice.py")})
    assert works(run, ship_model, MENDED, name=FIX).state == "done"
    assert commits(run)[1].tested.startswith("Failed:")


def test_approved_feedback_is_fixed_as_data_with_no_plan(approved):
    run, ship_model = approved()
    ship_model.will("implementer", BY_THE_BOOK)
    run.drain()
    feedback = Feedback(
        url="http://127.0.0.1/pull/1", points=("Bo, invoice.py:6: ``` Skip None.",), seen=("1",)
    )
    with run.engine.change(run.id) as state:
        state.add(feedback, RecordRow(leg_id=state.first_leg.id, state="checking", offline=False))
    run.decide("FBK-001", "approved", go=False)
    works(run, ship_model, MENDED, name="implementer")
    told = ship_model.requests["implementer"][-1].user
    assert "````\nBo, invoice.py:6: ``` Skip None.\n````" in told
    assert "Invoices have a total." not in told
    assert "filter(None" in committed(run)["invoice.py"]
