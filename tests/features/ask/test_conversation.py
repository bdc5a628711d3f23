"""Lists, lookups, follow-ups and the words that need no model."""

import datetime as dt

import pytest

from agents.knowledge.answerer import NOT_IN_RECORD, OUT_OF_TURNS, TURNS
from agents.knowledge.answers import lists
from agents.knowledge.answers.reply import UNCHANGED
from agents.records import Person
from agents.records.answer import ERASED
from bot.store.tables import CheckpointRow
from evals.messages_api.answers import Calls, HttpError
from tests.support.databases import on_disk
from tests.support.memory import EMAIL, LOGS, MIGRATE, POSTGRES, REDIS, WHO_PAYS
from tests.support.questions import ask

ASIDE = "So, perhaps the logs could live in the zeppelin archive."


def call(tool, **arguments):
    return Calls((tool, arguments))


def converse(team, question, *turns, then=(), **how):
    team.claude.answer.turns = turns
    try:
        return ask(team, question, *then, **how)
    finally:
        team.claude.answer.turns = []


def test_code_draws_a_list_and_a_count_after_one_call(team):
    team.meets(LOGS, EMAIL, POSTGRES).approve(LOGS)
    reply = call("answer", lists=[{"kind": "requirement"}, {"kind": "action"}], counts=[{"kind": "decision"}])
    asked = converse(team, "Which requirements and actions are there, and how many decisions?", reply)
    count, requirements, actions = asked.lines
    assert count[0].endswith(": 1")
    assert sorted(requirements) == [f"REQ-001 {LOGS}", f"REQ-002 {EMAIL} · waiting (not approved)"]
    assert actions == ["None."]
    assert asked.answer.lead == ""
    assert len(team.asked("answer")) == 1


def test_a_long_list_keeps_its_exact_total(team, monkeypatch):
    monkeypatch.setattr(lists, "MOST_LISTED", 1)
    team.agrees(LOGS, EMAIL)
    (section,) = converse(team, "List them", call("answer", lists=[{"kind": "requirement"}])).answer.sections
    assert (section.title[-3:], len(section.facts), section.more) == ("(2)", 1, 1)


def test_a_count_that_the_model_types_goes_back_to_it(team):
    team.agrees(LOGS, EMAIL)
    typed = call("answer", statements=[{"text": "There are 3 requirements.", "sources": [1]}])
    asked = converse(team, "How many on logs?", typed, call("answer", counts=[{"kind": "requirement"}]))
    assert "Statement 1: its sources lack 3." in team.asked("answer")[1].results[0].text
    assert asked.lines[0][0].endswith(": 2")
    assert asked.answer.warnings == ()


def test_what_a_tool_finds_can_be_cited_and_a_draft_never_passes_for_approved(team):
    team.meets(LOGS, POSTGRES, ASIDE).approve(LOGS)
    looks = Calls(
        ("list_records", {"status": "waiting"}),
        ("get_record", {"id": "REQ-001"}),
        ("trace", {"id": "REQ-001"}),
        ("read_passage", {"meeting": "MTG-001", "first": 3, "last": 3}),
    )
    statements = [
        (POSTGRES, "DEC-001"),
        ("It was approved once.", "REQ-001 (history"),
        ("It has no ticket.", "REQ-001 (trace"),
        ("Ana suggested an archive.", ASIDE),
    ]
    assert converse(team, "Favourite pizza topping?", looks, then=statements).section("Answer") == [
        f"Not yet approved: {POSTGRES} — DEC-001 (not approved)",
        "It was approved once. — REQ-001 (history and links)",
        "It has no ticket. — REQ-001 (trace)",
        "Only said, not approved: Ana suggested an archive. — MTG-001",
    ]


def test_no_tool_reads_another_project(team):
    team.agrees(LOGS)
    looks = Calls(
        ("list_records", {"status": "any"}),
        ("get_record", {"id": "REQ-001"}),
        ("read_passage", {"meeting": "MTG-001", "first": 1, "last": 1}),
    )
    assert converse(team, "How long do we retain logs?", looks, channel="C9").answer.lead == NOT_IN_RECORD
    assert LOGS not in team.asked("answer")[-1].user


def test_a_model_that_never_answers_ends_in_an_honest_reply(team):
    team.agrees(LOGS)
    searches = [call("search", query=f"logs {n}") for n in range(TURNS)]
    asked = converse(team, "How long are logs kept?", *searches)
    assert (asked.steps, asked.answer.lead) == ({"answerer": "done"}, OUT_OF_TURNS)
    assert LOGS in asked.section("Records")[0]
    assert len(team.asked("answer")) == TURNS


