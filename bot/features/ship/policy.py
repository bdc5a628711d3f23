"""Offers replies that had to wait as feedback, and keeps a private channel's words out of a pull request."""

from collections.abc import Collection

from agents.records import Record
from agents.records.task import Task
from bot.engine.policy import Policy
from bot.engine.run import Run
from bot.features.ship import feedback


class ShipPolicy(Policy):
    kinds = (Task,)

    def before_walk(self, run: Run) -> None:
        feedback.offer(run)

    def quoted_in(self, run: Run, record: Record) -> Collection[str]:
        task = Task.model_validate(run.subject.body)
        background = (line.partition(":")[0] for line in task.background)
        return [*(ref.id for ref in task.built_on), *background, *([run.subject.name] if task.thread else [])]
