"""Warns of a deadline that counts from a meeting's date, for as long as that date is only assumed."""

import datetime as dt
from collections.abc import Sequence

from agents.records.meeting import Meeting
from agents.records.minutes import Action
from bot.engine.policy import Policy
from bot.engine.run import Run
from bot.features.meetings.recaps import has_recap
from bot.store.tables import RecordRow

WARNING = "Its deadline counts from the meeting's date, which is assumed."
EARLIER = dt.timedelta(weeks=5)
"""Far enough back to move "by Friday" and "this month", and near enough to leave "by 3 March" in its year."""


class AssumedDatePolicy(Policy):
    kinds = (Action,)

    def warnings(self, run: Run, row: RecordRow) -> Sequence[str]:
        meeting, action = run.read(run.subject), run.read(row)
        # A warning is in its buttons' hash, so the threads from before recaps must go without it.
        if not (has_recap(run) and isinstance(meeting, Meeting) and meeting.date_assumed):
            return ()
        assert isinstance(action, Action)
        return [WARNING] if action.due and action.dated(meeting.date - EARLIER).due != action.due else ()
