"""Picks, from a meeting's records, those that make up its approved minutes."""

from collections.abc import Sequence

from agents.interfaces.memory import Entry
from agents.records import Record
from agents.records.item import Item
from agents.records.minutes import Closure, Minutes


def approved_minutes(entries: Sequence[Entry[Record]]) -> Entry[Record] | None:
    """Return the minutes that were approved last.

    A meeting has one file of them, but an edit that comes back from git is a new record.
    """
    approved = [one for one in entries if isinstance(one.record, Minutes) and one.state == "approved"]
    current = (one for one in approved if one.current)
    return max(current, key=lambda one: one.approval.at if one.approval else 0, default=None)


def minuted(entries: Sequence[Entry[Record]]) -> list[Entry[Record]]:
    """Return the approved records that minutes list."""
    return [one for one in entries if one.state == "approved" and came_of_the_meeting(one)]


def came_of_the_meeting(entry: Entry[Record]) -> bool:
    """Return whether it is an item, or closes an earlier one. A later press of Done does not count."""
    return isinstance(entry.record, Item) or (isinstance(entry.record, Closure) and not entry.done_on)
