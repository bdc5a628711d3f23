"""Draws a chain as one message, from what was said down to the pull request."""

import datetime as dt
from collections.abc import Iterator, Sequence
from contextlib import suppress

from agents.interfaces.memory import REPLACING, PullState
from agents.records import Record
from agents.records.backlog import IssueComment
from agents.records.experiments import OpenDecision
from agents.records.item import Item
from agents.records.meeting import Meeting
from agents.records.minutes import Decision
from agents.records.task import Task
from agents.records.ticket import Ticket
from agents.reports.chain import Chain
from agents.reports.gaps import Gap, tally
from agents.reports.work import AnyEntry, known_as, with_status
from agents.text import clipped, day
from bot.engine.relations import APPROVED_LABELS
from bot.features.tracing.slack.document_blocks import conflicts
from bot.features.tracing.slack.team_blocks import pull_block
from bot.queries.builds import built_sections
from bot.service import Service
from bot.slack import blocks as b
from bot.slack.api import RateLimited
from bot.slack.blocks import Block, Message
from bot.slack.cards import attribution, titled_list
from bot.slack.services import SlackServices
from bot.store.tables import RunRow

MAX_SIZE = 9_000
"""The characters for the chain, of the 13,000 or so that a message may have."""
MAX_ENTRIES = 22
"""With a divider after each, they keep within a message's 50 blocks."""
MAX_QUOTES, MAX_GAPS, MAX_REPLACEMENTS = 2, 8, 2


def draw(services: SlackServices, service: Service, chain: Chain, asked: str) -> Message:
    """`asked` is what people call the record that was asked for, or a pull request's key."""
    title, has = b.clip(f"Why {asked}", 150), services.engine.settings.project(service.channel).has
    blocks = _ChainBlocks(services, service, chain, asked).blocks()
    return Message(title, [b.header(title), *blocks, _gaps(chain.gaps(has))])


def _gaps(found: Sequence[Gap]) -> Block:
    if not found:
        return b.rich(b.paragraph(b.words("No gaps in what is approved.", "bold")))
    lines = [b.clip(gap.text, 200) for gap in found[:MAX_GAPS]]
    if more := found[MAX_GAPS:]:
        lines.append(f"And {len(more)} more ({', '.join(tally(more))}).")
    return b.rich(b.paragraph(b.words("Gaps", "bold"), b.words("".join(f"\n⚠️ {line}" for line in lines))))


