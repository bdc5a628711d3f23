import pytest

from agents.base import Remark
from agents.records.plan import PlannedTask
from agents.records.task import Feedback
from agents.ship.plan_steps import waived_by
from bot.engine import control
from bot.store.tables import RecordRow
from tests.support.ship.implementer import FIRST, commits, committed, edit, finish, unrehearsed, works
from tests.support.ship.jobs import write
from tests.support.ship.model import scripted_ship
from tests.support.ship.plans import FILES, TEST_TOTAL, TOTAL, UNITTEST, deletes, runs, task, writes

FIX = "implementer after reviewer round 1"
WITH_TOTAL = {"test_total.py": TEST_TOTAL, "invoice.py": FILES["invoice.py"] + TOTAL}
BROKEN = edit("invoice.py", "len(prices)", "0")
MEND = edit("invoice.py", "max(", "sum(")
SLIP = TOTAL.replace("sum", "max")
DONE = finish("invoice.py")


@pytest.fixture
def slipped(approved):
    """A run with an approved plan whose third step has come to hold a slip since its rehearsal."""

    def approve(code=SLIP, old="", **how):
        def revise(plan):
            (only,) = plan.tasks
            steps = [
                *only.steps[:2],
                only.steps[2].model_copy(update={"code": code, "old": old}),
                only.steps[3],
            ]
            return plan.model_copy(update={"tasks": (only.model_copy(update={"steps": tuple(steps)}),)})

        return approved(revise=revise, **how)

    return approve


def told(ship_model):
    """Return all that the implementer's last request says, outside the results of tools."""
    turns = (
        turn for turn in ship_model.requests["implementer"][-1].body["messages"] if turn["role"] == "user"
    )
    return "\n".join(block["text"] for turn in turns for block in turn["content"] if block["type"] == "text")


def test_each_task_is_one_commit_of_the_planned_files_and_no_model_is_asked(approved):
    stray = runs("pass", "echo junk >scratch.txt")
    notes = task(
        steps=[writes("NOTES.md", "Sums."), deletes(".gitignore"), stray], commit="docs(invoice): explain"
    )
    run, ship_model = approved(task(), notes)
    run.drain()

    code, notes = commits(run)
    assert (code.change.message, notes.change.message) == (
        "feat(invoice): add a total",
        "docs(invoice): explain",
    )
    assert committed(run) == WITH_TOTAL | {"NOTES.md": "Sums.\n", ".gitignore": None}
    assert (notes.left_out, notes.warnings) == (("scratch.txt",), ())
    assert ship_model.requests["implementer"] == []
    assert run.steps["pr_writer"] == "done"


@pytest.mark.parametrize("after_the_plan", [True, False])
def test_a_reply_brings_in_a_model_unless_the_planner_has_read_it(settings, claude, tmp_path, after_the_plan):
    with scripted_ship(settings, claude, tmp_path / "app") as (ship, ship_model):
        run = ship(go=after_the_plan)
        control.reply(run.engine, run.id, "a reply", "Give it a docstring.", "ana")
        run.drain()
        run.decide("PLAN-001", "approved", go=False)
        works(run, ship_model, [DONE])
        assert len(commits(run)) == 1
    asked = ship_model.requests["implementer"]
    assert ["Give it a docstring." in request.user for request in asked] == [True] * after_the_plan


def test_a_step_that_goes_otherwise_brings_in_a_model_that_sees_the_ticket_and_the_output(slipped):
    run, ship_model = slipped()
    works(
        run,
        ship_model,
        [write("scratch.txt", "junk"), MEND, finish("./invoice.py", note="It took the largest.")],
    )
    assert all(words in told(ship_model) for words in ("Add a total to the invoice.", "At step 4", "3 != 5"))
    (commit,) = commits(run)
    assert committed(run) == WITH_TOTAL
    assert commit.tested.startswith("Passed")
    assert (commit.note, commit.left_out) == ("It took the largest.", ("scratch.txt",))


def test_an_edit_that_does_not_fit_is_left_to_the_model_and_the_later_steps_still_run(slipped):
    run, ship_model = slipped(old="def gone")
    works(run, ship_model, [DONE], [edit("invoice.py", "", TOTAL), DONE])
    assert "The edit of step 3 could not be made" in told(ship_model)
    assert "At step 4" in ship_model.refusals("implementer")[0]
    assert committed(run) == WITH_TOTAL


