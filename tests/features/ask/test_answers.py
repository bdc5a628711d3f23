"""What code makes of a model's statements."""

from dataclasses import replace

from agents.knowledge.answerer import NOT_ALL_SEARCHED, NOT_IN_RECORD
from agents.knowledge.answers.reply import IN_PART
from agents.records.answer import ERASED
from agents.records.ticket import Ticket
from bot.routes import ROUTING
from bot.store.tables import RecordRow
from evals.messages_api.answers import HttpError
from tests.support.databases import on_disk
from tests.support.memory import EMAIL, LOGS, LOGS_AGAIN, LOGS_LONGER, MIGRATE, POSTGRES, REDIS
from tests.support.questions import AnswerScript, ask

HOW_LONG = "How long do we retain logs?"
ASIDE = "So, perhaps the logs could live in the zeppelin archive."


def test_only_statements_that_their_sources_bear_out_are_shown(team):
    team.meets(LOGS, EMAIL, ASIDE).approve(LOGS)
    asked = ask(
        team,
        HOW_LONG,
        ("Logs are kept for seven days, as agreed on 4 March 2026.", "REQ-001", 99, LOGS),
        ("Ana suggested an archive.", ASIDE),
        ("They stay a week, perhaps in an archive.", "REQ-001", ASIDE),
        ("Logs are kept for 30 days.", "REQ-001"),
        ("Logs are kept for 4 days.", "REQ-001"),
        ("Logs are kept for 7 days.", ASIDE),
        ("REQ-009 says so too.", "REQ-001"),
        ("Ana called it “a legal duty”.", "REQ-001"),
        ("Logs are encrypted.", 0, -1, 99),
        ("Logs are compressed.",),
    )
    assert asked.section("Answer") == [
        "Logs are kept for seven days, as agreed on 4 March 2026. — REQ-001",
        "Only said, not approved: Ana suggested an archive. — MTG-001",
        "Partly only said: They stay a week, perhaps in an archive. — REQ-001, "
        "MTG-001 (only said, not approved)",
    ]
    sources = asked.sources
    assert sources[0] == f"REQ-001, Wed 4 Mar 2026: {LOGS}"
    assert sources[1:] == [
        f"MTG-001, Wed 4 Mar 2026 (only said, not approved): “{LOGS}” — Ana Ruiz, 1:00",
        f"MTG-001, Wed 4 Mar 2026 (only said, not approved): “{ASIDE}” — Ana Ruiz, 3:00",
    ]
    assert asked.answer.warnings == ("Left out 7 statements that the sources did not bear out.",)

    team.claude.answer.complete = False
    assert ask(team, f"{HOW_LONG} And where?", (LOGS, "REQ-001")).answer.lead == IN_PART


def test_a_code_is_borne_out_by_a_line_that_spells_it_without_its_hyphen(team):
    line = "So, the logs could follow RFC5424 or ISO 8601."
    team.meets(LOGS, line)
    kept = "Ana suggested RFC-5424 or ISO-8601."
    asked = ask(team, HOW_LONG, (kept, line), ("Ana named RFC-542.", line), ("Ana named RFC-8601.", line))
    assert asked.section("Answer") == [f"Only said, not approved: {kept} — MTG-001"]


def test_not_in_the_record_is_never_said_of_a_failure(team, modelless):
    assert ask(team, HOW_LONG).answer.lead == NOT_IN_RECORD
    team.agrees(LOGS)
    assert ask(team, "Who reads the logs?").answer.lead == NOT_IN_RECORD

    blind = ask(modelless, "What is our retention period?").answer
    assert blind.lead == NOT_ALL_SEARCHED
    assert blind.warnings[0].startswith("Only exact terms were searched. There is no folder")

    invented = ask(team, HOW_LONG, ("For 30 days.", "REQ-001"))
    assert (invented.steps, invented.cards) == ({"answerer": "failed"}, [])
    team.claude.answer.statements = [(LOGS, "REQ-001")]
    invented.again("answerer")
    assert invented.section("Answer") == [f"{LOGS} — REQ-001"]

    team.claude.answer.fault = lambda: HttpError(400)
    refused = ask(team, "Are logs kept?")
    assert (refused.steps, refused.cards) == ({"answerer": "failed"}, [])


def test_a_superseded_record_is_marked_and_brings_in_the_latest_successor(team, recall):
    last = "Nothing is ever thrown away."
    recall.verdicts = {
        (LOGS_AGAIN, LOGS): "repeats",
        (LOGS_LONGER, LOGS): "contradicts",
        (last, LOGS_LONGER): "contradicts",
    }
    for line in (LOGS, LOGS_AGAIN, LOGS_LONGER, last):
        team.agrees(line)
    asked = ask(team, "What does req-1 say of logs?", (LOGS, "REQ-001"), ("Ana said a week.", LOGS))
    first, second = asked.section("Answer")
    assert first == f"No longer current: {LOGS} — REQ-001 (superseded by REQ-004)"
    assert second.startswith("No longer current: ")
    assert asked.section("Since then") == [f"REQ-004, Wed 25 Mar 2026: {last}"]


