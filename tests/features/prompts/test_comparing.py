"""Old against new, on golden cases, past reviews and pull requests."""

from dataclasses import replace

import pytest

from agents.code.diffs import Base
from agents.prompting.template import packaged
from agents.records.pull import Pull
from agents.review.prompts.prompt_regression import prompt_regression
from bot.routes import ROUTING
from bot.store.tables import CallRow, CaseRow, CheckpointRow, RecordRow, ReplyRow
from evals.messages_api import HttpError, Stop
from tests.support import repos
from tests.support.meeting import AUDITED, ENCRYPTED, THEME, TIMELY, weighed
from tests.support.prompts import (
    AGENT,
    CASES,
    CASES_PATH,
    PATH,
    PromptFolder,
    card,
    decide_card,
    notice,
    worded,
)
from tests.support.runs import start_run

STEP = "prompt_regression"
MISSED = "The queue runs on Postgres."


@pytest.fixture(autouse=True)
def wordings(claude, script):
    """Told to be terse, the model drafts other things, and in other words."""
    terse = [
        weighed("Log each export for audit.", 5, type="functional"),
        weighed(THEME, 9, type="functional"),
        weighed(MISSED, 7, type="constraint"),
    ]
    claude.answer = lambda r: {"requirements": terse} if r.system.startswith("Be terse.") else script(r)


def reviewed(prompt_folder, channel):
    run = prompt_folder.meeting(channel)
    run.decide(TIMELY, "approved")
    run.edit(AUDITED, text="Exports are audited.")
    run.decide("Exports are audited.", "approved")
    run.decide(ENCRYPTED, "rejected")
    run.decide(THEME, "rejected")
    run.add("requirement", MISSED, "use Postgres for the queue")
    run.drain()
    return run


def test_a_golden_case_that_only_the_new_wording_fails_is_a_warning(prompt_folder, claude):
    prompt_folder.write(CASES_PATH, CASES)
    run = prompt_folder.edit("Be terse.")
    warning = f"Regression: on “a time limit”, {AGENT} now misses: the limit is found"
    assert warning in card(run).warnings
    assert "Golden cases passed: " in card(run).record.report
    assert [row.step_id for row in run.rows(CallRow)] == [run.step(STEP).id] * len(claude.requests)
    assert not any("Regression" in warning for warning in card(prompt_folder.edit("Be kind.")).warnings)


def test_past_reviews_are_counted_and_their_words_go_nowhere(prompt_folder, claude, script):
    meeting = reviewed(prompt_folder, "C2")
    script.requirements.pop()
    before, calls = [row.name for row in meeting.rows(RecordRow)], len(claude.requests)
    run = prompt_folder.edit("Be terse.")
    for line in (
        "Approved items still drafted: 2 → 1 of 2",
        "Rejected items that come back: 1 → 1 of 2",
        "Added items now found: 0 → 1 of 1",
        f"no longer drafts what people approved: {meeting.card(TIMELY).row.name}.",
        f"brings back what people rejected: {meeting.card(THEME).row.name}.",
    ):
        assert line in card(run).record.report
    replays = [request for request in claude.requests[calls:] if "zeppelin" in request.user]
    assert len(replays) == 2 and not any(ENCRYPTED in request.user for request in replays)
    assert [row.name for row in run.rows(RecordRow) if row.run_id == meeting.id] == before
    kept = [str(row.body) for row in (*run.rows(RecordRow), *run.rows(CheckpointRow)) if row.run_id == run.id]
    assert not any(words in body for words in (TIMELY, MISSED, "kaleidoscope") for body in kept)
    golden_calls = len(claude.requests) - calls - len(replays)
    assert len([row for row in run.rows(ReplyRow) if row.run_id == run.id]) == golden_calls


