"""Says who an item is for and when it is due. Neither is an edit of its statement."""

import datetime as dt
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

from agents.records import Person, Record
from agents.records.item import Item
from bot.engine.card_views import CardViews, Outdated, policy_warnings
from bot.engine.decide import apply_verdict
from bot.engine.editable import require_not_forgotten, require_plausible
from bot.engine.run import Refused, Run
from bot.store import names, records
from bot.store.tables import RecordRow


def is_assignment(record: Record, changes: Mapping[str, Any]) -> bool:
    """Return whether these changes to a record's fields are all of people and dates."""
    return all(
        isinstance(value or getattr(record, name), Person | dt.date) for name, value in changes.items()
    )


def assign(run: Run, row: RecordRow, changes: Mapping[str, Person | dt.date | None], by: str) -> bool:
    """Give a record another owner or date, inside a change of its run. Return whether that changed it.

    Its checks still hold, and nothing counts against its agent. An approval covered the owner and the date,
    so an approved record opens again.
    """
    require_changeable(run, row)
    for value in changes.values():
        if isinstance(value, dt.date):
            require_plausible(value)
    before, checked_as = run.read(row), row.checked_as
    after = before.edited(dict(changes))
    if after == before:
        return False
    if not records.revise(run.session, row, after, row.author):
        # `identify` has put another user under the very hash that this would have.
        raise Refused("That would undo an answer under Who is who. An approver can correct it there.")
    row.state, row.checked_as, row.assigned_by = "open", checked_as, by
    run.log(by, "assigned", f"{row.name} to {row.hash}")
    return True


def assign_as_approver(
    run: Run, row: RecordRow, changes: Mapping[str, Person | dt.date | None], by: str
) -> bool:
    """Assign, and approve that in the same name if the item was approved. Return whether it changed.

    A card that has come to say more than was approved needs its own click. So does anything but an item, as
    approving that may write outside.
    """
    before = CardViews(run).of(row)
    approved = row.state == "approved" and isinstance(before.record, Item)
    seen, links = {*before.warnings, *policy_warnings(run, row)}, {one.link for one in before.relations}
    if not assign(run, row, changes, by):
        return False
    after = CardViews(run).of(row)
    seen.update(one.warning for one in after.relations if one.warning and one.link in links)
    binds_more = any(one.binding and one.link not in links for one in after.relations)
    if approved and seen.issuperset(after.warnings) and not binds_more:
        with suppress(Refused):
            apply_verdict(run, after, "approved", by)
    return True


def identify(run: Run, people: Collection[Person], by: str) -> None:
    """Say which Slack user each name means, for all of the run's records and the channel's later meetings.

    What was said is the same, so each record keeps its hash, its approval and all that was built on it.
    """
    require_not_forgotten(run)
    for person in people:
        names.remember(run.session, run.row, person)
    records.set_owners_users(run.session, run.row.id, people)
    run.load_records()
    run.log(by, "identified", f"{len(people)} in {run.subject.name}")


def require_changeable(run: Run, row: RecordRow) -> None:
    """Refuse unless the record is open or approved, and is still the one that counts."""
    require_not_forgotten(run)
    if row.state not in ("open", "approved"):
        raise Outdated(row.name)
    if (successor := run.graph.successor(row.name)) != row.name:
        raise Refused(f"{successor} stands in the place of {row.name}. Edit that one.")
