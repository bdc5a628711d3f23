"""Works the engine as the terminal does, and reads a run the way its thread would show it."""

import datetime as dt
from contextlib import contextmanager
from functools import partial

from sqlalchemy import select

from agents.records.meeting import describe
from bot import transcripts
from bot.cli import terminal
from bot.engine import amend, control
from bot.engine.advance import advance
from bot.engine.card_views import CardViews
from bot.engine.decide import Seen, decide
from bot.routes import ROUTING
from bot.store.tables import RunRow
from tests.meeting import SPEECH, vtt

WEDNESDAY = dt.date(2026, 3, 4)


@contextmanager
def driving(settings, routing=ROUTING):
    with terminal.engine_for(settings, routing, settings.database_url) as engine:
        yield partial(upload, engine)


def upload(engine, comment="", speech=SPEECH, channel="C1", only=None, go=True):
    transcript = transcripts.read(vtt(speech))
    meeting = describe(transcript, "sync.vtt", comment, WEDNESDAY)
    row = RunRow(channel=channel, started_by="ana", state="active")
    return Driver(
        engine, control.start(engine, row, meeting, transcript, only and engine.routing.agents[only]), go
    )


class Driver:
    def __init__(self, engine, run_id, go=True):
        self.engine, self.id = engine, run_id
        if go:
            self.drain()

    def drain(self):
        terminal.drain(self.engine, self.id)

    def advance(self, name):
        advance(self.engine, self.step(name).id)

    @property
    def steps(self):
        with self.engine.view(self.id) as run:
            return {step.name: step.state for step in run.steps()}

    def step(self, name):
        with self.engine.view(self.id) as run:
            return next(step for step in run.steps() if step.name == name)

    @property
    def sheets(self):
        with self.engine.view(self.id) as run:
            return CardViews(run).all()

    def sheet(self, which):
        """By id or by statement."""
        (sheet,) = [sheet for sheet in self.sheets if which in (sheet.row.name, sheet.card.text)]
        return sheet

    def texts(self, kind, state="open"):
        return [s.card.text for s in self.sheets if (s.row.kind, s.row.state) == (kind, state)]

    def seen(self, which):
        sheet = self.sheet(which)
        return Seen(sheet.row.name, sheet.shown)

    def check(self, agent):
        """The id of a checker's own card."""
        step = self.step(agent)
        return next(sheet.row.name for sheet in self.sheets if sheet.row.step_id == step.id)

    def decide(self, which, verdict, by="ana", go=True):
        decide(self.engine, self.id, which if isinstance(which, Seen) else self.seen(which), verdict, by)
        if go:
            self.drain()

    def edit(self, which, **changes):
        amend.edit(self.engine, self.id, self.seen(which), changes, "ana")
        self.drain()

    def again(self, name, note="", **how):
        control.again(self.engine, self.id, self.step(name).id, "ana", note, **how)
        self.drain()

    def rows(self, table):
        with self.engine.database.read() as session:
            return session.scalars(select(table).order_by(*table.__table__.primary_key)).unique().all()
