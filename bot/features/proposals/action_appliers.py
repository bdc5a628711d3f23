"""Applies what has been proposed for an action. Its owner may do that, as well as an approver."""

import datetime as dt
from collections.abc import Callable
from dataclasses import dataclass

from agents.records import Fact, Ref
from agents.records.minutes import Action
from agents.records.proposal import Assign, MarkDone, Target
from bot.engine.card_views import existing_record
from bot.engine.run import Refused
from bot.features.proposals.applier import Applier, result_of_edit, run_of, seen, typed_values
from bot.features.proposals.asking import is_closed
from bot.service import Permission, SeenCard, Service
from bot.store.tables import RunRow


@dataclass(frozen=True)
class ActionButtons:
    """What an action's own buttons call. They are another feature's, so bot/app.py hands them over."""

    mark_done: Callable[[Service, RunRow, Ref], None]
    set_due: Callable[[Service, RunRow, SeenCard, dt.date | None], None]
    hand_on: Callable[[Service, RunRow, SeenCard, str | None], None]


@dataclass(frozen=True)
class Assigning(Applier[Assign]):
    buttons: ActionButtons

    def require(self, service: Service, change: Assign) -> None:
        service.require(Permission.VIEW, change.target.channel)
        _require_owner_or_approver(service, change.target, "change")

    def apply(self, service: Service, change: Assign) -> None:
        target, meeting = change.target, run_of(service, change.target)
        values, card = typed_values(service, target, change.values), seen(target)
        if service.may_approve(target.channel):
            service.edit(meeting, card, values)
            return
        owner = values.get("owner")
        if owner and not (owner.user and service.engine.frontend.can_see(owner.user, target.channel)):
            raise Refused(f"Only an approver can give {target.id} to someone who is not in its channel.")
        if "due" in values:
            self.buttons.set_due(service, meeting, card, values["due"])
            card = SeenCard(target.id, service.get(meeting, target.id).shown)
        if "owner" in values:
            self.buttons.hand_on(service, meeting, card, owner and owner.user)

    def result(self, service: Service, change: Assign) -> Fact | None:
        return result_of_edit(service, change.target, change.values)


@dataclass(frozen=True)
class MarkingDone(Applier[MarkDone]):
    buttons: ActionButtons

    def require(self, service: Service, change: MarkDone) -> None:
        service.require(Permission.READ, change.target.channel)
        _require_owner_or_approver(service, change.target, "close")

    def apply(self, service: Service, change: MarkDone) -> None:
        self.buttons.mark_done(service, run_of(service, change.target), change.target.ref)

    def result(self, service: Service, change: MarkDone) -> Fact | None:
        with service.engine.view(change.target.run) as run:
            return (change.target.cite, " is done.") if is_closed(run, change.target.id) else None


def _require_owner_or_approver(service: Service, target: Target, verb: str) -> None:
    with service.engine.view(target.run) as run:
        action = run.read(existing_record(run, target.id))
    owns = isinstance(action, Action) and action.owner and action.owner.user == service.user
    if not owns and not service.may_approve(target.channel):
        raise Refused(f"Only its owner, or someone who may approve, can {verb} {target.id}.")
