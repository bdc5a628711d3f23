import datetime as dt

import pytest

from agents.records.meeting import describe
from bot.cli.drafting import draft
from bot.engine.run import Refused
from bot.features.meetings.title import rename
from tests.support.databases import on_disk
from tests.support.meeting import MIGRATION, SPEECH, TIMELY
from tests.support.meeting_route import spoken

WEDNESDAY = dt.date(2026, 3, 4)
ZOOM = "GMT20260304-140000_Recording.transcript.vtt"
TRANSCRIPT = spoken(*(f"{who}: {words}" for who, words in SPEECH))


@pytest.fixture
def team(start_team):
    return start_team()


def hold(team, name=ZOOM, comment="", **how):
    return team.submits(describe(TRANSCRIPT, name, comment, WEDNESDAY), TRANSCRIPT, **how)


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("billing-sync-2025-03-03.vtt", "Billing sync"),
        ("Kick-off call (1).docx", "Kick-off call"),
        ("Q3 planning.txt", "Q3 planning"),
        ("定例会議.vtt", "定例会議"),
        *(
            (name, "Call with Ana Ruiz and Bo Lind")
            for name in (
                ZOOM,
                "GMT20260304-140000_Recording_1920x1080.cc.vtt",
                "transcript (3).txt",
                "meeting_saved_closed_caption.txt",
                "audio1234.srt",
                "Meeting.docx",
                "abc-defg-hij (2026-03-04 14_00 GMT) - Transcript.docx",
                "standard input",
            )
        ),
    ],
)
def test_the_title_is_the_files_name_without_what_tools_add(name, title):
    assert describe(TRANSCRIPT, name, "", WEDNESDAY).title == title


@pytest.mark.parametrize(
    ("comment", "title"),
    [
        ("Billing sync", "Billing sync"),
        ("Weekly billing sync, 3 March", "Weekly billing sync"),
        ("the Acme call from 3 March; 'cue' means Queue", "Acme call"),
        ("Here's the transcript of yesterday's Q3 roadmap review.", "Q3 roadmap review"),
        ("Sprint planning 14 on Tuesday", "Sprint planning 14"),
        ("Client call with Acme Ltd on Monday", "Client call with Acme Ltd"),
        ("Design review 2026-03-03", "Design review"),
        *(
            (comment, "Atlas")
            for comment in (
                "can you read this?",
                "Please review",
                "ready for review",
                "today's meeting",
                "Zoom recording",
                "coach meeting",
                "Here is the transcript of our planning call.",
                "'cue' means Queue",
                "We need a follow-up call",
                "billing sync from Tuesday?",
                "word " * 50,
            )
        ),
    ],
)
def test_a_comment_that_names_the_meeting_is_its_title_with_no_model(comment, title):
    assert describe(TRANSCRIPT, "atlas.vtt", comment, WEDNESDAY).title == title


@pytest.mark.parametrize(
    ("speakers", "stated", "title"),
    [
        (["?"], None, "Call with unnamed speakers"),
        (["Ana"], "Meeting", "Call with Ana"),
        (["Ana", "Bo", "Cy"], None, "Call with Ana, Bo and Cy"),
        (["Ana", "Bo", "Cy", "Di", "Ed"], None, "Call with Ana, Bo and 3 others"),
        (["Ana"], "Atlas review", "Atlas review"),
    ],
)
def test_a_file_that_states_no_title_is_named_after_who_spoke(speakers, stated, title):
    transcript = spoken(*(f"{who}: Hello." for who in speakers), title=stated)
    assert describe(transcript, ZOOM, "", WEDNESDAY).title == title


@pytest.mark.parametrize(
    ("name", "comment", "drafted", "title"),
    [
        (ZOOM, "", "Export limits", "Export limits"),
        (ZOOM, "", "Meeting", "Call with Ana Ruiz and Bo Lind"),
        ("atlas.vtt", "Billing sync from Tuesday", "Billing Sync", "Billing Sync"),
        ("atlas.vtt", "can you read this?", "Export limits", "Atlas"),
        ("atlas.vtt", "'cue' means Queue", "Queue design", "Atlas"),
    ],
)
def test_the_comment_comes_before_the_file_and_the_file_before_the_subject(
    team, script, name, comment, drafted, title
):
    script.minutes["title"] = drafted
    meeting = hold(team, name, comment)
    assert (meeting.subject.title, team.entry("MIN-001").origin.title) == (title, title)


def test_the_terminal_gives_the_drafted_title(team):
    meeting = describe(TRANSCRIPT, ZOOM, "", WEDNESDAY)
    assert draft(team.engine, meeting, TRANSCRIPT, ZOOM, "C1", None, print).result.title == "Exports"


def test_a_new_title_runs_nothing_again_and_leaves_the_date_to_be_corrected(team):
    meeting = hold(team, "audio1.vtt")
    assert (meeting.subject.date_assumed, len(team.asked("MinutesReply"))) == (True, 1)
    for view in meeting.cards:
        if view.row.state == "open" and (view.row.gate or view.row.kind == "minutes"):
            meeting.decide(view.row.name, "approved")
    calls, seen = len(team.claude.requests), meeting.seen(TIMELY)

    rename(meeting.service(), meeting.row, " Export\nreview ")
    team.settle()
    files = meeting.only("publication").record.files
    assert "# Export review, Wed 4 Mar 2026" in next(one.text for one in files if one.id == "MIN-001")
    assert (len(team.claude.requests), meeting.seen(TIMELY)) == (calls, seen)
    assert [one.id for one in team.memory().of_run(meeting.id) if one.stale] == []

    meeting.set_date(dt.date(2026, 2, 25))
    assert (meeting.subject.title, meeting.card(MIGRATION).record.due.day) == ("Export review", 27)


def test_a_persons_title_stands_even_if_it_comes_before_the_draft(team):
    meeting = hold(team, go=False)
    with pytest.raises(Refused, match="needs a title"):
        rename(meeting.service(), meeting.row, " ")
    rename(meeting.service(), meeting.row, "Ours")
    meeting.drain()
    assert meeting.subject.title == "Ours"


def test_forgetting_erases_the_drafted_title_from_approved_minutes(team, script):
    script.minutes["title"] = "Airship takeover"
    hold(team).approve("MIN-001").forget()
    team.settle()
    assert (team.entry("MIN-001").state, "Airship" in on_disk(team)) == ("approved", False)
