"""Takes a question from a command or a message, and starts its run or says why not."""

import datetime as dt
import re
import time
from contextlib import suppress
from typing import Literal

from agents.knowledge.answerer import answerer
from bot.engine.run import Refused
from bot.events.handlers import Event, NotYet
from bot.events.requests import mention_key
from bot.features.ask import runs, threads
from bot.features.ask.allowance import require_answerable
from bot.slack import blocks as b
from bot.slack import uploads
from bot.slack.api import SlackRefusal
from bot.slack.blocks import Message
from bot.slack.commands import Command
from bot.slack.failure_notices import Request, request_handler
from bot.slack.help_text import direct_greeting, help_message
from bot.slack.message_text import plain_text
from bot.slack.services import SlackServices
from bot.slack.thread_replies import CHECK_AGAIN
from bot.store.runs import is_direct

USAGE = "Put your question after it, as in: /countersign ask How long do we keep logs?"
NO_FILES = "I open no files here. To have a transcript read, drop it in a channel that I am in."
EMOJI = r"(?<!\w):[\w+-]+:"
GREETING = r"(?i)\W*((help|hi|hello|hey)\W*)?"
THANKS = r"(?i)\W*(thanks|thank you|thx|cheers)\W*"


class QuestionAsked(Event):
    """Someone asked a question about the project, or asked for a change."""

    event: Literal["asking"] = "asking"
    channel: str
    by: str
    words: str
    """In Slack's markup."""
    ts: str | None = None
    """The timestamp of the message. A command has none."""
    thread: str | None = None
    files: tuple[str, ...] = ()
    follow_up: bool = False
    """Whether it is meant for the bot only if its thread's first message proves to be a question."""


def run_agent(services: SlackServices, name: str, command: Command) -> Message | None:
    return on_command(services, command) if name == answerer.name else None


def on_command(services: SlackServices, command: Command) -> Message:
    channel, user, question, where = command.channel, command.user, command.text, "this channel"
    if not question:
        raise Refused(USAGE)
    # Slack doesn't keep what was typed in a command.
    typed = f"You asked: {question}"
    try:
        require_answerable(services.service(user, channel), question)
    except Refused as refusal:
        raise Refused(f"{refusal}\n{typed}") from None
    if is_direct(channel):  # It may be their messages with someone else.
        channel = services.api.call("conversations.open", users=user)["channel"]["id"]
        where = "your messages with me"
    asked = QuestionAsked(channel=channel, by=user, words=b.escape(question))
    services.inbox.store(mention_key(channel, command.trigger), asked)
    return b.notice(f"The answer will be in {where} in a moment.\n{typed}")


def _on_question(services: SlackServices, key: str, asked: QuestionAsked) -> None:
    _wait_for_earlier(services, key, asked)
    if any(uploads.has_answer(services, asked.channel, file) for file in asked.files):
        return  # The words were a transcript's comment.
    if asked.follow_up and not threads.is_conversation(services.engine, asked.channel, asked.thread or ""):
        return
    question = " ".join(plain_text(services, asked.words).split())
    bare, direct = re.sub(EMOJI, "", question), is_direct(asked.channel)
    is_reaction = not re.search(r"\w", bare) and (asked.follow_up or bare != question)
    if direct and asked.files:
        _tell(services, key, asked, b.notice(NO_FILES))
    elif asked.ts and (re.fullmatch(THANKS, bare) or is_reaction):
        return
    elif asked.ts and re.fullmatch(GREETING, bare):
        _tell(services, key, asked, direct_greeting(services) if direct else help_message(services))
    else:
        _start(services, key, asked, question)


def _wait_for_earlier(services: SlackServices, key: str, asked: QuestionAsked) -> None:
    """Keep a conversation's messages in order, so that each follows the one before."""
    for body in services.inbox.waiting_before(key, mention_key(asked.channel, "")):
        other = QuestionAsked.model_validate_json(body)
        if other.by == asked.by or (asked.thread and asked.thread in (other.thread, other.ts)):
            raise NotYet("An earlier message is still to be handled.", CHECK_AGAIN)


def _start(services: SlackServices, key: str, asked: QuestionAsked, question: str) -> None:
    try:
        require_answerable(services.service(asked.by, asked.channel), question)
    except Refused as refusal:
        _tell(services, key, asked, b.notice(str(refusal)))
        return
    thread = asked.thread or (None if is_direct(asked.channel) else asked.ts)
    zone = services.members.users.get(asked.by).zone
    today = dt.datetime.fromtimestamp(float(asked.ts or time.time()), zone).date()
    runs.start(services.engine, key, asked.channel, thread, asked.by, question, asked.ts, today)


def _tell(services: SlackServices, key: str, asked: QuestionAsked, message: Message) -> None:
    """Reply to the asker alone, beside their message: Slack shows no private reply in an empty thread."""
    with suppress(SlackRefusal):  # They, or the bot, have left.
        if is_direct(asked.channel):
            services.reply(key, asked.channel, asked.thread, message)
        else:
            services.api.post_ephemeral(asked.channel, asked.thread, asked.by, message)


def _describe(_: SlackServices, asked: QuestionAsked) -> Request:
    return Request(asked.by, asked.channel, "answer your question", b.unescape(asked.words))


HANDLER = request_handler(QuestionAsked, _on_question, _describe)
