"""Fetches a pull request's commits for its agents, and keeps its verdict up to date."""

from agents.records import Record
from agents.records.pull import Pull
from bot.engine.policy import Policy
from bot.engine.run import Run
from bot.engine.walk import walk
from bot.features.pulls import verdicts
from bot.integrations.project import Integrations


class PullPolicy(Policy):
    kinds = (Pull,)

    def before_reading(self, subject: Record, integrations: Integrations, repository: str) -> None:
        if isinstance(subject, Pull) and subject.repository == repository:
            integrations.repository(repository).mirror.fetch_pull(subject.number, subject.head)

    def before_writes(self, run: Run) -> None:
        if not (pull := verdicts.pull_of(run)):
            return
        if not run.first_leg.finished:
            walk(run, run.first_leg)  # First, as a verdict must not leave out a step that is to start.
        verdicts.update(run, pull)
