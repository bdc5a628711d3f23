"""A step that meets a passing fault goes back to the queue, and is tried again at growing intervals."""

import time

from bot.engine.results import Outcome
from bot.store.tables import StepRow

SHORTEST_PAUSE, LONGEST_PAUSE = 1, 60


def postpone(step: StepRow, fault: Outcome, patience: float) -> bool:
    """Sets the time of the step's next try. False if that would be later than it may wait."""
    now = time.time()
    since = step.waiting_since or now
    pause = max(fault.retry_after, SHORTEST_PAUSE, min((now - since) / 4, LONGEST_PAUSE))
    if now + pause > since + patience:
        return False
    step.says, step.waiting_since, step.retry_at = fault.says, since, now + pause
    return True


def given_up(fault: Outcome) -> Outcome:
    minutes = round(fault.retry_after / 60)
    return Outcome("failed", f"{fault.says} Retry {f'in {minutes} minutes' if minutes > 1 else 'later'}.")
