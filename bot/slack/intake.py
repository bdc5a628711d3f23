"""Hands each stored event to whatever deals with it, and tries again when that fails."""

import logging
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Annotated

from pydantic import Field, TypeAdapter

from agents.hurry import giving_way
from bot.slack import asking, discussions, experiments, reporting, rhythm, shipping, uploads
from bot.slack.api import Wait
from bot.slack.arrivals import (
    Asking,
    BugReport,
    DecisionRequest,
    Deletion,
    Departure,
    Due,
    Event,
    Invitation,
    LostCards,
    Replan,
    ResultsFile,
    ShipRequest,
    ThreadReply,
    TurnChanged,
    Upload,
)
from bot.slack.desk import Desk
from bot.slack.guide import greeting
from bot.slack.home import view as home
from bot.slack.standups import calling
from bot.store.crew import Crew
from bot.store.tables import InboxRow

log = logging.getLogger(__name__)

WORKERS = 4
TRIES = 8
LONGEST_PAUSE = 64


class Intake:
    def __init__(self, desk: Desk, crew: Crew) -> None:
        self._desk, self._engine, self._crew = desk, desk.engine, crew
        self._inbox = desk.arrivals.inbox
        self._events: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="event")])
        self._arrived, self._closing = desk.arrivals.bell, threading.Event()
        self._busy: set[str] = set()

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
                    for key in self._inbox.due(WORKERS * self._crew.size) if self._has_room() else []:
                        if self._has_room() and self._crew.take(f"event {key}"):
                            self._busy.add(key)
                            pool.submit(self._take, key)
                except Exception:
                    log.exception("Could not read the inbox")
                self._arrived.wait(1)

    def _has_room(self) -> bool:
        return len(self._busy) < WORKERS

    @giving_way()
    def _take(self, key: str) -> None:
        try:
            # Another thread may have finished it between the listing and the lock.
            if row := self._inbox.still_due(key):
                self._try(row)
        finally:
            self._busy.discard(key)
            self._crew.release(f"event {key}")
            self._arrived.set()

    def _try(self, row: InboxRow) -> None:
        last_try = row.tries + 1 >= TRIES
        try:
            event = self._events.validate_json(row.body or "")
            if isinstance(event, Due):
                # Its key stops it from being enqueued again, so this is its only way through an outage.
                last_try = time.time() > event.good_until
            self._handle(row.key, event, last_try)
            self._inbox.done(row)
        except Wait as wait:
            self._inbox.postpone(row, wait.seconds, failed=False)
        except Exception as error:
            log.error("Could not handle %s (try %s): %r", row.key, row.tries + 1, error)
            if last_try:
                self._inbox.done(row)
            else:
                self._inbox.postpone(row, min(2**row.tries, LONGEST_PAUSE), failed=True)

    def _handle(self, key: str, event: Event, last_try: bool) -> None:
        match event:
            case Invitation():
                self._desk.reply(key, event.channel, None, greeting(offline=self._engine.claude is None))
            case Deletion():
                uploads.forget(self._desk, event.file)
            case Departure():
                home.after_leaving(self._desk, event.user)
            case LostCards():
                self._desk.painter.post_again(event.channel, event.ts)
            case ShipRequest():
                shipping.start(self._desk, key, event)
            case DecisionRequest():
                discussions.start(self._desk, key, event)
            case BugReport():
                reporting.start(self._desk, key, event)
            case TurnChanged():
                calling.redraw(self._desk, event)
            case Due() if event.job in calling.JOBS:
                calling.on_time(self._desk, event)
            case Asking():
                asking.start(self._desk, key, event)
            case Due():
                rhythm.on_time(self._desk, key, event)
            case ResultsFile():
                experiments.on_file(self._desk, key, event, last_try)
            case Replan():
                shipping.plan_again(self._desk, event)
            case ThreadReply():
                shipping.hear(self._desk, key, event)
            case Upload():
                uploads.on_file(self._desk, key, event, last_try)
