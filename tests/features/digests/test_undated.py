"""When an action with no date comes up, and that minor items never do."""

import datetime as dt

import pytest

from agents.records.meeting import describe
from bot import transcripts
from bot.features.digests.schedules import Recurring, Schedule, set_schedule
from bot.queries.undated import UndatedActions
from tests.support.bulletins import alerts_text, digest_text, run_job, said
from tests.support.meeting import vtt
from tests.support.memory import MIGRATE, WHO_PAYS

HEADING = "Still open, with no date"


def holds(team, day, title, line=None):
    transcript = transcripts.read(vtt([("Ana Ruiz", line or f"So, it is {day}.")]))
    return team.submits(describe(transcript, f"{title}.vtt", "", dt.date.fromisoformat(day)), transcript)


def days_in_digest(team, clock, days):
    """Return those of the days of March on which the digest names the action."""
    found = []
    for day in days:
        clock.to(f"2026-03-{day:02} 09:00")
        found += [day] * (f"{HEADING}:\n- ACT-001: {MIGRATE}" in (digest_text(team) or ""))
    return found


def following(team, meeting):
    with team.engine.database.read() as session:
        day = UndatedActions(session, meeting.row.held).next_meeting(meeting.row)
    return day and day.isoformat()


def test_with_no_series_it_comes_up_once_after_a_week(team, clock):
    holds(team, "2026-03-02", "Sync", MIGRATE).approve(MIGRATE)
    assert days_in_digest(team, clock, (2, 6, 9, 10)) == [9]
    assert HEADING not in digest_text(team, channel="C2", by="ana")


def test_it_comes_up_on_the_weekday_before_the_next_meeting(team, clock):
    holds(team, "2026-02-16", "Billing sync 11")
    holds(team, "2026-03-02", "Billing sync 12", MIGRATE).approve(MIGRATE)
    assert days_in_digest(team, clock, (2, 9, 12, 13, 16)) == [13]


def test_one_that_is_approved_late_comes_up_the_day_after(team, clock):
    meeting = holds(team, "2026-03-02", "Sync", MIGRATE)
    assert days_in_digest(team, clock, (11,)) == []
    meeting.approve(MIGRATE)
    assert days_in_digest(team, clock, (12, 13)) == [12]


def test_an_import_of_old_meetings_brings_nothing_up(team, clock):
    holds(team, "2025-11-03", "Sync", MIGRATE).approve(MIGRATE)
    assert days_in_digest(team, clock, (3, 4, 9)) == []


def test_the_rhythm_ignores_other_titles_a_missed_week_and_the_order_of_uploads(team):
    for day in ("2026-02-24", "2026-01-27", "2026-02-03", "2026-03-20"):
        holds(team, day, "Billing sync")
    assert following(team, holds(team, "2026-02-27", "Design sync")) is None
    assert following(team, holds(team, "2026-03-03", "Weekly billing sync")) == "2026-03-10"


@pytest.mark.parametrize(("held", "expected"), [("2026-03-03", "2026-03-06"), ("2026-03-04", None)])
def test_a_scheduled_meeting_says_when_its_series_meets_next(team, held, expected):
    meetings = (Recurring(type="team", days=("tue", "fri"), at=dt.time(10)),)
    set_schedule(team.engine, "C1", Schedule(zone="UTC", meetings=meetings))
    assert following(team, holds(team, held, "Sync")) == expected


@pytest.mark.parametrize("weight", ["key", "minor"])
def test_only_key_items_are_in_digests_alerts_and_briefings(team, clock, weight):
    guide, notes = "Write the guide.", "Write the notes."
    meeting = team.meets(MIGRATE, guide, notes, WHO_PAYS)
    meeting.edit(guide, due=dt.date(2026, 3, 10))
    meeting.approve(MIGRATE, guide)
    for line in (MIGRATE, guide, notes, WHO_PAYS):
        meeting.weigh(line, weight)
    clock.to("2026-03-11 09:00")
    told = {
        "digest": (digest_text(team), (MIGRATE, guide, "1 card waiting")),
        "alerts": (alerts_text(team), ("ACT-002", "1 card has waited")),
        "briefing": (said(run_job(team, "briefing", "team")), (MIGRATE, guide, WHO_PAYS, "1 card waiting")),
    }
    for name, (text, facts) in told.items():
        assert [fact in (text or "") for fact in facts] == [weight == "key"] * len(facts), name
