"""Hands each stored event to whatever deals with it, and tries again when that fails."""

import logging
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from typing import Annotated

from pydantic import Field, TypeAdapter, ValidationError

from agents.base import Unavailable
from agents.interfaces.activity import DAY
from bot.events.inbox import (
    BugReport,
    DecisionRequest,
    Departure,
    Due,
    Event,
    Invitation,
    LostCards,
    MaskedText,
    ResultsFile,
    TurnChanged,
    Unfinished,
)
from bot.events.requests import (
    Deletion,
    QuestionAsked,
    Replan,
    ShipRequest,
    ThreadReply,
    Upload,
    thread_reply_key,
)
from bot.features.ask import slack as asking
from bot.features.bugs import slack as reporting
from bot.features.digests import slack as rhythm
from bot.features.experiments import slack as experiments
from bot.features.meetings import discussions, uploads
from bot.features.ship import slack as shipping
from bot.features.standups.slack import reminders
from bot.slack import credentials, given_up, unfinished
from bot.slack.api import Wait, is_passing
from bot.slack.guide import greeting
from bot.slack.home import view as home
from bot.slack.services import SlackServices
from bot.store.coordinator import Coordinator
from bot.store.disk import until_stored
from bot.store.tables import InboxRow

log = logging.getLogger(__name__)

WORKERS = 4
TRIES = 8
"""For a fault that is not known to pass."""
LONGEST_PAUSE = 64
KEPT = DAY
"""For how long an event waits out a passing fault."""
OUTAGE_PAUSE = 15
IN_LINE = 0.2
UNEXPLAINED = 2
"""Seconds for which a request waits for a service before its sender is told why."""


class Dispatcher:
    def __init__(self, services: SlackServices, coordinator: Coordinator) -> None:
        self._services, self._engine, self._coordinator = services, services.engine, coordinator
        self._inbox = services.inbox.inbox
        self._events: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="event")])
        self._arrived, self._closing = services.inbox.bell, threading.Event()
        self._busy: set[str] = set()
        self._explained: set[str] = set()

    @contextmanager
    def running(self) -> Iterator[None]:
        dispatcher = threading.Thread(target=self._dispatch, name="intake")
        dispatcher.start()
        try:
            yield
        finally:
            self._closing.set()
            self._arrived.set()
            dispatcher.join()

    def _dispatch(self) -> None:
        with ThreadPoolExecutor(WORKERS, "intake") as pool:
            while not (self._closing.is_set() or self._engine.winding_down):
                self._arrived.clear()
                try:
                    for key in self._inbox.due(WORKERS * self._coordinator.size) if self._has_room() else []:
                        if self._has_room() and self._coordinator.take(f"event {key}"):
                            self._busy.add(key)
                            pool.submit(self._take, key)
                except Exception:
                    log.exception("Could not read the inbox")
                self._arrived.wait(1)

    def _has_room(self) -> bool:
        return len(self._busy) < WORKERS

    def _take(self, key: str) -> None:
        try:
            # Another thread may have finished it between the listing and the lock.
            if row := self._inbox.still_due(key):
                self._try(row)
        finally:
            self._busy.discard(key)
            self._coordinator.release(f"event {key}")
            self._arrived.set()

    def _try(self, row: InboxRow) -> None:
        pause, failed = None, False
        try:
            pause, failed = self._attempt(row, self._events.validate_json(row.body or ""))
        except ValidationError as error:
            log.error("Could not read %s: %r", row.key, error)
        # The event stays locked until this is written, or a full disk would have it handled again and again.
        if pause is None:
            self._explained.discard(row.key)
            until_stored(partial(self._inbox.done, row), self._closing)
        else:
            until_stored(partial(self._inbox.postpone, row, pause, failed), self._closing)

    def _attempt(self, row: InboxRow, event: Event) -> tuple[float | None, bool]:
        """The pause before the next try, if there is to be one, and whether this one counts towards TRIES."""
        try:
            self._handle(row.key, event)
            return None, False
        except Wait as wait:
            return wait.seconds, False
        except Exception as error:
            passing, age = is_passing(error), time.time() - row.at
            log.error("Could not handle %s, stored %s s ago: %r", row.key, round(age), error)
            if isinstance(event, Due):
                # Its key stops it from being enqueued again, so this is its only way through an outage.
                spent = time.time() > event.good_until
            else:
                spent = age > KEPT if passing else row.tries + 1 >= TRIES
            # A deleted file's words must go, however long that takes.
            if spent and not isinstance(event, Deletion) and self._give_up(row.key, event, error):
                return None, False
            if not passing:
                return min(2**row.tries, LONGEST_PAUSE), True
            if isinstance(error, Unavailable) and age + error.retry_after > UNEXPLAINED:
                self._explain(row.key, event, error)
            asked_for = error.retry_after if isinstance(error, Unavailable) else 0
            return max(1, min(age / 2, OUTAGE_PAUSE), asked_for), False

    def _explain(self, key: str, event: Event, cause: Unavailable) -> None:
        """Once. If Slack takes no message now, the next try tells them."""
        if key not in self._explained:
            with suppress(Exception):
                given_up.tell_of_wait(self._services, event, cause)
                self._explained.add(key)

    def _give_up(self, key: str, event: Event, cause: Exception) -> bool:
        """False if the person can't be told yet. The event is then kept, and may still succeed."""
        try:
            given_up.tell(self._services, key, event, cause)
        except Exception as error:
            if is_passing(error):
                return False
            log.error("Could not tell anyone about %s: %r", key, error)
        log.error("Gave up on %s", key)
        return True

    def _hear(self, key: str, reply: ThreadReply) -> None:
        """In the order in which they were written, since the first may answer a question."""
        earlier = self._inbox.waiting_before(key, thread_reply_key(reply.channel, ""))
        if any(ThreadReply.model_validate_json(body).run == reply.run for body in earlier):
            raise Wait(IN_LINE)
        text = discussions.as_read(self._services, reply.text)
        shipping.hear(self._services, key, reply.model_copy(update={"text": text}))

    def _handle(self, key: str, event: Event) -> None:
        match event:
            case Invitation():
                self._services.reply(key, event.channel, None, greeting(offline=self._engine.claude is None))
            case MaskedText():
                credentials.tell(self._services, key, event)
            case Unfinished():
                unfinished.tell(self._services, key, event)
            case Deletion():
                uploads.forget(self._services, event.file)
            case Departure():
                home.after_leaving(self._services, event.user)
            case LostCards():
                self._services.message_sync.post_again(event.channel, event.ts)
            case ShipRequest():
                shipping.start(self._services, key, event)
            case DecisionRequest():
                discussions.start(self._services, key, event)
            case BugReport():
                reporting.start(self._services, key, event)
            case TurnChanged():
                reminders.redraw(self._services, event)
            case Due() if event.job in reminders.JOBS:
                reminders.on_time(self._services, event)
            case QuestionAsked():
                asking.start(self._services, key, event)
            case Due():
                rhythm.on_time(self._services, key, event)
            case ResultsFile():
                experiments.on_file(self._services, key, event)
            case Replan():
                shipping.plan_again(self._services, event)
            case ThreadReply():
                self._hear(key, event)
            case Upload():
                uploads.on_file(self._services, key, event)
