"""The one way in which Slack, the terminal and the tests read runs and act on them."""

import datetime as dt
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sqlalchemy import select

from agents.interfaces.lookup import Lookup
from agents.interfaces.memory import Entry
from agents.records import Record, Ref, Weight
from agents.records.item import Item
from agents.records.meeting import Meeting, MeetingType
from agents.records.transcript import Transcript
from bot.engine import amend, control, decide, merging, privacy
from bot.engine.card_views import CardView, CardViews, SeenCard, as_seen, existing_record
from bot.engine.core import Engine
from bot.engine.membership import Membership
from bot.engine.run import Refused, Run
from bot.events.inbox import EventInbox
from bot.events.requests import ShipRequest, ship_key
from bot.queries.activity import waits
from bot.queries.chains import Chain, chain_of, records_named
from bot.queries.documents import ProjectDocuments
from bot.queries.lookup.tools import ViewerLookup
from bot.queries.memory import ProjectMemory
from bot.queries.team_work import TeamWork
from bot.routing import AnyAgent
from bot.service.access import Access, Permission, Viewer
from bot.service.meetings import start_meeting
from bot.store.tables import RunRow, Verdict

SHIP_NEEDS_KEY = "Shipping needs Claude, and ANTHROPIC_API_KEY is not set."
SHIP_USAGE = "Name a ticket, a GitHub issue or a requirement, or write a sentence: /ship TASK-1234"


@dataclass(frozen=True)
class WaitingRun:
    run: int
    since: float
    count: int
    """How many of its cards and steps wait."""


@dataclass(frozen=True, kw_only=True)
class Delivery:
    """How a meeting reached the bot. The terminal has none of this."""

    origin: str | None = None
    """Names the request, so that a second copy of it starts nothing."""
    content: str | None = None
    """A hash of the words, so that the channel does not get the same meeting twice."""
    thread: str | None = None
    file: str | None = None
    uploader: str | None = None
    """Whose meeting it is, if the viewer submits someone else's file."""


