"""What is particular to Google Meet. test_polled.py has the rest."""

import json

import pytest

from agents.base import Failure
from bot.integrations.meetings import source_for
from bot.integrations.polled import NotReady
from bot.settings import MappedMeeting
from tests.support.standins.meet import DRIVE_SCOPE, Meet
from tests.support.standins.meeting_service import SAID

ROOM = "abc-defg-hij"


@pytest.fixture
def meet():
    with Meet(service_account=True) as meet:
        yield meet


@pytest.fixture
def source(meet, settings):
    def source(**given):
        mapped = MappedMeeting(**{"id": ROOM, "channel": "C1", "organizer": meet.organizer} | given)
        return source_for(meet.connect(settings), mapped)

    return source


def test_the_title_is_the_name_of_the_transcripts_document_less_its_date(meet, source):
    titles = {
        "Billing sync - 2027/01/04 10:00 CET - Transcript": "Billing sync",
        "Plan (2027-02-01 launch) – 2027/01/04 10:00 CET – Transkript": "Plan (2027-02-01 launch)",
        "Billing sync (2027-01-04 at 10:00 GMT-8) - Transcript": "Billing sync",
        "Renamed by hand": "Renamed by hand",
        f"{ROOM} (2027-01-04 10:00 GMT+1) - Transcript": "",
        "Meeting started 2027/01/04 10:00 CET - Transcript": "",
    }
    assert {
        name: source().details(meet.hold(ROOM, document=name).reference).title for name in titles
    } == titles


def test_a_configured_title_needs_no_call_to_drive(meet, source):
    assert source(title="Exports").name(meet.hold(ROOM).reference) == "Exports"
    assert not meet.sent("document")


def test_without_drive_it_is_read_with_no_title_and_a_check_says_why(meet, source):
    meet.scopes.remove(DRIVE_SCOPE)
    reference = meet.hold(ROOM).reference
    assert len(source().read(reference, True).lines) == 2
    assert (source().details(reference).title, source().name(reference)) == (
        "",
        f"Google Meet meeting {ROOM}",
    )
    assert DRIVE_SCOPE in source().check()


def test_names_and_words_stay_text(meet, source):
    said = [
        ("R&D <Room 403>", "If a < b --> c, then <v Ana> &amp; stop."),
        ("+1 •••-•••-••42", "Note: it ships.\n\n00:00:01.000 --> 00:00:02.000"),
    ]
    lines = source().read(meet.hold(ROOM, said=said).reference, True).lines
    words = {speaker: " ".join(one.text for one in lines if one.speaker == speaker) for speaker, _ in said}
    assert words == {speaker: " ".join(text.split()) for speaker, text in said}


def test_the_words_of_someone_who_is_not_listed_are_credited_to_nobody(meet, source):
    lines = source().read(meet.hold(ROOM, participants=["Ana Ruiz"]).reference, True).lines
    assert [(one.speaker, one.text) for one in lines] == [SAID[0], (None, SAID[1][1])]


@pytest.mark.parametrize("organizer", [None, "bo@acme.example"])
def test_a_service_account_needs_the_right_organizer(source, organizer):
    with pytest.raises(Failure, match=r"organizer in countersign\.toml"):
        source(organizer=organizer).check()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "must be the path of a file"),
        ("not JSON", "must name the JSON key"),
        (json.dumps({"type": "external_account", "credential_source": {}}), "must name the JSON key"),
        (json.dumps({"client_email": "a@b.example", "private_key": "cut short"}), "is damaged"),
    ],
)
def test_an_unusable_file_of_credentials_is_refused_with_no_request(meet, source, content, cause):
    meet.credentials.write_text(content) if content else meet.credentials.unlink()
    with pytest.raises(Failure, match=cause):
        source().check()
    assert not meet.requests


def test_a_part_whose_words_lag_behind_its_document_is_waited_for(meet, source):
    with pytest.raises(NotReady):
        source().read(meet.hold(ROOM, parts=[SAID, []]).reference, True)
