"""Words that a person corrected, turned down, replaced or had forgotten."""

import pytest

from bot.store.tables import ReplyRow
from tests.support.databases import on_disk
from tests.support.meeting import sentences
from tests.support.memory import EMAIL, LOGS, POSTGRES, REDIS
from tests.support.questions import ask

QUEUE, USES = "What did we choose for the queue?", "The queue uses Postgres."
OVERTAKEN = f"From minutes that no longer all stand: {USES} — MIN-001"


@pytest.fixture
def minuted(team, recall):
    recall.minutes = recall.minutes | {
        "summary": sentences("The team chose Postgres for the queue.", lines=[1])
    }
    return team.meets(POSTGRES, EMAIL).approve("MIN-001")


def test_a_corrected_line_never_passes_for_its_record(team):
    held = team.meets(LOGS)
    held.edit(LOGS, text=(month := "Logs are kept for 30 days."))
    held.approve("REQ-001")
    mark = "REQ-001, drafted from it, was corrected before approval"
    both = ask(team, "How long are logs kept?", (LOGS, "REQ-001", LOGS), ("Not long.", "REQ-001", LOGS))
    assert [one.startswith("Partly only said") and mark in one for one in both.section("Answer")] == [
        True
    ] * 2
    assert mark in team.asked("answer")[0].user
    assert ask(team, "Are logs kept?", (LOGS, LOGS)).section("Since then")[0].endswith(month)


def test_a_quoted_line_is_labelled_if_the_statement_needs_it(team):
    team.agrees(LOGS)
    asked = ask(team, "Are logs kept?", ("MTG-001 has “Ana Ruiz” on logs.", "REQ-001", LOGS))
    assert asked.section("Answer")[0].startswith("Partly only said: ")


def test_minutes_bring_in_what_replaced_their_decision(team, recall, minuted):
    minuted.approve(POSTGRES).decide(EMAIL, "rejected")
    assert ask(team, QUEUE, (USES, "MIN-001")).section("Answer") == [f"From the minutes: {USES} — MIN-001"]
    recall.verdicts[REDIS, POSTGRES] = "changes"
    team.agrees(REDIS)
    asked = ask(team, QUEUE, (USES, "MIN-001"))
    assert asked.section("Answer") == [f"{OVERTAKEN} (DEC-001 “{POSTGRES}” is superseded by DEC-002)"]
    assert asked.section("Since then")[0].endswith(REDIS)


def test_no_channel_is_told_a_sentence_of_the_minutes_that_rests_on_a_rejected_decision(team, minuted):
    def told(channel):
        ask(team, "What do MIN-001 and the meeting say of the queue?", channel=channel)
        return "The team chose Postgres" in team.asked("answer")[-1].user

    assert (told("C1"), told("C2")) == (True, True)
    minuted.decide(POSTGRES, "rejected")
    assert (told("C1"), told("C2")) == (False, False)


def test_forgetting_erases_the_reply_of_an_answer_that_failed(team, settings):
    held = team.meets(LOGS, aside := "So, the logs could live in the zeppelin archive.")
    other = team.meets(EMAIL)
    failed = ask(team, "Where do logs live?", ("In the zeppelin archive for 99 days.", aside))
    assert failed.steps == {"answerer": "failed"}
    held.forget()
    assert "zeppelin" not in on_disk(team)
    assert other.rows(ReplyRow)
