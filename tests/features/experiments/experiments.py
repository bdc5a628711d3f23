"""A team that decides by experiment, on the engine alone."""

from uuid import uuid4

from sqlalchemy import select

from agents.records.experiments import OpenDecision
from bot.features.experiments import runs
from bot.store.tables import RunRow, StepRow
from tests.support.team import Team

QUESTION = "Do we ship the small classifier?"
CRITERIA = ("accuracy >= 0.9", "labelled_examples >= 200")
HEADER = "run,accuracy,labelled_examples\n"
GOOD = f"{HEADER}small-3,0.93,240\n"


class ExperimentTeam(Team):
    """A team that opens decisions and attaches results. None of its steps may fail."""

    def opens(self, *criteria, channel="C1", approved=True):
        decision = OpenDecision(text=QUESTION, criteria=criteria or CRITERIA)
        runs.open_decision(self.engine, uuid4().hex, channel, "ana", decision)
        if approved:
            self.decide(self.names("open decision")[-1], "approved")

    def attaches(self, text, channel="C1"):
        found = runs.matched(text, "runs.csv", runs.undecided(self.engine, channel))
        runs.attach(self.engine, RunRow(channel=channel, started_by="ana"), found)
        self.settle()

    def uploads(self, speech, **how):
        meeting = super().uploads(speech, **how)
        self.settle()
        return meeting

    def settle(self):
        super().settle()
        assert self.select(select(StepRow.says).filter_by(state="failed")) == []

    def shows(self, name="EXP-001"):
        """Return all that Slack would hold for that record's run."""
        return self.run_of(name).drawn

    @property
    def ready(self):
        """The outcomes that a person could approve now."""
        with self.run_of("EXP-001").view() as run:
            return [row.name for row in run.waits_at if row.kind == "decision"]
