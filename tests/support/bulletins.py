"""Runs the scheduled digests, alerts and briefings for a team."""

import uuid

from agents.records.bulletin import AlertCheck, BriefingTime, DigestTime
from bot.features.digests import runs
from bot.routes import ROUTING
from bot.routing import Routing
from bot.store.tables import UNASKED
from tests.support.memory import MEETINGS_ONLY

BULLETINS = {kind: ROUTING.routes[kind] for kind in (DigestTime, AlertCheck, BriefingTime)}
ROUTES = Routing({**MEETINGS_ONLY.routes, **BULLETINS}, ROUTING.gates, news=ROUTING.kinds.values())


def run_job(team, job, about="", channel="C1", by=UNASKED, go=True):
    runs.start(team.engine, uuid.uuid4().hex, channel, job, about, "UTC", by)
    return team.latest_run(go)


def digest_text(team, frequency="daily", **how):
    return said(run_job(team, "digest", frequency, **how))


def alerts_text(team, **how):
    return said(run_job(team, "alerts", **how))


def said(run):
    """Return the bulletin's text, or None if it is silent."""
    return next((f"{view.card.text}\n{view.record.as_text()}".strip() for view in run.cards), None)
