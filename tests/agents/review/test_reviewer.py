"""The reviewer in the real route and tool loop. The model's replies are scripted."""

import json

import pytest

from agents.code.listing import DIFF_ROOM, listing_with_surroundings
from evals.messages_api import HttpError
from tests.support.ship.model import scripted_ship
from tests.support.ship.partial_run import partial_run
from tests.support.ship.plans import FILES, TEST_TOTAL, deletes, document, plan, task

REVIEW = "reviewer round 1"
CALLERS = {f"caller{n}.py": "import invoice\n" for n in range(1, 5)}


def found(text, severity="blocker", confidence=0.9, path="invoice.py", line=6):
    return {"path": path, "line": line, "text": text, "severity": severity, "confidence": confidence}


def submit(*findings):
    return [("submit_review", {"findings": list(findings), "summary": "It adds a total."})]


def read(path):
    return "read_file", {"path": path}


def records(run, kind):
    return [view.record for view in run.cards if view.row.kind == kind]


def writes_document(path, text):
    return [("write_file", {"path": path, "text": text}), ("finish", {"files": [path]})]


@pytest.fixture
def implemented(settings, claude, tmp_path):
    """Gives a run whose review comes next, and its scripted model."""
    with scripted_ship(settings, claude, tmp_path / "app", CALLERS) as (ship, ship_model):

        def implement(tasks=()):
            ship_model.will("planner", [("submit_plan", plan(*tasks))])
            run = ship()
            run.decide("PLAN-001", "approved", go=False)
            for number in range(1, max(len(tasks), 1) + 1):
                run.advance(f"implementer task {number}")
            return run, ship_model

        yield implement


def test_it_starts_afresh_from_the_numbered_diff_and_code_drops_its_doubts(implemented):
    run, ship_model = implemented()
    doubt = found("Perhaps slow.", confidence=0.79, path="nowhere.py")
    ship_model.will(
        "reviewer", submit(found("Poor name.", "nit", line=5), doubt, found("Wrong.", confidence=0.8))
    )
    run.advance(REVIEW)
    (request,) = ship_model.requests["reviewer"]
    assert (request.turn, request.tools) == (0, ["list_files", "read_file", "search", "submit_review"])
    for shown in ("6\t+    return sum(prices)", "2\t     return len(prices)", "Invoices have a total."):
        assert shown in request.user
    (review,) = records(run, "review")
    assert (review.blockers, review.nits, review.doubtful, review.warnings) == (1, 1, 1, ())
    assert [(f.text, f.blocks) for f in records(run, "finding")] == [("Wrong.", True), ("Poor name.", False)]


def test_a_small_fix_to_long_files_is_a_short_request_without_the_plans_reasoning(settings, claude, tmp_path):
    others = "".join(f"\n\ndef other_{n}():\n    return {n}\n" for n in range(500))
    with scripted_ship(
        settings, claude, tmp_path / "app", {"invoice.py": others + "\n\n" + FILES["invoice.py"]}
    ) as (ship, ship_model):
        ship_model.will("planner", [("submit_plan", plan())])
        run = ship()
        run.decide("PLAN-001", "approved", go=False)
        for step in ("implementer task 1", REVIEW, "test_reviewer round 1"):
            run.advance(step)
    for agent in ("reviewer", "test_reviewer"):
        (request,) = ship_model.requests[agent]
        assert "+    return sum(prices)" in request.user
        assert "other_250" not in request.user and plan()["architecture"] not in request.user
        assert len(json.dumps(request.body)) < 10_000


def test_a_finding_at_no_real_place_goes_back(implemented):
    run, ship_model = implemented()
    wrong = [
        found("A.", line=7),
        found("B.", path="gone.py"),
        found("C.", confidence=90),
        found("D.", line=0),
    ]
    ship_model.will("reviewer", submit(*wrong), submit(found("Breaks.", path="./caller1.py", line=1)))
    run.advance(REVIEW)
    (refusal,) = ship_model.refusals("reviewer")
    assert all(f"Finding {number}:" in refusal for number in (1, 2, 3, 4))
    assert [(f.path, f.text) for f in records(run, "finding")] == [("caller1.py", "Breaks.")]


