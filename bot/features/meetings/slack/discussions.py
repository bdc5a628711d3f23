"""Reads a Slack thread as a transcript, and starts the run that logs its decision."""

import datetime as dt
from typing import Literal

from agents.records import short_hash
from agents.records.meeting import Discussion
from bot.engine.run import Refused
from bot.events.handlers import Event
from bot.service import AlreadySubmitted, Delivery, Permission
from bot.slack import blocks as b
from bot.slack.api import SlackRefusal
from bot.slack.failure_notices import Request, request_handler
from bot.slack.message_text import as_transcript, is_from_person, plain_text, warn_authors_of_credentials
from bot.slack.services import SlackServices
from bot.slack.shortcuts import ShortcutUse
from bot.transcripts.turns import Kind, Turn


class DecisionRequest(Event):
    """A use of *Log a decision* on the message `ts`."""

    event: Literal["decision"] = "decision"
    channel: str
    thread: str
    ts: str
    by: str


def on_shortcut(services: SlackServices, use: ShortcutUse) -> None:
    services.service(use.user, use.channel).require(Permission.START)
    asked = DecisionRequest(channel=use.channel, thread=use.thread, ts=use.message["ts"], by=use.user)
    services.inbox.store(f"decision {use.trigger}", asked)


def start(services: SlackServices, key: str, asked: DecisionRequest) -> None:
    try:
        _start(services, key, asked)
    except (Refused, SlackRefusal) as refusal:
        services.api.post_ephemeral(
            asked.channel, None, asked.by, b.notice(f"No decision was logged. {refusal}")
        )


def _start(services: SlackServices, key: str, asked: DecisionRequest) -> None:
    replies = services.api.each("conversations.replies", "messages", channel=asked.channel, ts=asked.thread)
    # Each page begins with the thread's first message.
    messages = {
        message["ts"]: message for message in replies if is_from_person(message) and message.get("text")
    }
    turns = {
        ts: Turn(
            services.engine.frontend.name_of(message["user"]),
            plain_text(services, message["text"]).splitlines(),
            kind=Kind.MESSAGE,
        )
        for ts, message in messages.items()
    }
    warn_authors_of_credentials(services, asked.channel, messages.values(), but=asked.by)
    transcript, chosen = as_transcript(turns, asked.ts)
    if not (lines := transcript.lines):
        raise Refused("No person has written anything in that thread.")
    if not chosen and services.engine.claude is None:
        raise Refused("With no Anthropic key I draft the chosen message, so choose one that a person wrote.")
    discussion = Discussion(
        # The thread's own words would leak, as an approval publishes the title to the whole project.
        title="Slack thread",
        date=dt.datetime.fromtimestamp(
            max(map(float, messages)), services.members.users.get(asked.by).zone
        ).date(),
        speakers=tuple(transcript.speakers),
        chosen=chosen,
    )
    content = short_hash([asked.thread, asked.ts, [(line.speaker, line.text) for line in lines]])
    delivery = Delivery(origin=key, content=content, thread=asked.thread)
    try:
        services.service(asked.by, asked.channel).submit_meeting(discussion, transcript, delivery)
    except AlreadySubmitted:
        raise Refused(
            "I have read that thread before for this message, and nobody has written in it since. "
            "For another decision, choose the message that states it."
        ) from None


HANDLER = request_handler(
    DecisionRequest, start, lambda _, asked: Request(asked.by, asked.channel, "log your decision")
)
