"""Traces one pull request back to its ticket and requirement, and reports the gaps."""

from collections.abc import Iterator

from agents.interfaces.memory import REPLACING
from agents.records import short_hash
from agents.records.pull import Pull
from agents.records.verdict import Trace
from agents.reports.linked_ticket import LinkedTicket
from agents.text import clipped


def trace_of(pull: Pull, asked: LinkedTicket) -> Trace:
    issue, source = asked.issue, asked.source
    in_force = source and source.state == "approved" and source.current and not source.edited
    links = [*([source.origin.id, source.id] if source else []), *([issue.key] if issue else [])]
    return Trace(
        ticket=links[-1] if links else "",
        chain=(*links, f"{pull.repository}#{pull.number}") if links else (),
        words=clipped(
            source.record.card().text if source and in_force else issue.title if issue else "", 500
        ),
        serves=tuple(one.id for one in (asked.ticket, source) if one),
        built_on=(source.ref,) if source and in_force and not source.stale else (),
        against=short_hash(asked.words),
        lapsed=any(_lapses(asked)),
        warnings=(*_gaps(asked), *_lapses(asked)),
    )


def _gaps(asked: LinkedTicket) -> Iterator[str]:
    issue, source = asked.issue, asked.source
    if not (issue or source):
        named = ", ".join(asked.unknown[:3])
        yield (
            f"It names {named}, which is no ticket or approved requirement that I can see."
            if named
            else "It names no ticket. Put its key, or a requirement's id, in the title or description."
        )
    elif issue and not source:
        yield f"{issue.key} leads to no approved requirement that I can see."


def _lapses(asked: LinkedTicket) -> Iterator[str]:
    issue, ticket, source = asked.issue, asked.ticket, asked.source
    if source and source.state == "withdrawn":
        yield f"{source.id} has been withdrawn."
    elif source and source.sources(*REPLACING):
        yield f"{source.id} has been replaced{f' by {asked.successor.id}' if asked.successor else ''}."
    elif source and source.edited:
        yield f"{source.id} has an edit that waits for approval."
    elif source and issue and ticket and ticket.stale:
        yield f"{source.id} has changed since {issue.key} was written."
    if issue and ticket and ticket.state == "withdrawn":
        yield f"{issue.key} has been withdrawn."