class _ChainBlocks:
    def __init__(self, services: SlackServices, service: Service, chain: Chain, asked: str) -> None:
        self._services, self._service, self._chain, self._asked = services, service, chain, asked
        self._zone = services.members.users.get(service.user).zone
        self._runs: dict[int, tuple[RunRow, str | None]] = {}

    def blocks(self) -> list[Block]:
        """Return the chain's blocks in its order. What does not fit is named at the end."""
        chain = self._chain
        whole_meeting = isinstance(chain.entries[0].record, Meeting)
        entries = [candidate for candidate in chain.entries if not whole_meeting or self._listed(candidate)]
        parts: list[AnyEntry | PullState] = [*entries, *([] if whole_meeting else self._pulls())]
        fitted: dict[int, Block] = {}
        for position, part in sorted(enumerate(parts), key=lambda pair: self._priority(pair[1])):
            block = self._block(part, whole_meeting)
            if fitted and (len(fitted) == MAX_ENTRIES or b.size([*fitted.values(), block]) > MAX_SIZE):
                break
            fitted[position] = block
        blocks = [block for position in sorted(fitted) for block in (fitted[position], b.DIVIDER)]
        left_out = (part for position, part in enumerate(parts) if position not in fitted)
        if rest := [part.key if isinstance(part, PullState) else known_as(part) for part in left_out]:
            blocks.append(
                b.context(b.plain(b.clip(f"No room for these, so ask by name: {', '.join(rest)}", 600)))
            )
        return blocks

    def _pulls(self) -> list[PullState]:
        """Return the pull requests that name something in the chain, and have no record in it.

        A closed one is shown only if it was asked for.
        """
        work, entries = self._chain.work, self._chain.entries
        named = [pull for entry in entries for pull in work.named_in(entry)]
        if isinstance(self._chain.asked.record, IssueComment):
            named = [*self._service.team_work.pulls_naming(self._asked), *named]
        shipped = set(map(known_as, entries))
        pulls = {pull.key: pull for pull in named if pull.key not in shipped}
        return [pull for pull in pulls.values() if pull.status != "closed" or pull.key == self._asked]

    def _block(self, part: AnyEntry | PullState, whole_meeting: bool) -> Block:
        if isinstance(part, PullState):
            return pull_block(self._service, part, self._asked)
        return self._line(part) if whole_meeting and isinstance(part.record, Item) else self._stage(part)

    def _listed(self, entry: AnyEntry) -> bool:
        asked = self._chain.asked
        return entry.id == asked.id or (
            entry.origin == asked.origin and isinstance(entry.record, Item | Meeting)
        )

    def _priority(self, entry: AnyEntry | PullState) -> int:
        """Rank an entry: what was asked for, then the rest of its line, and last what only repeats."""
        asked = self._chain.asked
        if isinstance(entry, PullState):
            return 0 if entry.key == self._asked else 2
        if entry.id == asked.id:
            return 0
        if entry is self._chain.entries[0] or entry.origin == asked.origin:
            return 1
        return 3 if entry.targets("repeats") else 2

    def _line(self, item: AnyEntry) -> Block:
        """Draw one of a meeting's many items in brief."""
        work = self._chain.work
        made = [derived for derived in work.made_from(item, Record) if not isinstance(derived.record, Task)]
        own: list[AnyEntry | PullState] = [derived for derived in made if derived.origin == item.origin]
        own += work.pulls(item)
        state = "not approved" if item.state == "draft" else item.state
        fate = "closed" if item.closed else "a repeat" if item.targets("repeats") else "replaced"
        trail = " → ".join(
            (f"{state}, {fate}" if item.closed or not item.current else state, *map(with_status, own))
        )
        text = f"  {clipped(item.record.card().text, 120)}\n{b.clip(trail, 200)}"
        return b.rich(b.paragraph(b.words(item.id, "bold"), b.words(text)))

    def _stage(self, entry: AnyEntry) -> Block:
        is_asked = entry.id == self._chain.asked.id and known_as(entry).lower() == self._asked.lower()
        name = b.words(f"{'👉 ' * is_asked}{entry.id}", "bold")
        heading = [name, b.words(f"  ·  {_role(entry)}"), *_place(entry)]
        parts = [b.paragraph(*heading, b.words(f"\n{self._text(entry)}"))]
        if said := isinstance(entry.record, Item) or bool(entry.targets("closes")):
            for line in entry.record.evidence[:MAX_QUOTES]:
                source = attribution(line)
                parts.append(b.quote(b.words(f"“{b.clip(line.quote, 300)}” — {source}")))
        if isinstance(entry.record, Decision) and entry.record.grounds:
            parts.append(b.quote(b.words("\n".join(entry.record.grounds))))
        if isinstance(entry.record, OpenDecision):
            parts.append(
                b.quote(b.words("\n".join(f"Needs {criterion}" for criterion in entry.record.criteria)))
            )
        facts = [
            *(self._where(entry) if said or entry.id == entry.origin.id else ()),
            *self._review_facts(entry),
            *self._history(entry),
            *conflicts(self._service, entry),
        ]
        return b.rich(*parts, *[b.paragraph(*_joined(facts))] * bool(facts), *self._built(entry))

    def _text(self, entry: AnyEntry) -> str:
        """Return a record's words. An issue's come from the index, which knows who may see them."""
        record = entry.record
        if isinstance(record, IssueComment):
            return f"{record.source} {record.effect} {record.issue.key}."
        key = _linked_key(entry)
        if key and (issue := self._service.team_work.issue(key)):
            assigned = f"\nAssigned to {clipped(issue.assignee.name, 60)}." if issue.assignee else ""
            return clipped(issue.title, 300) + assigned
        return clipped(record.card().text, 300)

    def _built(self, entry: AnyEntry) -> Iterator[Block]:
        if isinstance(entry.record, Item) and not entry.targets("repeats"):
            for section in built_sections(self._services.engine, self._service.channel, entry):
                yield from titled_list(section)

    def _where(self, entry: AnyEntry) -> Iterator[Block]:
        if entry.done_on:
            yield b.words(f"Done on {day(entry.done_on)}.\n")
            return
        origin = entry.origin
        if origin.run not in self._runs:
            run, url = self._services.run(origin.run), None
            with suppress(RateLimited):
                url = self._services.link_to(run)
            self._runs[origin.run] = run, url
        run, url = self._runs[origin.run]
        if entry.id != origin.id:
            label = f"{origin.id} {clipped(origin.title, 60)}"
            yield from (b.words("In "), b.link(url, label) if url else b.words(label))
            yield b.words(f", {day(origin.date)}.\n")
        elif not entry.record.auto_updated and run.by_a_person:
            yield from (b.words(f"{day(origin.date)}. Started by "), b.person(run.started_by), b.words(". "))
            yield from (b.link(url, "Open its thread"), b.words("\n")) if url else (b.words("\n"),)

    def _review_facts(self, entry: AnyEntry) -> Iterator[Block]:
        provenance = entry.provenance
        if provenance.agent:
            how = f"prompt {provenance.prompt[:8]}, {provenance.model}" if provenance.prompt else "plain code"
            yield b.words(
                f"Drafted by {provenance.agent} ({'offline rules' if provenance.offline else how}).\n"
            )
        if provenance.editor and entry.state != "given":
            act = "Linked" if _linked_key(entry) else "Edited" if provenance.agent else "Added"
            yield from (b.words(f"{act} by "), b.person(provenance.editor), b.words(".\n"))
        if approval := entry.approval:
            at = dt.datetime.fromtimestamp(approval.at, self._zone)
            gone = entry.state == "withdrawn"
            yield b.words("🚫 Withdrawn. It had been approved by " if gone else "✅ Approved by ")
            yield from (b.person(approval.by), b.words(f" on {day(at.date())} at {at:%H:%M}.\n"))
        elif entry.state != "given":
            unapproved = f"Nobody has approved it{' in Slack' * bool(entry.placed)}.\n"
            yield b.words("🚫 Rejected.\n" if entry.state == "rejected" else unapproved)
        if entry.edited:
            yield b.words("⚠️ An edit waits for approval. This is what was approved.\n")
        if entry.stale:
            source = entry.stale if entry.stale in self._chain.beside else "what it was built on"
            yield b.words(f"⚠️ Stale, as {source} is no longer as it was.\n")

    def _history(self, entry: AnyEntry) -> Iterator[Block]:
        lines = []
        for link in entry.links:
            replaced = link.target == entry.id
            other = self._chain.beside.get(link.source if replaced else link.target)
            if link.relation in REPLACING and other:
                text = f"{other.id} ({day(other.origin.date)}): {clipped(other.record.card().text, 150)}"
                lines.append(f"{'⚠️ ' * replaced}{APPROVED_LABELS[link.relation][replaced]} {text}\n")
            elif link.relation in REPLACING and replaced:
                lines.append("⚠️ It has been replaced.\n")
        yield from map(b.words, sorted(lines, key=lambda line: not line.startswith("⚠️"))[:MAX_REPLACEMENTS])
        if entry.closed:
            closers = [closer.id for closer in self._chain.entries if entry.id in closer.targets("closes")]
            yield b.words(f"Closed by {closers[0]}.\n" if closers else "It has been closed.\n")


def _role(entry: AnyEntry) -> str:
    if entry.targets("repeats"):
        return "said again"
    return "linked issue" if _linked_key(entry) else entry.record.kind


def _linked_key(entry: AnyEntry) -> str | None:
    return entry.record.linked.key if isinstance(entry.record, Ticket) and entry.record.linked else None


def _place(entry: AnyEntry) -> list[Block]:
    if not (place := entry.placed):
        return []
    key = b.clip(place.key, 120)
    status = b.words(f" ({b.clip(place.status, 40)})" if place.status else "")
    return [b.words("  ·  "), b.link(place.url, key) if place.url else b.words(key), status]


def _joined(runs: Sequence[Block]) -> list[Block]:
    """Join neighbouring runs of text, as each costs room in the message."""
    joined: list[Block] = []
    for run in runs:
        if joined and joined[-1]["type"] == run["type"] == "text":
            joined[-1] = b.words(joined[-1]["text"] + run["text"])
        else:
            joined.append(run)
    if joined and joined[-1]["type"] == "text":
        joined[-1] = b.words(joined[-1]["text"].rstrip())
    return joined
