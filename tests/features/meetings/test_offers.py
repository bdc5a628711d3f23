"""A file that may be a meeting is offered to its uploader, and a link or a recording gets a private hint."""

from pathlib import Path

import pytest

from bot.features.meetings.slack import hints
from bot.features.meetings.slack.offers import QUESTION
from bot.settings import Config
from tests.support.meeting import SPEECH, TIMELY
from tests.support.slack.driver import Thread

PROSE = " ".join(text for _, text in SPEECH)
CASES = Path(__file__).parents[2] / "transcripts/cases/shapes"
UNSURE = """# Refunds
Date: 2026-09-08
Attendees: Mira, Tomas

## Decisions
- We agreed to cache the ledger totals.

## Action items
- Tomas to profile the page by Thursday.
"""
JOIN = "https://acme.zoom.us/j/81234567890?pwd=s3cret"
DRIVE = "https://drive.google.com/file/d/1AbC-dEf/view?usp=sharing"
RECORDING = "https://acme.zoom.us/rec/share/AbC-d_E.fG?startTime=1"


@pytest.mark.long
def test_an_offer_is_private_and_reads_the_file_only_on_a_click_even_after_a_restart(slack, start, claude):
    start()
    notes = slack.drop(PROSE, "meeting.txt", comment="Export sync from 2026-03-04")
    offer = slack.told(slack.ana, QUESTION)
    assert ("meeting.txt" in offer.words, offer.buttons, offer.thread) == (True, ["Read it"], None)
    assert (notes.messages, slack.bo.ephemerals, claude.requests) == ([], [], [])

    start()
    assert slack.ana.click(offer, "Read it") is None
    assert "Export sync · Wed 4 Mar 2026" in notes.finished().recap.words
    assert [one.buttons for one in slack.ana.ephemerals] == [[]]


def test_a_document_is_offered_by_what_is_in_it_and_an_faq_or_readme_is_not_taken(slack, bot, claude):
    names = "not-a-meeting-faq.md", "not-a-meeting-readme.md"
    documents = [slack.drop((CASES / name).read_bytes(), name) for name in names]
    unsure = slack.drop(UNSURE, "tuesday.md")
    slack.told(slack.ana, "tuesday.md")
    slack.drop(b"", "last.vtt").says("empty")
    assert ([one.messages for one in (*documents, unsure)], claude.requests) == ([[]] * 3, [])
    assert len(slack.ana.ephemerals) == 1


@pytest.mark.long
def test_a_deleted_file_or_message_is_not_read(slack, bot, claude):
    root = slack.bo.say(slack.channel, "Minutes go here").ts
    for delete, thread in ((slack.ana.delete_file, root), (slack.ana.delete_message, None)):
        notes = slack.drop(PROSE, "minutes.txt", thread=thread)
        offer = slack.told(slack.ana, QUESTION)
        assert offer.thread == thread
        delete(notes.upload)
        slack.ana.click(offer, "Read it")
    assert ["has been deleted" in one.words for one in slack.ana.ephemerals] == [True, True]
    assert claude.requests == []


@pytest.mark.long
def test_only_the_person_who_was_asked_can_accept(slack, bot, claude):
    slack.drop(PROSE, "minutes.txt")
    offer = slack.told(slack.ana, QUESTION)
    block, button = offer.find("button", lambda control: control["type"] == "button", None)
    slack.ana.operate(offer, block, button | {"value": button["value"].replace(slack.ana.id, slack.bo.id)})
    slack.told(slack.ana, "Only the person whom I asked")
    assert claude.requests == []


@pytest.mark.long
def test_an_offer_lapses_when_the_bot_is_removed(slack, bot, claude):
    room = slack.workspace.add_channel("leads", members=[slack.ana, slack.bo], private=True)
    slack.drop(PROSE, "minutes.txt", channel=room)
    offer = slack.told(slack.ana, QUESTION)
    slack.bo.remove_bot(room)
    slack.ana.click(offer, "Read it")
    slack.told(slack.ana, "/invite @Countersign")
    assert claude.requests == []


