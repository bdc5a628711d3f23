import pytest
from pydantic import ValidationError

from bot.settings import Config


def rooms(*pasted):
    config = Config(meetings=[{"id": one, "channel": "C1"} for one in pasted])
    return [str(meeting.room) for meeting in config.meetings]


@pytest.mark.parametrize(
    "pasted",
    [
        81234567890,
        " 812 3456\u00a07890",
        "812-3456-7890",
        "https://acme.zoom.us/j/81234567890?pwd=Ab12.1#success",
        "zoom.us/wc/join/81234567890",
        "https://app.zoom.us/wc/81234567890/join",
    ],
)
def test_a_zoom_meeting_is_named_as_people_paste_it(pasted):
    assert rooms(pasted) == ["Zoom meeting 81234567890"]


@pytest.mark.parametrize("pasted", ["ABC-defg-hij", "https://meet.google.com/abc-defg-hij?authuser=1"])
def test_a_meet_meeting_is_named_as_people_paste_it(pasted):
    assert rooms(pasted) == ["Google Meet meeting abc-defg-hij"]


@pytest.mark.parametrize(
    "pasted",
    [
        "",
        "Billing sync",
        "12345",
        "https://zoom.us/my/ana",
        "https://zoom.us/rec/share/x",
        "notzoom.us/j/81234567890",
    ],
)
def test_what_names_no_room_is_refused(pasted):
    with pytest.raises(ValidationError, match="give a Zoom meeting id"):
        rooms(pasted)


def test_a_meeting_goes_to_one_channel():
    with pytest.raises(ValidationError, match="Zoom meeting 81234567890 is in meetings twice"):
        rooms("812 3456 7890", "https://zoom.us/j/81234567890")
