"""Whom to remind of which actions, and on which days."""

import datetime as dt

import pytest

from agents.records import Person
from bot.features.actions import done, reminders
from bot.features.digests.schedules import Schedule, set_schedule
from tests.support.memory import MEETINGS_ONLY, MIGRATE, MemoryScript

BO = Person(name="Bo", user="bo")
GUIDE = "Write the guide."


@pytest.fixture
def team(clock, start_team, claude):
    claude.answer = MemoryScript()
    return start_team(MEETINGS_ONLY)


def promises(team, line, due=None, owner=BO, **how):
    """Hold a meeting on Wednesday 4 March, unless told otherwise, and approve its one action."""
    meeting = team.meets(line, **({"week": 0} | how))
    meeting.edit(line, owner=owner, due=due and dt.date(2026, 3, due))
    return meeting.approve(line)


def remind(team, clock, day):
    today = dt.date(2026, 3, 1) + dt.timedelta(day - 1)
    clock.to(f"{today} 09:00")
    with team.engine.database.read() as session:
        theirs = reminders.candidates(session).get("bo", [])
    reminders.add(team.engine, "bo", theirs, today, "D1")
    with team.engine.database.read() as session:
        return [row.action for row in reminders.rows_of(session, "bo", today)]


def days_reminded(team, clock, days):
    return [day for day in days if remind(team, clock, day)]


def test_an_undated_action_comes_up_after_a_week_then_weekly_and_then_no_more(team, clock):
    promises(team, MIGRATE)
    assert days_reminded(team, clock, range(4, 45)) == [11, 18, 25]


@pytest.mark.both_databases
def test_one_reminder_has_every_channels_actions_and_a_latecomer_waits_for_the_next_day(team, clock):
    promises(team, MIGRATE)
    promises(team, GUIDE, channel="C3")
    assert sorted(remind(team, clock, 11)) == ["ACT-001", "ACT-002"]
    promises(team, "Write the notes.", due=11)
    assert sorted(remind(team, clock, 11)) == ["ACT-001", "ACT-002"]
    assert remind(team, clock, 12) == ["ACT-003"]


def test_nobody_is_reminded_of_what_is_minor_undecided_done_forgotten_or_anothers(team, clock):
    promises(team, "Write a note.").weigh("Write a note.", "minor")
    team.meets("Write a poem.", week=0).edit("Write a poem.", owner=BO)
    finished = promises(team, GUIDE)
    with finished.view() as run:
        seen = run.saved(run.records["ACT-003"]).ref
    done.mark_done(team.service(), finished.row, seen)
    promises(team, "Write the secret.").forget()
    promises(team, "Write Cy's part.", owner=Person(name="Cy", user="cy"))
    promises(team, MIGRATE)
    assert remind(team, clock, 11) == ["ACT-006"]


def test_a_dated_action_is_in_it_only_on_a_day_with_no_digest(team, clock):
    set_schedule(team.engine, "C1", Schedule(zone="UTC"))
    promises(team, MIGRATE, due=5)
    promises(team, GUIDE, due=5, channel="C3")
    assert [remind(team, clock, day) for day in (4, 5, 6)] == [[], ["ACT-002"], []]


def test_a_new_date_is_a_new_reason_to_remind(team, clock):
    meeting = promises(team, MIGRATE)
    assert remind(team, clock, 11) == ["ACT-001"]
    meeting.edit(MIGRATE, due=dt.date(2026, 3, 13))
    assert days_reminded(team, clock, range(12, 19)) == [13]


def test_a_first_look_after_months_finds_only_the_latest_actions(team, clock):
    promises(team, MIGRATE)
    promises(team, "Write the notes.", due=20)
    promises(team, GUIDE, week=12)
    assert remind(team, clock, 31 + 30 + 31 + 4) == ["ACT-003"]
