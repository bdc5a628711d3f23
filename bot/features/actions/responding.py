"""What an owner can say of their own action: Accept, Not mine, and when it is due.

They need not be an approver. A change to an approved action opens its card again, so that the record never
changes without an approval.
"""

import datetime as dt

from agents.records import Person
from agents.records.minutes import Action
from bot.engine import privacy
from bot.engine.assignment import assign, assign_as_approver, require_changeable
from bot.engine.card_views import AlreadyDecided, CardView, CardViews, SeenCard, as_seen, existing_record
from bot.engine.decide import apply_verdict
from bot.engine.run import Refused, Run
from bot.features.actions.ownership import owner_of, record, who_has
from bot.service import Permission, Service
from bot.store.tables import RunRow


def accept(service: Service, meeting: RunRow, seen: SeenCard) -> None:
    """Accept an action as it was shown. That also approves it, if its owner may approve."""
    by, approver = service.user, _may_approve(service, meeting)
    with service.engine.change(meeting.id) as run:
        card_view = _own(run, seen, by)
        if approver and card_view.row.state == "open":
            apply_verdict(run, card_view, "approved", by)
        if who_has(run, card_view.row, "accepted") != by:
            record(run, card_view.row, "accepted", by)


def decline(service: Service, meeting: RunRow, seen: SeenCard, hand_to: str | None = None) -> None:
    """Say that an action is not one's own, and hand it on to another member or leave it with no owner."""
    service.require(Permission.VIEW, meeting.channel)
    frontend, by = service.engine.frontend, service.user
    if hand_to == by:
        raise Refused("That is you. Choose someone else, or nobody.")
    if hand_to and not frontend.can_see(hand_to, meeting.channel):
        raise Refused("Choose a person who is in the meeting's channel.")
    owner = Person(name=frontend.name_of(hand_to), user=hand_to) if hand_to else None
    with service.engine.change(meeting.id) as run:
        row = _own(run, seen, by).row
        assign(run, row, {"owner": owner}, by)
        record(run, row, "declined", by)


def set_due(service: Service, meeting: RunRow, seen: SeenCard, due: dt.date | None) -> None:
    """Set or clear an action's date. Its owner's acceptance carries over, and so does an approver's word."""
    by, approver = service.user, _may_approve(service, meeting)
    with service.engine.change(meeting.id) as run:
        row = _own(run, seen, by).row
        accepted = who_has(run, row, "accepted") == by
        if (assign_as_approver if approver else assign)(run, row, {"due": due}, by) and accepted:
            record(run, row, "accepted", by)


def _may_approve(service: Service, meeting: RunRow) -> bool:
    """Require that the viewer is in the meeting's channel, and make ready for an approval if they may."""
    service.require(Permission.VIEW, meeting.channel)
    if approver := service.may_approve(meeting.channel):
        privacy.before_deciding(service.engine, meeting.id)
    return approver


def _own(run: Run, seen: SeenCard, by: str) -> CardView:
    """Return the person's own action, if it is as they saw it, or has only been approved since."""
    row = existing_record(run, seen.name)
    if row.kind != Action.kind or owner_of(run, row) != by:
        raise Refused(f"You are not the owner of {row.name}, so nothing was done.")
    try:
        as_seen(run, CardViews(run), seen)
    except AlreadyDecided:
        if row.state != "approved":
            raise
    require_changeable(run, row)
    return CardViews(run).of(row)