def test_a_huddles_notes_are_offered_to_those_in_it_and_read_once_as_notes(slack, start, claude):
    start(countersign_owner_messages="at-once")
    rows = [f"- {text}" for _, text in SPEECH]
    rows[7] = f"- ![](@{slack.bo.id}) will write the migration by Friday."
    shared = slack.ana.huddle(slack.channel, "\n".join(rows), [slack.bo])
    first, second = (slack.told(one, QUESTION) for one in (slack.ana, slack.bo))
    assert (slack.guest.ephemerals, slack.calls("canvases.getContent")) == ([], [])

    slack.ana.click(first, "Read it")
    slack.bo.click(second, "Read it")
    slack.told(slack.bo, "asked for already")
    thread = Thread(slack, shared.channel, shared.thread)
    assert "from notes, not speech" in thread.card(TIMELY)
    assert "from notes, not speech" in thread.says("Details").words.partition("\n")[0]
    slack.wait(lambda: any("from notes, not speech" in one.words for one in slack.bo.dms))
    slack.ana.command(slack.channel, "/countersign why REQ-001")
    slack.told(slack.ana, "— From notes")
    assert "Bo Lind will write the migration" in claude.requests[0].user
    assert "are ready" not in claude.requests[0].user
    assert len(slack.calls("canvases.getContent")) == 1


@pytest.mark.long
def test_an_app_without_the_canvas_scope_says_so_only_when_asked(slack, bot):
    slack.workspace.scopes.remove("canvases:read")
    canvas = slack.drop(PROSE, "plan.canvas")
    slack.wait(lambda: slack.calls("canvases.getContent"))
    slack.ana.shortcut(canvas.upload, "read_transcript")
    canvas.says("canvases:read")
    assert (len(canvas.messages), slack.ana.ephemerals) == (1, [])


def test_links_and_recordings_get_private_hints_and_a_daily_link_gets_only_one(slack, start, tmp_path):
    """The Zoom meeting is mapped too, but has no credentials, and so would not arrive."""
    rooms = {"abc-defg-hij": "Stand-up", JOIN: "Retro"}
    mapped = [{"id": id, "channel": slack.channel.id, "title": title} for id, title in rooms.items()]
    start(
        config=Config.model_validate({"meetings": mapped}), google_meet_credentials=tmp_path / "absent.json"
    )
    for text in (f"Joining {JOIN}", f"<{JOIN}|now>", "https://meet.google.com/abc-defg-hij", RECORDING):
        slack.ana.say(slack.channel, text)
    slack.drop(b"\0\0\0\x18ftypmp42", "call.mp4")
    for words in ("I don't join calls", "arrive here by itself", "recording's link", "is of Stand-up, there"):
        slack.told(slack.ana, words)
    assert (len(slack.ana.ephemerals), slack.bo.ephemerals) == (4, [])
    assert not any("s3cret" in one.words for one in slack.ana.ephemerals)


@pytest.mark.parametrize(
    "message",
    [
        {"text": "See https://zoom.us/pricing and https://support.zoom.com/hc/en, or call 81234567890"},
        {"text": "https://notzoom.us/j/81234567890 https://meet.google.com/landing"},
        {"text": f"The slides: {DRIVE}"},
        {"text": RECORDING, "files": [{"mimetype": "text/plain"}]},
        {"files": [{"mimetype": "video/mp4"}, {"mimetype": "text/plain"}]},
        {"files": [{"mimetype": "audio/webm", "duration_ms": 20_000}]},
        {"files": [{"mimetype": "image/png"}]},
    ],
)
def test_other_links_clips_and_recordings_with_their_transcripts_get_no_hint(message):
    assert hints.hint_for({"ts": "1.0", **message}, ()) is None


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f"Recording of today's sync: <{DRIVE}>", "Google Doc that Meet makes"),
        ("https://acme.zoom.us/my/ana.ruiz", "I don't join calls"),
    ],
)
def test_a_recording_in_drive_and_a_personal_zoom_link_get_hints(text, words):
    assert words in hints.hint_for({"ts": "1.0", "text": text}, ())[1]
