"""An upload that came first gains what the meeting's source knows, and loses nothing that a person gave."""

import datetime as dt

import pytest

from agents.records.meeting import describe
from bot import transcripts
from bot.features.arrivals import starting
from bot.features.arrivals.events import Arrival
from bot.features.meetings.title import rename
from bot.queries.same_meeting import content_of
from bot.service import Delivery
from tests.support.meeting import MIGRATION, SPEECH, vtt
from tests.support.runs import Driver

HELD, UPLOADED = dt.date(2026, 2, 25), dt.date(2026, 3, 2)


@pytest.fixture
def bot(clock, arriving):
    bot, transcript = arriving(), transcripts.read(vtt())
    delivery = Delivery(content=content_of(transcript), file="F1")
    row = bot.team.service().submit_meeting(
        describe(transcript, "export v2.vtt", "", UPLOADED), transcript, delivery=delivery
    )
    bot.upload, fetched = Driver(bot.engine, row.id, True), transcripts.read(vtt(SPEECH[1:]))
    known = {"service": "Zoom", "title": "Billing sync", "date": HELD, "participants": ("Ana Ruiz", "Cy")}
    bot.arrive = lambda: starting.start(
        bot.engine, "arrived 1", Arrival(channel="C1", transcript=fetched, **known), dt.UTC
    )
    return bot


def test_it_gains_the_real_date_title_and_participants_and_its_deadlines_move(bot):
    assert bot.upload.card(MIGRATION).record.due == dt.date(2026, 3, 6)
    bot.arrive()
    bot.arrive()  # As after a crash before its event was marked as done.
    (meeting,) = bot.meetings
    assert (meeting["date"], meeting["title"]) == ("2026-02-25", "Billing sync")
    assert meeting["participants"] == ["Ana Ruiz", "Cy"] and not meeting.get("date_assumed")
    assert bot.upload.card(MIGRATION).record.due == dt.date(2026, 2, 27)


def test_a_persons_date_and_title_stay(bot):
    bot.team.service().set_date(bot.upload.row, HELD + dt.timedelta(days=1))
    rename(bot.team.service(), bot.upload.row, "Exports")
    bot.arrive()
    assert [(one["date"], one["title"]) for one in bot.meetings] == [("2026-02-26", "Exports")]


def test_an_approved_deadline_is_not_moved(bot):
    bot.upload.approve(MIGRATION)
    bot.arrive()
    card = bot.upload.card(MIGRATION)
    assert (card.row.state, card.record.due) == ("approved", dt.date(2026, 3, 6))
    assert bot.meetings[0]["date_assumed"]


def test_a_forgotten_one_gains_nothing(bot):
    bot.forget_latest()
    bot.arrive()
    with bot.engine.view(bot.upload.id) as run:
        meeting = run.read(run.subject)
    assert (bot.meetings, meeting.title, meeting.participants) == ([], "Forgotten meeting", ())
