"""A team that decides by experiment, on the engine alone."""

from uuid import uuid4

from sqlalchemy import select

from agents.records.experiments import OpenDecision
from bot.engine.advance import advance
from bot.features.experiments import runs
from bot.queries.memory import ProjectMemory
from bot.store.tables import RecordRow, RunRow, StepRow
from tests.support.runs import Driver, upload
from tests.support.threads import thread

QUESTION = "Do we ship the small classifier?"
CRITERIA = ("accuracy >= 0.9", "labelled_examples >= 200")
HEADER = "run,accuracy,labelled_examples\n"
GOOD = f"{HEADER}small-3,0.93,240\n"


class Lab:
    def __init__(self, engine):
        self.engine = engine

    def opens(self, *criteria, channel="C1", approved=True):
        decision = OpenDecision(text=QUESTION, criteria=criteria or CRITERIA)
        runs.open_decision(self.engine, uuid4().hex, channel, "ana", decision)
        if approved:
            self.decides(self.names("open decision")[-1], "approved")

    def attaches(self, text, channel="C1"):
        found = runs.matched(text, "runs.csv", runs.undecided(self.engine, channel))
        runs.attach(self.engine, RunRow(channel=channel, started_by="ana"), found)
        self.settle()

    def meets(self, speech, channel="C1", only=None):
        meeting = upload(self.engine, speech=speech, channel=channel, only=only)
        self.settle()
        return meeting

    def decides(self, name, verdict):
        self.run_of(name).decide(name, verdict, go=False)
        self.settle()

    def edits(self, name, **changes):
        self.run_of(name).edit(name, **changes)
        self.settle()

    def settle(self):
        while steps := self._all(select(StepRow.id).filter_by(state="queued")):
            advance(self.engine, steps[0])
        assert self._all(select(StepRow.says).filter_by(state="failed")) == []

    def run_of(self, name):
        (run,) = self._all(select(RecordRow.run_id).filter_by(name=name))
        return Driver(self.engine, run, go=False)

    def names(self, kind):
        return self._all(select(RecordRow.name).filter_by(kind=kind).order_by(RecordRow.id))

    def card(self, name):
        return self.run_of(name).card(name)

    def shows(self, name="EXP-001"):
        """All that Slack would hold for that record's run."""
        with self.engine.view(self.run_of(name).id) as run:
            return str([part.message for part in thread(run).values()])

    def memory(self, channel="C1"):
        return ProjectMemory(self.engine, channel)

    @property
    def ready(self):
        """The outcomes that a person could approve now."""
        with self.engine.view(self.run_of("EXP-001").id) as run:
            return [row.name for row in run.waits_at if row.kind == "decision"]

    def _all(self, query):
        with self.engine.database.read() as session:
            return list(session.scalars(query))
