import datetime as dt
from zoneinfo import ZoneInfo

import pytest

from agents.project.away_dates import away, back_on
from agents.project.blocker_answers import is_blocker
from bot.events.scheduler import next_slot
from bot.events.timetable import DAYS, UTC, WORKING_DAYS, Times
from bot.features.standups import people, slots
from bot.features.standups.routine import Routine
from tests.features.standups.standup import MONDAY, TUESDAY, WEDNESDAY

NEW_YORK = "America/New_York"
ZONES = (
    "Pacific/Kiritimati", "Pacific/Auckland", "Asia/Kathmandu", "Europe/Lisbon", NEW_YORK, "Pacific/Pago_Pago"
)  # fmt: skip


def test_only_a_whole_answer_says_that_there_is_no_blocker():
    clear = (
        "", "-", "None", "none.", "N/A", "n/a", "No", "nope!", "Nothing so far", "No blockers today 👍",
        "none, thanks", "Not at the moment", "all good :tada:", "I'm good", "No, nothing blocking me",
        "• none", "No blockers for today", "No known blockers", "Nothing at all", "Not at this time",
        "Nope, all set", "No longer blocked", "Resolved", "None that I can think of", "I don't think so",
        "Not anymore", "Nothing comes to mind", "None as of now", "I don't have any blockers", "Still none",
    )  # fmt: skip
    blocked = (
        "No access to staging", "Nothing builds", "none of the tests pass", "Not good", "CI", "yes",
        "等待审核", "No, but the VPN is down", "no " * 500 + "way in", "Not resolved", "Nothing resolved yet",
        "No good", "No longer have access", "Resolved, but CI is red", "Still blocked", "No known fix",
        "No issues resolved",
    )  # fmt: skip
    assert [answer for answer in clear if is_blocker(answer)] == []
    assert [answer for answer in blocked if not is_blocker(answer)] == []


def test_the_day_of_return_is_read_as_people_type_it():
    days = {
        "until Monday": 9, "till mon": 9, "back on Friday": 6, "tomorrow": 5, "today": 5, "through Friday": 7,
        "for two weeks": 18, "3 days": 7, "in a week": 11, "until 16 March": 16, "Mar 16th": 16,
        "the 20th": 20, "2026-03-16": 16, "16/03/2026": 16,
        "the rest of this week": 7, "until the end of the week": 7,
    }  # fmt: skip
    assert {words: back_on(words, WEDNESDAY) for words in days} == {
        words: dt.date(2026, 3, day) for words, day in days.items()
    }
    unclear = ("soon", "04/05/2026", "until next week", "from Monday to Friday", "31 February")
    assert [words for words in unclear if back_on(words, WEDNESDAY)] == []


def test_the_days_named_are_the_days_away():
    days = {
        "tomorrow": (5, 6), "today": (4, 5), "on Friday": (6, 7), "16 March": (16, 17), "next week": (9, 16),
        "2026-03-16": (16, 17), "until Monday": (4, 9), "back tomorrow": (4, 5), "for two weeks": (4, 18),
        "through Friday": (4, 7), "the rest of this week": (4, 7), "today and tomorrow": (4, 6),
        "Thu and Fri": (5, 7), "from Monday to Friday": (9, 14), "from 9 March until 16 March": (9, 16),
        "from Monday until Thursday": (9, 12), "from Monday for a week": (9, 16),
        "from now until Fri": (4, 6), "from Friday to Thursday": (6, 13), "tomorrow, back Monday": (5, 9),
    }  # fmt: skip
    assert {words: away(words, WEDNESDAY) for words in days} == {
        words: tuple(dt.date(2026, 3, day) for day in pair) for words, pair in days.items()
    }
    unclear = ("soon", "from Monday", "Monday and Wednesday", "in two weeks")
    assert [words for words in unclear if away(words, WEDNESDAY)] == []


def test_someone_away_tomorrow_is_asked_today_and_joining_again_changes_nothing(standup, clock):
    people.set_away(standup.engine, standup.join("Ana"), WEDNESDAY, away_from=TUESDAY)
    ana = standup.join("Ana")
    assert [standup.routine.excuses(ana, day) for day in (MONDAY, TUESDAY, WEDNESDAY)] == [False, True, False]
    assert standup.routine.next_ask(ana, standup.routine.closes(MONDAY) - 1)[0] == MONDAY
    assert standup.routine.next_ask(ana, standup.routine.closes(MONDAY))[0] == WEDNESDAY


