"""Tells a person of a click or command that was acknowledged before it was done, and then never finished."""

import logging
import threading
from concurrent.futures import Future
from typing import Literal

from slack_bolt import BoltResponse

from agents.text.credentials import masked
from bot.events.handlers import Event, Handler
from bot.slack import blocks as b
from bot.slack.api import Payload
from bot.slack.given_up import send_direct
from bot.slack.services import SlackServices
from bot.store.disk import until_stored
from bot.store.tables import InboxRow

log = logging.getLogger(__name__)

TOLD_AFTER = 60
"""Seconds, unless the listener has finished by then."""
PATIENCE = 0.3
"""Seconds for which the acknowledgement waits for the notice to be stored."""


class Unfinished(Event):
    """A click or command was acknowledged before its work was done."""

    event: Literal["unfinished"] = "unfinished"
    by: str
    channel: str | None
    words: str


def watch(services: SlackServices, request: Payload, listener: Future[BoltResponse]) -> None:
    """Store the notice now, and take it back once the listener has done the work or said why it can't."""
    key, inbox, stored = f"unfinished {request['trigger_id']}", services.inbox, threading.Event()

    def keep() -> None:
        try:
            inbox.put(key, _notice(request).model_dump_json(), TOLD_AFTER)
            stored.set()
            if listener.result().status == 200:
                until_stored(lambda: inbox.done(InboxRow(key=key)), services.engine.closing)
        except Exception as error:
            log.warning("Could not keep track of a slow request: %r", error)

    threading.Thread(target=keep, name="unfinished").start()
    stored.wait(PATIENCE)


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
