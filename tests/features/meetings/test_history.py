"""Imported meetings: searched and compared with, and silent until someone opens one."""

import datetime as dt
import re

import pytest
from sqlalchemy import select

from agents.interfaces.lookup import ListRecords
from agents.records.meeting import describe
from agents.records.minutes import Action
from bot import transcripts
from bot.engine.advance import advance
from bot.engine.run import Refused
from bot.features.actions import reminders
from bot.features.meetings.history import open_for_review
from bot.queries.activity import ChannelActivity
from bot.queries.own_actions import open_actions_of
from bot.store import runs
from bot.store.tables import LinkRow, RecipientRow, RecordRow, StepRow
from tests.support.bulletins import alerts_text, digest_text, run_job
from tests.support.bulletins import said as bulletin
from tests.support.command import countersign
from tests.support.imports import folder_of, speech
from tests.support.meeting import MIGRATION, POSTGRES, drafts_in, vtt, weighed
from tests.support.questions import find, spoken

MYSQL = "Use MySQL for the queue."
LONG_AGO = dt.date(2024, 3, 1)


@pytest.fixture
def team(start_team, model_folder):
    return start_team()


def imports(team, day=LONG_AGO, name="sync.vtt", **how):
    transcript = transcripts.read(vtt(speech(day)))
    meeting = describe(transcript, name, "", day).dated(day).model_copy(update={"history": "imported"})
    return team.submits(meeting, transcript, **how)


def decides(script, text):
    script.minutes["decisions"] = [weighed(text, 7, architectural=False)]


def judges(script, draft, verdicts):
    """Have the next comparison give the draft these verdicts, by the other record's words."""

    def reply(request):
        if request.title != "ComparisonReply":
            return type(script).reply(script, request)
        records = re.findall(r"(?m)^Record (\d+) \(.*?\): (.*)$", request.user)
        found = [{"record": int(n), "verdict": verdicts[text]} for n, text in records if text in verdicts]
        return {
            "drafts": [{"draft": n, "matches": found * (t == draft)} for n, t in drafts_in(request).items()]
        }

    script.reply = reply


@pytest.mark.both_databases
def test_nothing_is_approved_posted_or_left_waiting(team):
    team.frontend.user_named = lambda channel, name: "bo"
    past = imports(team)

    assert past.card(MIGRATION).record.owner.user == "bo"
    assert (past.parts, team.on_record, team.service().pending()) == ({}, [], [])
    assert team.select(select(RecordRow.name).where(RecordRow.waits_since > 0)) == []
    assert team.select(select(RecipientRow)) == []
    assert team.select(open_actions_of("bo", ["C1"], ["C1"])) == []
    for status in ("waiting", "open", "overdue"):
        assert team.service().lookup.list_records(ListRecords(status=status, weight="minor")).total == 0
    with team.engine.database.read() as session:
        assert runs.recent(session, ["C1"], 10) == []
    with pytest.raises(Refused, match="Press Review on MTG-001 first"):
        past.approve(POSTGRES)


def test_last_weeks_overdue_action_reaches_no_digest_briefing_reminder_or_stand_up(team, clock):
    team.frontend.user_named = lambda channel, name: "bo"
    assert imports(team, dt.date(2026, 2, 25)).card(MIGRATION).record.due == dt.date(2026, 2, 27)

    said = f"{digest_text(team)} {alerts_text(team)} {bulletin(run_job(team, 'briefing', 'team'))}"

    assert not re.search(r"(MTG|ACT|QST|REQ|DEC)-", said)
    assert ChannelActivity(team.engine, "C1", team.memory()).open(Action, 10, owner="bo").total == 0
    with team.engine.database.read() as session:
        assert reminders.candidates(session) == {}


def test_its_words_are_found_as_only_said_and_only_in_its_channel(team):
    imports(team)

    listed = team.service().lookup.list_records(ListRecords(kind="decision", status="only said"))

    assert [(one.text, one.marks) for one in listed.records] == [(POSTGRES, ("not approved",))]
    assert team.service().trace("DEC-001").asked.state == "draft"
    assert "We have decided to use Postgres for the queue." in spoken(find(team, "Postgres queue"))
    assert spoken(find(team, "Postgres queue", "C2")) == set()
    assert team.uploads(channel="C2").steps["duplicate_finder"] == "idle"


