"""Keeps a place in a Jira project's changes.

A pass lists, in the order of their keys, the issues changed since the last pass began. Each page starts at
the last key of the one before, because an offset would skip issues when others change or go.
"""

import time
from typing import Self

from pydantic import BaseModel

from bot.integrations.tracker import RECENT

OVERLAP = 600
"""Seconds by which a pass reaches back into the one before, as Jira's search lags and clocks differ."""


class Cursor(BaseModel, frozen=True):
    since: float
    all_open: bool = False
    """Whether open issues are listed however long ago they changed."""
    began: float | None = None
    """When this pass began, once it has."""
    key: str | None = None

    @classmethod
    def read(cls, stored: str | None) -> Self:
        """Return the cursor for a request that is about to be sent."""
        now = time.time()
        first = cls(since=now - RECENT.total_seconds(), all_open=True)
        cursor = cls.model_validate_json(stored) if stored else first
        return cursor.model_copy(update={"began": cursor.began or now})

    def query(self, project: str) -> str:
        # A bare number is milliseconds since 1970. A written date would be read in the account's time zone.
        changed = f"updated >= {int(self.since * 1000)}"
        clauses = [
            f'project = "{project}"',
            f"(statusCategory != Done OR {changed})" if self.all_open else changed,
            *([f'key >= "{self.key}"'] if self.key else []),
        ]
        return f"{' AND '.join(clauses)} ORDER BY key ASC"

    def at(self, key: str | None) -> str:
        return self.model_copy(update={"key": key}).model_dump_json()

    def next_pass(self) -> str:
        assert self.began
        return Cursor(since=self.began - OVERLAP).model_dump_json()
