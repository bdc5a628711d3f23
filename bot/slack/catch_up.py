"""Decides when to look for missed events, since Slack gives up on an event after about five minutes.

It does so at each connection, after an outage of the Web API or the database, and every quarter of an hour,
since nothing announces that a proxy in front of it was down. One worker does it for all.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from slack_bolt import App

from bot.repeat import every
from bot.slack.api import Payload, RateLimited
from bot.slack.missed_events import MissedEvents
from bot.slack.pacing import PacedApi
from bot.slack.services import SlackServices
from bot.store import cursors
from bot.store.coordinator import Coordinator
from bot.store.runs import is_direct

log = logging.getLogger(__name__)

TICK = 2
PERIOD = 15 * 60
LONGEST_PAUSE = 15
PER_MINUTE = {
    "users.conversations": 10,
    "conversations.history": 25,
    "conversations.replies": 25,
    "files.info": 50,
}
"""Half of what Slack allows. The rest is for what people are waiting on."""


class _Stopping(Exception):
    pass


class CatchUp:
    def __init__(self, services: SlackServices, coordinator: Coordinator, bolt: App, me: Payload) -> None:
        self._services, self._coordinator, self._database = services, coordinator, services.engine.database
        self._missed = MissedEvents(services, bolt, me, self._call)
        self._wanted, self._closing = threading.Event(), threading.Event()
        self._api = PacedApi(services.api, coordinator, "catch-up call", PER_MINUTE)
        self._down, self._failed_stores = False, 0
        self._done: dict[str, float] = {}
        """When each channel was read. A pass that is repeated for one's fault leaves the others out."""
        self._next, self._failures = time.monotonic() + PERIOD, 0

    @contextmanager
    def running(self) -> Iterator[Callable[[], None]]:
        """Yield what to call when a socket has connected."""
        if not self._services.engine.settings.slack_app_token:
            self._wanted.set()
        with every(TICK, self._watch_for_recovery), every(TICK, self._tick) as tick_now:
            self._coordinator.subscribe("catch up", lambda _: self._services.members.events_missed())
            self._coordinator.subscribe("catch up", lambda _: self._wanted.set())
            self._coordinator.subscribe("catch up", lambda _: tick_now())
            try:
                yield partial(self._coordinator.publish, "catch up")
            finally:
                self._closing.set()

    def _watch_for_recovery(self) -> None:
        """Look for the end of an outage. One method that fails while auth.test works is not an outage."""
        services = self._services
        if self._down or services.api.trouble():
            was_down, self._down = self._down, not self._slack_answers()
            if was_down and not self._down:
                log.info("Slack's API is back")
                self._coordinator.publish("catch up")
                services.message_sync.try_again()  # The worker that catches up may be busy.
                services.inbox.hasten()
        if (failed := services.inbox.failed_stores) != self._failed_stores:
            self._failed_stores = failed
            self._coordinator.publish("catch up")

    def _slack_answers(self) -> bool:
        try:
            self._services.api.call("auth.test")
        except Exception:
            return False
        return True

    def _tick(self) -> None:
        if not self._coordinator.leads("catch up"):
            self._wanted.set()  # For when the leader goes, perhaps in the middle of a pass.
            return
        if self._wanted.is_set():
            self._wanted.clear()
            self._done, self._next, self._failures = {}, 0, 0
            self._services.message_sync.try_again()
        if self._down or time.monotonic() < self._next:
            return
        try:
            self._catch_up()
            self._done, self._failures, pause = {}, 0, PERIOD
        except _Stopping:
            return
        except Exception as error:
            self._failures += 1
            pause = min(2**self._failures, LONGEST_PAUSE)
            log.warning("Could not catch up with Slack, and will try again in %s s: %r", pause, error)
        self._next = time.monotonic() + pause

    def _catch_up(self) -> None:
        """Read every channel and check the files. A channel that fails holds up no other."""
        now, fault = time.time(), None
        cursors.note_tried(self._database, now)  # While the database takes no writes, Slack is asked nothing.
        listed = self._missed.channels()
        cursors.drop_others(self._database, [channel["id"] for channel in listed], now)
        channels = self._missed.to_read(listed)
        jobs: dict[str, Callable[[], None]] = {
            channel["id"]: partial(self._missed.read, channel, now) for channel in channels
        }
        every_job = jobs | {"files": self._missed.check_files}
        for name in sorted(every_job, key=is_direct):
            if self._wanted.is_set() and is_direct(name):
                return  # Another pass is due, and its channels must not wait for all of these.
            if self._done.get(name, 0) < now - PERIOD:
                try:
                    every_job[name]()
                    self._done[name] = now
                except _Stopping:
                    raise
                except Exception as error:
                    if self._down:
                        raise
                    fault = error
        if jobs.keys() <= cursors.by_channel(self._database).keys():
            cursors.note_listed(self._database, now)
        if fault:
            raise fault
        log.info("Caught up with Slack in %s channels", len(channels))

    def _call(self, method: str, **arguments: Any) -> Payload:
        """Call a method, waiting out both our own limit and Slack's."""
        pause = 0.0
        while not (self._closing.wait(pause) or self._services.engine.winding_down):
            try:
                return self._api.call(method, **arguments)
            except RateLimited as wait:
                pause = wait.retry_after
        raise _Stopping