@pytest.mark.both_databases
def test_a_new_meeting_is_shown_what_was_only_said_and_replaces_none_of_it(team, script):
    imports(team)
    decides(script, MYSQL)
    judges(script, MYSQL, {POSTGRES: "contradicts"})

    today = team.uploads()

    assert today.relations(MYSQL) == [("Similar to never-approved", POSTGRES)]
    assert today.card(MYSQL).warnings == (
        "Differs from DEC-001, which was said in an imported meeting and never approved.",
    )
    today.approve(MYSQL)
    assert team.on_record == [MYSQL]
    assert team.select(select(LinkRow).filter_by(relation="supersedes")) == []


def test_a_half_imported_meeting_is_no_record_for_a_new_one_to_repeat(team):
    past = imports(team, go=False)
    for step in team.select(select(StepRow.id).filter_by(run_id=past.id, state="queued")):
        advance(team.engine, step)
    assert team.select(select(RecordRow.name).filter_by(state="checking"))

    assert team.memory().pending(Action) == []


def test_only_the_last_word_of_the_history_counts(team, script):
    decides(script, MYSQL)
    imports(team, LONG_AGO + dt.timedelta(weeks=9))
    decides(script, POSTGRES)
    imports(team)
    decides(script, again := "The queue runs on MySQL.")
    judges(script, again, {POSTGRES: "contradicts", MYSQL: "repeats"})

    today = team.uploads()

    assert (today.relations(again), today.card(again).warnings) == (
        [("Similar to never-approved", MYSQL)],
        (),
    )


def test_an_opened_meeting_is_checked_and_gives_way_to_todays_records(team, script):
    decides(script, MYSQL)
    team.uploads().approve(MYSQL, MIGRATION)
    decides(script, POSTGRES)
    past = imports(team)
    judges(script, POSTGRES, {MYSQL: "contradicts"})
    asked = len(team.claude.requests)

    open_for_review(team.service(), past.row)
    past.drain()
    past.approve(POSTGRES)

    assert {one.title for one in team.claude.requests[asked:]} == {"PriorityReply", "ComparisonReply"}
    assert past.id in [one.run for one in team.service().pending()]
    assert team.on_record == [MYSQL, MIGRATION]


def test_a_stand_up_yields_no_requirement_and_a_half_read_meeting_cannot_be_opened(team):
    past = imports(team, name="daily stand-up.vtt", go=False)

    with pytest.raises(Refused, match="not fully imported"):
        open_for_review(team.service(), past.row)
    past.drain()
    assert (team.names("requirement"), team.names("decision")) == ([], ["DEC-001"])


@pytest.mark.long
def test_an_import_beside_the_bot_posts_one_message_from_which_meetings_are_reviewed_and_forgotten(
    slack, start, claude, tmp_path, process
):
    start(countersign_owner_messages="at-once")
    workspace, ana = slack.workspace, slack.ana
    variables = process.variables | {"ANTHROPIC_API_KEY": "sk-ant-dummy"}

    ended = countersign(
        tmp_path, "import", folder_of(tmp_path, 3), "--channel", slack.channel.id, "--yes", **variables
    )

    assert ended.stdout.startswith("Imported 3 meetings into #product"), ended.stderr
    (summary,) = slack.wait(lambda: workspace.messages(slack.channel))
    assert "3 past meetings imported · Fri 1 Mar 2024 to Fri 15 Mar 2024" in summary.words
    assert (len(slack.calls("chat.postMessage")), len(claude.requests)) == (1, 9)
    assert summary.ts.replace(".", "") in str(slack.drop(vtt(speech(0))).says("read this").blocks)

    slack.bo.open_home()
    home = slack.wait(lambda: slack.bo.home).words
    assert "Nothing waits for you." in home and "No open action has you as its owner." in home

    slack.guest.click(summary, "Browse")
    slack.guest.click(slack.guest.modal, "Review", near="MTG-002")
    slack.wait(lambda: "Only full members" in slack.guest.modal.words)
    ana.click(summary, "Browse")
    ana.click(ana.modal, "Forget", near="MTG-003")
    slack.wait(lambda: "2 past meetings" in workspace.messages(slack.channel)[0].words)
    ana.click(ana.modal, "Review", near="MTG-002")
    recap = slack.wait(
        lambda: next((m for m in workspace.messages(slack.channel) if "Approve these 3" in m.buttons), None)
    )
    ana.click(recap, "Approve these 3")
    slack.wait(lambda: f"✅ {POSTGRES}" in workspace.messages(slack.channel)[-1].words)
    assert slack.calls("conversations.open") == []
