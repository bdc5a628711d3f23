import datetime as dt

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.records.meeting import describe
from agents.records.minutes import Action
from agents.text.dates import WEEKDAYS
from tests.support.meeting_route import spoken

WEDNESDAY = dt.date(2025, 3, 12)
HELLO = spoken("Ana Ruiz: Hello.")


def due(words, held=WEDNESDAY):
    return Action(text="Do it.", due_said=words).dated(held).due


@pytest.mark.parametrize(
    ("words", "day"),
    [
        ("by Friday", "2025-03-14"),
        ("by Friday at 5 pm", "2025-03-14"),
        ("Monday morning", "2025-03-17"),
        ("by Wednesday", "2025-03-19"),
        ("next Monday", "2025-03-17"),
        ("Friday next week", "2025-03-21"),
        ("today", "2025-03-12"),
        ("by end of day", "2025-03-12"),
        ("this afternoon", "2025-03-12"),
        ("first thing tomorrow", "2025-03-13"),
        ("the day after tomorrow", "2025-03-14"),
        ("in two weeks", "2025-03-26"),
        ("by the end of the week", "2025-03-14"),
        ("by the end of the month", "2025-03-31"),
        ("by the twenty first", "2025-03-21"),
        ("Friday the 21st", "2025-03-21"),
        ("Friday, March 21st", "2025-03-21"),
        ("by the third", "2025-04-03"),
        ("by April second", "2025-04-02"),
        ("by the 5th of January", "2026-01-05"),
    ],
)
def test_a_deadline_counts_from_the_day_of_the_meeting(words, day):
    assert due(words) == dt.date.fromisoformat(day)


@pytest.mark.parametrize(
    "words",
    [
        "next Friday",
        "by next week",
        "Thursday or Friday",
        "after Friday",
        "two days before Friday",
        "by 03/04/2025",
        "by February 30th",
        "Monday the 21st",
        "Monday, March 21st",
        "before the release",
        "in a couple of days",
        "soon",
    ],
)
def test_words_that_could_mean_two_days_or_none_give_no_date(words):
    assert due(words) is None


@given(st.dates(dt.date(2000, 1, 1), dt.date(2099, 1, 1)), st.sampled_from(WEEKDAYS))
def test_by_a_weekday_is_the_next_such_day(held, weekday):
    day = due(f"by {weekday}", held)
    assert WEEKDAYS[day.weekday()] == weekday
    assert 1 <= (day - held).days <= 7


def test_correcting_the_meetings_date_moves_a_deadline_unless_a_person_has_set_it():
    action = Action(text="Do it.", due_said="by Friday").dated(WEDNESDAY)
    earlier, chosen = dt.date(2025, 3, 3), dt.date(2025, 5, 1)
    assert action.edited({"text": "Do it well."}).dated(earlier).due == dt.date(2025, 3, 7)
    assert action.edited({"due": chosen}).dated(earlier).due == chosen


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
