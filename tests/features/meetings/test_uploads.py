"""One upload is one run, and any other file is none of the bot's business."""

import io
import zipfile

import pytest

from tests.support.meeting import SPEECH, TIMELY, vtt

LOG = "".join(f"2026-03-04 10:00:{n:02} INFO worker: job {n} finished in 3 ms\n" for n in range(30))
PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4


def bomb():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("[Content_Types].xml", "<Types/>")
        archive.writestr("word/document.xml", b" " * 53_000_000)
    return packed.getvalue()


def test_a_channel_is_greeted_once(slack, bot):
    room = slack.workspace.add_channel("new", members=[slack.ana], bot=False)
    slack.ana.invite_bot(room)
    slack.wait(lambda: slack.workspace.messages(room))
    slack.workspace.redeliver()
    slack.bo.join(room)
    slack.meeting(channel=room)
    greeting, _upload = slack.workspace.messages(room)
    assert "sent to Anthropic's Claude" in greeting.words


def test_an_upload_is_one_run_however_often_it_is_delivered(slack, start, thread, claude):
    before = thread.words
    slack.workspace.redeliver()
    start()
    slack.workspace.redeliver()
    slack.drop(b"", "last.vtt").says("empty")
    assert (thread.words, len(claude.requests)) == (before, 4)


def test_the_same_words_again_link_to_their_thread(slack, thread, claude):
    again = slack.drop(vtt().replace(b"\n", b"\r\n"), "copy.vtt")
    (link,) = again.says("I have read this transcript before").links
    assert thread.messages[0].ts.replace(".", "") in link
    assert len(claude.requests) == 4


def test_the_same_words_in_another_channel_reveal_nothing_of_the_first(slack, thread):
    other = slack.workspace.add_channel("other", members=[slack.ana])
    assert "before" not in slack.meeting(channel=other).words


def test_an_upload_in_a_thread_is_answered_in_that_thread(slack, bot):
    slack.meeting(thread=slack.bo.say(slack.channel, "Transcripts go here").ts).card(TIMELY)
    assert len(slack.workspace.messages(slack.channel)) == 1


def test_two_meetings_in_one_thread_are_named_on_every_message(slack, thread):
    slack.drop(vtt([*SPEECH, ("Bo Lind", "Bye.")]), "retro.vtt", thread=thread.ts)
    slack.wait(lambda: sum(m.text == "Checks" for m in thread.messages) == 2)
    titles = [m.words.partition(" · ")[0] for m in slack.workspace.broadcasts(slack.channel)]
    assert len(set(titles)) == 2
    assert all(sum(title in m.words for title in titles) == 1 for m in thread.messages if m.blocks)


def test_the_comment_dates_the_meeting_and_reaches_the_agents(slack, bot, claude):
    slack.meeting(comment="Sync from 2026-03-04, R&D <team>").says(" · Wed 4 Mar 2026")
    assert "R&D <team>" in claude.requests[0].user


def test_other_files_are_left_alone_until_someone_asks(slack, bot, claude):
    files = {
        "app.log": LOG,
        "log.txt": LOG,
        "big.txt": LOG * 8000,
        "a.py": "import os\n\ndef f(x: int):\n    return x\n",
        "a.png": PNG,
    }
    others = [slack.drop(data, name) for name, data in files.items()]
    slack.drop(b"", "last.vtt").says("empty")
    assert ([other.messages for other in others], claude.requests) == ([[]] * len(files), [])
    slack.bo.shortcut(others[-1].upload, "read_transcript")
    others[-1].says("I can't read a.png. It is a picture")


def test_the_shortcut_reads_a_file_from_before_the_bot_was_invited(slack, bot):
    room = slack.workspace.add_channel("new", members=[slack.ana], bot=False)
    thread = slack.drop(channel=room)
    slack.ana.shortcut(thread.upload, "read_transcript")
    slack.told(slack.ana, "/invite @Countersign")
    slack.ana.invite_bot(room)
    slack.ana.shortcut(thread.upload, "read_transcript")
    thread.card(TIMELY)


def test_the_shortcut_on_a_message_with_no_file_says_so(slack, bot):
    slack.ana.shortcut(slack.ana.say(slack.channel, "Hello"), "read_transcript")
    slack.told(slack.ana, "has no file")


def test_a_bad_transcript_gets_its_cause_and_costs_nothing(slack, bot, claude):
    for name, data, cause in (
        ("empty.txt", b"", "empty"),
        ("binary.vtt", PNG, "I can't read binary.vtt"),
        ("silent.vtt", b"WEBVTT\n\n", "speech"),
        ("huge.vtt", vtt() + b"\n" * 11_000_000, "10 MB"),
        ("wordy.vtt", vtt([("Ana", "so we go on " * 1100)] * 50), "200,000 words"),
        ("bomb.docx", bomb(), "50 MB"),
    ):
        slack.drop(data, name).says(cause)
    assert claude.requests == []


@pytest.mark.parametrize(("method", "how"), [("download", "login_page"), ("files.info", "missing_scope")])
def test_a_missing_scope_is_named(slack, bot, claude, method, how):
    slack.workspace.fail(method, how)
    slack.drop().says("files:read")
    assert claude.requests == []
