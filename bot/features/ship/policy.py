"""Orders the work that follows a push, and keeps a private channel's words out of a pull request."""

from collections.abc import Collection

from agents.records import Record
from agents.records.merge import BaseMoved
from agents.records.task import Feedback, Task
from bot.engine.policy import Policy
from bot.engine.run import Refused, Run
from bot.features.ship import feedback
from bot.features.ship.runs import waiting_pull
from bot.store.tables import RecordRow


class ShipPolicy(Policy):
    kinds = (Task,)

    def before_walk(self, run: Run) -> None:
        feedback.offer(run)

    def quoted_in(self, run: Run, record: Record) -> Collection[str]:
        task = Task.model_validate(run.subject.body)
        background = (line.partition(":")[0] for line in task.background)
        return [*(ref.id for ref in task.built_on), *background, *([run.subject.name] if task.thread else [])]


class FollowUpPolicy(Policy):
    kinds = (Feedback, BaseMoved)

    def check_approval(self, run: Run, row: RecordRow) -> None:
        """Refuse while an earlier push waits, as approving that later would take this work off the branch."""
        if isinstance(offer := run.read(row), BaseMoved) and offer.obstacle:
            raise Refused(offer.obstacle)
        if waiting := waiting_pull(run):
            raise Refused(f"{waiting.name} has not been pushed yet. Approve or reject it first.")
