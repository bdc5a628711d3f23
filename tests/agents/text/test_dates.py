import datetime as dt

import pytest

from agents.records.meeting import describe
from tests.support.meeting_route import spoken

WEDNESDAY = dt.date(2025, 3, 12)
HELLO = spoken("Ana Ruiz: Hello.")


@pytest.mark.parametrize(
    ("name", "comment", "day"),
    [
        ("GMT20250303-140000_Recording.transcript.vtt", "", "2025-03-03"),
        ("Planning-20250303_140000-Meeting Recording.vtt", "", "2025-03-03"),
        ("Retro 28.02.2025.docx", "", "2025-02-28"),
        ("Retro Dec 19.txt", "", "2024-12-19"),
        ("sync.vtt", "2025-03-03", "2025-03-03"),
        ("sync.vtt", "Yesterday's call", "2025-03-11"),
        ("sync.vtt", "Notes from Monday. Please review by Friday", "2025-03-10"),
        ("sync.vtt", "Call on March 3, launch is due March 10", "2025-03-03"),
    ],
)
def test_the_meetings_date_is_read_from_its_name_or_the_comment(name, comment, day):
    meeting = describe(HELLO, name, comment, WEDNESDAY)
    assert (meeting.date, meeting.date_assumed) == (dt.date.fromisoformat(day), False)


@pytest.mark.parametrize(
    ("name", "comment"),
    [
        ("eth-rpc-standards-028.vtt", ""),
        ("Retro 01-02-2025.vtt", ""),
        ("launch-2025-09-01.vtt", ""),
        ("sync.vtt", "Please review by Friday"),
        ("sync.vtt", "The outage on March 3 came up"),
        ("sync.vtt", "Prep for Monday's demo"),
    ],
)
def test_any_other_date_leaves_the_upload_day_marked_as_assumed(name, comment):
    meeting = describe(HELLO, name, comment, WEDNESDAY)
    assert (meeting.date, meeting.date_assumed) == (WEDNESDAY, True)
