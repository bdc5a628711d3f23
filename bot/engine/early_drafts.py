"""Hands a step's drafts in while the rest of its reply is being written, so that their checks can begin."""

import logging
import time
from collections.abc import Callable

from pydantic import BaseModel

from agents.model.replies import opening_of
from bot.engine.core import Engine
from bot.engine.results import Outcome, hand_in
from bot.store.tables import StepRow

log = logging.getLogger(__name__)

WORTH_IT = 0.5
"""Seconds for which a reply must have been arriving. A quicker one would gain less than it costs."""


class EarlyDrafts:
    def __init__(
        self, engine: Engine, step: StepRow, opening: type[BaseModel], drafted: Callable[[BaseModel], Outcome]
    ) -> None:
        self._engine, self._step, self._opening, self._drafted = engine, step, opening, drafted
        self._since: float | None = None
        self._done = False

    def __call__(self, reply_so_far: str) -> None:
        self._since = self._since or time.monotonic()
        if self._done or time.monotonic() - self._since < WORTH_IT:
            return
        if opening := opening_of(reply_so_far, self._opening):
            self._done = True
            try:
                self._hand_in(self._drafted(opening))
            except Exception as error:  # The reply is paid for, and its end brings the same drafts.
                log.warning("Step %s could not hand in early: %s", self._step.id, type(error).__name__)

    def _hand_in(self, outcome: Outcome) -> None:
        with self._engine.change(self._step.run_id) as run:
            hand_in(run, self._step, outcome)
