"""Tells a person that the bot is kept from what they sent, or has given up on it."""

from typing import NamedTuple

from agents.base import Failure, Unavailable
from bot.engine.run import Refused
from bot.events.inbox import BugReport, DecisionRequest, Event, ResultsFile
from bot.events.requests import QuestionAsked, Replan, ShipRequest, ThreadReply, Upload
from bot.slack import blocks as b
from bot.slack.api import Declined, is_passing
from bot.slack.services import SlackServices


class _Request(NamedTuple):
    by: str
    channel: str
    what: str
    words: str


def tell_of_wait(services: SlackServices, event: Event, cause: Unavailable) -> None:
    """Or they would take it for lost, and send it again."""
    if request := _request(services, event):
        text = f"⏳ {cause} I will {request.what} when that has passed, and keep trying for up to a day."
        services.api.whisper(request.channel, None, request.by, b.notice(text))


def tell(services: SlackServices, key: str, event: Event, error: Exception) -> None:
    """In a message that lasts, as it may come a day later. What they typed is given back."""
    why = _cause(error)
    if isinstance(event, Upload):
        notice = b.notice(f"I couldn't fetch this file. {why} Upload it again.")
        return services.reply(key, event.channel, event.thread, notice)
    if not (request := _request(services, event)):
        return None
    by, channel, what, words = request
    detail = b.notice(f"{why} Please try again." + (f"\nYou wrote: {words}" if words else ""))
    lead = b.section(b.ours(f"I couldn't {what} in <#{channel}>."))
    message = b.Message(f"I couldn't {what}.", [lead, *detail.blocks])
    return tell_directly(services, key, by, channel, message)


def tell_directly(
    services: SlackServices, key: str, user: str, channel: str | None, message: b.Message
) -> None:
    try:
        services.reply(
            key, services.api.call("conversations.open", users=user)["channel"]["id"], None, message
        )
    except Declined:  # Someone from another organisation takes no direct messages.
        if channel:
            services.api.whisper(channel, None, user, message)


def _request(services: SlackServices, event: Event) -> _Request | None:
    match event:
        case ShipRequest():
            what, words = "start your /ship", event.words
        case QuestionAsked():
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
    channel = services.run(event.run).channel if isinstance(event, Replan) else event.channel
    return _Request(event.by, channel, what, words)


def _cause(error: Exception) -> str:
    named = str(error) if isinstance(error, Failure | Refused) else None
    if is_passing(error):
        return f"{named or 'Slack or my database kept failing.'} I kept it for over a day."
    return named or "Something went wrong on my side, and the bot's log has the details."
