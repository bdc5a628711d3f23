"""Keeps a place in a Linear team's changes.

A pass lists the issues changed since the last pass began. It goes by when they were created, because that
order holds still while they change.
"""

import datetime as dt
import time
from typing import Self

from pydantic import BaseModel

from bot.integrations.http import Json
from bot.integrations.linear.replies import ENDED
from bot.integrations.tracker import RECENT

OVERLAP = 300
"""Seconds by which a pass reaches back into the one before, as clocks differ."""


class Cursor(BaseModel, frozen=True):
    since: float
    all_open: bool = False
    """Whether open issues are listed however long ago they changed."""
    began: float | None = None
    after: str | None = None

    @classmethod
    def read(cls, stored: str | None) -> Self:
        """Return the cursor for a request that is about to be sent."""
        now = time.time()
        first = cls(since=now - RECENT.total_seconds(), all_open=True)
        cursor = cls.model_validate_json(stored) if stored else first
        return cursor.model_copy(update={"began": cursor.began or now})

    def filter(self, team: str) -> Json:
        changed = {"updatedAt": {"gte": f"{dt.datetime.fromtimestamp(self.since, dt.UTC):%FT%TZ}"}}
        is_open = {"and": [{"state": {"type": {"nin": ENDED}}}, {"archivedAt": {"null": True}}]}
        return {
            "and": [{"team": {"key": {"eq": team}}}, {"or": [changed, is_open]} if self.all_open else changed]
        }

    def at(self, after: str | None) -> str:
        return self.model_copy(update={"after": after}).model_dump_json()

    def next_pass(self) -> str:
        assert self.began
        return Cursor(since=self.began - OVERLAP).model_dump_json()
