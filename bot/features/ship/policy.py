"""Keeps a private channel's words out of a task's branch and pull request."""

from collections.abc import Collection

from agents.records import Record
from agents.records.task import Task
from bot.engine.policy import Policy
from bot.engine.run import Run


class ShipPolicy(Policy):
    kinds = (Task,)

    def quoted_in(self, run: Run, record: Record) -> Collection[str]:
        task = Task.model_validate(run.subject.body)
        return [*(ref.id for ref in task.built_on), *(line.partition(":")[0] for line in task.background)]
