"""Tells a person that their request is delayed, or that the bot has given up on it."""

import logging
from collections.abc import Callable
from dataclasses import dataclass

from agents.base import Failure, Unavailable
from bot.engine.run import Refused
from bot.events.handlers import E, Handler
from bot.slack import blocks as b
from bot.slack.api import SlackRefusal, is_temporary
from bot.slack.services import SlackServices
from bot.store.runs import is_direct

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Request:
    """Who asked for an event, and how a notice refers to it."""

    by: str
    channel: str
    action: str
    """Completes "I will…" and "I couldn't…"."""
    typed: str = ""
    """What they typed, which is given back to them if it fails."""


def request_handler(
    event: type[E],
    handle: Callable[[SlackServices, str, E], None],
    describe: Callable[[SlackServices, E], Request],
) -> Handler[SlackServices, E]:
    """Return a handler that keeps the event's sender informed when it can't do the work."""
    return Handler(
        event,
        handle,
        on_delay=lambda services, one, cause: report_delay(services, describe(services, one), cause),
        on_give_up=lambda services, key, one, error: _report_failure(
            services, key, describe(services, one), error
        ),
    )


def report_delay(services: SlackServices, request: Request, cause: Unavailable) -> None:
    """Say that the request is waiting, so that its sender doesn't take it for lost and send it again."""
    text = f"⏳ {cause} I will {request.action} when that has passed, and keep trying for up to a day."
    services.api.post_ephemeral(request.channel, None, request.by, b.notice(text))


def _report_failure(services: SlackServices, key: str, request: Request, error: Exception) -> None:
    """Say that the request is dropped, in a direct message, since this may come a day later."""
    typed = f"\nYou wrote: {request.typed}" if request.typed else ""
    where = "" if is_direct(request.channel) else f" in <#{request.channel}>"
    lead = b.section(b.ours(f"I couldn't {request.action}{where}."))
    detail = b.notice(f"{reason_for(error)} Please try again.{typed}")
    message = b.Message(f"I couldn't {request.action}.", [lead, *detail.blocks])
    send_direct(services, key, request.by, message, or_in=request.channel)


def reason_for(error: Exception) -> str:
    """Return why the bot gave up, in words for the sender."""
    named = str(error) if isinstance(error, Failure | Refused) else None
    if is_temporary(error):
        return f"{named or 'Slack or my database kept failing.'} I kept it for over a day."
    return named or "Something went wrong on my side, and the bot's log has the details."


def send_direct(
    services: SlackServices, key: str, user: str, message: b.Message, or_in: str | None = None
) -> None:
    """Send a direct message, once for this key.

    An app, a closed account or someone from another organisation takes none. They then get a private reply
    in the channel `or_in`, if one is given.
    """
    try:
        direct = services.api.call("conversations.open", users=user)["channel"]["id"]
        services.reply(key, direct, None, message)
    except SlackRefusal as refusal:
        if or_in:
            services.api.post_ephemeral(or_in, None, user, message)
        else:
            log.warning("Could not send %s a direct message: %s", user, refusal)
