"""Has each owner told of their actions, and warns the lead of one that its owner has turned down."""

from collections.abc import Sequence

from agents.records.minutes import DISOWNED, Action
from bot.engine.policy import Policy
from bot.engine.run import Run
from bot.features.actions import recipients
from bot.features.actions.done import closure_of
from bot.features.actions.ownership import action_in, who_has
from bot.store.tables import RecordRow


class ActionPolicy(Policy):
    kinds = (Action,)

    def before_writes(self, run: Run) -> None:
        recipients.update(run)

    def is_touched(self, run: Run, row: RecordRow) -> bool:
        return bool(who_has(run, row, "accepted") or closure_of(run, row.name))

    def warnings(self, run: Run, row: RecordRow) -> Sequence[str]:
        return [DISOWNED] if not action_in(run, row).owner and who_has(run, row, "declined") else []
