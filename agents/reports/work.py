"""Finds the tickets, plans and pull requests that came of a record, among a set of entries."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from agents.interfaces.memory import REPLACING, Entry, PullState, R
from agents.interfaces.tracker import dropped
from agents.records import Record
from agents.records.adr import Adr
from agents.records.bug import Bug
from agents.records.minutes import Action, Decision
from agents.records.plan import Plan
from agents.records.pull_request import PullRequest
from agents.records.requirement import Level, Priority, Requirement
from agents.records.ticket import Ticket
from agents.text import clipped

AnyEntry = Entry[Record]

BUILT_ON = "built on"
ONCE_APPROVED: tuple[type[Record], ...] = (Requirement, Decision, Action, Adr, Ticket, Bug, Plan)
ONCE_PLACED: tuple[type[Record], ...] = (Ticket, Bug, PullRequest)
"""The kinds that the reports cover once they are approved, and once they have gone outside."""


class Work:
    def __init__(self, entries: Iterable[AnyEntry]) -> None:
        known = {entry.id: entry for entry in entries}.values()
        # Each round of feedback leaves another record of the same pull request. The last knows how it ended.
        pulls = {e.placed.key: e for e in known if e.placed and isinstance(e.record, PullRequest)}
        rest = (e for e in known if not (e.placed and isinstance(e.record, PullRequest)))
        self._entries = {entry.id: entry for entry in (*rest, *pulls.values())}
        self._of_origin: defaultdict[str, list[AnyEntry]] = defaultdict(list)
        for entry in self._entries.values():
            self._of_origin[entry.origin.id].append(entry)

    def all(self, *kinds: type[R]) -> list[Entry[R]]:
        return _only(self._entries.values(), *kinds)

    def in_force(self, *kinds: type[R]) -> list[Entry[R]]:
        """Return the records that are approved, and neither replaced nor a repeat."""
        return [entry for entry in self.all(*kinds) if entry.state == "approved" and entry.current]

    def made_from(self, entry: AnyEntry, kind: type[R]) -> list[Entry[R]]:
        """Return the records that were built on an entry, except those that people have turned down."""
        found = _only(self._among(entry.sources(BUILT_ON)), kind)
        return [one for one in found if one.state not in ("rejected", "withdrawn")]

    def sources_of(self, entry: AnyEntry) -> list[AnyEntry]:
        return self._among(entry.targets(BUILT_ON))

    def repeats(self, entry: AnyEntry) -> list[AnyEntry]:
        return self._among(entry.sources("repeats"))

    def tickets(self, entry: AnyEntry) -> list[Entry[Ticket]]:
        """Return an entry's filed tickets.

        Withdrawing one leaves its issue, which counts until it is dropped.
        """
        filed = (one for one in _only(self._among(entry.sources(BUILT_ON)), Ticket) if one.placed)
        return [one for one in filed if not (one.state == "withdrawn" and abandoned(one))]

    def plans(self, entry: AnyEntry) -> list[Entry[Plan]]:
        return [plan for plan in self._shipped(entry, Plan) if plan.state == "approved"]

    def pulls(self, entry: AnyEntry) -> list[PullState]:
        """Return an entry's open or merged pull requests: the bot's own, and people's that name it."""
        ours = [
            PullState(known_as(one), one.placed.url, one.placed.status, ours=True, stale=bool(one.stale))
            for one in self.shipped_pulls(entry)
            if one.placed
        ]
        named = (pull for pull in self.named_in(entry) if pull.key not in {one.key for one in ours})
        return [pull for pull in (*ours, *named) if pull.open or pull.merged]

    def shipped_pulls(self, entry: AnyEntry) -> list[Entry[PullRequest]]:
        return self._shipped(entry, PullRequest)

    def named_in(self, entry: AnyEntry) -> list[PullState]:
        """Return the pull requests that name an entry, a repeat of it, or one of its tickets."""
        sources = self.sources_of(entry) if isinstance(entry.record, Ticket) else [entry]
        reworded = max(map(_reworded_at, sources), default=0)
        named = (entry, *self.repeats(entry), *self.tickets(entry))
        return [
            replace(pull, stale=pull.merged and (pull.ended_at or 0) < reworded)
            for pull in dict.fromkeys(pull for one in named for pull in one.pulls)
        ]

    def _shipped(self, entry: AnyEntry, kind: type[R]) -> list[Entry[R]]:
        """Return the records that `/ship` made for an entry.

        A task is built on a record or on its ticket, and is the origin of all that its run made.
        """
        tasks = (name for one in (entry, *self.tickets(entry)) for name in one.sources(BUILT_ON))
        return _only((made for task in tasks for made in self._of_origin.get(task, ())), kind)

    def _among(self, ids: Iterable[str]) -> list[AnyEntry]:
        return [self._entries[name] for name in ids if name in self._entries]


def on_record(entries: Sequence[AnyEntry]) -> Work:
    """Return the work among those that are approved or filed, which may be shown to the whole project."""
    approved = (one for one in entries if one.state == "approved" and type(one.record) in ONCE_APPROVED)
    return Work([*approved, *(one for one in entries if one.placed and type(one.record) in ONCE_PLACED)])


def done(entry: AnyEntry) -> bool:
    """Return whether a ticket is finished, or a pull request is merged."""
    return bool(entry.placed and entry.placed.done and not abandoned(entry))


def abandoned(ticket: AnyEntry) -> bool:
    """Return whether a ticket was deleted, moved away or closed as not planned."""
    return bool(ticket.placed and dropped(ticket.placed))


def level_of(requirement: Entry[Requirement]) -> Level | None:
    """Return a requirement's priority as its approver saw it."""
    ranked = requirement.note(Priority)
    return requirement.record.priority or (ranked.level if ranked else None)


def known_as(entry: AnyEntry) -> str:
    """Return what people call a record: TASK-12 once it is filed, and TKT-003 until then."""
    outside = entry.placed and (entry.placed.url or isinstance(entry.record, Adr))
    return entry.placed.key if entry.placed and outside else entry.id


def titled(entry: AnyEntry) -> str:
    return f"{known_as(entry)}  {clipped(entry.record.card().text, 150)}"


def with_status(one: AnyEntry | PullState) -> str:
    """Return the name of a record or a pull request with its status: "TASK-12 (In Progress, stale)"."""
    name, place = (one.key, one) if isinstance(one, PullState) else (known_as(one), one.placed)
    notes = ", ".join(filter(None, (place.status if place else None, "stale" if one.stale else None)))
    return f"{name} ({notes})" if notes else name


def _reworded_at(entry: AnyEntry) -> float:
    """Return when a record was approved in place of an earlier wording, or 0 if it had none."""
    approval = entry.approval
    return approval.at if approval and (approval.revised or entry.targets(*REPLACING)) else 0


def _only(entries: Iterable[Entry[Any]], *kinds: type[R]) -> list[Entry[R]]:
    return [entry for entry in entries if isinstance(entry.record, kinds)]
