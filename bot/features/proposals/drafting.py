"""Checks what a model has proposed, and drafts its card. Nothing here changes anything."""

from collections.abc import Iterator
from itertools import islice

from pydantic import ValidationError

from agents.interfaces.lookup import ListRecords
from agents.interfaces.proposals import EditRequest, MergeRequest, Propose
from agents.records import Person, Record
from agents.records.bulletin import ROOM, size_of
from agents.records.item import Item
from agents.records.meeting import Meeting
from agents.records.minutes import Action
from agents.records.proposal import AnyChange, Approve, Assign, Edit, MarkDone, Merge, Proposal
from agents.tools import Misuse
from bot.engine.editable import editable
from bot.engine.run import Refused
from bot.features.proposals import wording
from bot.features.proposals.additions import addition
from bot.features.proposals.asking import Asking, Found
from bot.features.proposals.work import approval, shipping, ticketing

MOST_CHANGES = 12
TOO_MUCH = "That is more than one card can show. Ask which of them they want first."


class Drafter:
    """Implements `Proposals`."""

    def __init__(self, asking: Asking) -> None:
        self._asking = asking

    def draft(self, wanted: Propose) -> Proposal:
        try:
            return _fitting(Proposal.of(list(islice(self._changes(wanted), MOST_CHANGES + 1))))
        except Refused as refusal:
            raise Misuse(str(refusal)) from None
        except ValidationError as invalid:
            raise Misuse(" ".join(f"{error['msg']}." for error in invalid.errors())) from None

    def _changes(self, wanted: Propose) -> Iterator[AnyChange]:
        asking = self._asking
        yield from map(self._edit, wanted.edit)
        named = (self._mine() if id.casefold() == "mine" else [id.upper()] for id in wanted.done)
        yield from map(self._done, dict.fromkeys(id for ids in named for id in ids))
        for merge in wanted.merge:
            yield from self._merge(merge)
        for number, added in enumerate(wanted.add):
            yield addition(asking, added, wanted.channel, number)
        for id in wanted.ticket:
            yield from ticketing(asking, asking.find(id))
        if wanted.ship.strip():
            yield shipping(asking, wanted.ship, wanted.channel)

    def _edit(self, wanted: EditRequest) -> Edit | Assign:
        found = self._item(wanted.id)
        words = {"text": " ".join(wanted.text.split()), "priority": wanted.priority}
        given = {name: value for name, value in words.items() if value}
        given |= self._asking.assignment(wanted)
        if others := given.keys() - editable(type(found.record)).keys():
            raise Refused(f"{found.id} has no {min(others)}.")
        after = found.record.edited(given)
        changed = [name for name in given if _meant(after, name) != _meant(found.record, name)]
        if not changed:
            raise Refused(f"{found.id} is like that already.")
        lines = (wording.before_and_after(found, name, getattr(after, name)) for name in changed)
        assigns = words.keys().isdisjoint(changed)
        if not found.approved:
            effect = f"{found.id} still needs approving after that."
        elif assigns:
            effect = f"{found.id} stays approved only if an approver applies this."
        else:
            effect = f"{found.id} then needs approving again, in its thread."
        return (Assign if assigns else Edit)(
            heading=f"Change {found.id}",
            facts=(wording.statement(found), *lines),
            effect=effect,
            targets=(found.target,),
            values=after.model_dump(mode="json", include=set(changed)),
        )

    def _mine(self) -> list[str]:
        """Return the asker's open actions: in a meeting's thread, only those from that meeting."""
        here = next((id for id in self._asking.inquiry.follows if id.startswith(f"{Meeting.prefix}-")), "")
        asked = ListRecords(kind="action", status="open", owner="me", meeting=here)
        if not (theirs := self._asking.service.lookup.list_records(asked, MOST_CHANGES + 1).records):
            raise Refused(f"They have no open action{f' from {here}' if here else ''}.")
        return [one.id for one in theirs]

    def _done(self, id: str) -> MarkDone:
        found = self._asking.find(id)
        if not isinstance(found.record, Action):
            raise Refused(f"{found.id} is not an action, and only an action can be marked as done.")
        if found.closed:
            raise Refused(f"{found.id} is done already.")
        return MarkDone(heading="Mark as done", facts=(wording.summary(found),), targets=(found.target,))

    def _merge(self, wanted: MergeRequest) -> Iterator[Approve | Merge]:
        kept, repeat = self._item(wanted.keep), self._item(wanted.repeat)
        if kept.id == repeat.id or kept.record.kind != repeat.record.kind:
            raise Refused("Only two items of the same kind can be merged.")
        if closed := [one.id for one in (kept, repeat) if one.closed]:
            raise Refused(f"{closed[0]} has been closed, so there is nothing to merge.")
        self._asking.require_shared(kept, repeat)
        if not kept.approved:
            if others := {one.other for one in kept.view.relations if one.binding} - {repeat.id}:
                raise Refused(f"{kept.id} also bears on {min(others)}, so approve it on its own card first.")
            yield approval(kept, as_new=True)
        effect = f"{repeat.id} is then on record only as a repeat, whose quotes are evidence for {kept.id}."
        if repeat.ticket:
            effect += " Its ticket becomes stale, and an issue that has been filed stays as it is."
        unapproved = () if repeat.approved else wording.quotes(repeat.record.evidence)
        yield Merge(
            heading=f"Merge {repeat.id} into {kept.id}",
            facts=(wording.summary(kept, "Stays: "), wording.summary(repeat, "Goes: "), *unapproved),
            effect=effect,
            targets=(repeat.target, kept.target),
        )

    def _item(self, id: str) -> Found:
        found = self._asking.find(id)
        if not isinstance(found.record, Item):
            raise Refused(f"{found.id} can be changed only with Edit, on its own card.")
        if found.forgotten:
            raise Refused(f"{found.id} can't be changed, as its meeting has been forgotten.")
        return found


def _meant(record: Record, name: str) -> object:
    """Return a field's value. Two names for one Slack user are the same owner."""
    value = getattr(record, name)
    return (value.user or value.name) if isinstance(value, Person) else value


def _fitting(proposal: Proposal) -> Proposal:
    if not proposal.changes:
        raise Refused("That names no change.")
    # The first change would outdate the second. An approval leaves the revision as it is.
    ids = [one.id for change in proposal.changes if _revises(change) for one in change.targets]
    others = [one.id for change in proposal.changes if not _revises(change) for one in change.targets]
    if twice := [id for id in ids if [*ids, *others].count(id) > 1]:
        raise Refused(f"Change {twice[0]} first, and do the rest to it on a card of its own.")
    if len(proposal.changes) > MOST_CHANGES or size_of(proposal.sections) > ROOM:
        raise Refused(TOO_MUCH)
    return proposal


def _revises(change: AnyChange) -> bool:
    return isinstance(change, Edit | Assign)
