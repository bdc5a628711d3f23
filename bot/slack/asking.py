"""Questions in Slack: `/countersign ask`, and messages that mention the bot."""

import re
from contextlib import suppress

from slack_bolt import App, BoltContext

from agents.knowledge.answerer import MAX_QUESTION
from bot.engine.knowledge import asking
from bot.engine.run import Refused
from bot.slack import blocks as b
from bot.slack import uploads
from bot.slack.api import Declined, Payload
from bot.slack.arrivals import Asking
from bot.slack.blocks import Message
from bot.slack.desk import Desk
from bot.slack.discussions import as_read
from bot.slack.guide import manual
from bot.store import runs

USAGE = "Put your question after it, as in: /countersign ask How long do we keep logs?"
GREETING = r"(?i)\W*(help|hi|hello|hey)?\W*"
THANKS = r"(?i)\W*(thanks|thank you|thx|cheers)\W*"


def listen(app: App, desk: Desk) -> None:
    @app.event("app_mention")
    def mention(event: Payload, context: BoltContext) -> None:
        if event.get("bot_id") or not is_question(desk, event, context.bot_user_id):
            return
        me = rf"<@{context.bot_user_id}(\|[^<>]*)?>"
        asked = Asking(
            channel=event["channel"],
            by=event["user"],
            words=re.sub(me, "", re.sub(rf"^\s*{me}[\s,:]*", "", event["text"])),
            ts=event["ts"],
            thread=event.get("thread_ts"),
            files=tuple(file["id"] for file in event.get("files", ())),
        )
        # The message's own event may come later, and the question waits to hear what its files are.
        uploads.store(desk, asked.channel, event)
        desk.arrivals.store(f"mention {asked.channel} {asked.ts}", asked)


def is_question(desk: Desk, message: Payload, bot: str | None) -> bool:
    """Under a `/ship` that is under way, words steer its agents, so there it takes a question mark."""
    text = message.get("text") or ""
    if not re.search(rf"<@{bot}[|>]", text):
        return False
    if "?" in re.sub(r"<[^<>]*>", "", text) or not message.get("thread_ts"):
        return True
    with desk.engine.database.read() as session:
        head = runs.headed_by(session, message["channel"], message["thread_ts"])
    if head is None:
        return True
    with desk.engine.view(head.id) as run:
        return not (run.long and run.unfinished)


def request(desk: Desk, trigger: str, channel: str, user: str, question: str) -> Message:
    """For a command, whose question is plain text."""
    if not question:
        raise Refused(USAGE)
    # Slack doesn't keep what was typed in a command.
    typed = f"You asked: {question}"
    try:
        _require(desk, channel, user, question)
    except Refused as refusal:
        raise Refused(f"{refusal}\n{typed}") from None
    desk.arrivals.store(f"ask {trigger}", Asking(channel=channel, by=user, words=b.escape(question)))
    return b.notice(f"The answer will be in this channel in a moment.\n{typed}")


def start(desk: Desk, key: str, asked: Asking) -> None:
    if any(uploads.has_answer(desk, asked.channel, file) for file in asked.files):
        return  # The words were a transcript's comment.
    question = " ".join(as_read(desk, asked.words).split())
    if asked.ts and re.fullmatch(GREETING, question):
        _whisper(desk, asked, manual(offline=desk.engine.claude is None))
    elif not (asked.ts and re.fullmatch(THANKS, question)):
        try:
            _require(desk, asked.channel, asked.by, question)
        except Refused as refusal:
            _whisper(desk, asked, b.notice(str(refusal)))
        else:
            asking.start(desk.engine, key, asked.channel, asked.thread or asked.ts, asked.by, question)


def _require(desk: Desk, channel: str, user: str, question: str) -> None:
    try:
        desk.require_runner(channel, user)
    except Refused as refusal:
        raise Refused(f"I can't answer that for you. {refusal}") from None
    if len(question) > MAX_QUESTION:
        raise Refused(f"A question may have {MAX_QUESTION:,} characters, and that has {len(question):,}.")


def _whisper(desk: Desk, asked: Asking, message: Message) -> None:
    """Beside the mention, as Slack shows no private reply in a thread that has no others."""
    with suppress(Declined):  # They, or the bot, have left the channel.
        desk.api.whisper(asked.channel, asked.thread, asked.by, message)