def test_no_code_is_placed_by_guessing_for_a_plan_that_was_never_rehearsed(approved):
    run, ship_model = approved(revise=unrehearsed)
    first = [
        ("run", {"command": "git status --short"}),
        write("test_total.py", TEST_TOTAL),
        finish("test_total.py"),
    ]
    works(run, ship_model, first, [edit("invoice.py", "", TOTAL), DONE])
    untouched, _, next_edit = (result.text for result in ship_model.results("implementer"))
    assert untouched == "Exit code 0."
    assert next_edit.startswith("Step 3 does not say exactly where")
    assert committed(run) == WITH_TOTAL


SKIPPED = edit("test_total.py", "class Total", "@unittest.skip('')\nclass Total")
HELPED = [write("helper.py", "add = sum\n"), edit("invoice.py", "max(", "__import__('helper').add(")]


@pytest.mark.long
@pytest.mark.parametrize(
    "calls, cause",
    [
        ([], "3 != 5"),
        ([MEND, BROKEN], "FAIL: test_count"),
        (HELPED, "No module named 'helper'"),
        ([SKIPPED], "should pass, and found no tests or skipped them all"),
    ],
    ids=["fails", "breaks another", "needs an unnamed file", "is skipped"],
)
def test_after_two_tries_at_a_slip_the_task_stops_with_its_cause_and_no_commit(slipped, calls, cause):
    run, ship_model = slipped()
    stopped = works(run, ship_model, [*calls, DONE], [DONE], [DONE])
    assert [cause in refusal for refusal in ship_model.refusals("implementer")] == [True, True]
    assert stopped.state == "failed"
    assert stopped.says.startswith("Task 1, “Add the total”, stopped")
    assert cause in stopped.says
    assert commits(run) == []
    assert "reviewer round 1" not in run.steps


def test_a_file_outside_the_plan_takes_a_persons_word_and_retry_keeps_the_work_and_the_reason(slipped):
    run, ship_model = slipped()
    both = finish("invoice.py", "helper.py")
    stopped = works(run, ship_model, [*HELPED, both], [("stop", {"cause": "It needs a helper."})])
    assert "outside the approved plan: helper.py" in ship_model.refusals("implementer")[0]
    assert "The implementer says: It needs a helper." in stopped.says

    ship_model.will("implementer", [both])
    run.again(FIRST, "Add the helper.")
    assert "It needs a helper." in ship_model.requests["implementer"][-1].results[0].text
    assert "Add the helper." in told(ship_model)
    assert set(committed(run)) == {*WITH_TOTAL, "helper.py"}


def test_code_edited_after_its_test_passed_is_tested_again_even_with_no_checks(approved):
    run, ship_model = approved(checks=())
    run.advance(FIRST)
    ship_model.will("implementer", [edit("invoice.py", "sum(", "max("), DONE], [MEND, DONE])
    run.again(FIRST, "Make it faster.")
    assert "Make it faster." in told(ship_model)
    assert "exit code 1 on the files that were to be committed" in ship_model.refusals("implementer")[0]
    assert commits(run)[-1].tested.startswith("Not tested")


def test_a_failure_that_the_base_commit_has_too_stops_nothing(slipped):
    run, ship_model = slipped(extra={"test_old.py": TEST_TOTAL.replace("invoice.total([2, 3])", "4")})
    assert works(run, ship_model, [MEND, DONE]).state == "done"
    assert ship_model.refusals("implementer") == []


def test_work_that_is_undone_is_a_warning_or_makes_no_commit(approved):
    run, ship_model = approved(task(steps=[writes("a.md", "A"), writes("b.md", "B")]))
    run.advance(FIRST)
    no_a, no_b = (("delete_file", {"path": path}) for path in ("a.md", "b.md"))
    ship_model.will("implementer", [no_a, finish()], [no_a, no_b, finish()])
    run.again(FIRST, "Leave a.md out.")
    assert commits(run)[-1].warnings == ("The plan names files that this commit leaves as they were: a.md.",)
    run.again(FIRST, "Leave both out.")
    assert commits(run) == []


