"""What a person may change in a run. Forms and `amend` go by the same rules."""

import datetime as dt

from agents.records import Editable, Record
from agents.records.item import Item
from bot.engine.run import Refused, Run
from bot.routing import agents_in


class NotSaid(Refused):
    """The words given as evidence are not in the transcript."""


YEARS_BACK, YEARS_AHEAD = 30, 10


def require_plausible(day: dt.date) -> None:
    """Refuse a date that is far off. Slack's picker takes a typed year as it is, so 26 is the year 0026."""
    year = dt.datetime.now(dt.UTC).year
    first, last = year - YEARS_BACK, year + YEARS_AHEAD
    if not first <= day.year <= last:
        raise Refused(f"That date is in the year {day.year:04}. Pick one between {first} and {last}.")


def require_not_forgotten(run: Run) -> Run:
    if run.row.state == "forgotten":
        raise Refused("That meeting has been forgotten.")
    return run


def editable(kind: type[Record]) -> dict[str, Editable]:
    """Return the fields of a kind that its Edit form has."""
    fields = kind.model_fields.items()
    return {name: mark for name, field in fields for mark in field.metadata if isinstance(mark, Editable)}


def addable(run: Run) -> list[type[Item]]:
    """Return the kinds of item that a person can add to the run."""
    agents = agents_in(run.routing.route(run.first_leg.trigger))
    return [kind for agent in agents for kind in agent.produces if issubclass(kind, Item)]


def has_type(run: Run) -> bool:
    """Return whether the run's type can be chosen. A manual run has its one agent whatever the type."""
    return len(run.routing.beginnings(type(run.read(run.subject)))) > 1 and not run.manual
