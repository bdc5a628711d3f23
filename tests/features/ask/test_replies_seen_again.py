"""Catching up sees a reply again. It is judged by what its thread had when it was written."""

import time

from bot.features.ask import threads
from evals.messages_api.answers import Calls
from tests.support.memory import LOGS
from tests.support.questions import ask


def test_a_reply_repeats_no_item_that_was_made_after_it(team):
    before = time.time()
    meeting = team.meets(LOGS)
    with meeting.view() as run:
        assert threads.items_repeated(run, LOGS, before) == ()
        assert threads.items_repeated(run, LOGS, time.time()) == ("REQ-001",)


def test_a_reply_answers_no_question_that_the_bot_asked_after_it(team):
    before = time.time()
    team.claude.answer.turns = [Calls(("answer", {"ask_back": "Which one?"}))]
    row = ask(team, "Change it", thread="1.0").row
    where = team.engine, row.channel, "1.0", row.started_by
    assert not threads.has_asked_back(*where, before)
    assert threads.has_asked_back(*where, time.time())