def test_only_the_last_word_on_a_redone_item_counts(prompt_folder):
    meeting = prompt_folder.meeting(only=None)
    name = meeting.card(AUDITED).row.name
    meeting.decide(name, "approved")
    meeting.decide(meeting.check("priority_classifier"), "approved")
    with prompt_folder.engine.database.write() as session:
        first = session.query(CaseRow).filter_by(record=name).one()
        fields = ("run_id", "channel", "record", "kind", "agent", "drafted", "by")
        session.add(CaseRow(outcome="rejected", **{field: getattr(first, field) for field in fields}))
    report = card(prompt_folder.edit("Be kind.")).record.report
    assert "Rejected items that come back: 1 → 1 of 1" in report and "Approved items" not in report


def test_a_forgotten_meeting_is_not_replayed(prompt_folder):
    reviewed(prompt_folder, "C1").forget()
    assert "Past reviews: there are none yet" in card(prompt_folder.edit("Be terse.")).record.report


@pytest.mark.parametrize("answer", [Stop("max_tokens"), {"requirements": 3}], ids=["cut off", "malformed"])
def test_a_wording_in_force_that_gets_no_usable_reply_can_still_be_replaced(
    prompt_folder, claude, script, answer
):
    reviewed(prompt_folder, "C1")
    claude.answer = lambda request: script(request) if request.system.startswith("Be brief.") else answer
    run = prompt_folder.edit("Be brief.")
    assert "Past reviews: not run" in card(run).record.report and card(run).record.untried
    assert all("with the old wording" in finding for finding in card(run).record.findings)
    decide_card(run, "approved")
    assert prompt_folder.brief() == "Be brief."


def test_misspelt_cases_cost_nothing_and_the_card_says_that_they_were_left_out(prompt_folder, claude):
    prompt_folder.write(CASES_PATH, CASES.replace("requirements.text", "requirements.txt"))
    prompt_folder.write(PATH, worded("Be kind."))
    told, run = prompt_folder.poll()
    assert "has no `txt`" in notice(told)
    assert any("own golden cases were left out" in warning for warning in card(run).warnings)
    assert claude.requests and not any("a minute at most" in request.user for request in claude.requests)


def test_another_projects_reviews_are_not_replayed(prompt_folder):
    reviewed(prompt_folder, "C9")
    assert "Past reviews: there are none yet" in card(prompt_folder.edit("Be terse.")).record.report


def test_the_card_says_which_agents_cannot_be_replayed(prompt_folder):
    prompt_folder.write("project/digest.md", worded("Be dry.", "project/digest.md"))
    (run,) = prompt_folder.poll()
    assert "digest can't be replayed" in card(run).record.report


def test_with_no_key_there_is_the_diff_and_it_says_so(keyless, claude):
    keyless.write(CASES_PATH, CASES)
    keyless.write(PATH, packaged(PATH).replace("{{ transcript }}", ""))
    (run,) = keyless.poll()
    dropped, diff_only = card(run).warnings
    assert "no longer be shown: transcript" in dropped and "the diff only" in diff_only
    assert claude.requests == [] and not card(run).record.untried


def test_a_failed_call_is_a_failure_and_retry_pays_only_for_the_rest(prompt_folder, claude, script):
    prompt_folder.write(CASES_PATH, CASES)
    script.first["RequirementsReply"] = [None, HttpError(400)]
    run = prompt_folder.edit("Be kind.")
    assert (run.steps, run.cards, prompt_folder.poll()) == ({STEP: "failed"}, [], [])
    run.again(STEP)
    first, *later = [(request.system, request.user) for request in claude.requests]
    assert card(run).row.state == "open" and first not in later


def test_the_budget_holds_a_comparison(prompts_with, claude):
    prompt_folder = prompts_with(config={"budgets": {"day_usd": 0.001}})
    prompt_folder.write(CASES_PATH, CASES)
    assert "budgets.day_usd" in prompt_folder.edit("Be terse.").step(STEP).says
    assert claude.requests == []


def test_compare_runs_what_was_held_back(prompt_folder, claude):
    prompt_folder.write(CASES_PATH, CASES)
    for path in (PATH, "project/digest.md", "project/standup.md", "knowledge/briefing.md"):
        prompt_folder.write(path, worded("Be terse." if path == PATH else "Be dry.", path))
    (run,) = prompt_folder.poll()
    assert card(run).record.untried and claude.requests == []
    name = card(run).row.name
    run.again(STEP)
    assert (card(run).row.name, card(run).record.untried) == (name, False)
    assert "now misses: the limit is found" in card(run).record.document()


