"""Keeps a place in the changes to a repository's issues, which GitHub lists with the oldest change first.

Each page starts at the time of the last change on the one before, because a page's number would skip issues
when others change. With no changes the request stays the same, and GitHub answers it for free.
"""

import datetime as dt
import time
from collections.abc import Sequence
from typing import Self

from pydantic import BaseModel

from bot.integrations.github.api import PAGE
from bot.integrations.http import Json
from bot.integrations.tracker import RECENT

SETTLED = 60
"""Seconds after which no further change is expected to appear with a given time."""


class Cursor(BaseModel, frozen=True):
    since: int = 0
    open_until: int | None = None
    """The time before which only open issues are listed."""
    page: int = 1
    """It is over 1 only where one second has more than a page of changes."""
    then: int | None = None
    """Where to go on, while such pages are read again in reverse for any issue that slid back a page."""

    @classmethod
    def read(cls, stored: str | None) -> Self:
        first = cls(open_until=int(time.time() - RECENT.total_seconds()))
        return cls.model_validate_json(stored) if stored else first

    def query(self) -> Json:
        return {
            "state": "open" if self.open_until else "all",
            "sort": "updated",
            "direction": "asc",
            **({"since": timestamp(self.since)} if self.since else {}),
            "per_page": PAGE,
            "page": self.page,
        }

    def after(self, times: Sequence[int]) -> tuple[Self, bool]:
        """Return what follows a page of changes made at these times, and whether to ask for it at once."""
        full, settled = len(times) == PAGE, time.time() - SETTLED
        if self.then is not None:
            if self.page > 1:
                return self._with(page=self.page - 1), True
            return self._with(since=self.then, then=None), self.then > self.since
        if full and times[-1] == self.since:
            return self._with(page=self.page + 1), True
        if self.page > 1:
            over = self.since < max((settled, *times))
            return self._with(page=self.page - 1, then=self.since + over), True
        if self.open_until and not (full and times[-1] < self.open_until):
            return self._with(since=self.open_until, open_until=None), True
        if full:
            return self._with(since=times[-1]), True
        return self._with(since=max((self.since, *(one + 1 for one in times if one < settled)))), False

    def _with(self, **changes: int | None) -> Self:
        return self.model_copy(update=changes)


def timestamp(seconds: float) -> str:
    return f"{dt.datetime.fromtimestamp(seconds, dt.UTC):%Y-%m-%dT%H:%M:%SZ}"
