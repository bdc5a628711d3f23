"""Questions in Slack: `/countersign ask`, and messages that mention the bot."""

import re
from contextlib import suppress
from typing import Literal

from agents.knowledge.answerer import MAX_QUESTION, answerer
from bot.engine.run import Refused
from bot.events.handlers import Event
from bot.events.requests import mention_key
from bot.features.ask import runs
from bot.service import Permission, Service
from bot.slack import blocks as b
from bot.slack import uploads
from bot.slack.api import Payload, SlackRefusal
from bot.slack.blocks import Message
from bot.slack.commands import Command
from bot.slack.failure_notices import Request, request_handler
from bot.slack.feature import SlackFeature
from bot.slack.help_text import help_message
from bot.slack.message_text import plain_text
from bot.slack.services import SlackServices
from bot.slack.thread_replies import is_question

USAGE = "Put your question after it, as in: /countersign ask How long do we keep logs?"
GREETING = r"(?i)\W*(help|hi|hello|hey)?\W*"
THANKS = r"(?i)\W*(thanks|thank you|thx|cheers)\W*"


class QuestionAsked(Event):
    """Someone asked a question about the project."""

    event: Literal["asking"] = "asking"
    channel: str
    by: str
    words: str
    """In Slack's markup."""
    ts: str | None = None
    """The timestamp of the mention. A command has none."""
    thread: str | None = None
    files: tuple[str, ...] = ()


def _on_mention(services: SlackServices, event: Payload, bot: str) -> None:
    if event.get("bot_id") or not is_question(services, event, bot):
        return
    me = rf"<@{bot}(\|[^<>]*)?>"
    asked = QuestionAsked(
        channel=event["channel"],
        by=event["user"],
        words=re.sub(me, "", re.sub(rf"^\s*{me}[\s,:]*", "", event["text"])),
        ts=event["ts"],
        thread=event.get("thread_ts"),
        files=tuple(file["id"] for file in event.get("files", ())),
    )
    # The message's own event may come later, and the question waits to learn what its files are.
    uploads.store(services, asked.channel, event)
    services.inbox.store(mention_key(asked.channel, event["ts"]), asked)


def _run_agent(services: SlackServices, name: str, command: Command) -> Message | None:
    return _on_command(services, command) if name == answerer.name else None


def _on_command(services: SlackServices, command: Command) -> Message:
    channel, user, question = command.channel, command.user, command.text
    if not question:
        raise Refused(USAGE)
    # Slack doesn't keep what was typed in a command.
    typed = f"You asked: {question}"
    try:
        _require_answerable(services.service(user, channel), question)
    except Refused as refusal:
        raise Refused(f"{refusal}\n{typed}") from None
    services.inbox.store(
        f"ask {command.trigger}", QuestionAsked(channel=channel, by=user, words=b.escape(question))
    )
    return b.notice(f"The answer will be in this channel in a moment.\n{typed}")


def _on_question(services: SlackServices, key: str, asked: QuestionAsked) -> None:
    if any(uploads.has_answer(services, asked.channel, file) for file in asked.files):
        return  # The words were a transcript's comment.
    question = " ".join(plain_text(services, asked.words).split())
    if asked.ts and re.fullmatch(GREETING, question):
        _reply_privately(services, asked, help_message(services))
    elif not (asked.ts and re.fullmatch(THANKS, question)):
        try:
            _require_answerable(services.service(asked.by, asked.channel), question)
        except Refused as refusal:
            _reply_privately(services, asked, b.notice(str(refusal)))
        else:
            runs.start(services.engine, key, asked.channel, asked.thread or asked.ts, asked.by, question)


def _require_answerable(service: Service, question: str) -> None:
    try:
        service.require(Permission.START)
    except Refused as refusal:
        raise Refused(f"I can't answer that for you. {refusal}") from None
    if len(question) > MAX_QUESTION:
        raise Refused(f"A question may have {MAX_QUESTION:,} characters, and that has {len(question):,}.")


def _reply_privately(services: SlackServices, asked: QuestionAsked, message: Message) -> None:
    """Reply beside the mention, as Slack shows no private reply in a thread that has no other replies."""
    with suppress(SlackRefusal):  # They, or the bot, have left the channel.
        services.api.post_ephemeral(asked.channel, asked.thread, asked.by, message)


def _describe(_: SlackServices, asked: QuestionAsked) -> Request:
    return Request(asked.by, asked.channel, "answer your question", b.unescape(asked.words))


SLACK = SlackFeature(
    verbs={"ask": _on_command},
    help={
        30: "`/countersign ask QUESTION`  an answer from the record, with sources. Mentioning me works too"
    },
    run_agent=_run_agent,
    events={"app_mention": _on_mention},
    handlers=[request_handler(QuestionAsked, _on_question, _describe)],
)
