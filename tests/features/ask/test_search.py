"""What a question finds, who may find it, and how the index keeps up."""

import pytest
from sqlalchemy import event

from agents.records.meeting import describe
from agents.text import terms
from bot import transcripts
from bot.engine import control
from bot.queries import indexing
from bot.store import passages, records
from bot.store.tables import PassageRow, RunRow, TermRow
from tests.support.meeting import vtt
from tests.support.memory import EMAIL, LOGS, LOGS_LONGER, POSTGRES
from tests.support.questions import ask, find, spoken, texts
from tests.support.runs import WEDNESDAY, Driver, upload

SECRET = "So, the zeppelin deal closes in June."


def test_a_record_is_found_by_meaning_and_by_its_id_or_its_ticket(team, modelless):
    team.agrees(LOGS, EMAIL, POSTGRES)
    assert texts(find(team, "How do customers get their bills?"))[0] == EMAIL
    assert texts(find(modelless, "How do customers get their bills?")) == []
    with team.engine.database.write() as session:
        records.place(session, "REQ-002", "TASK-12", None)
    for name in ("REQ-002", "req-2", "REQ 2", "task-12"):
        assert texts(find(modelless, f"What is {name}?"))[0] == EMAIL


def test_exact_terms_are_text_in_any_case_and_with_any_accents(team, modelless):
    cases = {
        "err_42": ("Retry on ERR_42.", "Retry on ERRX42."),
        "100%": ("Uptime is 100% at night.", "Uptime is 1000 hours."),
        '"%"': ("Uptime is 100% at night.",),
        '"_"': ("Retry on ERR_42.",),
        "MULLER": ("Müller signs each release.",),
        "lódz": ("Backups go to Łódź.",),
        "o’brien": ("Ask O'Brien first.",),
        "請求書": ("毎月請求書を送ります。",),
        "'; DROP TABLE passages; --\0\\": (),
    }
    phrases = ("Cold storage holds archives.", "Storage is cold.")
    team.agrees(*dict.fromkeys(line for lines in (*cases.values(), phrases) for line in lines))
    for question, lines in cases.items():
        assert texts(find(modelless, question)) == list(lines[:1]), question
    assert texts(find(modelless, "“COLD  storage”")) == list(phrases)
    assert texts(find(modelless, "'storage is cold'")) == list(phrases[::-1])


@pytest.mark.parametrize("asked", ["RFC-9110", "rfc9110"])
@pytest.mark.parametrize(
    ("said", "is_found"),
    [("RFC-9110", True), ("RFC9110", True), ("RFC 9110", True), ("9110", True), ("RFC-9111", False)],
)
def test_a_code_is_found_however_the_transcript_spells_it(team, modelless, asked, said, is_found):
    team.meets(LOGS, line := f"So, we looked at {said} again.")
    assert (line in spoken(find(modelless, f"What about {asked}?"))) is is_found


def test_a_codes_short_number_is_not_searched_for_alone():
    assert terms.asked_for("REQ-12") == ["req-12", "req12"]


@pytest.mark.parametrize("text", ["What's Bo's view?", "the users' and the admins' logs", 'a 5" or 7" disk'])
def test_apostrophes_and_inches_are_not_quotes(text):
    assert terms.quoted(text) == []


def test_unapproved_words_stay_in_their_channel(team):
    team.meets(LOGS, EMAIL, SECRET).approve(LOGS)
    question = "Logs, invoices and the zeppelin deal: see REQ-001, REQ-002 and MTG-001"
    assert SECRET in spoken(find(team, question))

    beside = find(team, question, "C2")
    assert (texts(beside), beside.passages, beside.unapproved) == ([LOGS], [], [])
    ask(team, question, channel="C2")
    assert [w for w in (SECRET, EMAIL) if w in team.asked("answer")[-1].user] == []

    team.frontend.with_guests.add("C2")
    for found in (find(team, question, "C3"), find(team, question, "C2")):
        assert (found.records, found.passages, found.unapproved) == ([], [], [])