@pytest.mark.parametrize(
    ("days", "day", "zone", "asked"),
    [
        (WORKING_DAYS, TUESDAY, "Asia/Tokyo", "Tue 03"),
        (WORKING_DAYS, TUESDAY, NEW_YORK, "Mon 02"),
        (WORKING_DAYS, MONDAY, NEW_YORK, "Fri 27"),
        (("wed",), WEDNESDAY, NEW_YORK, "Tue 03"),
        ((*DAYS[:4], "sun"), dt.date(2026, 3, 8), NEW_YORK, "Thu 05"),
    ],
)
def test_someone_whose_morning_follows_the_cut_off_is_asked_on_the_working_day_before(days, day, zone, asked):
    routine = Routine(zone="Europe/Lisbon", cutoff=Times(days=days, at=dt.time(11)))
    assert f"{routine.asks(day, zone):%a %d %H:%M}" == f"{asked} 09:00"


def test_every_zone_is_asked_before_each_summary_on_a_working_day_all_year():
    for home in ZONES:
        routine = Routine(zone=home)
        for day in routine.days(dt.date(2026, 1, 1), dt.date(2026, 12, 31)):
            for slot in (routine.asks(day, zone) for zone in ZONES):
                assert 0 < routine.closes(day) - slot.timestamp() < 5 * 86_400
                assert (slot.hour, slot.weekday() < 5) == (9, True)


def test_the_asking_day_follows_clocks_that_change_on_different_dates():
    routine = Routine(zone="Europe/Lisbon", cutoff=Times(days=WORKING_DAYS, at=dt.time(13, 30)))
    tuesdays = (dt.date(2026, 3, 3), dt.date(2026, 3, 10), dt.date(2026, 3, 31))
    assert [f"{routine.asks(day, NEW_YORK):%a}" for day in tuesdays] == ["Mon", "Tue", "Mon"]


@pytest.mark.parametrize(
    ("zone", "now", "day"),
    [
        ("UTC", "03-02 07:00", 2),
        ("UTC", "03-02 23:00", 2),
        ("UTC", "03-07 12:00", 9),
        (NEW_YORK, "03-02 05:00", 2),
        (NEW_YORK, "03-02 08:00", 3),
        (NEW_YORK, "03-06 17:00", 9),
    ],
)
def test_todays_form_is_the_one_that_a_person_is_asked_for_today(zone, now, day):
    moment = dt.datetime.fromisoformat(f"2026-{now}").replace(tzinfo=ZoneInfo(zone))
    assert Routine(zone="UTC").current(zone, moment.timestamp()) == dt.date(2026, 3, day)


def due(standup, routine=None):
    now = dt.datetime.now(UTC)
    (routine or standup.routine).save(standup.engine, standup.channel)
    jobs = slots.jobs(standup.engine)
    return sorted(f"{job.name} {job.about}" for job in jobs if next_slot(job) <= now)


def test_a_nudge_counts_from_the_ask_and_spares_whoever_has_answered_or_is_away(standup, clock):
    ana, bo, cy = (standup.join(name) for name in ("Ana", "Bo", "Cy"))
    people.set_away(standup.engine, cy, TUESDAY)
    assert due(standup) == []
    clock.to("2026-03-02 10:20")
    assert due(standup) == ["standup ask 2026-03-02 ana", "standup ask 2026-03-02 bo"]
    standup.ask(ana), standup.ask(bo), standup.answer(bo, done="Exports.")
    assert due(standup) == []
    clock.to("2026-03-02 10:41")
    assert due(standup) == ["standup nudge 2026-03-02 ana"]
    clock.to("2026-03-02 11:00")
    assert due(standup) == ["standup cut-off 2026-03-02"]


def test_answers_go_out_after_a_long_outage_or_with_the_stand_up_turned_off(standup, clock):
    standup.answer(standup.join("Ana"), done="Exports.")
    clock.to("2026-03-04 20:00")
    off = Routine(zone="UTC", cutoff=Times(days=(), at=dt.time(11)))
    assert due(standup) == due(standup, off) == ["standup cut-off 2026-03-02"]