def test_a_wording_that_cannot_be_filled_in_leaves_nothing_to_approve(keyless):
    keyless.write(CASES_PATH, CASES)
    run = keyless.edit("{{ transcript + 1 }}")
    assert card(run).row.kind == "broken prompt" and "a time limit" in card(run).card.text
    decide_card(run, "approved")
    assert keyless.poll() == [] and not any(one.approval for one in keyless.standing.in_force)


class PromptRepository(PromptFolder):
    def propose(self, files):
        base = repos.git(self.folder, "rev-parse", "trunk")
        repos.git(self.folder, "checkout", "--quiet", "-B", "change", "trunk")
        head = repos.commit(self.folder, files)
        repos.git(self.folder, "checkout", "--quiet", "trunk")
        about = dict.fromkeys(("url", "title", "description", "author"), "")
        pull = Pull(repository="app", number=7, base=Base(branch="trunk", commit=base), head=head, **about)
        run = start_run(self.engine, pull)
        self._known.add(run.id)
        return run

    def merge(self):
        repos.git(self.folder, "merge", "--quiet", "change")


@pytest.fixture
def repo(start_team, tmp_path, claude):
    path = repos.make_repo(tmp_path / "app", {f"ai/{CASES_PATH}": CASES})
    project = {"channels": ["C1", "C2"], "repositories": {"app": {"path": path, "prompts": "ai"}}}
    routing = replace(ROUTING, routes={**ROUTING.routes, Pull: [prompt_regression]})
    return PromptRepository(start_team(routing, {"shop": project}).engine, path, claude)


def test_a_pull_request_is_held_to_the_bases_cases_and_needs_no_second_click(repo):
    assert repo.propose({"app.py": "pass\n"}).steps == {STEP: "idle"}
    run = repo.propose({f"ai/{PATH}": worded("Be terse."), f"ai/{CASES_PATH}": "[]"})
    assert card(run).row.gate and any("“a time limit”" in warning for warning in card(run).warnings)
    decide_card(run, "approved")
    assert repo.poll() == [] and repo.brief() != "Be terse."
    repo.merge()
    (merged,) = repo.poll()
    assert (card(merged).row.state, card(merged).review.by) == ("approved", "ana")
    assert (repo.brief(), repo.poll()) == ("Be terse.", [])

    repo.folder.rename(repo.folder.with_name("moved"))
    assert (repo.poll(), repo.brief()) == ([], "Be terse.")
    assert "can't be read" in repo.standing.faults[0]
    decide_card(merged, "rejected")
    assert repo.brief() != "Be terse."


def test_only_the_text_approved_on_a_pull_request_goes_in_unasked(repo):
    assert "no variable oops" in card(repo.propose({f"ai/{PATH}": worded("{{ oops }}")})).card.text
    decide_card(repo.propose({f"ai/{PATH}": worded("Be terse.")}), "approved")
    repos.commit(repo.folder, {f"ai/{PATH}": worded("Be terse!")})
    (run,) = repo.poll()
    assert card(run).row.state == "open" and not repo.brief().startswith("Be terse")


def test_a_text_once_rolled_back_goes_in_when_a_later_pull_request_has_it_approved(repo):
    def land(words):
        decide_card(repo.propose({f"ai/{PATH}": worded(words)}), "approved")
        repo.merge()
        return repo.poll()

    decide_card(*land("Be terse."), "rejected")
    repos.commit(repo.folder, {f"ai/{PATH}": packaged(PATH)})
    assert repo.poll() == []
    (again,) = land("Be terse.")
    assert repo.brief() == "Be terse."

    decide_card(again, "rejected")
    decide_card(again, "reopened")
    for text in (packaged(PATH), worded("Be terse.")):
        repos.commit(repo.folder, {f"ai/{PATH}": text})
        repo.poll()
    assert repo.brief() != "Be terse."
