"""The tickets that a record already has, and those of the records that it has replaced."""

from collections.abc import Iterator, Sequence
from typing import cast

from agents.interfaces.memory import REPLACING, Entry, Memory
from agents.interfaces.tracker import dropped
from agents.records import Record
from agents.records.ticket import Ticket


def ticket_of(source: Entry[Record], memory: Memory) -> Entry[Ticket] | None:
    built = (memory.entry(id) for id in source.sources("built on"))
    return next(filter(None, map(_as_ticket, built)), None)


def inherited(source: Entry[Record], memory: Memory) -> list[Entry[Ticket]]:
    """Return the latest ticket for each open issue of the records that this one replaces, however indirectly.

    Those that were filed come first, and then any that were approved but are not known to have arrived.
    """
    tickets = sorted(_earlier_tickets(source, memory, {source.id}), key=lambda ticket: ticket.placed is None)
    issues = {ticket.placed.key if ticket.placed else ticket.id: ticket for ticket in tickets}
    return [one for one in issues.values() if not (one.placed and (one.placed.done or dropped(one.placed)))]


def latest(ticket: Entry[Ticket], memory: Memory, before: str | None) -> Entry[Ticket]:
    """Return the last to be approved in its place, whether or not that one reached the tracker."""
    passed = {ticket.id, before}
    while later := [id for id in ticket.sources(*REPLACING) if id not in passed]:
        passed.add(later[0])
        ticket = _as_ticket(memory.entry(later[0])) or ticket
    return ticket


def current_record(sharing: Sequence[Entry[Record]]) -> Entry[Record]:
    """Return the latest record that still stands, or else the latest, of those that went to one place.

    They must be given oldest first.
    """
    return max(reversed(sharing), key=lambda one: not one.stale and one.state != "withdrawn")


def _earlier_tickets(source: Entry[Record], memory: Memory, seen: set[str]) -> Iterator[Entry[Ticket]]:
    for id in (*source.targets(*REPLACING), *source.stands_for):
        if id in seen:
            continue
        seen.add(id)
        if not (older := memory.entry(id)):
            # Erased, or withdrawn in another channel. What was filed for it can still be seen.
            yield from (one for one in memory.placed(Ticket) if one.record.source == id)
            continue
        ticket = ticket_of(older, memory)
        if ticket and (ticket.placed or (ticket.approval and not ticket.record.updates)):
            yield ticket
        if not (ticket and ticket.placed):
            yield from _earlier_tickets(older, memory, seen)


def _as_ticket(entry: Entry[Record] | None) -> Entry[Ticket] | None:
    return cast(Entry[Ticket], entry) if entry and isinstance(entry.record, Ticket) else None
