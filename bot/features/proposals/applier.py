"""The base class of what carries out one kind of change, when a person presses Apply."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, Generic, TypeVar

from agents.records import Fact
from agents.records.proposal import Change, Target
from bot.engine.card_views import SeenCard
from bot.service import Permission, Service
from bot.store.tables import RunRow

C = TypeVar("C", bound=Change)


class Applier(ABC, Generic[C]):
    """Each method is given the `Service` of whoever clicked, which covers all of their channels."""

    def require(self, service: Service, change: C) -> None:
        """Raise Refused unless they could press the button that does the same. Change nothing."""
        service.require(Permission.APPROVE, change.target.channel)

    @abstractmethod
    def apply(self, service: Service, change: C) -> None:
        """Make the change, under its targets' hashes."""

    @abstractmethod
    def result(self, service: Service, change: C) -> Fact | None:
        """Say what has come of the change, or return None if it has not been made.

        It is read from the record, so that a click after a crash repeats nothing.
        """


Appliers = Mapping[type[Change], Applier[Any]]


def run_of(service: Service, target: Target) -> RunRow:
    with service.engine.database.read() as session:
        return session.get_one(RunRow, target.run)


def seen(target: Target) -> SeenCard:
    return SeenCard(target.id, target.shown)


def typed_values(service: Service, target: Target, values: Mapping[str, Any]) -> dict[str, Any]:
    """Return stored values for a record's fields as the record would hold them."""
    edited = service.get(run_of(service, target), target.id).record.edited(dict(values))
    return {name: getattr(edited, name) for name in values}


def result_of_edit(service: Service, target: Target, values: Mapping[str, Any]) -> Fact | None:
    view = service.get(run_of(service, target), target.id)
    if view.record.model_dump(mode="json", include=set(values)) != values:
        return None
    waits = "and waits for approval in its thread" if view.row.state == "open" else f"and is {view.row.state}"
    return target.cite, f" is changed, {waits}."
