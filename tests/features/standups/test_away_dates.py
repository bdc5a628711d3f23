"""What follows `/standup away`. The phrases are model-written."""

import datetime as dt

import pytest

from agents.project.away_dates import away, back_on

TUESDAY = dt.date(2027, 1, 5)


def booked(words, today=TUESDAY):
    """The first and the last day away."""
    period = away(words, today)
    return period and f"{period[0]} {period[1] - dt.timedelta(1)}".replace("2027-", "")


@pytest.mark.parametrize(
    ("days", "phrases"),
    [
        (
            "01-11 01-15",
            "Jan 11-15|jan 11 - 15|Jan 11\u201315|Jan. 11-15.|January 11th-15th|11-15 Jan|11 to 15 January"
            "|Jan 11 to 15|Jan 11 - Jan 15|11 Jan-15 Jan|from the 11th to the 15th of January|11th-15th"
            "|Jan 11-15, 2027|Jan 11 thru 15|between Jan 11 and Jan 15|Mon 11 - Fri 15 Jan|Mon-Fri|1/11-1/15"
            "|11/1 - 15/1|11.1.-15.1.|2027-01-11 - 2027-01-15|2027-01-11..2027-01-15|2027-01-11 to 2027-01-15"
            "|Mon-Fri next week|next Monday to Friday|Jan 11 for 5 days|five days from Monday"
            "|Jan 11 to Friday|Jan 11 until Jan 16|Jan 11, back on the 16th|from Jan 11 to Jan 15 inclusive",
        ),
        ("01-28 02-03", "Jan 28 - Feb 3|28 Jan to 3 Feb|28th-3rd|a week starting Jan 28"),
        ("12-28 2028-01-03", "28 Dec 2027 - 3 Jan 2028|Dec 28 - Jan 3, 2028"),
        ("2028-01-11 2028-01-15", "Jan 11-15 2028"),
        ("01-04 01-08", "Jan 4-8|4th-8th"),
        ("2026-12-28 01-08", "Dec 28 - Jan 8"),
        ("01-11 01-12", "Jan 11 and 12|11 & 12 Jan"),
        ("01-06 01-08", "Wed, Thurs and Fri|tomorrow to Friday|tomorrow until the end of the week"),
        ("01-08 01-12", "Friday to Tuesday next week|Fri-Tue"),
        ("01-15 01-15", "Jan 15|Friday 15 January|1/15|the fifteenth|all day Jan 15"),
    ],
)
def test_a_range_books_every_day_in_it(days, phrases):
    assert {words: booked(words) for words in phrases.split("|")} == dict.fromkeys(phrases.split("|"), days)


def test_a_phrase_that_is_not_wholly_understood_books_nothing():
    phrases = (
        "Jan 11 and 15|Jan 11, 13, 15|Jan 11-15 and 20-22|Jan 11-15 except Wednesday|Jan 11 or 12|Jan 15-11"
        "|Feb 3 - Jan 28|Jan 28-3|Jan 11-32|Feb 27-30|Jan 11-|Jan 11 15|Jan 11 onwards|from Jan 11|11-15|15"
        "|week of Jan 11|Jan 11 for a while|Jan 11 + 4|every Friday|Friday afternoon|not Jan 11|Jan 11 0026"
        "|Jan 11-15 0026|0026-01-11|Jan 11-15 9999|Mon Jan 12-15|2/3-2/4|3/4|0/11|Tue-Fri|Mon, Thu and Wed"
        "|until Jan 11-15|until Jan 11 or so|for 2 weeks in March|for 0 days|Jan 11 to 3 days|mid January|"
    )
    assert {words: days for words in phrases.split("|") if (days := booked(words))} == {}
    assert [words for words in ("Jan 11-15", "Jan 11 or 12", "Jan 11 0026") if back_on(words, TUESDAY)] == []


def test_a_day_that_has_just_passed_is_not_taken_for_next_years():
    assert (booked("Jan 4"), back_on("until Jan 4", TUESDAY)) == ("01-04 01-04", dt.date(2027, 1, 4))
    assert booked("Dec 28 - Jan 3", dt.date(2027, 12, 1)) == "12-28 2028-01-03"
