import datetime as dt

from agents.records import Person
from agents.records.minutes import Action
from bot.slack import blocks as b
from tests.support.bulletins import alerts_text, run_job
from tests.support.history import History
from tests.support.memory import EMAIL, LOGS, MIGRATE, POSTGRES, REDIS
from tests.support.threads import thread


def a_week_of_checks(team, clock, channel="C1"):
    """What was said, by when."""
    said = {}
    for moment in (f"2026-03-{day:02} {hour:02}:00" for day in range(2, 8) for hour in (9, 21)):
        clock.to(moment)
        if text := alerts_text(team, channel=channel):
            said[moment[8:]] = text.splitlines()[1:]
    return said


def test_each_trouble_is_said_once_when_its_time_comes_with_a_line_for_each_meeting(team, clock):
    first = team.meets(POSTGRES, LOGS, MIGRATE)
    first.edit(LOGS, priority="P0")
    first.edit(MIGRATE, owner=Person(name="Bo", user="bo"), due=dt.date(2026, 3, 3))
    first.approve(POSTGRES, LOGS, MIGRATE)
    team.claude.answer.verdicts = {(REDIS, POSTGRES): "contradicts"}
    team.meets(REDIS, EMAIL)
    assert a_week_of_checks(team, clock) == {
        "03 09:00": ["- MTG-002 Sync: the conflict on DEC-002 has waited over 24 hours on Ana."],
        "04 09:00": [
            "- MTG-001 Sync: REQ-001 is P0, and has no ticket or owner after 48 hours; "
            "ACT-001 (Bo) was due Tue 3 Mar 2026."
        ],
        "05 09:00": ["- MTG-002 Sync: 1 card has waited over 3 days on Ana."],
    }
    assert alerts_text(team, channel="C2") is None


def test_what_was_dealt_with_in_time_raises_no_alert(team, clock):
    meeting = team.meets(LOGS, EMAIL, MIGRATE, POSTGRES)
    for text in (LOGS, EMAIL):
        meeting.edit(text, priority="P0")
    meeting.edit(MIGRATE, due=dt.date(2026, 3, 3))
    meeting.approve(LOGS, EMAIL, MIGRATE).decide(POSTGRES, "rejected")
    past = History(team.engine.database, "C1")
    past.ticket("REQ-001", "TASK-1")
    past.ship("REQ-002")
    past.ticket("ACT-001", "TASK-2", "Done", done=True)
    assert a_week_of_checks(team, clock) == {}


def test_an_outage_delays_an_alert_and_asking_for_one_does_not_double_it(team, clock):
    meeting = team.meets(MIGRATE)
    meeting.edit(MIGRATE, due=dt.date(2026, 2, 1))
    assert alerts_text(team) is None
    meeting.approve(MIGRATE)
    clock.to("2026-03-20 12:00")
    assert "ACT-001 (nobody named) was due Sun 1 Feb 2026" in alerts_text(team, by="ana")
    assert alerts_text(team) is None
    assert alerts_text(team, by="ana").startswith("Nothing has become overdue")


def test_every_owner_is_notified_however_many_there_are(team):
    past = History(team.engine.database, "C1")
    for meeting in range(4):
        held = past.meeting()
        for n in range(12):
            owner = Person(name="Someone", user=f"U{meeting}X{n}")
            past.add(held, Action(text="A job.", owner=owner, due=dt.date(2026, 2, 27)), "minutes")
    with run_job(team, "alerts").view() as run:
        messages = [part.message.blocks for part in thread(run).values()]
    assert (str(messages).count("user_id"), max(map(b.size, messages)) < 12_500) == (48, True)