@pytest.mark.long
def test_a_person_can_waive_a_wrong_step_and_the_commit_says_so(slipped):
    run, ship_model = slipped(checks=())
    assert "“skip step 4”" in works(run, ship_model, [DONE], [DONE], [DONE]).says

    ship_model.will("implementer", [DONE], [("stop", {"cause": "Refused."})])
    run.again(FIRST, "That command is fine, I think.")
    assert commits(run) == []

    ship_model.will("implementer", [DONE])
    run.again(FIRST, "The plan is wrong. Skip step 4.")
    assert commits(run)[0].warnings == (
        f"Step 4 was not run, as a person's note said to skip it: {UNITTEST} test_total",
    )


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
    assert waived_by([Remark(note)], PlannedTask(files=(), **task())) == waived


@pytest.mark.long
def test_continue_after_a_limit_keeps_the_edits(slipped):
    run, ship_model = slipped(limits={"turns": 1})
    assert works(run, ship_model, [MEND]).state == "held"
    ship_model.will("implementer", [DONE])
    run.again(FIRST)
    assert ship_model.refusals("implementer") == []
    assert committed(run) == WITH_TOTAL


def test_edits_are_exact_and_keep_a_files_line_endings(approved):
    extra = {"dos.txt": "one\r\ntwo\r\ntwo", "all.txt": "old\r\n", "gone.txt": "x\n", "data.bin": "\0"}
    run, ship_model = approved(extra=extra)
    blocked(run, ship_model)
    refused = [
        edit("dos.txt", "two", "2"),
        edit("dos.txt", "three", "3"),
        edit("data.bin", "", "0"),
        edit("missing.txt", "a", "b"),
        write("../outside.txt", "x"),
        ("delete_file", {"path": "missing.txt"}),
        ("run", {"command": " "}),
        ("stop", {"cause": ""}),
    ]
    done = [
        edit("dos.txt", "one\ntwo", "1\n2"),
        edit("dos.txt", "", "end"),
        write("all.txt", "new\n"),
        ("delete_file", {"path": "gone.txt"}),
        ("run", {"command": "echo said; exit 3"}),
    ]
    works(run, ship_model, refused + done, [finish("dos.txt", "all.txt", "gone.txt")], name=FIX)
    results = ship_model.results("implementer")
    assert [result.is_error for result in results] == [True] * len(refused) + [False] * len(done)
    assert results[-1].text == "Exit code 3.\nsaid"
    assert committed(run) == WITH_TOTAL | {
        "dos.txt": "1\r\n2\r\ntwo\r\nend\r\n",
        "all.txt": "new\r\n",
        "gone.txt": None,
    }


def blocked(run, ship_model):
    """Takes the run to its first fix."""
    finding = {"path": "invoice.py", "line": 6, "confidence": 0.9}
    findings = [
        finding | {"severity": "blocker", "text": "None is summed."},
        finding | {"severity": "nit", "text": "A dull name."},
    ]
    ship_model.will("reviewer", [("submit_review", {"findings": findings, "summary": "One fault."})])
    run.advance(FIRST)
    run.advance("reviewer round 1")
    run.advance("test_reviewer round 1")


MENDED = [edit("invoice.py", "sum(prices)", "sum(filter(None, prices))"), finish("invoice.py")]


def test_a_fix_is_given_the_ticket_and_only_the_blockers_and_has_its_own_subject(approved):
    run, ship_model = approved()
    blocked(run, ship_model)
    works(run, ship_model, MENDED, name=FIX)
    assert all(words in told(ship_model) for words in ("None is summed.", "invoice.py:6", "Add a total to"))
    assert "A dull name." not in told(ship_model)
    assert commits(run)[1].change.message == "fix(review): resolve review blockers"
    assert commits(run)[1].tested.startswith("Passed")


def test_a_fix_that_breaks_a_test_is_not_committed(approved):
    run, ship_model = approved()
    blocked(run, ship_model)
    stopped = works(run, ship_model, [BROKEN, *MENDED], [DONE], [DONE], name=FIX)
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


def test_approved_feedback_is_fixed_as_data(approved):
    run, ship_model = approved()
    run.drain()
    feedback = Feedback(
        url="http://127.0.0.1/pull/1", points=("Bo, invoice.py:6: ``` Skip None.",), seen=("1",)
    )
    with run.engine.change(run.id) as state:
        state.add(feedback, RecordRow(leg_id=state.first_leg.id, state="checking", offline=False))
    run.decide("FBK-001", "approved", go=False)
    works(run, ship_model, MENDED, name="implementer")
    assert "````\nBo, invoice.py:6: ``` Skip None.\n````" in told(ship_model)
    assert "filter(None" in committed(run)["invoice.py"]
