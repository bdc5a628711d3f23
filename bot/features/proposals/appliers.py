"""The applier of each kind of change. Each calls what the button for that change calls."""

from sqlalchemy import select

from agents.records import Cite, Fact
from agents.records.item import Item
from agents.records.minutes import Action
from agents.records.proposal import Add, Approve, Assign, Edit, MakeTicket, MarkDone, Merge, Ship, Suggest
from agents.records.suggestion import Suggestion
from agents.records.transcript import Transcript
from bot.engine.card_views import Outdated, SeenCard
from bot.engine.walk import leg_of
from bot.events.requests import ship_key
from bot.features.proposals.action_appliers import ActionButtons, Assigning, MarkingDone
from bot.features.proposals.applier import Applier, Appliers, result_of_edit, run_of, seen, typed_values
from bot.routing import Asked, name_of
from bot.service import Permission, Service
from bot.store.tables import InboxRow, RecordRow, RunRow

MAKE_TICKET = Asked(Action, "Make ticket")


class Editing(Applier[Edit]):
    def apply(self, service: Service, change: Edit) -> None:
        target = change.target
        service.edit(run_of(service, target), seen(target), typed_values(service, target, change.values))

    def result(self, service: Service, change: Edit) -> Fact | None:
        return result_of_edit(service, change.target, change.values)


class Approving(Applier[Approve]):
    def apply(self, service: Service, change: Approve) -> None:
        service.decide(run_of(service, change.target), seen(change.target), "approved", change.as_new)

    def result(self, service: Service, change: Approve) -> Fact | None:
        target = change.target
        row = service.get(run_of(service, target), target.id).row
        return (
            (target.cite, " is approved.") if (row.state, row.hash) == ("approved", target.ref.hash) else None
        )


class Merging(Applier[Merge]):
    def apply(self, service: Service, change: Merge) -> None:
        repeat, kept = change.targets
        service.merge(run_of(service, repeat), repeat.ref, kept.ref)

    def result(self, service: Service, change: Merge) -> Fact | None:
        repeat, kept = change.targets
        with service.view(run_of(service, repeat)) as run:
            merged = run.graph.successor(repeat.id) == kept.id
        return (repeat.cite, " is merged into ", kept.cite, ".") if merged else None


class MakingTicket(Applier[MakeTicket]):
    def apply(self, service: Service, change: MakeTicket) -> None:
        target, meeting = change.target, run_of(service, change.target)
        # This very Apply may have approved it, which changes its card and not its revision.
        view = service.get(meeting, target.id)
        if view.row.hash != target.ref.hash:
            raise Outdated(target.id)
        service.press_button(meeting, SeenCard(target.id, view.shown), MAKE_TICKET.button)

    def result(self, service: Service, change: MakeTicket) -> Fact | None:
        target = change.target
        with service.view(run_of(service, target)) as run:
            leg = leg_of(run, name_of(MAKE_TICKET), run.records[target.id])
            states = [step.state for step in run.steps(leg)] if leg else []
        if not leg or leg.subject_hash != target.ref.hash or states[:1] in (["idle"], ["declined"]):
            return None
        return "A ticket was asked for. Its draft comes to the thread of ", target.cite, "."


class Adding(Applier[Add]):
    def apply(self, service: Service, change: Add) -> None:
        service.add_item(run_of(service, change.target), _item(service, change))

    def result(self, service: Service, change: Add) -> Fact | None:
        meeting, hash = change.target, _item(service, change).hash
        with service.view(run_of(service, meeting)) as run:
            name = next((row.name for row in run.records.values() if row.hash == hash), None)
        if name is None:
            return None
        return Cite(id=name, label=name, url=meeting.url), f" was added to {meeting.id}, for approval."


class Suggesting(Applier[Suggest]):
    def require(self, service: Service, change: Suggest) -> None:
        service.require(Permission.START, change.channel)

    def apply(self, service: Service, change: Suggest) -> None:
        item = _item(service, change)
        name, words = item.evidence[0].speaker or "", item.evidence[0].quote
        subject = Suggestion(title=f"A message from {name}, not a meeting", date=change.day, speakers=(name,))
        there = service.in_channel(change.channel)
        there.suggest(subject, Transcript.of_message(name, words), item, change.origin, change.thread)

    def result(self, service: Service, change: Suggest) -> Fact | None:
        added = (
            select(RecordRow.name).filter_by(kind=change.kind).join(RunRow).filter_by(origin=change.origin)
        )
        with service.engine.database.read() as session:
            name = session.scalar(added.limit(1))
        return (f"{name} was posted, for approval.",) if name else None


class Shipping(Applier[Ship]):
    def require(self, service: Service, change: Ship) -> None:
        service.require(Permission.START, change.channel)

    def apply(self, service: Service, change: Ship) -> None:
        service.in_channel(change.channel).ship(change.origin, change.words)

    def result(self, service: Service, change: Ship) -> Fact | None:
        with service.engine.database.read() as session:
            asked = session.scalar(select(InboxRow.key).filter_by(key=ship_key(change.origin)))
        return ("A plan was asked for. It gets a thread of its own.",) if asked else None


def _item(service: Service, change: Add | Suggest) -> Item:
    item = service.engine.routing.kinds[change.kind].model_validate(change.values)
    assert isinstance(item, Item)
    return item


def appliers(buttons: ActionButtons) -> Appliers:
    return {
        Edit: Editing(),
        Assign: Assigning(buttons),
        MarkDone: MarkingDone(buttons),
        Approve: Approving(),
        Merge: Merging(),
        MakeTicket: MakingTicket(),
        Add: Adding(),
        Suggest: Suggesting(),
        Ship: Shipping(),
    }