class Service(Access):
    """What one viewer can read and do. Each method raises Refused if they may not.

    A feature's own action takes a Service too, and calls `require` before it does anything.
    """

    def __init__(self, engine: Engine, membership: Membership, inbox: EventInbox, viewer: Viewer) -> None:
        super().__init__(engine, membership, viewer)
        self._inbox = inbox

    def in_channel(self, channel: str | None) -> "Service":
        """Return the viewer's service in a channel that they are in, or with None, in all of them."""
        if channel:
            self.require(Permission.VIEW, channel)
        return Service(self.engine, self._membership, self._inbox, Viewer(self.user, channel))

    # Reading

    @cached_property
    def lookup(self) -> Lookup:
        """The tools that search, list and read, over all that the viewer may see."""
        return ViewerLookup(self.engine, self.user, self.projects, self.may_approve)

    @cached_property
    def memory(self) -> ProjectMemory:
        """The project's records, as far as they may be shown in the viewer's channel."""
        return ProjectMemory(self.engine, self.channel)

    @cached_property
    def team_work(self) -> TeamWork:
        """People's own issues and pull requests, unless the viewer's channel has guests."""
        return TeamWork(self.engine, self.channel)

    @cached_property
    def documents(self) -> ProjectDocuments:
        """The ADRs and other documents of the project's repositories, unless a guest would see them."""
        return ProjectDocuments(self.engine, self.channel, self.is_guest)

    def search(self, name: str) -> list[Entry[Record]]:
        """Return the records that go by a name, such as REQ-007, TASK-12, ADR-0004 or #12."""
        return records_named(self.memory, self.engine.settings.project(self.channel), name)

    def trace(self, id: str, *others: str) -> Chain:
        """Return a record's chain, from the words that were said to the merged change."""
        # The refusal is the same for a record that is hidden as for one that does not exist.
        if not (chain := chain_of(self.memory, id, *others)):
            raise Refused(f"This channel has no record of “{id}”.")
        return chain

    def view(self, run: RunRow) -> AbstractContextManager[Run]:
        """Load a whole run, with its drafts and its transcript, for reading."""
        self.require(Permission.VIEW, run.channel)
        return self.engine.view(run.id)

    def get(self, run: RunRow, card: str | SeenCard) -> CardView:
        """Return one of a run's cards, by id. Given a card as seen, raise if it has changed since."""
        with self.view(run) as loaded:
            views = CardViews(loaded)
            return (
                as_seen(loaded, views, card)
                if isinstance(card, SeenCard)
                else views.of(existing_record(loaded, card))
            )

    def pending(self) -> list[WaitingRun]:
        """Return the runs that wait for the viewer to decide, the longest waiting first."""
        if own := self.viewer.channel:
            channels: Sequence[str] = [own] if self.may_approve() else []
        else:
            channels = self.visibility.approves_in
        with self.engine.database.read() as session:
            return [WaitingRun(*row) for row in session.execute(waits(self.engine.routing, channels))]

    # Starting work

    def submit_meeting(
        self,
        meeting: Meeting,
        transcript: Transcript,
        delivery: Delivery = Delivery(),
        only: AnyAgent | None = None,
    ) -> RunRow:
        """Start a meeting's route in the viewer's channel, or try `only` one agent on it.

        Anyone may submit a meeting, but unless they may approve, it waits for someone who may to start it.
        Raises AlreadySubmitted if another request brought the same meeting.
        """
        if only:
            self.require(Permission.START)
        row = RunRow(
            origin=delivery.origin,
            content=delivery.content,
            channel=self.channel,
            thread=delivery.thread,
            file=delivery.file,
            started_by=delivery.uploader or self.user,
        )
        return start_meeting(self.engine, row, meeting, transcript, only, needs_start=not self.may_approve())

    def suggest(
        self, subject: Meeting, message: Transcript, draft: Item, origin: str, thread: str | None = None
    ) -> RunRow:
        """Put a draft up for approval in the viewer's channel, once for each `origin`."""
        self.require_presence()
        if not self.may_suggest():
            raise Refused("Only full members can put something forward for the record.")
        row = RunRow(origin=origin, channel=self.channel, thread=thread, started_by=self.user)
        control.start_with_draft(self.engine, row, subject, message, draft, self.user)
        with self.engine.database.read() as session:
            return session.scalars(select(RunRow).filter_by(origin=origin)).one()

    def ship(self, origin: str, words: str, only: str | None = None) -> None:
        """Ask for a change to be planned and written. A second request with the same `origin` does nothing.

        The request is only stored, since reading its ticket may take longer than Slack waits for an answer.
        """
        self.require(Permission.APPROVE)
        if self.engine.claude is None:
            raise Refused(SHIP_NEEDS_KEY)
        if not words.strip():
            raise Refused(SHIP_USAGE)
        request = ShipRequest(channel=self.channel, by=self.user, words=words, only=only)
        self._inbox.store(ship_key(origin), request)

    # Deciding on cards

    def decide(self, run: RunRow, seen: SeenCard, verdict: Verdict, as_new: bool = False) -> None:
        """Approve, reject or reopen a card as it was seen. Raises Outdated or AlreadyDecided otherwise.

        `as_new` overrules a finding that the record repeats or replaces another.
        """
        self.require(Permission.APPROVE, run.channel)
        if verdict == "approved":
            privacy.before_deciding(self.engine, run.id)
        decide.decide(self.engine, run.id, seen, verdict, self.user, as_new)

    def approve_the_rest(self, run: RunRow, cards: Sequence[SeenCard]) -> list[Refused]:
        """Approve those of the cards that are as seen and have no warning. Return why any were not."""
        self.require(Permission.APPROVE, run.channel)
        privacy.before_deciding(self.engine, run.id)
        return decide.approve_the_rest(self.engine, run.id, cards, self.user)

    def explain(self, run: RunRow, seen: SeenCard, reason: str) -> None:
        """Give the reason for the viewer's own rejection."""
        self.require(Permission.APPROVE, run.channel)
        decide.explain(self.engine, run.id, seen, reason, self.user)

    def press_button(self, run: RunRow, seen: SeenCard, button: str) -> None:
        """Start what one of an approved record's own buttons offers, such as Make ticket."""
        self.require(Permission.APPROVE, run.channel)
        decide.press_button(self.engine, run.id, seen, button, self.user)

    # Changing what was drafted

    def edit(self, run: RunRow, seen: SeenCard, changes: dict[str, Any]) -> None:
        """Make a new revision. New words need an approval of their own, but an owner or a date does not.

        Raises ValidationError on a bad value.
        """
        self.require(Permission.APPROVE, run.channel)
        privacy.before_deciding(self.engine, run.id)
        amend.edit(self.engine, run.id, seen, changes, self.user)

    def weigh(self, run: RunRow, seen: SeenCard, weight: Weight) -> None:
        """Make an item key or minor. To skip one, as true but not worth keeping, is to make it minor."""
        self.require(Permission.APPROVE, run.channel)
        amend.weigh(self.engine, run.id, seen, weight, self.user)

    def add(self, run: RunRow, kind: str, text: str, said: str) -> str:
        """Add a missed item, and return its id. Raises NotSaid if the transcript lacks the words `said`."""
        self.require(Permission.APPROVE, run.channel)
        return amend.add(self.engine, run.id, kind, text, said, self.user)

    def add_item(self, run: RunRow, item: Item) -> str:
        """Add a missed item that has its quotes already, and return its id."""
        self.require(Permission.APPROVE, run.channel)
        return amend.add_item(self.engine, run.id, item, self.user)

    def merge(self, run: RunRow, repeat: Ref, into: Ref) -> None:
        """Make one of a run's items a repeat of an approved one, which stays the record."""
        self.require(Permission.APPROVE, run.channel)
        privacy.before_deciding(self.engine, run.id)
        merging.merge(self.engine, run.id, repeat, into, self.user)

    def restore(self, run: RunRow, name: str) -> None:
        """Bring back a draft that a checker set aside."""
        self.require(Permission.APPROVE, run.channel)
        amend.restore(self.engine, run.id, name, self.user)

    def set_date(self, run: RunRow, day: dt.date) -> None:
        self.require(Permission.APPROVE, run.channel)
        amend.set_date(self.engine, run.id, day, self.user)

    def set_type(self, run: RunRow, type: MeetingType) -> None:
        self.require(Permission.APPROVE, run.channel)
        amend.set_type(self.engine, run.id, type, self.user)

    # Steering a run

    def retry(self, run: RunRow, step: int, note: str = "", insist: bool = False) -> None:
        """Run a step again. The note is a correction, or the answer to the step's question.

        `insist` sends an outside write although the last attempt may have arrived.
        """
        self.require(Permission.APPROVE, run.channel)
        control.retry(self.engine, run.id, step, self.user, note, insist)

    def waive(self, run: RunRow, step: int) -> None:
        """End a fix loop that has reached its limit, and go on with its findings unresolved."""
        self.require(Permission.APPROVE, run.channel)
        control.waive(self.engine, run.id, step, self.user)

    def reply(self, run: RunRow, origin: str, text: str) -> bool:
        """Pass words to a run's agents, once for each `origin`. Return True if they answered a question."""
        self.require(Permission.APPROVE, run.channel)
        return control.reply(self.engine, run.id, origin, text, self.user)

    def cancel(self, run: RunRow) -> None:
        self.require(Permission.APPROVE, run.channel)
        control.cancel(self.engine, run.id, self.user)

    def resume(self, run: RunRow, shown: str | None = None) -> None:
        """Go on after Cancel, or start a meeting that waits. `shown` is the hash of its subject as seen."""
        self.require(Permission.APPROVE, run.channel)
        control.resume(self.engine, run.id, self.user, shown)

    def forget(self, run: RunRow) -> int:
        """Erase a run's transcript and drafts, and return how many approved records stay."""
        self.require(Permission.VIEW, run.channel)
        if self.user != run.started_by and not self.may_approve(run.channel):
            raise Refused("Only its uploader, or someone who may approve here, can have a meeting forgotten.")
        return control.forget(self.engine, run.id, self.user)
