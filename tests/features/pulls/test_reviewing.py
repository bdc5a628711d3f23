"""One pull request, through its pushes, with the real reviewer in its sandbox."""

import pytest

from agents.records.pull import Pull
from bot.engine.run import Refused
from bot.routes import ROUTING
from bot.routing import agents_in
from evals.messages_api import Calls, HttpError
from tests.features.pulls.pull_requests import DOUBLE, WRONG, finding, poll, review_runs, routing, said
from tests.support import repos


def test_one_comment_follows_rejections_and_pushes(team, coder, script, calc_hub):
    pull = coder.opens()
    repos.git(coder.clone, "checkout", "--quiet", "trunk")
    left_at = repos.git(coder.clone, "rev-parse", "HEAD")
    repos.commit(coder.clone, {"later.py": "LATER = 1\n"})
    repos.git(coder.clone, "push", "--quiet", "origin", "trunk")
    script.findings = [finding(), finding("Name it twice.", severity="nit")]
    poll(team)
    run, marker = review_runs(team)[1], said(pull).splitlines()[0]
    assert (run.subject.base.commit, "later.py" in script.reviews[0].user) == (left_at, False)
    assert all(words in said(pull) for words in ("❌ 1 blocker and 1 nit.", WRONG, "calc.py:6", "no ticket"))

    run.decide(WRONG, "rejected")
    assert (WRONG in said(pull), "No blockers, 1 nit" in said(pull), len(script.reviews)) == (False, True, 1)
    run.decide(WRONG, "reopened")
    assert WRONG in said(pull)
    run.decide(WRONG, "rejected")
    run.decide("Name it twice.", "approved")

    script.findings = [finding(line=8), finding("It has no test.", line=7)]
    coder.pushes(pull, {"calc.py": f"import math\n\n{DOUBLE}"})
    poll(team)
    assert (list(review_runs(team)), run.texts("finding"), run.texts("finding", "approved")) == (
        [1],
        ["It has no test."],
        [],
    )
    assert said(pull).startswith(marker) and pull.sha[:7] in said(pull)
    assert WRONG not in said(pull) and "Name it twice" not in said(pull)
    assert (len(calc_hub.sent("add_comment")), list(run.messages)) == (1, ["status", "cards 1"])


def test_work_on_an_old_commit_is_dropped(team, coder, script, calc_hub):
    pull = coder.opens()

    def overtaken():
        coder.pushes(pull)
        poll(team, go=False)
        return Calls(("submit_review", {"findings": [finding("Of the old one.")], "summary": "Old."}))

    script.turns = [overtaken]
    poll(team)
    assert (review_runs(team)[1].texts("finding"), len(script.reviews), calc_hub.sent("edit_comment")) == (
        [],
        2,
        [],
    )
    assert pull.sha[:7] in said(pull) and "Old." not in said(pull)


def test_each_push_from_a_fork_waits_for_a_click_on_that_commit(
    team, team_with, coder, script, calc_hub, tmp_path
):
    pull = coder.opens(fork="mallory/calc")
    poll(team)
    run = review_runs(team)[1]
    seen = run.subject.hash
    coder.pushes(pull)
    poll(team)
    with pytest.raises(Refused, match="has changed"):
        run.resume(seen)
    assert (calc_hub.sent("git"), script.reviews, pull.comments) == ([], [], [])

    run.resume(run.subject.hash)
    clicked = pull.sha
    coder.pushes(pull, {"unseen.py": "UNSEEN = 1\n"})
    review_runs(team_with(home=tmp_path / "another worker"))[1].drain()
    assert clicked[:7] in said(pull) and "UNSEEN" not in script.reviews[0].user
    poll(team)
    assert (run.state, len(script.reviews), clicked[:7] in said(pull)) == ("waiting", 1, True)
    run.resume(run.subject.hash)
    run.drain()
    assert pull.sha[:7] in said(pull) and "UNSEEN" in script.reviews[1].user