def test_a_closed_action_comes_with_what_closed_it(team, recall):
    recall.settles = {MIGRATE: (done := "So, that went live on Tuesday.")}
    team.agrees(MIGRATE)
    team.meets(done).approve("CLS-001")
    asked = ask(team, "Who writes the migration?", ("Nobody was named.", "ACT-001"))
    assert asked.section("Answer") == ["Nobody was named. — ACT-001 (closed by CLS-001)"]
    assert done in asked.section("Since then")[0]


def test_what_people_rejected_does_not_read_as_if_it_stood(team):
    held = team.agrees(POSTGRES, LOGS)
    held.decide(LOGS, "rejected")
    team.meets(REDIS).decide(REDIS, "rejected")
    statements = ("We use Redis.", "MTG-002 line 1"), (LOGS, "MTG-001 line 2"), ("We use Redis.", "DEC-002")
    asked = ask(team, "Which queue, and what of DEC-002 and REQ-001?", *statements)
    assert asked.section("Answer") == [
        "Said, but turned down: We use Redis. — MTG-002 (DEC-002, drafted from it, was rejected)",
        f"Said, but turned down: {LOGS} — MTG-001 (REQ-001, drafted from it, was withdrawn)",
        "Said, but turned down: We use Redis. — DEC-002 (rejected)",
    ]


def test_a_ticket_whose_requirement_was_withdrawn_is_marked_stale(start_team, claude, script):
    claude.answer = AnswerScript(script)
    team = start_team(replace(ROUTING, writes={}))
    run = team.uploads()
    run.decide("REQ-001", "approved")
    with run.engine.change(run.id) as rows:
        ticket = Ticket(title="Time the export", built_on=(rows.saved(rows.records["REQ-001"]).ref,))
        row = rows.add(ticket, RecordRow(leg_id=rows.first_leg.id, state="checking", offline=False))
    run.decide(row.name, "approved")
    run.decide("REQ-001", "rejected")
    asked = ask(team, "Do we time the export?", ("It is planned.", row.name))
    assert asked.section("Answer") == [
        f"No longer current: It is planned. — {row.name} (stale: what it was built on has changed)"
    ]


def test_with_no_key_the_answer_is_the_search_hits(team):
    team.meets(LOGS, EMAIL, ASIDE).approve(LOGS, EMAIL)
    offline = team.with_engine(claude=None)
    asked = ask(offline, "Do logs go to the zeppelin?")
    assert asked.section("Records") == [f"REQ-001, Wed 4 Mar 2026: {LOGS}"]
    assert f"(only said, not approved): “{ASIDE}”" in asked.section("In meetings")[0]
    assert asked.cards[0].warnings[0].startswith("Offline")
    assert ask(offline, "Favourite pizza topping?").answer.lead == NOT_IN_RECORD


def test_forgetting_a_meeting_erases_its_passages_and_the_answers_that_read_it(team, settings):
    held = team.meets(LOGS, ASIDE).approve(LOGS)
    uncited = ask(team, HOW_LONG, ("A week, in some zeppelin.", "REQ-001"))
    elsewhere = ask(team, HOW_LONG, (LOGS, "REQ-001"), channel="C2")

    def forget_meanwhile():
        held.forget()

    team.claude.answer.fault = forget_meanwhile
    under_way = ask(team, "Where do the logs live?", ("In a zeppelin.", ASIDE))
    team.claude.answer.fault = None
    assert [(one.answer.lead, one.answer.sections) for one in (uncited, under_way)] == [(ERASED, ())] * 2
    team.engine.database.scrub()
    assert "zeppelin" not in on_disk(team)
    assert elsewhere.section("Answer") == ask(team, HOW_LONG, (LOGS, "REQ-001")).section("Answer")


def test_a_skipped_item_was_only_said_and_only_a_wrong_one_was_turned_down(team):
    held = team.meets(POSTGRES, LOGS)
    held.weigh(LOGS, "minor")
    held.decide(POSTGRES, "rejected")
    asked = ask(
        team,
        "Is the queue on Postgres, and how long are logs kept?",
        ("We use Postgres.", POSTGRES),
        (LOGS, LOGS),
    )
    wrong, skipped = asked.section("Answer")
    assert wrong.startswith("Said, but turned down: We use Postgres.")
    assert skipped.startswith(f"Only said, not approved: {LOGS}")
