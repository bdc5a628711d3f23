"""Passes what people write in a run's thread on to its agents, as an answer or steering, or to a feature."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from agents.records.meeting import Meeting
from bot.engine.ledger import Ledger
from bot.engine.run import Run
from bot.events.handlers import NotYet
from bot.events.requests import ThreadReply, thread_reply_key
from bot.repeat import logging_failure
from bot.slack import blocks as b
from bot.slack.api import Payload, SlackRefusal
from bot.slack.failure_notices import Request, request_handler
from bot.slack.message_text import is_from_person, plain_text, warn_authors_of_credentials
from bot.slack.services import SlackServices
from bot.store import runs

CHECK_AGAIN = 0.2
"""Seconds between checks of whether an earlier reply has been handled."""


@dataclass(frozen=True)
class ReplyHandler:
    takes: Callable[[Run], bool]
    """Whether replies to the run are for this handler, as the run stands."""
    handle: Callable[[SlackServices, str, ThreadReply], str]
    """Is given the event's key, checks what the author may do, and returns what to tell them."""


def confirm_heads(services: SlackServices, channel: str) -> None:
    """Ask Slack for the threads whose receipts are late or lost, as people can already reply in them."""
    with services.engine.database.read() as session:
        intents = runs.unconfirmed_heads(session, channel)
    for intent in intents:
        with logging_failure("whose thread a reply is in"):
            Ledger(services.engine.database).look(
                intent, partial(services.api.find, channel, None), timeout=0
            )


def store(services: SlackServices, message: Payload, bot: str | None) -> None:
    """Store a message if it is a reply in one of the bot's own threads. No other conversation is stored."""
    if not (is_from_person(message) and message.get("thread_ts") and message.get("text", "").strip()):
        return
    channel, thread = message["channel"], message["thread_ts"]
    with services.engine.database.read() as session:
        run = runs.headed_by(session, channel, thread)
    if run is None or run.occasion or is_question(services, message, bot):
        return
    if _is_chatter(services, run.id):
        warn_authors_of_credentials(services, channel, [message], but="")
        return
    reply = ThreadReply(
        run=run.id,
        channel=channel,
        thread=thread,
        by=message["user"],
        text=message["text"],
        has_files=bool(message.get("files")),
    )
    services.inbox.store(thread_reply_key(channel, message["ts"]), reply)


def is_question(services: SlackServices, message: Payload, bot: str | None) -> bool:
    """Return whether a message asks the bot something.

    Any mention does, except under a run that takes replies. There it takes a question mark.
    """
    text = message.get("text") or ""
    if not re.search(rf"<@{bot}[|>]", text):
        return False
    if "?" in re.sub(r"<[^<>]*>", "", text) or not message.get("thread_ts"):
        return True
    with services.engine.database.read() as session:
        head = runs.headed_by(session, message["channel"], message["thread_ts"])
    if head is None:
        return True
    with services.engine.view(head.id) as run:
        return not ((run.options.steerable and run.unfinished) or _handler_for(services, run))


def _is_chatter(services: SlackServices, run_id: int) -> bool:
    """Return whether the run is a meeting's, which takes a reply only as the answer to a step's question."""
    with services.engine.view(run_id) as run:
        return isinstance(run.read(run.subject), Meeting) and not _is_asking(run)


def _is_asking(run: Run) -> bool:
    return any(step.state == "asking" for step in run.steps())


def _handler_for(services: SlackServices, run: Run) -> ReplyHandler | None:
    return next((one for feature in services.features for one in feature.replies if one.takes(run)), None)


def _handle(services: SlackServices, key: str, reply: ThreadReply) -> None:
    """Pass replies on in the order in which they were written, since the first may answer a question."""
    earlier = services.inbox.waiting_before(key, thread_reply_key(reply.channel, ""))
    if any(ThreadReply.model_validate_json(body).run == reply.run for body in earlier):
        raise NotYet("An earlier reply is still to be handled.", CHECK_AGAIN)
    if answer := _pass_on(services, key, reply):
        with suppress(SlackRefusal):  # They have left the channel.
            services.api.post_ephemeral(reply.channel, reply.thread, reply.by, b.notice(answer))


def _pass_on(services: SlackServices, key: str, reply: ThreadReply) -> str | None:
    """Give the reply to its run if that takes any, and return what to tell its author."""
    with services.engine.view(reply.run) as run:
        handler = _handler_for(services, run)
        if not handler and not (
            run.unfinished and run.row.state != "forgotten" and (run.options.steerable or _is_asking(run))
        ):
            return None
        gate = run.waits_at[0].name if run.waits_at else None
    if handler:
        return handler.handle(services, key, reply)
    service = services.service(reply.by, reply.channel)
    if not service.may_approve():
        return "The agents did not see that: only someone who may approve here can steer them."
    unseen = " They can't open attachments, so paste what matters as text." if reply.has_files else ""
    if service.reply(run.row, key, plain_text(services, reply.text)):
        return f"The agents have your answer.{unseen}" if unseen else None
    if gate:
        return (
            f"The agents will see that when they next work.{unseen} "
            f"To approve or change {gate}, use its buttons."
        )
    return f"The agents will see that on their next turn.{unseen}"


def _request(_: SlackServices, reply: ThreadReply) -> Request:
    return Request(reply.by, reply.channel, "pass your reply on to the agents", b.unescape(reply.text))


HANDLER = request_handler(ThreadReply, _handle, _request)
