"""One record's chain: up to what was said, then down through all that came of it.

It reads one record or one run at a time, so its cost follows the chain and not the project.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from agents.base import Capabilities
from agents.interfaces.memory import REPLACING, Entry, Memory
from agents.records.adr import Adr
from agents.records.backlog import IssueComment
from agents.records.diagram import DiagramChange
from agents.records.experiments import OpenDecision, Opening
from agents.records.item import Item
from agents.records.meeting import Meeting
from agents.records.minutes import Decision
from agents.records.plan import Plan
from agents.records.pull import Pull
from agents.records.pull_request import PullRequest
from agents.records.task import Task
from agents.records.ticket import Ticket
from agents.records.verdict import Verdict
from agents.reports.gaps import Gap, gaps, utc_today
from agents.reports.work import BUILT_ON, AnyEntry, Work

STAGES = (Adr, DiagramChange, IssueComment, Ticket, Task)
"""What is followed down from a record, in order. Plans and pull requests are found through their task."""
FOLLOW_UPS = ("repeats", "closes")
"""A record that does one of these to another is part of that other's chain."""


@dataclass(frozen=True)
class Chain:
    asked: AnyEntry
    entries: tuple[AnyEntry, ...]
    """The records, each after what it came from."""
    beside: Mapping[str, AnyEntry]
    """The records that they replaced, were replaced by or are stale for, by id, as far as the channel may
    see.
    """

    @property
    def work(self) -> Work:
        return Work([*self.beside.values(), *self.entries])

    def gaps(self, has: Capabilities) -> list[Gap]:
        ours = {entry.id for entry in self.entries}
        # Records that share an issue have the same gap.
        return list(
            {gap.text: gap for gap in gaps(self.work, has, utc_today()) if gap.about in ours}.values()
        )


def trace(memory: Memory, asked: AnyEntry, *others: AnyEntry) -> Chain:
    """Return the chain of a record, with those of the others and of any that share its issue."""
    walk = _Walk(memory, asked)
    wanted = (asked, *others, *_at_the_same_issue(memory, asked))
    for root in (root for one in wanted for root in walk.roots(one)):
        walk.down(root)
    entries = {**walk.found, **{one.id: one for one in wanted}}
    beside = {one.id: one for entry in entries.values() for one in walk.beside(entry)}
    return Chain(asked, tuple(entries.values()), beside)


def _at_the_same_issue(memory: Memory, entry: AnyEntry) -> list[AnyEntry]:
    at_an_issue = isinstance(entry.record, Ticket | IssueComment)
    there = memory.placed_as(entry.placed.key) if entry.placed and at_an_issue else ()
    return [one for one in there if one.state == "approved" and one.current]


class _Walk:
    def __init__(self, memory: Memory, asked: AnyEntry) -> None:
        self._memory, self._asked = memory, asked
        self._read: dict[str, AnyEntry | None] = {asked.id: asked}
        self._climbed: set[str] = set()
        self.found: dict[str, AnyEntry] = {}

    def roots(self, entry: AnyEntry) -> Iterator[AnyEntry]:
        if entry.id in self._climbed:
            return
        self._climbed.add(entry.id)
        subject = self._get([entry.origin.id])
        if entry.id != entry.origin.id and subject and isinstance(subject[0].record, Task):
            parents = subject
        elif isinstance(entry.record, Verdict):
            parents = self._get(list(entry.record.serves[:1]))
        elif subject and isinstance(subject[0].record, Pull):
            parents = self._get(
                [name for one in self._verdicts(subject[0]) for name in one.record.serves[:1]]
            )
        elif entry.record.auto_updated:
            parents = subject  # A publication is of its whole meeting.
        else:
            parents = self._get(entry.targets(BUILT_ON, *FOLLOW_UPS))
            # Its open decision says all that an opening could.
            parents = [one for one in parents if not isinstance(one.record, Opening)]
        for parent in parents:
            yield from self.roots(parent)
        if not parents:
            yield entry

    def down(self, entry: AnyEntry) -> None:
        if entry.id not in self.found:
            self.found[entry.id] = entry
            for child in self._children(entry):
                self.down(child)

    def beside(self, entry: AnyEntry) -> list[AnyEntry]:
        return self._get(
            [*entry.targets(*REPLACING), *entry.sources(*REPLACING), *filter(None, [entry.stale])]
        )

    def _children(self, entry: AnyEntry) -> list[AnyEntry]:
        if isinstance(entry.record, Meeting):
            return [one for one in self._run(entry) if isinstance(one.record, Item)]
        if isinstance(entry.record, Task):
            return self._delivery(entry)
        if isinstance(entry.record, OpenDecision):
            outcomes = (one for one in self._run(entry) if isinstance(one.record, Decision))
            waiting = [one for one in outcomes if one.state == "draft" and not one.stale]
            return [*self._get(entry.sources("closes")), *waiting]
        built = self._get(entry.sources(BUILT_ON))
        stages = (one for kind in STAGES for one in built if isinstance(one.record, kind))
        return [*self._get(entry.sources("repeats")), *stages, *self._get(entry.sources("closes"))]

    def _verdicts(self, pull: AnyEntry) -> list[Entry[Verdict]]:
        return Work(self._run(pull)).all(Verdict)

    def _delivery(self, task: AnyEntry) -> list[AnyEntry]:
        """Return a task's plan, its pull request's latest record, and any record that was asked for."""
        made = self._run(task)
        pulls = [one for one in made if isinstance(one.record, PullRequest)]
        latest = ([one for one in pulls if one.placed] or pulls)[-1:]
        wanted = {self._asked.id, *(pull.id for pull in latest)}
        return [one for one in made if isinstance(one.record, Plan) or one.id in wanted]

    def _run(self, subject: AnyEntry) -> list[AnyEntry]:
        made = list(self._memory.of_run(subject.origin.run))
        self._read.update((entry.id, entry) for entry in made)
        return made

    def _get(self, names: list[str]) -> list[AnyEntry]:
        """Return the named records that the channel may see, oldest first."""
        for name in names:
            if name not in self._read:
                self._read[name] = self._memory.entry(name)
        found = (entry for name in names if (entry := self._read[name]))
        return sorted(found, key=lambda entry: (entry.date, entry.origin.run))
