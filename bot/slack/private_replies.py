"""Replies that only the sender of a command, shortcut or click sees. They get one even after an error."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial

from slack_bolt import Respond
from slack_sdk.errors import SlackApiError

from agents.base import Failure, Unavailable
from bot.engine.run import Refused
from bot.slack import blocks as b
from bot.slack.api import Api, Payload
from bot.slack.blocks import Message
from bot.store.disk import fault_in

log = logging.getLogger(__name__)

Reply = Callable[[str | Message], object]


@contextmanager
def reporting_errors(send: Callable[[Message], object]) -> Iterator[Reply]:
    """Yield a function that replies to one person, and reply with any error that the block raises.

    If that fails too, this raises. With no acknowledgement, Slack itself tells them that it did not work.
    """

    def reply(what: str | Message) -> object:
        return send(b.notice(what) if isinstance(what, str) else what)

    try:
        yield reply
    except Exception as error:
        reply(error_message(error))


def replying_privately(api: Api, body: Payload) -> AbstractContextManager[Reply]:
    """Return `reporting_errors` for the sender of a command, shortcut or click, where they sent it."""
    return reporting_errors(partial(_send, api, body))


def thread_in_view(body: Payload) -> str | None:
    """Return the thread in which a click or a shortcut was used, or None if it was used in the channel."""
    message, container = body.get("message", {}), body.get("container", {})
    thread: str | None = container.get("thread_ts") or message.get("thread_ts")
    in_channel = thread == message.get("ts") or message.get("subtype") == "thread_broadcast"
    return None if in_channel else thread


def _send(api: Api, body: Payload, message: Message) -> None:
    """Reply by the response URL, which works where the bot is not, unless the reply belongs in a thread."""
    if thread := thread_in_view(body):
        try:
            api.post_ephemeral(body["channel"]["id"], thread, body["user"]["id"], message)
            return
        except Exception as error:
            log.info("Could not reply in a thread, so the reply goes to its channel: %r", error)
    respond = Respond(response_url=body["response_url"], ssl=api.client.ssl)
    sent = respond(message.text, message.blocks, response_type="ephemeral", replace_original=False)
    if sent.status_code != 200:
        raise OSError(f"Slack answered a response URL with status {sent.status_code}.")


def replace_clicked(api: Api, body: Payload, message: Message) -> None:
    """Put a message in the place of the private one on which a button was pressed."""
    respond = Respond(response_url=body["response_url"], ssl=api.client.ssl)
    respond(message.text, message.blocks, replace_original=True)


def confirm_saved(api: Api, channel: str, user: str, what: str | Message) -> None:
    """Tell someone that their form was saved, without keeping the form's acknowledgement waiting."""

    def send() -> None:
        try:
            api.post_ephemeral(channel, None, user, b.notice(what) if isinstance(what, str) else what)
        except Exception as error:
            log.warning("Could not confirm a saved form to %s: %r", user, error)

    threading.Thread(target=send, name="confirm").start()


def error_message(error: Exception) -> str:
    if isinstance(error, Unavailable):
        return f"{error} Try again in a minute."
    if isinstance(error, Refused | Failure):
        return str(error)
    if isinstance(error, SlackApiError):
        log.warning("Slack failed while I served a request: %r", error)
        return "No usable answer came from Slack. Try again in a minute."
    if cause := fault_in(error):
        return f"{cause} Try again in a minute."
    log.error("Could not serve a request from Slack", exc_info=error)
    return "Something went wrong on my side. Try again; the bot's log has the details."