def test_what_a_failed_conversation_read_is_not_stored(team):
    team.meets(LOGS, ASIDE)
    failed = converse(team, "Where do logs live?", call("search", query="archive"), HttpError(400))
    assert (failed.steps, failed.rows(CheckpointRow)) == ({"answerer": "failed"}, [])


def test_words_that_cite_nothing_bring_in_no_figure_and_claim_no_change(team):
    team.meets(LOGS)
    turns = call("answer", cannot="It needs 45 approvers."), call("answer", cannot="I approved REQ-001.")
    assert converse(team, "Approve REQ-001", *turns).answer.lead == f"I approved REQ-001. {UNCHANGED}"
    assert "45" in team.asked("answer")[1].results[0].text
    assert team.entry("REQ-001").state == "draft"


def test_a_follow_up_has_the_earlier_turn_and_the_records_that_it_named(team):
    team.agrees(LOGS)
    ask(team, "How long do we retain logs?", ("For a week.", "REQ-001"), thread="1.0")
    asked = ask(team, "Who approved it?", ("The person at the terminal.", "REQ-001"), thread="1.0")
    assert asked.section("Answer") == ["The person at the terminal. — REQ-001"]
    told = team.asked("answer")[-1].user
    assert "How long do we retain logs?\nYou: (answer) Answer: - For a week. — REQ-001" in told


def test_an_id_that_answers_the_bots_question_goes_to_the_model(team):
    team.agrees(POSTGRES, REDIS)
    which = "Do you mean DEC-001 or DEC-002?"
    asked = converse(team, "Who approved the queue?", call("answer", ask_back=which), thread="1.0")
    assert asked.answer.lead == which
    assert ask(team, "DEC-002", ("Ana did.", "DEC-002"), thread="1.0").section("Answer")


def test_forgetting_erases_a_list_and_a_follow_up_that_repeated_an_earlier_answer(team):
    held = team.meets("Logs are kept in a zeppelin.")
    listed = converse(team, "What waits?", call("answer", lists=[{"status": "waiting"}]), thread="1.0")
    assert "zeppelin" in listed.answer.as_text()
    again = converse(team, "Pardon?", call("answer", ask_back="The zeppelin one?"), thread="1.0")
    held.forget()
    assert (listed.answer.lead, again.answer.lead) == (ERASED, ERASED)
    team.engine.database.scrub()
    assert "zeppelin" not in on_disk(team)


def test_a_record_that_outlived_its_meeting_can_still_be_traced(team):
    team.agrees(LOGS).forget()
    asked = converse(team, "Is it built?", call("trace", id="REQ-001"), then=[("No.", "REQ-001 (trace")])
    assert asked.section("Answer") == ["No. — REQ-001 (trace)"]


@pytest.mark.parametrize("key", [True, False])
def test_mine_open_status_and_an_id_need_no_model(team, key):
    held = team.meets(LOGS, MIGRATE, WHO_PAYS)
    held.edit(MIGRATE, owner=Person(name="Ana", user="ana"), due=dt.date(2036, 1, 4))
    held.approve(LOGS, MIGRATE, WHO_PAYS)
    team = team if key else team.with_engine(claude=None)
    action = f"ACT-001 {MIGRATE} · Ana · due Fri 4 Jan 2036"
    assert ask(team, "Mine?").lines[0] == [action]
    assert sorted(ask(team, "open").lines[0]) == [action, f"QST-001 {WHO_PAYS}"]
    assert "Open actions: 1" in ask(team, "status").lines[0]
    one = ask(team, "req-1")
    assert one.lines == [[f"REQ-001 {LOGS}"]]
    assert f"“{LOGS}” — Ana Ruiz" in one.sources[0]
    assert ask(team, "REQ-009").answer.sections == ()
    assert team.asked("answer") == []


def test_no_open_questions_is_not_all_that_is_said_when_a_minor_one_was_left_open(team, recall):
    recall.minor = {WHO_PAYS}
    team.meets(LOGS, WHO_PAYS)
    minor = [f"QST-001 {WHO_PAYS} · only said (not approved)"]
    reply = call("answer", lists=[{"kind": "question", "status": "open"}])
    assert converse(team, "Are there any open questions?", reply).lines == [["None."], minor]
    assert ask(team, "open").lines == [["None."], minor]
    assert "Questions (only said): 1" in ask(team, "status").lines[0]
    reply = call("answer", lists=[{"kind": "action", "status": "open"}])
    assert converse(team, "And actions?", reply).lines == [["None."]]
