"""A project on the real engine, whose people act through `Service`. The fixture `start_team` makes one."""

import datetime as dt
from dataclasses import dataclass, field, replace

from sqlalchemy import func, select

from agents.records.meeting import describe
from bot import transcripts
from bot.cli import terminal
from bot.engine.core import Engine
from bot.routes import ROUTING
from bot.store.tables import RecordRow, RunRow, StepRow
from evals.messages_api import MessagesApi
from tests.support.meeting import SPEECH, vtt
from tests.support.runs import WEDNESDAY, Driver, submit, upload


@dataclass
class Team:
    """Unless told otherwise, Ana acts in the channel C1."""

    engine: Engine
    claude: MessagesApi
    meetings: list[Driver] = field(default_factory=list)

    @property
    def frontend(self):
        return self.engine.frontend

    def with_engine(self, **changes):
        """Return the same team on an engine that has some other parts."""
        return replace(self, engine=replace(self.engine, **changes))

    def service(self, channel="C1", user="ana"):
        return terminal.service_for(self.engine, channel, user)

    # Meetings

    def submits(self, meeting, transcript, **how):
        self.meetings.append(submit(self.engine, meeting, transcript, **how))
        return self.meetings[-1]

    def uploads(self, speech=SPEECH, **how):
        self.meetings.append(upload(self.engine, speech=speech, **how))
        return self.meetings[-1]

    def meets(self, *lines, week=None, **how):
        """Hold a meeting in which Ana says these lines, by default a week after the last."""
        transcript = transcripts.read(vtt([("Ana Ruiz", line) for line in lines]))
        day = WEDNESDAY + dt.timedelta(weeks=len(self.meetings) if week is None else week)
        return self.submits(describe(transcript, "sync.vtt", "", day), transcript, **how)

    def agrees(self, *lines, **how):
        """Hold a meeting, and approve the card for each of its lines."""
        return self.meets(*lines, **how).approve(*lines)

    # Acting on cards by their ids, whichever run they are in

    def decide(self, name, verdict, by="ana"):
        self.run_of(name).decide(name, verdict, by, go=False)
        self.settle()

    def approve(self, *names, by="ana"):
        for name in names:
            self.decide(name, "approved", by)

    def reject(self, *names):
        for name in names:
            self.decide(name, "rejected")

    def edit(self, name, **changes):
        self.run_of(name).edit(name, **changes)
        self.settle()

    def settle(self):
        """Advance every run until only people can take it further."""
        while runs := self.select(select(StepRow.run_id).filter_by(state="queued").order_by(StepRow.run_id)):
            terminal.drain(self.engine, runs[0])

    # Reading

    def memory(self, channel="C1"):
        return self.service(channel).memory

    def entry(self, name):
        return self.memory().entry(name)

    @property
    def on_record(self):
        """The statements that are approved, current and not closed."""
        kinds = [ROUTING.kinds[kind] for kind in ("requirement", "decision", "action", "question")]
        entries = self.memory().approved(*kinds)
        return [entry.record.text for entry in entries if entry.current and not entry.closed]

    def card(self, name):
        return self.run_of(name).card(name)

    def names(self, kind):
        return self.select(select(RecordRow.name).filter_by(kind=kind).order_by(RecordRow.id))

    def run_of(self, name):
        (run,) = self.select(select(RecordRow.run_id).filter_by(name=name))
        return Driver(self.engine, run, go=False)

    def latest_run(self, go=True):
        (run,) = self.select(select(func.max(RunRow.id)))
        return Driver(self.engine, run, go)

    def asked(self, title):
        """Return the requests to the model for replies of this class, or that offer this tool."""
        return [request for request in self.claude.requests if title in (request.title, *request.tools)]

    def select(self, query):
        with self.engine.database.read() as session:
            return list(session.scalars(query))
