"""Listeners for Slack's events. Each stores what it must before Slack gets its answer."""

import re
from typing import Any, Literal

from slack_bolt import App, BoltContext

from bot.events.handlers import Event, Handler
from bot.events.requests import Deletion, deletion_key
from bot.slack import thread_replies
from bot.slack.api import Payload
from bot.slack.help_text import greeting
from bot.slack.home import tab as home
from bot.slack.message_text import controls_of
from bot.slack.services import SlackServices
from bot.store import cursors


class Invitation(Event):
    """The bot was added to a channel."""

    event: Literal["invitation"] = "invitation"
    channel: str


class Departure(Event):
    """Someone has left a channel, and their Home may still show it."""

    event: Literal["departure"] = "departure"
    user: str


class LostCards(Event):
    """Someone deleted a message whose cards were still to be decided."""

    event: Literal["lost cards"] = "lost cards"
    channel: str
    ts: str


def listen(app: App, services: SlackServices) -> None:
    def pass_to_features(event: Payload, context: BoltContext) -> None:
        for feature in services.features:
            if listener := feature.events.get(event["type"]):
                listener(services, event, context.bot_user_id or "")

    @app.event("message")
    def message(event: Payload, context: BoltContext) -> None:
        if event.get("subtype") in ("channel_convert_to_private", "channel_convert_to_public"):
            services.members.privacy_changed(event["channel"])
        if event.get("user") == context.bot_user_id:
            return
        if event.get("thread_ts"):
            thread_replies.confirm_heads(services, event["channel"])
        thread_replies.store(services, event, context.bot_user_id)
        pass_to_features(event, context)
        if event.get("subtype") in ("channel_unarchive", "group_unarchive"):
            services.message_sync.try_again()
        if event.get("subtype") == "message_deleted" and _has_open_cards(event.get("previous_message", {})):
            lost = LostCards(channel=event["channel"], ts=event["deleted_ts"])
            services.inbox.store(f"lost {lost.channel} {lost.ts}", lost)

    @app.event("file_deleted")
    def file_deleted(event: Payload) -> None:
        services.inbox.store(deletion_key(event["file_id"]), Deletion(file=event["file_id"]))

    @app.event(re.compile("member_(joined|left)_channel"))
    def membership(event: Payload, body: Payload, context: BoltContext) -> None:
        services.members.members_changed(event["channel"])
        if event["type"] == "member_joined_channel" and event["user"] == context.bot_user_id:
            on_invited(services, event["channel"], float(event.get("event_ts") or body["event_time"]))
        if event["type"] == "member_left_channel":
            services.inbox.store(f"left {body['event_id']}", Departure(user=event["user"]))

    @app.event("user_change")
    def user_change(event: Payload) -> None:
        services.members.user_changed(event["user"]["id"])

    @app.event("app_home_opened")
    def home_opened(event: Payload) -> None:
        if event.get("tab") == "home":
            home.show(services, event["user"])

    # Every other event is acknowledged too. Slack would send it again, and in the end stop sending any.
    app.event(re.compile(""))(pass_to_features)


def on_invited(services: SlackServices, channel: str, at: float) -> None:
    """Note that the bot has been added to a channel, perhaps not for the first time."""
    services.message_sync.try_again()
    services.inbox.store(f"invited {channel}", Invitation(channel=channel))
    cursors.note_joined(services.engine.database, channel, at)


def _has_open_cards(message: Payload) -> bool:
    return any(control.get("action_id") == "approve" for control in controls_of(message))


def _greet(services: SlackServices, key: str, invitation: Invitation) -> None:
    services.reply(key, invitation.channel, None, greeting(services))


def _redraw_home(services: SlackServices, _: str, departure: Departure) -> None:
    home.after_leaving(services, departure.user)


def _post_again(services: SlackServices, _: str, lost: LostCards) -> None:
    services.message_sync.post_again(lost.channel, lost.ts)


HANDLERS: tuple[Handler[SlackServices, Any], ...] = (
    Handler(Invitation, _greet),
    Handler(Departure, _redraw_home),
    Handler(LostCards, _post_again),
)
