"""Checks that begin while the minutes are still being written."""

import json
import math
from dataclasses import replace
from types import SimpleNamespace

import pytest

from agents.model.replies import opening_of
from agents.requirements.minutes import Outcomes
from bot.engine import control
from bot.engine.advance import advance
from evals.messages_api import Stop
from tests.meeting import MIGRATION, POSTGRES, TIMELY, claim

CHECKERS = ("evidence_checker", "priority_classifier", "duplicate_finder", "drift_detector")
REDIS = "Use Redis for the queue."


@pytest.fixture
def slowly(upload, claude, script):
    """Has the minutes stream in, as `answer` changes them, and makes the checks as soon as they can start."""

    def take_minutes(answer=json.dumps, then=lambda run: None):
        run, meanwhile = upload(go=False), {}
        for name in ("requirement_extractor", "commitment_tracker", "decision_linker"):
            run.advance(name)

        def check():
            if not meanwhile:
                claude.tokens_per_second = math.inf
                for name in CHECKERS:
                    run.advance(name)
                meanwhile.update(run.steps, open=[s.row.name for s in run.sheets if s.row.waits_since])
                then(run)

        first = {name: script.minutes[name] for name in ("decisions", "actions")}
        script.first["MinutesReply"] = [answer(first | script.minutes | {"points": ["Exports. " * 30] * 5})]
        claude.tokens_per_second = 250
        queue = SimpleNamespace(put=run.engine.queue.put, wake=check)
        advance(replace(run.engine, queue=queue), run.step("minutes").id)
        assert (meanwhile["minutes"], meanwhile["evidence_checker"], meanwhile["open"]) == (
            "running",
            "done",
            [],
        )
        run.drain()
        return run

    return take_minutes


def checked(claude):
    return [request.user for request in claude.requests if request.title == "EvidenceReply"]


def test_early_checks_stand_and_ask_what_late_ones_would(slowly, upload, claude):
    run, usual = slowly(), upload(channel="C2")
    early, late = checked(claude)
    assert early == late
    assert run.sheet(POSTGRES).row.name == "DEC-001"
    ours, theirs = ({(s.card, s.row.state, s.warnings) for s in one.sheets} for one in (run, usual))
    assert {card.text for card, *_ in ours ^ theirs} == {"The team settled how exports work."}


def test_a_reply_that_is_cut_off_leaves_no_early_draft(slowly, claude):
    run = slowly(lambda reply: Stop("max_tokens", json.dumps(reply)))
    assert (run.steps["minutes"], run.texts("decision"), run.texts("action")) == ("failed", [], [])
    assert TIMELY in run.texts("requirement")
    assert "Draft 5" not in checked(claude)[-1]
    run.again("minutes")
    assert (run.texts("decision"), run.sheet(MIGRATION).warnings) == ([POSTGRES], ())


def test_drafts_that_a_repair_changes_are_checked_again(slowly, script, claude):
    def rethink(_):
        script.minutes["decisions"] = [claim(REDIS, 7, architectural=True)]

    run = slowly(lambda reply: json.dumps(reply | {"summary": None}), rethink)
    assert (run.texts("decision"), run.sheet(REDIS).warnings) == ([REDIS], ())
    assert [REDIS in request for request in checked(claude)] == [False, True]


def test_cancel_opens_no_early_draft_and_resume_checks_the_new_ones(slowly, script):
    run = slowly(then=lambda run: control.cancel(run.engine, run.id, "ana"))
    assert run.texts("decision") == []
    script.minutes["decisions"] = [claim(REDIS, 7, architectural=True)]
    script.first["MinutesReply"] = []
    with run.engine.change(run.id) as rows:
        rows.attempts[run.step("minutes").id].afresh = True  # Or the reply, which had ended, is reused.
    control.resume(run.engine, run.id, "ana")
    run.drain()
    assert (run.texts("decision"), run.sheet(REDIS).warnings) == ([REDIS], ())


def test_an_opening_is_whole_only_once_the_next_field_has_begun(script):
    reply = json.dumps({name: script.minutes[name] for name in ("decisions", "actions", "questions")})
    ends = [end for end in range(len(reply)) if opening_of(reply[:end], Outcomes)]
    assert ends == list(range(reply.index('"questions": [') + len('"questions": ['), len(reply)))
    assert opening_of("Sorry, no.", Outcomes) is None
