"""A team's meetings and bulletins, on the engine alone."""

import uuid

from sqlalchemy import func, select

from agents.records.bulletin import AlertCheck, BriefingTime, DigestTime
from bot.engine.routing import Routing
from bot.features.digests import schedules
from bot.routes import ROUTING
from bot.store.tables import UNASKED, RunRow
from tests.support import memory as meetings
from tests.support.runs import Driver

BULLETINS = {kind: ROUTING.routes[kind] for kind in (DigestTime, AlertCheck, BriefingTime)}
ROUTES = Routing({**meetings.MEETINGS_ONLY.routes, **BULLETINS}, ROUTING.gates, news=ROUTING.kinds.values())


class Frontend(meetings.Frontend):
    def name_of(self, user):
        return user.title()

    def link_to(self, run):
        return f"https://slack.example/{run.id}"


class Rhythm(meetings.Team):
    def run(self, job, about="", channel="C1", by=UNASKED, go=True):
        schedules.start(self.engine, uuid.uuid4().hex, channel, job, about, "UTC", by)
        with self.engine.database.read() as session:
            return Driver(self.engine, session.scalar(select(func.max(RunRow.id))), go)

    def digest(self, frequency="daily", **how):
        """Its text, or None if it is silent."""
        return said(self.run("digest", frequency, **how))

    def alerts(self, **how):
        return said(self.run("alerts", **how))


def said(run):
    return next((f"{view.card.text}\n{view.record.as_text()}".strip() for view in run.cards), None)
