"""The fields in which people give weekdays, a time and a time zone."""

import datetime as dt
from collections.abc import Sequence

from agents.text.dates import WEEKDAYS
from bot.events import zones
from bot.events.timetable import DAYS, WORKING_DAYS, Day, Times
from bot.slack import blocks as b
from bot.slack.blocks import Block
from bot.slack.forms import Invalid, Values, field, text_box

NAMES = dict(zip(DAYS, map(str.capitalize, WEEKDAYS), strict=True))


def zone_field(zone: str) -> Block:
    """Draw a text box for a time zone, as a menu holds only 100 options."""
    return field("zone", "Time zone", text_box(zone, limit=60), hint="Such as Europe/Lisbon, or just Lisbon.")


def zone_in(values: Values) -> str:
    typed = values["zone"] or ""
    match zones.meanings(typed):
        case [zone]:
            return zone
        case [] if zones.is_offset(typed):
            why = "An offset does not say when your clocks change. Name a city, such as Lisbon or New York."
        case []:
            why = "I don't know that zone. Name one as Europe/Lisbon or America/New_York are named."
        case several:
            why = f"That could be {' or '.join(several)}, whose clocks differ. Name the one that you mean."
    raise Invalid("zone", why)


def time_field(name: str, label: str, at: dt.time | None, optional: bool = False) -> Block:
    return field(name, label, {"type": "timepicker", "initial_time": at and f"{at:%H:%M}"}, optional)


def days_field(name: str, label: str, days: Sequence[Day], hint: str | None) -> Block:
    options = {day: {"text": b.plain(NAMES[day]), "value": day} for day in DAYS}
    element = {
        "type": "multi_static_select",
        "options": list(options.values()),
        "initial_options": [options[day] for day in days] or None,
    }
    return field(f"{name}.days", f"{label}: days", element, optional=True, hint=hint)


def days_in(name: str, values: Values) -> tuple[Day, ...]:
    chosen = (values[f"{name}.days"] or "").split(",")
    return tuple(day for day in DAYS if day in chosen)


def times_fields(name: str, label: str, times: Times, hint: str | None = None) -> list[Block]:
    return [days_field(name, label, times.days, hint), time_field(f"{name}.at", f"{label}: time", times.at)]


def times_in(name: str, values: Values) -> Times:
    return Times(days=days_in(name, values), at=dt.time.fromisoformat(values[f"{name}.at"] or ""))


def described(times: Times) -> str:
    """Return the times in words, such as "weekdays at 09:00"."""
    named = {(): "", DAYS: "every day", WORKING_DAYS: "weekdays"}
    days = named.get(times.days, ", ".join(f"{NAMES[day]}s" for day in times.days))
    return f"{days} at {times.at:%H:%M}" if days else "off"
