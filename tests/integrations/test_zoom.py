"""What is particular to Zoom. test_polled.py has the rest."""

import pytest

from agents.base import Failure, Unavailable
from bot.integrations.meetings import source_for
from bot.integrations.polled import NotReady
from bot.settings import MappedMeeting
from bot.transcripts.sources import Missing
from tests.support.standins.loopback import Response
from tests.support.standins.meeting_service import SAID, ago
from tests.support.standins.zoom import SCOPES, Zoom

ROOM = "81234567890"


@pytest.fixture
def zoom():
    with Zoom() as zoom:
        yield zoom


@pytest.fixture
def source(zoom, settings):
    return lambda **given: source_for(zoom.connect(settings), MappedMeeting(id=ROOM, channel="C1", **given))


@pytest.fixture
def heard(source):
    def heard(meeting, **given):
        return tuple((one.speaker, one.text) for one in source(**given).read(meeting.reference, True).lines)

    return heard


def test_slashes_in_a_uuid_are_encoded_as_zoom_requires(zoom, heard):
    for uuid in ("/ajXp112QmuoKj4854875==", "ajXp//2QmuoKj4854875==", "aj+p/12QmuoKj4854875=="):
        assert heard(zoom.hold(ROOM, id=uuid)) == SAID


def test_an_earlier_meeting_gets_its_own_words_and_not_the_latest(zoom, heard):
    earlier = zoom.hold(ROOM, start=ago(days=1), recorded=False)
    zoom.hold(ROOM, said=[("Cy", "Something else.")], recorded=False)
    assert heard(earlier) == SAID


def test_ai_companions_transcript_is_waited_for_as_long_as_zoom_is_making_it(zoom, heard):
    meeting = zoom.hold(ROOM, start=ago(days=3), recorded=False, ready=False)
    with pytest.raises(NotReady):
        heard(meeting)
    meeting.finish()
    assert heard(meeting) == SAID


def test_ai_companions_deleted_transcript_is_not_waited_for(zoom, heard):
    meeting = zoom.hold(ROOM, recorded=False)
    meeting.delete()
    with pytest.raises(Missing, match="deleted"):
        heard(meeting)


def test_a_recording_that_is_still_processed_is_waited_for(zoom, heard):
    file = {"recording_start": "2027-01-04T10:00:00Z", "file_type": "", "status": "processing"}
    zoom.fail("recordings", Response(200, {"recording_files": [file]}))
    with pytest.raises(NotReady):
        heard(zoom.hold(ROOM, start=ago(days=3)))


def test_a_meeting_that_is_listed_before_it_is_described_is_not_lost(zoom, heard):
    zoom.fail("meeting", 404)
    with pytest.raises(NotReady):
        heard(zoom.hold(ROOM))


def test_a_personal_room_is_read_only_if_the_configuration_says_so(zoom, source, heard):
    meeting = zoom.hold(ROOM, personal=True)
    for ask in (source().check, lambda: heard(meeting)):
        with pytest.raises(Failure, match="Personal Meeting ID"):
            ask()
    assert not zoom.sent("download")
    assert heard(meeting, personal_room=True) == SAID


def test_people_count_once_and_not_from_the_waiting_room(zoom, source):
    details = source(title="Exports").details(zoom.hold(ROOM, waiting=["Eve"]).reference)
    assert (details.title, details.participants) == ("Exports", ("Ana Ruiz", "Bo Lind"))


def test_the_token_does_not_go_to_another_host_that_zoom_names(zoom, heard):
    meeting = zoom.hold(ROOM, recorded=False)
    heard(meeting)
    (redirected,) = zoom.storage.requests
    direct = {"can_download": True, "download_url": zoom.storage.origin + redirected.path}
    zoom.fail("transcript", Response(200, direct))
    assert heard(meeting) == SAID
    assert [request.headers["Authorization"] for request in zoom.storage.requests] == [None, None]


def test_redirects_without_end_are_given_up(zoom, heard):
    zoom.fail("download", Response(302, b"", {"Location": "/rec/download/0/0"}), times=20)
    with pytest.raises(Failure, match="no safe address"):
        heard(zoom.hold(ROOM))


def test_a_sign_in_page_is_not_read_as_the_meeting(zoom, heard):
    with pytest.raises(Failure, match="a web page"):
        heard(zoom.hold(ROOM, file=b"\n<!DOCTYPE html><p>Enter the passcode to watch this recording.</p>"))


@pytest.mark.parametrize("scope", SCOPES.values())
def test_a_check_finds_each_missing_scope_before_any_meeting_is_held(zoom, source, scope):
    zoom.schedule(ROOM)
    zoom.scopes.remove(scope)
    with pytest.raises(Failure, match=rf"does not contain scopes:\[{scope}]") as fault:
        source().check()
    assert not isinstance(fault.value, Unavailable)