def test_three_other_files_is_the_limit_even_after_a_retry(implemented):
    run, ship_model = implemented()
    first = [read("absent.py"), read("invoice.py"), *map(read, list(CALLERS)[:3])]
    second = [
        read("caller4.py"),
        read("./caller1.py"),
        read("test_total.py"),
        ("search", {"pattern": "total"}),
    ]
    ship_model.will("reviewer", first, HttpError(400), second)
    run.advance(REVIEW)
    assert run.step(REVIEW).state == "failed"
    run.again(REVIEW)
    results = ship_model.requests["reviewer"][-1].results
    assert [result.is_error for result in results] == [True, False, False, False]
    assert "caller1.py, caller2.py, caller3.py" in results[0].text


def test_a_rejected_blocker_does_not_come_back_and_the_pull_request_says_so(implemented):
    run, ship_model = implemented()
    ship_model.will("reviewer", submit(found("No rounding.")), submit(found("no rounding.", line=5)))
    run.advance(REVIEW)
    run.decide("FND-001", "rejected", go=False)
    run.decide("REV-001", "rejected")
    assert "<rejected>\n- invoice.py:6: No rounding." in ship_model.requests["reviewer"][1].user
    assert len(records(run, "commit")) == 1
    (pull,) = records(run, "pull request")
    assert "a person rejected\n\n- invoice.py:6: No rounding." in pull.body
    assert "Blockers fixed" not in pull.body


def test_an_empty_diff_passes_with_no_model_call_and_opens_nothing(implemented):
    tasks = [document("NOTES.md"), task(steps=[deletes("NOTES.md")])]
    run, ship_model = implemented(tasks)
    run.drain()
    assert ship_model.requests["reviewer"] == []
    assert (len(records(run, "empty branch")), records(run, "pull request")) == (1, [])


def test_a_diff_that_was_not_all_seen_makes_the_pull_request_a_gate(implemented):
    run, ship_model = implemented([document("NOTES.md", "Totals are sums.\n" * 9000)])
    run.drain()
    pull = run.card("PR-001")
    assert pull.row.gate
    assert pull.warnings == ("The reviewer did not see all of the changes to: NOTES.md.",)
    assert ship_model.requests["test_reviewer"] == []
    assert "Of its tests" not in pull.record.body


def test_a_huge_file_crowds_out_no_other_and_is_shown_around_its_change(tmp_path):
    long = "".join(f"line {n}\n" for n in range(1, 30_000))
    run = partial_run(tmp_path, {"long.txt": long})
    run.commit({"a.lock": long, "long.txt": long.replace("line 20000\n", "changed\n"), "z.txt": "a\fb\nc\n"})
    lock, edited, small = files = listing_with_surroundings(run.branch.diff())
    assert [file.seen for file in files] == [False, True, True]
    assert sum(len(file.diff) for file in files) < DIFF_ROOM + 100
    assert lock.diff.endswith("[The rest is not shown.]")
    assert "19999\t line 19999\n\t-line 20000\n20000\t+changed" in edited.diff
    assert small.diff.endswith("2\t+c")


@pytest.mark.long
def test_a_blocker_in_the_tests_is_fixed_and_the_pull_request_has_both_reviews(implemented):
    run, ship_model = implemented()
    weak = found("It passes with max as well.", path="test_total.py", line=7)
    nit = found("No test of an empty list.", "nit")
    again = found("An empty list is never tested.", "nit")
    reviews = ({"findings": some, "summary": "They reach the total."} for some in ([weak, nit], [again]))
    ship_model.will("test_reviewer", *([("submit_test_review", review)] for review in reviews))
    ship_model.will(
        "implementer", writes_document("test_total.py", TEST_TOTAL.replace("[2, 3]", "[1, 1, 3]"))
    )
    run.drain()
    assert "It passes with max as well." in ship_model.requests["implementer"][-1].user
    assert [(f.by, f.text) for f in records(run, "finding")] == [("tests", f["text"]) for f in (weak, nit)]
    (pull,) = records(run, "pull request")
    assert "## Review\n\nIt is sound.\n\nOf its tests: They reach the total." in pull.body
    assert "Blockers fixed\n\n- test_total.py:7: It passes with max" in pull.body.replace("\\", "")
