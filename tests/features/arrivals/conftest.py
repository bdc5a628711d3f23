import datetime as dt

import pytest
from pydantic import TypeAdapter
from sqlalchemy import select

from bot.events.inbox import EventInbox
from bot.features.arrivals import starting
from bot.features.arrivals.events import Arrival, NoTranscript, SourceStopped
from bot.store.tables import RecordRow, RunRow

EVENT = TypeAdapter(Arrival | NoTranscript | SourceStopped)


class Arriving:
    """Handles a team's stored events as the dispatcher does, and keeps those that need Slack in `told`."""

    def __init__(self, team):
        self.team, self.engine, self.told = team, team.engine, []
        self.inbox = EventInbox(team.engine.database)

    def handle(self, zone=dt.UTC):
        for row in map(self.inbox.still_due, self.inbox.due(100)):
            if isinstance(event := EVENT.validate_json(row.body), Arrival):
                starting.start(self.engine, row.key, event, zone)
            else:
                self.told.append(event)
            self.inbox.done(row)

    @property
    def meetings(self):
        live = (
            select(RecordRow.body).filter_by(kind="meeting").join(RunRow).where(RunRow.state != "forgotten")
        )
        return self.team.select(live.order_by(RunRow.id))

    @property
    def titles(self):
        return [meeting["title"] for meeting in self.meetings]

    def forget_latest(self):
        self.team.service().forget(self.team.select(select(RunRow).order_by(RunRow.id))[-1])


@pytest.fixture
def arriving(start_team):
    return lambda **how: Arriving(start_team(**how))
