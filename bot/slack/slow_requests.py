"""Acknowledges every command, shortcut and click within Slack's three seconds, however slow its listener.

If the work is then never finished, say because of a crash, its sender is told.
"""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextvars import copy_context
from typing import Literal

from slack_bolt import App, BoltRequest, BoltResponse
from slack_bolt.request.payload_utils import is_action, is_shortcut, is_slash_command

from agents.text.credentials import masked
from bot.events.handlers import Event, Handler
from bot.slack import blocks as b
from bot.slack.api import Payload
from bot.slack.failure_notices import send_direct
from bot.slack.services import SlackServices
from bot.store.disk import until_stored
from bot.store.tables import InboxRow

log = logging.getLogger(__name__)

ACK_WITHIN = 1.5
"""Seconds. Work that ends sooner is stored before its acknowledgement, so that a crash can't lose it."""
NOTIFY_AFTER = 60
"""Seconds after which the sender is told, unless the listener has finished."""
STORE_WITHIN = 0.3
"""Seconds for which the acknowledgement waits for the notice to be stored."""


class AcknowledgingApp(App):
    """A Bolt app whose slow listeners go on after the acknowledgement. None may put its reply in one.

    Events are left out, as Slack sends them again. So are forms, which `on_submit` acknowledges.
    """

    when_late: Callable[[Payload, Future[BoltResponse]], None] | None = None
    """Called with the request and its listener, just before an acknowledgement that is ahead of the work."""

    def dispatch(self, req: BoltRequest) -> BoltResponse:
        if not (is_slash_command(req.body) or is_shortcut(req.body) or is_action(req.body)):
            return super().dispatch(req)
        thread = ThreadPoolExecutor(1, "listener")
        serving = thread.submit(copy_context().run, super().dispatch, req)
        thread.shutdown(wait=False)
        if wait([serving], ACK_WITHIN).done:
            return serving.result()
        if self.when_late:
            self.when_late(req.body, serving)
        return BoltResponse(status=200)


class Unfinished(Event):
    """A click or command was acknowledged before its work was done."""

    event: Literal["unfinished"] = "unfinished"
    by: str
    channel: str | None
    words: str


def track(services: SlackServices, request: Payload, listener: Future[BoltResponse]) -> None:
    """Store the notice now, and take it back once the listener has done the work or said why it can't."""
    key, inbox, stored = f"unfinished {request['trigger_id']}", services.inbox, threading.Event()

    def keep() -> None:
        try:
            inbox.put(key, _notice(request).model_dump_json(), NOTIFY_AFTER)
            stored.set()
            if listener.result().status == 200:
                until_stored(lambda: inbox.done(InboxRow(key=key)), services.engine.closing)
        except Exception as error:
            log.warning("Could not keep track of a slow request: %r", error)

    threading.Thread(target=keep, name="unfinished").start()
    stored.wait(STORE_WITHIN)


def _report(services: SlackServices, key: str, event: Unfinished) -> None:
    where = f" in <#{event.channel}>" if event.channel else ""
    lead = b.section(b.ours(f"I was interrupted, and may not have finished what you sent{where}."))
    detail = b.notice(f"If nothing came of it, send it again: {event.words}")
    message = b.Message("I may not have finished what you sent.", [lead, *detail.blocks])
    send_direct(services, key, event.by, message, or_in=event.channel)


def _notice(request: Payload) -> Unfinished:
    if "command" in request:
        words = masked(f"{request['command']} {b.unescape(request.get('text', ''))}".strip())
        return Unfinished(by=request["user_id"], channel=request["channel_id"], words=words)
    label = next((one["text"]["text"] for one in request.get("actions", ()) if "text" in one), None)
    words = f"your click on {label}" if label else "your choice from a menu"
    return Unfinished(by=request["user"]["id"], channel=request.get("channel", {}).get("id"), words=words)


HANDLER = Handler(Unfinished, _report)
