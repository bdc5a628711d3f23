"""The approved minutes as text and as a Word file, and the forms in which people correct them."""

import io

import docx
import pytest

from bot.engine.run import Refused
from bot.features.meetings.shared_minutes import shared_minutes
from tests.support.meeting import (
    AUDITED,
    MIGRATION,
    POSTGRES,
    SPEECH,
    SUMMARY,
    TIMELY,
    claim,
    sentences,
)

QUEUE, STORAGE = "Jobs go in the database.", "Who pays for the storage?"


@pytest.fixture
def team(start_team):
    return start_team()


@pytest.fixture(autouse=True)
def two_sentences(script):
    script.minutes["summary"] += sentences(QUEUE, lines=[7])


def shared(meeting):
    return shared_minutes(meeting.service(), meeting.row)


def paragraphs(data):
    return [(one.style.name, one.text) for one in docx.Document(io.BytesIO(data)).paragraphs]


def test_it_has_what_stands_approved_and_says_what_is_left_out(team, script):
    script.requirements[1]["weight"] = "minor"
    meeting = team.uploads()
    with pytest.raises(Refused, match="no minutes to share yet"):
        shared(meeting)
    meeting.approve("MIN-001", POSTGRES, MIGRATION, TIMELY, STORAGE)
    meeting.decide(POSTGRES, "rejected")
    meeting.edit(STORAGE, text="Who pays at all?")
    assert shared(meeting).text == (
        f"Sync\nWed 4 Mar 2026\nSpoke: Ana Ruiz, Bo Lind\n\n{SUMMARY}\n\n"
        "Actions\n- Bo Lind: Write the migration (due Fri 6 Mar 2026).\n\n"
        f"Requirements\n- {TIMELY}\n\nOpen questions\n- {STORAGE}"
    )
    assert shared(meeting).caveats[:2] == (
        "Left out, as not approved yet: 1 key point, 1 smaller point, 1 later change.",
        "Withheld from the summary: 1 sentence that may not be true.",
    )


def test_it_says_what_was_closed_and_has_no_summary_that_is_undecided(team, script):
    team.uploads().approve(MIGRATION)
    script.requirements = []
    script.minutes |= {"decisions": [], "actions": [], "questions": []}
    script.first["ClosuresReply"] = [{"settled": [claim("It is written.", 8, item=1)], "discussed": []}]
    meeting = team.uploads([*SPEECH, ("Bo Lind", "See you next week.")]).approve("CLS-001")
    minutes = shared(meeting)
    assert (minutes.summary, minutes.lists) == (
        (),
        {"Done and answered": [f"{MIGRATION} Done: It is written."]},
    )
    assert minutes.caveats[0] == "Left out, as not approved yet: the summary."


def test_with_no_key_it_does_not_pass_a_notice_off_as_the_summary(team):
    meeting = team.with_engine(claude=None).uploads()
    meeting.approve("MIN-001", "DEC-001")
    assert (shared(meeting).summary, list(shared(meeting).lists)) == ((), ["Decisions"])


def test_a_viewer_in_another_channel_is_refused(team):
    meeting = team.uploads().approve(TIMELY)
    with pytest.raises(Refused):
        shared_minutes(team.service("C2"), meeting.row)


def test_peoples_words_stay_text_in_the_document(team):
    meeting = team.uploads()
    meeting.edit(AUDITED, text="Log\x00<w:br/>\x0b& \ufffe=1+1\n{PAGE} 監査 🎉")
    minutes = shared(meeting.approve("REQ-002"))
    assert paragraphs(minutes.docx()) == [
        ("Title", "Sync"),
        ("Normal", "Wed 4 Mar 2026\nSpoke: Ana Ruiz, Bo Lind"),
        ("Heading 1", "Requirements"),
        ("List Bullet", "Log <w:br/> & =1+1 {PAGE} 監査 🎉"),
    ]


def files_of(person):
    return [message for message in person.dms if "The approved minutes" in message.words]


def approve_the_summary(slack, thread):
    thread.click(slack.ana, "Approve", SUMMARY)
    thread.says("Share")


def test_a_guest_gets_the_text_and_one_file_for_two_clicks_and_a_lost_answer(slack, bot):
    thread = slack.meeting()
    approve_the_summary(slack, thread)
    slack.workspace.fail("files.completeUploadExternal", "drop_after")
    for _ in range(2):
        slack.guest.click(thread.recap, "Share")
        assert f"{SUMMARY} {QUEUE}" in slack.guest.modal.words and POSTGRES not in slack.guest.modal.words
        assert "Left out, as not approved yet" in slack.guest.modal.words
        slack.guest.close_modal()
    slack.wait(lambda: len(slack.calls("conversations.open")) >= 2 and files_of(slack.guest))

    thread.click(slack.ana, "Approve", POSTGRES)
    slack.guest.click(thread.recap, "Share")
    slack.wait(lambda: files_of(slack.guest)[1:])
    first, second = (paragraphs(slack.guest.open_file(one)) for one in files_of(slack.guest))
    assert second == [*first, ("Heading 1", "Decisions"), ("List Bullet", POSTGRES)]
    assert files_of(slack.ana) == []


def test_the_recap_says_that_a_sentence_is_withheld_and_edit_shows_it(slack, bot):
    thread = slack.meeting()
    thread.click(slack.ana, "Wrong", POSTGRES)
    assert QUEUE not in thread.says("1 sentence withheld").words
    thread.click(slack.ana, "Edit", SUMMARY)
    assert (slack.ana.modal.fields["Summary"], QUEUE in slack.ana.modal.words) == (SUMMARY, True)
    assert slack.ana.submit({"Summary": f"{SUMMARY} The queue is open."}) == {}
    assert "withheld" not in thread.says("The queue is open.").words


def test_rename_changes_the_title_in_the_recap_and_in_home(slack, bot):
    thread = slack.meeting(name="transcript (3).vtt")
    assert thread.recap.words.startswith("Exports · ")
    slack.ana.click(thread.details(slack.ana), "Rename")
    assert slack.ana.submit({"Title": "*Atlas* <!here>"}) == {}
    assert thread.says("*Atlas* <!here> · ").pings == ["@Bo Lind"]
    assert "*Atlas* <!here>" in slack.ana.modal.words
    assert "*Atlas* <!here>" in slack.ana.open_home().words
