"""Asks Zoom and Meet for the mapped meetings, and stores an event for each one that is new."""

import datetime as dt
import logging
import time
from collections.abc import Callable

from agents.base import Failure, Unavailable
from agents.interfaces.activity import DAY
from bot.engine.core import Engine
from bot.events.inbox import EventInbox
from bot.features.arrivals import rooms
from bot.features.arrivals.events import Arrival, NoTranscript, SourceStopped, arrival_key
from bot.integrations.meetings import source_for
from bot.integrations.polled import Held, NotReady, PolledSource
from bot.settings import MappedMeeting
from bot.store.tables import RoomRow
from bot.transcripts import Unreadable
from bot.transcripts.sources import Missing

log = logging.getLogger(__name__)

SERVICES = ("Zoom", "Google Meet")
LONGEST_MEETING = 2 * DAY
"""A meeting is listed by its start, but only once it has ended, so each listing goes back this far."""


def polls(engine: Engine, inbox: EventInbox) -> list[Callable[[], None]]:
    """Return a poll for each service. Each needs a thread of its own, so that a slow one delays no other."""
    return [Poller(engine, inbox, service).poll for service in SERVICES]


class Poller:
    """Polls one service's mapped meetings."""

    def __init__(self, engine: Engine, inbox: EventInbox, service: str) -> None:
        self._engine, self._inbox, self._service = engine, inbox, service
        self._mapped = [one for one in engine.settings.config.meetings if one.room.service == service]
        self._pauses: dict[str, float] = {}
        """Until when to leave alone each room, and each meeting whose transcript is late."""

    def poll(self) -> None:
        self._pauses = {name: until for name, until in self._pauses.items() if until > time.time()}
        for mapped, room in rooms.watch(self._engine.database, self._service, self._mapped):
            if not (self._engine.winding_down or room.code in self._pauses):
                try:
                    self._poll_room(mapped, room)
                except Exception as fault:
                    self._on_fault(mapped, room, fault)

    def _poll_room(self, mapped: MappedMeeting, room: RoomRow) -> None:
        """Fetch what is new. A fault in one meeting is raised only once the others have been tried."""
        source, now = source_for(self._engine.settings, mapped), time.time()
        since = room.since or now
        listed = source.held_since(dt.datetime.fromtimestamp(since, dt.UTC))
        awaited: list[float] = []
        faults: list[Failure] = []
        for held in listed:
            if self._engine.winding_down:
                return
            try:
                if not (
                    self._inbox.has(arrival_key(held.reference)) or self._take(source, mapped, room, held)
                ):
                    awaited.append(held.start.timestamp())
            except Failure as fault:
                if isinstance(fault, Unavailable) and fault.retry_after:
                    raise
                faults.append(fault)
        if faults:
            raise faults[0]
        rooms.note_working(self._engine.database, room, max(since, min([now - LONGEST_MEETING, *awaited])))

    def _take(self, source: PolledSource, mapped: MappedMeeting, room: RoomRow, held: Held) -> bool:
        """Store a meeting's event, or return False if its transcript is still to come."""
        if held.reference in self._pauses:
            return False
        if not self._engine.frontend.has_bot(mapped.channel):
            raise Failure(f"I am not in the channel {mapped.channel}. Add me with /invite @Countersign.")
        key = arrival_key(held.reference)
        try:
            transcript = source.read(held.reference, asked=True)
            details = source.details(held.reference)
        except NotReady as wait:
            self._pauses[held.reference] = time.time() + wait.retry_after
            return False
        except Unreadable as why:
            log.info("Nothing came of a meeting in %s: %s", mapped.room, why)
            self._inbox.store(key, _without_transcript(source, mapped, room, held, why))
            return True
        arrival = Arrival(
            channel=mapped.channel,
            transcript=transcript,
            service=self._service,
            title=details.title,
            start=details.start,
            participants=details.participants,
        )
        self._inbox.store(key, arrival)
        rooms.note_arrival(self._engine.database, room, held.reference)
        return True

    def _on_fault(self, mapped: MappedMeeting, room: RoomRow, fault: Exception) -> None:
        log.warning("Could not check %s: %s", mapped.room, fault)
        if isinstance(fault, Unavailable):
            self._pauses[room.code] = time.time() + fault.retry_after
        room = rooms.note_fault(self._engine.database, room, fault)
        if room.stopped_by:
            key = f"stopped {room.channel} {self._service} {room.failing_since}"
            self._inbox.store(
                key, SourceStopped(channel=room.channel, service=self._service, cause=room.stopped_by)
            )


def _without_transcript(
    source: PolledSource, mapped: MappedMeeting, room: RoomRow, held: Held, why: Unreadable
) -> NoTranscript:
    """Return a meeting's event. A row of missing transcripts is mentioned once, and a visit alone never."""
    try:
        details = source.details(held.reference)
    except Unreadable:
        details = None
    once = f"no transcript {room.code} {room.latest}" if isinstance(why, Missing) else held.reference
    return NoTranscript(
        channel=mapped.channel,
        title=(details and details.title) or str(mapped.room),
        start=held.start,
        why=str(why),
        once=None if details and len(details.participants) == 1 else once,
    )
