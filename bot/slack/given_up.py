"""Tells a person that the bot has given up on what they sent."""

from agents.base import Failure
from bot.engine.run import Refused
from bot.slack import blocks as b
from bot.slack.api import Declined, is_passing
from bot.slack.arrivals import (
    Asking,
    BugReport,
    DecisionRequest,
    Event,
    Replan,
    ResultsFile,
    ShipRequest,
    ThreadReply,
    Upload,
)
from bot.slack.desk import Desk


def tell(desk: Desk, key: str, event: Event, error: Exception) -> None:
    """In a message that lasts, as it may come a day later. What they typed is given back."""
    why = _cause(error)
    match event:
        case Upload():
            notice = b.notice(f"I couldn't fetch this file. {why} Upload it again.")
            return desk.reply(key, event.channel, event.thread, notice)
        case ShipRequest():
            what, words = "start your /ship", event.words
        case Asking():
            what, words = "answer your question", b.unescape(event.words)
        case ThreadReply():
            what, words = "pass your reply on to the agents", b.unescape(event.text)
        case BugReport():
            what, words = "draft the bug that you reported", event.words or ""
        case DecisionRequest():
            what, words = "log your decision", ""
        case ResultsFile():
            what, words = "attach your results", ""
        case Replan():
            what, words = "plan your change again", ""
        case _:
            return None  # Nobody asked for it.
    channel = desk.run(event.run).channel if isinstance(event, Replan) else event.channel
    detail = b.notice(f"{why} Please try again." + (f"\nYou wrote: {words}" if words else ""))
    lead = b.section(b.ours(f"I couldn't {what} in <#{channel}>."))
    message = b.Message(f"I couldn't {what}.", [lead, *detail.blocks])
    try:
        desk.reply(key, desk.api.call("conversations.open", users=event.by)["channel"]["id"], None, message)
    except Declined:  # Someone from another organisation takes no direct messages.
        desk.api.whisper(channel, None, event.by, message)


def _cause(error: Exception) -> str:
    named = str(error) if isinstance(error, Failure | Refused) else None
    if is_passing(error):
        return f"{named or 'Slack or my database kept failing.'} I kept it for over a day."
    return named or "Something went wrong on my side, and the bot's log has the details."
