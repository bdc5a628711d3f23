"""The contract of `PolledSource`. To add a source, give it a stand-in and name that in `KINDS`."""

import datetime as dt
import time
from dataclasses import dataclass

import pytest
import time_machine

from agents.base import Failure, Unavailable
from bot.integrations.meetings import source_for
from bot.integrations.polled import Details, NotReady, PolledSource
from bot.settings import MappedMeeting
from bot.transcripts import MAX_BYTES, Unreadable
from bot.transcripts.sources import Missing
from tests.support.standins.loopback import Response
from tests.support.standins.meet import Meet
from tests.support.standins.meeting_service import PART_SECONDS, SAID, MeetingService, ago
from tests.support.standins.zoom import Zoom

KINDS = {
    "zoom": (Zoom, "81234567890", "89999999999", "instances"),
    "meet": (Meet, "abc-defg-hij", "zzz-zzzz-zzz", "records"),
}
TOKEN = "ghp_" + "a1B2" * 9


@dataclass
class Place:
    service: MeetingService
    source: PolledSource
    room: str
    other_room: str
    listing: str
    """The route that lists meetings."""

    def hold(self, **given):
        return self.service.hold(self.room, **given)

    def listed(self, since=None):
        return [one.reference for one in self.source.held_since(since or ago(days=7))]

    def heard(self, meeting):
        return [(one.speaker, one.start, one.text) for one in self.source.read(meeting.reference, True).lines]


@pytest.fixture(params=KINDS)
def place(request, settings):
    stand_in, room, *rest = KINDS[request.param]
    with stand_in() as service:
        service.schedule(room)
        source = source_for(service.connect(settings), MappedMeeting(id=room, channel="C1"))
        yield Place(service, source, room, *rest)


def test_a_meeting_comes_with_its_words_title_start_and_participants(place):
    meeting = place.hold(title="Q1 - Billing (EU)", participants=["Ana Ruiz", "Bo Lind", "Cy Silent"])
    (held,) = place.source.held_since(ago(days=1))
    assert (held.reference, held.start) == (meeting.reference, meeting.start)
    assert place.heard(meeting) == [("Ana Ruiz", 1, SAID[0][1]), ("Bo Lind", 5, SAID[1][1])]
    details = place.source.details(held.reference)
    assert details == Details("Q1 - Billing (EU)", meeting.start, details.participants)
    assert sorted(details.participants) == ["Ana Ruiz", "Bo Lind", "Cy Silent"]
    assert place.source.name(held.reference) == "Q1 - Billing (EU)"
    assert place.source.read(held.reference, False) == place.source.read(held.reference, True)


def test_only_ended_meetings_since_the_time_are_listed_oldest_first_across_pages(place):
    place.service.largest_page = 2
    late, _, first, middle = (place.hold(start=ago(days=days)) for days in (1, 4, 3, 2))
    place.hold().end = None
    since = first.start.astimezone(dt.timezone(dt.timedelta(hours=-8)))
    assert place.listed(since) == [first.reference, middle.reference, late.reference]


def test_nothing_is_asked_about_an_accounts_other_meetings(place):
    other, own = place.service.hold(place.other_room, "Salaries"), place.hold()
    assert place.listed() == [own.reference]
    place.heard(own), place.source.details(own.reference), place.source.check()
    for ask in (place.source.details, lambda reference: place.source.read(reference, True)):
        with pytest.raises(Missing):
            ask(other.reference)
    for request in place.service.requests:
        asked = f"{request.path} {request.query}".replace("%2F", "/").replace("%2B", "+").replace("%3D", "=")
        names_its_own = place.room in asked or own.id.removeprefix("conferenceRecords/") in asked
        assert names_its_own or request.route == "token" or request.path == "/rec/download/1/0"


def test_an_idle_poll_is_one_request(place):
    place.hold()
    place.listed()
    place.service.requests.clear()
    place.listed()
    assert [request.route for request in place.service.requests] == [place.listing]


def test_a_late_transcript_is_waited_for_and_asked_after_less_and_less(place):
    meetings, pauses = [place.hold(ready=False), place.hold(ready=False, start=ago(hours=20))], []
    for meeting in meetings:
        with pytest.raises(NotReady) as late:
            place.heard(meeting)
        pauses.append(late.value.retry_after)
        meeting.finish()
        assert len(place.heard(meeting)) == 2
    assert pauses[0] < 60 < pauses[1]


def test_a_meeting_that_nobody_transcribed_is_given_up_in_the_end(place):
    with pytest.raises(NotReady):
        place.heard(place.hold(said=()))
    with pytest.raises(Missing, match="has no transcript"):
        place.heard(place.hold(said=(), start=ago(days=2)))


def test_a_deleted_one_is_missing(place):
    meeting = place.hold(start=ago(days=2))
    meeting.delete()
    with pytest.raises(Missing):
        place.heard(meeting)


def test_parts_are_waited_for_and_joined_in_order_on_one_clock(place):
    meeting = place.hold(parts=[SAID[:1], SAID[1:]])
    meeting.finished = 1
    with pytest.raises(NotReady):
        place.heard(meeting)
    meeting.finish()
    assert place.heard(meeting) == [("Ana Ruiz", 1, SAID[0][1]), ("Bo Lind", PART_SECONDS + 1, SAID[1][1])]
    assert not place.source.read(meeting.reference, True).partial


