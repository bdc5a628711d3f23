"""Acts on a run through `Service`, as the terminal does, and reads it the way its thread would show it."""

import datetime as dt
from contextlib import contextmanager
from functools import cached_property, partial

from sqlalchemy import select

from agents.records.meeting import describe
from bot import transcripts
from bot.cli import terminal
from bot.engine import control
from bot.engine.advance import advance
from bot.engine.card_views import CardViews
from bot.routes import ROUTING
from bot.service import SeenCard
from bot.store.tables import RunRow
from tests.support.databases import engine_for
from tests.support.meeting import SPEECH, vtt
from tests.support.threads import thread

WEDNESDAY = dt.date(2026, 3, 4)


@contextmanager
def driving(settings, routing=ROUTING):
    with engine_for(settings, routing) as engine:
        yield partial(upload, engine)


def upload(engine, comment="", speech=SPEECH, channel="C1", only=None, go=True):
    transcript = transcripts.read(vtt(speech))
    return submit(engine, describe(transcript, "sync.vtt", comment, WEDNESDAY), transcript, channel, only, go)


def submit(engine, meeting, transcript, channel="C1", only=None, go=True):
    service = terminal.service_for(engine, channel, "ana")
    row = service.submit_meeting(meeting, transcript, only=only and engine.routing.agents[only])
    return Driver(engine, row.id, go)


def start_run(engine, subject, channel="C1", go=True):
    """Start a run about a subject that no person submits, such as a pull request or a digest's time."""
    row = RunRow(channel=channel, started_by="ana", state="active")
    return Driver(engine, control.start(engine, row, subject), go)


class Driver:
    """One run. With `go`, its steps are advanced until only people can take it further.

    `decide`, `edit`, `set_type` and `again` advance it too. Other actions leave what follows queued.
    """

    def __init__(self, engine, run_id, go=True):
        self.engine, self.id = engine, run_id
        if go:
            self.drain()

    @cached_property
    def row(self):
        """The run's row, as it was when first asked for."""
        with self.engine.database.read() as session:
            return session.get_one(RunRow, self.id)

    def service(self, user="ana"):
        return terminal.service_for(self.engine, self.row.channel, user)

    def view(self):
        return self.service().view(self.row)

    def drain(self):
        terminal.drain(self.engine, self.id)

    def advance(self, name):
        advance(self.engine, self.step(name).id)

    @property
    def steps(self):
        with self.view() as run:
            return {step.name: step.state for step in run.steps()}

    def step(self, name):
        with self.view() as run:
            return next(step for step in run.steps() if step.name == name)

    @property
    def cards(self):
        with self.view() as run:
            return CardViews(run).all()

    def card(self, which):
        """Return the one card with this id or statement."""
        (view,) = [view for view in self.cards if which in (view.row.name, view.card.text)]
        return view

    def texts(self, kind, state="open"):
        return [s.card.text for s in self.cards if (s.row.kind, s.row.state) == (kind, state)]

    def of_kind(self, kind):
        return [view for view in self.cards if view.row.kind == kind]

    def only(self, kind):
        (view,) = self.of_kind(kind)
        return view

    def relations(self, which):
        return [(relation.label, relation.text) for relation in self.card(which).relations]

    @property
    def state(self):
        with self.view() as run:
            return run.row.state

    @property
    def subject(self):
        with self.view() as run:
            return run.read(run.subject)

    @property
    def parts(self):
        """The parts of its thread. A message that has been posted is deleted once it is not among these."""
        with self.view() as run:
            return thread(run)

    @property
    def messages(self):
        """The thread's messages that are ready to be posted."""
        return {name: part.message for name, part in self.parts.items() if part.ready}

    @property
    def drawn(self):
        """Every message of its thread, with its buttons, as one text."""
        return str([part.message for part in self.parts.values()])

    def seen(self, which):
        view = self.card(which)
        return SeenCard(view.row.name, view.shown)

    def check(self, agent):
        """Return the id of a checker's own card."""
        step = self.step(agent)
        return next(view.row.name for view in self.cards if view.row.step_id == step.id)

    def decide(self, which, verdict, by="ana", go=True):
        self.service(by).decide(self.row, which if isinstance(which, SeenCard) else self.seen(which), verdict)
        if go:
            self.drain()

    def approve(self, *which, as_new=False):
        for one in which:
            self.service().decide(self.row, self.seen(one), "approved", as_new)
        return self

    def set_type(self, type, go=True):
        self.service().set_type(self.row, type)
        if go:
            self.drain()

    def edit(self, which, **changes):
        self.service().edit(self.row, self.seen(which), changes)
        self.drain()

    def again(self, name, note="", **how):
        self.service().retry(self.row, self.step(name).id, note, **how)
        self.drain()

    def approve_the_rest(self, seen, by="ana"):
        return self.service(by).approve_the_rest(self.row, seen)

    def explain(self, seen, reason, by="ana"):
        self.service(by).explain(self.row, seen, reason)

    def press_button(self, seen, button, by="ana"):
        self.service(by).press_button(self.row, seen, button)

    def add(self, kind, text, said, by="ana"):
        return self.service(by).add(self.row, kind, text, said)

    def weigh(self, which, weight, by="ana"):
        self.service(by).weigh(self.row, self.seen(which), weight)
        self.drain()

    def restore(self, name):
        self.service().restore(self.row, name)

    def set_date(self, day):
        self.service().set_date(self.row, day)

    def cancel(self, by="ana"):
        self.service(by).cancel(self.row)

    def resume(self, shown=None, by="ana"):
        self.service(by).resume(self.row, shown)

    def forget(self):
        return self.service().forget(self.row)

    def rows(self, table):
        with self.engine.database.read() as session:
            return session.scalars(select(table).order_by(*table.__table__.primary_key)).unique().all()
