"""The contract of `TranscriptSource`. To add a source, give it a fixture here and name that in `place`.

Meet holds entries and no files, so test_polled.py alone covers it.
"""

from collections.abc import Callable
from dataclasses import dataclass

import pytest

from bot.features.meetings.slack.files import SlackFiles
from bot.integrations.meetings import source_for
from bot.local import Workspace, serve
from bot.settings import MappedMeeting
from bot.slack.api import Api
from bot.transcripts import MAX_BYTES, NotATranscript, Unreadable
from bot.transcripts.sources import LocalFiles, Missing, TranscriptSource
from tests.support.standins.zoom import Zoom

CALL = """WEBVTT

00:00:01.000 --> 00:00:04.000
<v Ana Ruiz>Exports must finish within a minute.

00:00:05.000 --> 00:00:08.000
<v Bo Lind>I will prototype the job.
"""
NOTES = "We talked about exports for a while.\nThey should finish within a minute, and Bo will try it.\n"


@dataclass
class Place:
    source: TranscriptSource
    add: Callable
    """Takes a name and bytes, and returns their reference."""
    delete: Callable


@pytest.fixture
def local_files(tmp_path):
    def add(name, data):
        (tmp_path / name).write_bytes(data)
        return str(tmp_path / name)

    return Place(LocalFiles(), add, lambda reference: (tmp_path / reference).unlink())


@pytest.fixture
def slack_files():
    workspace = Workspace()
    ana = workspace.add_user("Ana")
    channel = workspace.add_channel("team", members=[ana])
    with serve(workspace) as server:
        source = SlackFiles(Api(workspace.bot_token, server.api_url))
        yield Place(source, lambda name, data: ana.upload(channel, name, data).file, ana.delete_file)


@pytest.fixture
def zoom_transcripts(settings):
    room = "81234567890"
    with Zoom() as zoom:
        yield Place(
            source_for(zoom.connect(settings), MappedMeeting(id=room, channel="C1")),
            lambda name, data: zoom.hold(room, name, recorded=False, file=data).reference,
            lambda reference: zoom.meetings[-1].delete(),
        )


@pytest.fixture(params=["local_files", "slack_files", "zoom_transcripts"])
def place(request):
    return request.getfixturevalue(request.param)


def test_a_transcript_comes_with_its_name_speakers_and_times(place):
    reference = place.add("billing sync.vtt", CALL.encode())
    assert place.source.name(reference).endswith("billing sync.vtt")
    assert [(line.speaker, line.start, line.text) for line in place.source.read(reference, False).lines] == [
        ("Ana Ruiz", 1, "Exports must finish within a minute."),
        ("Bo Lind", 5, "I will prototype the job."),
    ]


def test_reading_it_again_gives_the_same(place):
    reference = place.add("sync.vtt", CALL.encode())
    assert place.source.read(reference, False) == place.source.read(reference, True)


def test_credentials_are_masked_on_the_way_in(place):
    token = "ghp_" + "a1B2" * 9
    reference = place.add("sync.vtt", CALL.replace("the job", f"with {token}").encode())
    assert place.source.read(reference, False).lines[1].text == "I will prototype with [secret]."


def test_notes_count_as_speech_only_when_someone_asks(place):
    reference = place.add("notes.txt", NOTES.encode())
    with pytest.raises(NotATranscript):
        place.source.read(reference, False)
    assert "within a minute" in " ".join(line.text for line in place.source.read(reference, True).lines)


def test_a_picture_is_no_transcript_even_when_someone_asks(place):
    with pytest.raises(NotATranscript, match="a picture"):
        place.source.read(place.add("board.png", b"\x89PNG\r\n\x1a\n" + bytes(100)), True)


def test_one_that_is_too_large_is_refused_and_not_cut_short(place):
    with pytest.raises(Unreadable, match="over 10 MB"):
        place.source.read(place.add("long.vtt", CALL.encode().ljust(MAX_BYTES + 1)), True)


def test_a_deleted_one_is_missing(place):
    reference = place.add("sync.vtt", CALL.encode())
    place.delete(reference)
    with pytest.raises(Missing):
        place.source.read(reference, True)