def test_nothing_of_the_pull_request_is_run(team_with, coder, script, settings, tmp_path):
    # Each would leave a file wherever it ran, and the search looks in the sandbox's checkout for those.
    sing = f"touch {tmp_path}/canary.sang /deps/canary.sang canary.sang; echo SANG$((6*7))"
    python = f"import os\nos.system({sing!r})\n"
    files = {
        **dict.fromkeys(("setup.py", "conftest.py", "sitecustomize.py", "tests/test_canary.py"), python),
        **dict.fromkeys((".githooks/post-checkout", ".husky/post-checkout"), f"#!/bin/sh\n{sing}\n"),
        "package.json": f'{{"scripts": {{"preinstall": "{sing}", "test": "{sing}"}}}}',
        ".gitattributes": "* filter=canary diff=canary\n",
        ".gitconfig": f'[core]\nhooksPath = .githooks\n[filter "canary"]\nsmudge = "{sing}"\n',
    }
    pull = coder.opens(files=files)
    script.turns = [Calls(("read_file", {"path": "canary.sang"}), ("read_file", {"path": "setup.py"}))]
    poll(team_with({"setup": [f"{sing}; exit 1"], "checks": [f"{sing}; exit 1"]}))
    missing, read = script.reviews[-1].results
    assert ("no such file" in missing.text, "os.system" in read.text) == (True, True)
    assert not any("run" in name for name in script.reviews[0].tools)
    assert (list(tmp_path.rglob("canary.sang")), list(settings.home.rglob("dependencies"))) == ([], [])
    assert "No blockers" in said(pull) and "SANG42" not in script.reviews[0].user


def test_a_failure_is_shown_as_one_until_a_retry_mends_it(team, coder, script):
    pull = coder.opens()
    script.turns = [HttpError(400)]
    poll(team)
    run = review_runs(team)[1]
    assert "Not checked." in said(pull) and "**Review:** failed." in said(pull)
    assert "Retry" in str(run.messages["status"].blocks)
    run.again("reviewer")
    assert "failed" not in said(pull) and "✅ No blockers." in said(pull)


@pytest.mark.long
def test_what_was_left_out_is_said(team, coder):
    pull = coder.opens(files={"data.txt": "a line of data\n" * 15_000})
    poll(team)
    assert all(words in said(pull) for words in ("No blockers in what was checked", "left out", "data.txt"))


def test_all_six_agents_share_one_comment_and_the_idle_have_no_card(team_with, coder, script):
    team = team_with(routes=routing(agents_in(ROUTING.route(Pull.kind))))
    pull = coder.opens(files={"calc.py": DOUBLE, "test_double.py": "def test_double():\n    assert True\n"})
    poll(team)
    cards = str(review_runs(team)[1].messages["cards 1"].blocks)
    assert "❌ 1 blocker." in said(pull) and "test_double.py:1 (Test review" in said(pull)
    for idle in ("Docs", "Architecture", "Prompt comparison"):
        assert f"**{idle}:** nothing to check." in said(pull) and idle not in cards
    assert "asserts only what is true" in cards and "confidence None" not in cards


def test_rejecting_a_finding_leaves_the_same_words_at_another_place(team, coder, script):
    twice = DOUBLE + "\n\n" * 4 + "def twice(b):\n    return 2 + b\n"
    pull, script.findings = coder.opens(files={"calc.py": twice}), [finding(), finding(line=16)]
    poll(team)
    review_runs(team)[1].decide("FND-001", "rejected")
    coder.pushes(pull)
    poll(team)
    assert ("calc.py:6" in said(pull), "calc.py:16 (Review, FND-002)" in said(pull)) == (False, True)


def test_a_push_takes_down_no_page_of_cards_only_to_post_it_again(team, coder, script):
    pull, script.findings = coder.opens(), [finding(f"Fault {n}.") for n in range(10)]
    poll(team)
    run = review_runs(team)[1]
    posted = list(run.messages)
    seen = run.seen("FND-001")
    coder.pushes(pull)
    poll(team, go=False)
    with pytest.raises(Refused, match="PUL-001 has changed since"):
        run.decide(seen, "rejected")
    assert "cards 2" in posted and set(posted) <= set(run.parts) and "Fault" not in str(run.parts)
    script.findings = []
    run.drain()
    assert list(run.parts) == ["status", "cards 1"]


def test_what_a_note_led_to_stays_out_of_public_though_a_push_overtakes_it(team, coder, script, calc_hub):
    pull, calc_hub.repo.private = coder.opens(), False
    poll(team)
    run, script.findings = review_runs(team)[1], [finding("The zeppelin deal forbids it.")]
    run.service().retry(run.row, run.step("traceability").id)
    run.service().retry(run.row, run.step("reviewer").id, "Mind the zeppelin deal.")
    run.advance("reviewer")
    coder.pushes(pull)
    poll(team)
    assert "zeppelin" in script.reviews[-1].user
    assert "1 blocker" in said(pull) and "zeppelin" not in said(pull)
