"""Questions in Slack: `/countersign ask`, and messages that mention the bot."""

import re
from contextlib import suppress

from slack_bolt import App, BoltContext

from agents.knowledge.answerer import MAX_QUESTION
from bot.engine.run import Refused
from bot.events.requests import QuestionAsked
from bot.features.ask import runs as asking
from bot.features.meetings import uploads
from bot.features.meetings.discussions import as_read
from bot.slack import blocks as b
from bot.slack.api import Declined, Payload
from bot.slack.blocks import Message
from bot.slack.feature import SlackFeature
from bot.slack.guide import manual
from bot.slack.services import SlackServices
from bot.store import runs

USAGE = "Put your question after it, as in: /countersign ask How long do we keep logs?"
GREETING = r"(?i)\W*(help|hi|hello|hey)?\W*"
THANKS = r"(?i)\W*(thanks|thank you|thx|cheers)\W*"


def listen(app: App, services: SlackServices) -> None:
    @app.event("app_mention")
    def mention(event: Payload, context: BoltContext) -> None:
        if event.get("bot_id") or not is_question(services, event, context.bot_user_id):
            return
        me = rf"<@{context.bot_user_id}(\|[^<>]*)?>"
        asked = QuestionAsked(
            channel=event["channel"],
            by=event["user"],
            words=re.sub(me, "", re.sub(rf"^\s*{me}[\s,:]*", "", event["text"])),
            ts=event["ts"],
            thread=event.get("thread_ts"),
            files=tuple(file["id"] for file in event.get("files", ())),
        )
        # The message's own event may come later, and the question waits to hear what its files are.
        uploads.store(services, asked.channel, event)
        services.inbox.store(f"mention {asked.channel} {asked.ts}", asked)


def is_question(services: SlackServices, message: Payload, bot: str | None) -> bool:
    """Under a `/ship` that is under way, words steer its agents, so there it takes a question mark."""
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
        return not (run.long and run.unfinished)


def request(services: SlackServices, trigger: str, channel: str, user: str, question: str) -> Message:
    """For a command, whose question is plain text."""
    if not question:
        raise Refused(USAGE)
    # Slack doesn't keep what was typed in a command.
    typed = f"You asked: {question}"
    try:
        _require(services, channel, user, question)
    except Refused as refusal:
        raise Refused(f"{refusal}\n{typed}") from None
    services.inbox.store(f"ask {trigger}", QuestionAsked(channel=channel, by=user, words=b.escape(question)))
    return b.notice(f"The answer will be in this channel in a moment.\n{typed}")


def start(services: SlackServices, key: str, asked: QuestionAsked) -> None:
    if any(uploads.has_answer(services, asked.channel, file) for file in asked.files):
        return  # The words were a transcript's comment.
    question = " ".join(as_read(services, asked.words).split())
    if asked.ts and re.fullmatch(GREETING, question):
        _whisper(services, asked, manual(offline=services.engine.claude is None))
    elif not (asked.ts and re.fullmatch(THANKS, question)):
        try:
            _require(services, asked.channel, asked.by, question)
        except Refused as refusal:
            _whisper(services, asked, b.notice(str(refusal)))
        else:
            asking.start(services.engine, key, asked.channel, asked.thread or asked.ts, asked.by, question)


def _require(services: SlackServices, channel: str, user: str, question: str) -> None:
    try:
        services.require_runner(channel, user)
    except Refused as refusal:
        raise Refused(f"I can't answer that for you. {refusal}") from None
    if len(question) > MAX_QUESTION:
        raise Refused(f"A question may have {MAX_QUESTION:,} characters, and that has {len(question):,}.")


def _whisper(services: SlackServices, asked: QuestionAsked, message: Message) -> None:
    """Beside the mention, as Slack shows no private reply in a thread that has no others."""
    with suppress(Declined):  # They, or the bot, have left the channel.
        services.api.whisper(asked.channel, asked.thread, asked.by, message)


SLACK = SlackFeature()