def test_a_successor_in_a_hidden_channel_is_not_named(team, recall):
    recall.verdicts = {(LOGS_LONGER, LOGS): "contradicts"}
    team.agrees(LOGS)
    team.agrees(LOGS_LONGER, channel="C2")
    team.frontend.with_guests.add("C1")
    asked = ask(team, "Logs?", (LOGS, "REQ-001"))
    assert "superseded by a record that cannot be shown here" in asked.section("Answer")[0]
    assert [w for w in ("years", "REQ-002") if w in team.asked("answer")[-1].user] == []


def test_trials_unstarted_uploads_edits_and_earlier_answers_are_not_searched(team):
    upload(team.engine, speech=[("Ana", "The zeppelin is a trial.")], only="minutes")
    transcript = transcripts.read(vtt([("Gil", SECRET)]))
    row = RunRow(channel="C1", started_by="gil")
    outsiders = control.start(
        team.engine, row, describe(transcript, "a.vtt", "", WEDNESDAY), transcript, needs_start=True
    )
    team.agrees(LOGS).edit(LOGS, text="Logs go by zeppelin.")
    asked = ask(team, "Do logs go by zeppelin?", (LOGS, "REQ-001"))
    assert asked.section("Answer") == [f"{LOGS} — REQ-001 (an edit awaits approval)"]
    asked.decide("ANS-001", "approved")

    found = find(team, "zeppelin logs, as in ANS-001")
    assert (texts(found), spoken(found)) == ([LOGS], {LOGS})
    Driver(team.engine, outsiders, go=False).resume()
    assert SECRET in spoken(find(team, "zeppelin"))


def test_the_poll_indexes_ahead_and_then_only_looks(team, modelless):
    held = team.meets(
        *(f"So, line {n} is about the walrus{' and the carpenter' * 5}." for n in range(160)), go=False
    )
    team.engine.closing.set()
    indexing.keep_up(team.engine)
    assert held.rows(PassageRow) == []
    team.engine.closing.clear()

    indexing.keep_up(modelless.engine)
    assert {row.vector for row in held.rows(PassageRow)} == {None}
    indexing.keep_up(team.engine)
    assert len(rows := held.rows(PassageRow)) > passages.BATCH
    assert all(row.vector for row in rows)

    statements = []
    event.listen(team.engine.database.engine, "before_cursor_execute", lambda *a: statements.append(a[2]))
    indexing.keep_up(team.engine)
    assert [one.split()[0] for one in statements if one != "BEGIN"] == ["SELECT", "SELECT"]

    with held.view() as run:
        read_at = run.row.version
    held.forget()
    late = [passages.Text("walrus", "walrus")]
    assert not passages.replace(team.engine.database, held.id, read_at, late, lambda: True)
    assert held.rows(PassageRow) == held.rows(TermRow) == []


def test_an_answer_says_if_some_is_not_yet_indexed(team):
    team.agrees(LOGS)
    team.engine.closing.set()
    assert find(team, "logs").behind
    assert not find(team, "logs", "C3").behind
    team.engine.closing.clear()
    assert not find(team, "logs").behind


def changing(team, monkeypatch, run_id, times):
    """The run changes so many times between the index's reading of it and its writing."""
    write, left = passages.replace, iter(range(times))

    def overtaken(database, run, *rest):
        if run == run_id and next(left, None) is not None:
            with team.engine.change(run):
                pass
        return write(database, run, *rest)

    monkeypatch.setattr(passages, "replace", overtaken)


def test_a_meeting_that_is_still_at_work_is_searched(team, monkeypatch):
    changing(team, monkeypatch, team.agrees(LOGS).id, times=5)
    found = find(team, "logs")
    assert (texts(found), spoken(found), found.behind) == ([LOGS], {LOGS}, False)


def test_a_run_that_never_stands_still_keeps_no_other_out_of_the_index(team, monkeypatch):
    earlier = team.agrees(EMAIL)
    changing(team, monkeypatch, team.agrees(LOGS).id, times=100)
    turns = iter(range(20))
    assert not indexing.index_terms(team.engine, lambda: next(turns, None) is not None)
    assert {row.record for row in earlier.rows(PassageRow)} == {None, "REQ-001"}
