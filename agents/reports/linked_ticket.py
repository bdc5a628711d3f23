"""Finds the ticket that a pull request names, and the requirement behind that."""

from dataclasses import dataclass, replace

from agents.base import Context, Failure, Unavailable
from agents.interfaces.memory import REPLACING, Entry, Memory
from agents.interfaces.tracker import Issue, Issues
from agents.records import Record
from agents.records.item import Item
from agents.records.pull import Pull
from agents.records.requirement import Requirement
from agents.records.ticket import Ticket
from agents.reports.ticket_history import current_record

LOOKUPS = 3
"""The most look-ups in the tracker, for one pull request."""
MAX_WORDS = 6_000
OWN_PREFIXES = (Requirement.prefix, Ticket.prefix)


@dataclass(frozen=True)
class LinkedTicket:
    issue: Issue | None = None
    ticket: Entry[Record] | None = None
    """The record that the issue was filed from."""
    source: Entry[Record] | None = None
    """The requirement or action, if it has ever been approved."""
    successor: Entry[Record] | None = None
    """What has taken the source's place."""
    unknown: tuple[str, ...] = ()
    """The names that have the form of this project's, and lead nowhere."""
    failure: Failure | None = None
    """Why the tracker could not be read."""

    @property
    def words(self) -> str:
        """The words of the ticket and the requirement, for a reviewer. Empty if there are none."""
        parts = []
        if (now := self.successor or self.source) and now.state == "approved":
            late = f", which has replaced {self.source.id}" if self.successor and self.source else ""
            parts.append(f"The approved {now.record.kind} {now.id}{late}: {now.record.card().text}")
        if issue := self.issue:
            parts.append(f"Ticket {issue.key}: {issue.title}\n{issue.description[:MAX_WORDS]}".strip())
        return "\n\n".join(parts)


def ticket_words(pull: Pull, ctx: Context) -> str:
    return look_up(pull, ctx).words


def look_up(pull: Pull, ctx: Context) -> LinkedTicket:
    asked, lookups = LinkedTicket(), 0
    for name in pull.names:
        prefix, _, number = name.rpartition("-")
        key = ctx.use(Issues).key_of(name, pull.repository)
        entry = (
            ctx.use(Memory).entry(f"{prefix}-{int(number):03}")
            if prefix in OWN_PREFIXES and "#" not in name
            else None
        )
        if entry and entry.approval and isinstance(entry.record, Requirement):
            asked = replace(asked, source=asked.source or entry)
            continue
        key = entry.placed.key if entry and entry.placed else key
        if key and not (asked.issue or asked.failure) and lookups < LOOKUPS:
            asked, lookups = _with_ticket(asked, key, ctx), lookups + 1
        elif not key and prefix in OWN_PREFIXES:
            asked = replace(asked, unknown=(*asked.unknown, name))
    return replace(asked, successor=_successor(asked.source, ctx.use(Memory))) if asked.source else asked


def _with_ticket(asked: LinkedTicket, key: str, ctx: Context) -> LinkedTicket:
    filed = [one for one in ctx.use(Memory).placed_as(key) if isinstance(one.record, Ticket)]
    ticket, issue = current_record(filed) if filed else None, None
    try:
        issue = ctx.use(Issues).read(key)
    except Unavailable:
        raise  # A review without the ticket could pass a change that does not meet it.
    except Failure as failure:
        if not ticket:
            return replace(asked, failure=failure)
    if not (ticket and ticket.placed):
        return replace(asked, issue=issue) if issue else replace(asked, unknown=(*asked.unknown, key))
    assert isinstance(ticket.record, Ticket)
    as_filed = Issue(key, ticket.placed.url or "", ticket.record.title, "\n".join(ticket.record.criteria))
    source = ctx.use(Memory).entry(ticket.record.source)
    source = source if source and source.approval and isinstance(source.record, Item) else asked.source
    return replace(asked, issue=issue or as_filed, ticket=ticket, source=source)


def _successor(source: Entry[Record], memory: Memory) -> Entry[Record] | None:
    latest, passed = source, {source.id}
    while later := [
        id for id in (*latest.sources(*REPLACING), *latest.targets("repeats")) if id not in passed
    ]:
        passed.add(later[0])
        latest = memory.entry(later[0]) or latest
    return None if latest is source else latest