def test_a_part_that_never_comes_does_not_lose_the_rest_and_is_known_to_be_missing(place):
    meeting = place.hold(parts=[SAID[:1], SAID[1:]], start=ago(days=8))
    meeting.finished = 1
    assert place.heard(meeting) == [("Ana Ruiz", 1, SAID[0][1])]
    assert place.source.read(meeting.reference, True).partial


def test_every_page_of_words_and_of_people_is_read(place):
    place.service.largest_page = 2
    said = [(f"{name} Lind", f"This is what {name} thinks.") for name in ("Ana", "Bo", "Cy", "Di", "Éva")]
    meeting = place.hold(said=said)
    assert [(speaker, text) for speaker, _, text in place.heard(meeting)] == said
    assert len(place.source.details(meeting.reference).participants) == 5


def test_credentials_are_masked_on_the_way_in(place):
    meeting = place.hold(
        title=f"Rotate {TOKEN}", said=[("Ana", f"Use {TOKEN}.")], participants=["Ana", TOKEN]
    )
    details = place.source.details(meeting.reference)
    assert place.heard(meeting) == [("Ana", 1, "Use [secret].")]
    assert (details.title, sorted(details.participants)) == ("Rotate [secret]", ["Ana", "[secret]"])


def test_one_that_is_too_large_is_refused_and_not_cut_short(place):
    half = [("Ana", "x" * (MAX_BYTES // 2))]
    with pytest.raises(Unreadable, match="over 10 MB"):
        place.heard(place.hold(parts=[half, half]))


def test_a_token_is_renewed_before_it_expires_and_when_it_is_refused(place):
    place.listed()
    with time_machine.travel(time.time() + 3590):
        place.listed()
        assert [request.status for request in place.service.requests] == [200] * 4
        place.service.expire_tokens()
        assert place.listed() == []
    assert len(place.service.sent("token")) == 3


def test_revoked_credentials_are_a_lasting_fault_that_says_what_to_do(place):
    meeting = place.hold()
    place.listed()
    place.service.revoke()
    for ask in (place.listed, place.source.check, lambda: place.heard(meeting)):
        with pytest.raises(Failure, match=r"ZOOM_CLIENT_SECRET|GOOGLE_MEET_CREDENTIALS") as fault:
            ask()
        assert not isinstance(fault.value, Unavailable)
    place.service.restore()
    assert place.listed() == [meeting.reference]


def test_a_missing_scope_is_named_and_works_as_soon_as_it_is_granted(place):
    scopes, place.service.scopes = place.service.scopes, set()
    with pytest.raises(Failure, match=r"list_past_instances|meetings.space.readonly") as fault:
        place.listed()
    assert not isinstance(fault.value, Unavailable)
    place.service.scopes = scopes
    assert place.listed() == []


def test_an_outage_at_any_request_is_a_passing_fault(place):
    meeting = place.hold(start=ago(days=9))

    def fetch():
        place.service.expire_tokens()
        return place.listed(), place.heard(meeting), place.source.details(meeting.reference)

    whole = fetch()
    for route in {request.route for request in place.service.requests}:
        for how in (503, "drop_before"):
            place.service.fail(route, how)
            with pytest.raises(Unavailable) as fault:
                fetch()
            assert not isinstance(fault.value, NotReady)
    assert fetch() == whole


def test_a_rate_limit_is_waited_out_if_short_and_passed_on_if_long(place):
    place.service.fail(place.listing, Response(429, {}, {"Retry-After": "0"}))
    assert place.listed() == []
    for header, seconds in (({}, 60), ({"Retry-After": ago(hours=-2).isoformat()}, 7200)):
        place.service.fail(place.listing, Response(429, {}, header))
        with pytest.raises(Unavailable, match="limiting requests") as limit:
            place.listed()
        assert limit.value.retry_after == pytest.approx(seconds, rel=0.05)


@pytest.mark.parametrize("status", [200, 404])
def test_a_proxys_page_is_not_taken_for_the_services_answer(place, status):
    meeting = place.hold(start=ago(days=9))
    place.listed()
    place.service.interpose(lambda request, answer: Response(status, b"<html>Sign in</html>"))
    with pytest.raises(Failure, match="_API_URL"):
        place.heard(meeting)


def test_an_error_that_repeats_the_request_shows_no_secret(place):
    sent = []

    def echo(request, answer):
        if request.method == "POST":
            return answer()
        sent.append(request.headers["Authorization"].split()[1])
        return Response(403, {"message": f"Refused {sent[-1]}"})

    place.listed()
    place.service.interpose(echo)
    with pytest.raises(Failure, match=r"Refused \[token]") as fault:
        place.listed()
    assert not any(token in str(fault.value) for token in sent)


def test_a_check_names_the_latest_meeting_and_refuses_an_unknown_room(place):
    assert place.source.check() == "none held in the last 30 days"
    place.hold(title="Old name", start=ago(days=3)), place.hold()
    assert place.source.check() == "“Billing sync”, 2 held in the last 30 days"
    place.service.rooms.clear()
    with pytest.raises(Failure, match=f"has no meeting {place.room}"):
        place.source.check()
