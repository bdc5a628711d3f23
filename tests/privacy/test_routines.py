"""Alerts, briefings and stand-up drafts take nothing out of a private channel."""

import datetime as dt

from agents.records import Person
from agents.records.minutes import Action
from bot.engine import privacy
from bot.features.standups.drafts import draft
from bot.features.standups.routine import Routine
from bot.store.tables import ParticipantRow
from tests.support.bulletins import alerts_text, run_job, said
from tests.support.history import History
from tests.support.threads import among


def test_work_is_alerted_briefed_and_drafted_only_in_its_private_channel(clock, team):
    past, names = History(team.engine.database, "C1"), {}
    for channel, text in {"C1": "Order the cake.", "C2": "Count the zeppelins."}.items():
        action = Action(text=text, owner=Person(name="Bo", user="bo"), due=dt.date(2026, 3, 3))
        names[channel] = past.add(past.meeting(channel=channel), action, "minutes")
        shipped = past.requirement(past.meeting(channel=channel), "Ship it.")
        past.ticket(shipped, f"TASK-{channel[1]}", "Done", done=True)

    def naming(owner, channel):
        person = ParticipantRow(channel=channel, user="bo", name="Bo", zone="UTC")
        texts = {
            "briefing": said(run_job(team, "briefing", "team", channel, by="ana")),
            "stand-up": draft(team.engine, Routine(zone="UTC"), person, dt.date(2026, 3, 4)),
        }
        words = (names[owner], f"TASK-{owner[1]}")
        return [kind for kind, text in texts.items() if among(str(text), *words)]

    assert naming("C2", "C1") == ["briefing", "stand-up"]
    team.frontend.private.add("C2")
    privacy.refresh(team.engine)
    assert naming("C2", "C1") == []
    assert naming("C1", "C1") == naming("C2", "C2") == ["briefing", "stand-up"]

    clock.to("2026-03-04 09:00")
    alerts = {channel: alerts_text(team, channel=channel) for channel in names}
    assert {one: [name for name in names.values() if name in alerts[one]] for one in names} == {
        channel: [name] for channel, name in names.items()
    }
