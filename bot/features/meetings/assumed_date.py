"""Warns of a deadline that counts from a meeting's date, for as long as that date is only assumed."""

import datetime as dt
from collections.abc import Sequence

from agents.records.minutes import Action
from bot.engine.policy import Policy
from bot.engine.run import Run
from bot.features.meetings.recaps import has_recap, meeting_of
from bot.store.tables import RecordRow

WARNING = "Its deadline counts from the meeting's date, which is assumed."
EARLIER = dt.timedelta(days=1), dt.timedelta(weeks=5)
"""A day gives "by Friday" a date on a Friday. Five weeks move "this month", but not "by 3 March"."""


class AssumedDatePolicy(Policy):
    kinds = (Action,)

    def warnings(self, run: Run, row: RecordRow) -> Sequence[str]:
        # A warning is in its buttons' hash, so the threads from before recaps must go without it.
        if not (has_recap(run) and meeting_of(run).date_assumed):
            return ()
        action = run.read(row)
        assert isinstance(action, Action)
        return [WARNING] if any(action.dated(run.row.held - by).due != action.due for by in EARLIER) else ()
