"""Keeps a place in a tracker's changes, where those are found by a search.

A pass lists the issues changed since the last pass began, in an order that holds still while they change.
Each page starts from the last issue of the one before, because an offset would skip issues when others go.
"""

import time
from typing import Self

from pydantic import BaseModel

from bot.integrations.tracker import RECENT

OVERLAP = 600
"""Seconds by which a pass reaches back into the one before, as a search lags and clocks differ."""


class Pass(BaseModel, frozen=True):
    since: float
    all_open: bool = False
    """Whether open issues are listed however long ago they changed."""
    began: float | None = None
    """When it began, once it has."""
    after: str | None = None
    """Where its last page ended."""

    @classmethod
    def read(cls, cursor: str | None) -> Self:
        """Return the pass for a request that is about to be sent."""
        now = time.time()
        first = cls(since=now - RECENT.total_seconds(), all_open=True)
        stored = cls.model_validate_json(cursor) if cursor else first
        return stored.model_copy(update={"began": stored.began or now})

    def at(self, after: str | None) -> str:
        return self.model_copy(update={"after": after}).model_dump_json()

    def next_pass(self) -> str:
        assert self.began
        return Pass(since=self.began - OVERLAP).model_dump_json()
