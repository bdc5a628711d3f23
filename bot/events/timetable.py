"""Recurring jobs: their days, times and zones, and the event that says one is due."""

import datetime as dt
import time
from dataclasses import dataclass
from functools import cache
from typing import Literal, Self, get_args
from zoneinfo import ZoneInfo, available_timezones

from pydantic import BaseModel

from bot.events.handlers import Event

Day = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
DAYS: tuple[Day, ...] = get_args(Day)
WORKING_DAYS = DAYS[:5]
UTC = ZoneInfo("UTC")


class Times(BaseModel, frozen=True):
    days: tuple[Day, ...]
    """With no days, the job is off."""
    at: dt.time

    @property
    def working_week(self) -> tuple[Day, ...]:
        """The days on which a team that meets at these times works. It may be one that meets at weekends."""
        days = WORKING_DAYS if set(self.days) <= set(WORKING_DAYS) else self.days
        return days if len(days) > 3 else DAYS

    def shifted(self, by: dt.timedelta) -> Self:
        """Return these times moved on the wall clock, and onto other days if that passes midnight."""
        moment = dt.datetime.combine(dt.date(2001, 1, 1), self.at) + by  # A Monday.
        days = tuple(DAYS[(DAYS.index(day) + moment.weekday()) % 7] for day in self.days)
        return self.model_copy(update={"days": days, "at": moment.time()})


@dataclass(frozen=True)
class Job:
    name: str
    channel: str
    times: Times
    zone: str
    grace: float
    """Seconds for which a missed slot is still worth making up for."""
    set_at: float
    """No slot before this counts as missed."""
    about: str = ""
    """What distinguishes it from the channel's other jobs of the same name."""

    def key(self, day: dt.date) -> str:
        """Return the inbox key of a day's slot. By the local clock, a repeated hour is one slot."""
        return " ".join(filter(None, (self.name, self.channel, self.about, f"{day} {self.times.at:%H:%M}")))


class Due(Event):
    """A job's time has come. A feature handles a subclass whose `job` is a literal of its jobs' names."""

    event: Literal["due"] = "due"
    job: str
    channel: str
    about: str
    day: dt.date
    """In the job's zone."""
    good_until: float

    def should_give_up(self, out_of_tries: bool) -> bool:
        # Its key stops it from being stored again, so retrying is its only way through an outage.
        return time.time() > self.good_until


def zone_named(words: str) -> ZoneInfo | None:
    """Return the zone for Europe/Lisbon or Lisbon, in any case. For typed words, use `zones.meanings`."""
    name = _zones().get("_".join(words.casefold().split()))
    return ZoneInfo(name) if name else None


@cache
def _zones() -> dict[str, str]:
    names = sorted(available_timezones() - {"localtime", "Factory"}, reverse=True)
    # Etc/GMT+2 is two hours behind Greenwich, which nobody who types GMT+2 means.
    places = [name for name in names if not name.startswith(("Etc/", "Canada/", "US/", "Brazil/", "Chile/"))]
    return {name.rpartition("/")[2].casefold(): name for name in places} | {n.casefold(): n for n in names}
