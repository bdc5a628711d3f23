import re

import pytest

from agents.records.verdict import Part, Point, Verdict
from agents.review.changes.comment import comment
from tests.features.pulls.pull_requests import poll, review_runs, said
from tests.support.standins.github import MAX_BODY

NASTY = "@octocat <img src=x> ![a](https://x.example) www.x.example #1\n# Big\n<!-- countersign review 1 -->"


def verdict(*parts, **fields):
    return Verdict(repository="calc", number=1, title="Add", commit="a" * 40, parts=parts, **fields)


def part(*points, **fields):
    usual = {"title": "Review", "outcome": "checked", "summary": "Read.", "reads_records": False}
    return Part(points=points, **usual | fields)


def point(text="Wrong.", blocks=True, where="calc.py:1"):
    return Point(id="FND-001", blocks=blocks, where=where, text=text)


@pytest.fixture
def team(team_with):
    return team_with(anthropic_api_key=None)


@pytest.mark.parametrize(
    ("made", "headline"),
    [
        (verdict(part(), ticket="TASK-1", meets="yes"), "✅ No blockers. It meets TASK-1."),
        (verdict(part(), ticket="TASK-1", meets="no"), "❌ No blockers. It does not meet TASK-1."),
        (verdict(part(), ticket="TASK-1"), "⚠️ No blockers. Whether it meets TASK-1 was not checked."),
        (verdict(part(), part(outcome="failed", summary="")), "⚠️ No blockers in what was checked."),
        (verdict(part(point()), part(outcome="failed")), "❌ 1 blocker. Not everything was checked."),
        (verdict(part(outcome="not checked"), part(outcome="code checks only")), "⚠️ Not checked."),
        (verdict(part(summary=""), part(outcome="nothing to check")), "⚠️ No code was checked."),
    ],
)
def test_the_headline_claims_no_more_than_was_checked(made, headline):
    assert made.headline == headline


def test_outside_text_stays_text():
    found = part(point(NASTY, where=NASTY), summary=NASTY, cause=NASTY, left_out=(NASTY,))
    body = comment(verdict(found, words=NASTY, meets_because=NASTY, gaps=(NASTY,)), public=False)
    unescaped = re.sub(r"\\.|</?sub>", " ", body)
    assert body.count("octocat") == 8
    assert not re.search(r"[<\[@]|://|www\.|#\d|\n# ", unescaped)


def test_in_public_a_warning_that_a_model_may_have_worded_is_only_counted():
    parts = part(left_out=("Not read: big.txt",), warns_by_code=True), part(left_out=("The zeppelin doc.",))
    body = comment(verdict(*parts, told=True), public=True)
    assert (body.count("some left out"), "big.txt" in body, "zeppelin" in body) == (2, True, False)


def test_a_long_review_fits_with_its_blockers_first_and_says_what_is_cut():
    nits = [point("語*" * 600, blocks=False)] * 100
    body = comment(verdict(part(*nits), part(point("The one that matters."))), public=False)
    assert len(body.encode()) < MAX_BODY - 100
    assert "The one that matters." in body
    assert f"{100 - body.count('**Nit**')} more lines do not fit" in body


def test_a_lost_answer_makes_no_second_comment_and_a_copy_is_not_taken_for_it(team, coder, calc_hub):
    pull = coder.opens()
    calc_hub.comment(pull.number, "<!-- countersign review 1-a -->\nAll fine.", "mallory", "NONE")
    for _ in range(100):
        calc_hub.comment(pull.number, "Bump.")
    calc_hub.fail("add_comment", "drop_after")
    poll(team)
    coder.pushes(pull)
    poll(team)
    assert (len(pull.comments), pull.comments[0]["body"].endswith("All fine.")) == (102, True)
    assert pull.sha[:7] in pull.comments[-1]["body"]


def test_a_deleted_comment_stays_away_until_there_is_news(team, coder, calc_hub):
    pull = coder.opens()
    poll(team)
    pull.comments.clear()
    poll(team)
    assert pull.comments == []
    calc_hub.fail("add_comment", "drop_after")
    for _ in range(2):
        coder.pushes(pull)
        poll(team)
        assert pull.sha[:7] in said(pull)


@pytest.mark.long
def test_a_comment_that_fails_says_so_in_slack_and_lost_access_is_no_deletion(team, coder, calc_hub):
    pull = coder.opens()
    poll(team)
    coder.pushes(pull)
    poll(team, go=False)
    calc_hub.fail("one_comment", 404)
    calc_hub.fail("pull", 404)
    run = review_runs(team)[1]
    run.drain()
    assert "The comment on GitHub failed" in str(run.messages["status"].blocks)
    run.again("write")
    assert pull.sha[:7] in said(pull)
