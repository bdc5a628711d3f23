"""Decides which messages are meant for the bot. No other is stored, or sent to a model."""

import re

from bot.events.requests import mention_key, thread_reply_key
from bot.features.ask import threads
from bot.features.ask.slack.questions import QuestionAsked
from bot.slack import blocks as b
from bot.slack import uploads
from bot.slack.api import Payload
from bot.slack.message_text import is_from_person
from bot.slack.services import SlackServices
from bot.slack.thread_replies import is_question
from bot.store.runs import is_direct


def on_mention(services: SlackServices, event: Payload, bot: str) -> None:
    if not event.get("bot_id") and is_question(services, event, bot):
        _store(services, event, bot)


def on_message(services: SlackServices, event: Payload, bot: str) -> None:
    if not is_from_person(event):
        return
    if is_direct(event["channel"]):
        _store(services, event, bot)
    elif event.get("thread_ts") and f"<@{bot}" not in event.get("text", ""):  # A mention has its own event.
        _on_reply(services, event, bot)


def _on_reply(services: SlackServices, event: Payload, bot: str) -> None:
    engine, channel, thread = services.engine, event["channel"], event["thread_ts"]
    text, at = event.get("text", ""), float(event["ts"])
    for_another = re.match(r"\s*<[@!]", text)
    if services.inbox.has(thread_reply_key(channel, event["ts"])):
        return  # The thread's own run has taken it.
    if not for_another and threads.has_asked_back(engine, channel, thread, event["user"], at):
        _store(services, event, bot)
    elif meeting := threads.meeting_of(engine, channel, thread):
        words = b.unescape(text)
        with engine.view(meeting.run_id) as run:
            meant = threads.names_a_record(run, words) or threads.items_repeated(run, words, at)
        if meant:
            _store(services, event, bot)
    elif not for_another:
        # In this order, as the question stops waiting only after its run has begun.
        waits = services.inbox.is_waiting(mention_key(channel, thread))
        if waits or threads.is_conversation(engine, channel, thread):
            _store(services, event, bot, follow_up=True)


def _store(services: SlackServices, event: Payload, bot: str, follow_up: bool = False) -> None:
    me = rf"<@{bot}(\|[^<>]*)?>"
    asked = QuestionAsked(
        channel=event["channel"],
        by=event["user"],
        words=re.sub(me, "", re.sub(rf"^\s*{me}[\s,:]*", "", event.get("text", ""))),
        ts=event["ts"],
        thread=event.get("thread_ts"),
        files=tuple(file["id"] for file in event.get("files", ())),
        follow_up=follow_up,
    )
    # The message's own event may come later, and the question waits to learn what its files are.
    uploads.store(services, asked.channel, event)
    services.inbox.store(mention_key(asked.channel, event["ts"]), asked)
