"""Listeners for events and the message shortcut. Each stores what it must before Slack gets its answer."""

import re

from slack_bolt import Ack, App, BoltContext

from bot.engine.run import Refused
from bot.events.inbox import DecisionRequest, Departure, Invitation, LostCards
from bot.events.requests import Deletion, ThreadReply, deletion_key, thread_reply_key
from bot.features.ask import slack
from bot.features.meetings import discussions, uploads
from bot.slack.answering import replying
from bot.slack.api import Payload
from bot.slack.home import view as home
from bot.slack.message_words import controls_of
from bot.slack.services import SlackServices
from bot.store import cursors, runs

SHORTCUT = "read_transcript"
SPOKEN = (None, "thread_broadcast", "file_share", "me_message")


def listen(app: App, services: SlackServices) -> None:
    @app.event("message")
    def message(event: Payload, context: BoltContext) -> None:
        if event.get("subtype") in ("channel_convert_to_private", "channel_convert_to_public"):
            services.members.privacy_changed(event["channel"])
        if event.get("user") == context.bot_user_id:
            return
        # The file_shared event that comes with it has neither the thread nor the comment.
        uploads.store(services, event["channel"], event)
        if (reply := _reply(services, event)) and not slack.is_question(services, event, context.bot_user_id):
            services.inbox.store(thread_reply_key(reply.channel, event["ts"]), reply)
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
            invited(services, event["channel"], float(event.get("event_ts") or body["event_time"]))
        if event["type"] == "member_left_channel":
            services.inbox.store(f"left {body['event_id']}", Departure(user=event["user"]))

    @app.event("user_change")
    def user_change(event: Payload) -> None:
        services.members.user_changed(event["user"]["id"])

    @app.event("app_home_opened")
    def home_opened(event: Payload) -> None:
        if event.get("tab") == "home":
            home.show(services, event["user"])

    @app.event(re.compile(""))
    def any_other() -> None:
        """Slack sends an unacknowledged event again, and in the end stops sending any."""

    @app.message_shortcut(SHORTCUT)
    def shortcut(ack: Ack, body: Payload, context: BoltContext) -> None:
        channel, user = body["channel"]["id"], body["user"]["id"]
        with replying(services.api, body) as tell:
            services.require_presence(channel)
            if body["message"].get("files") and body["message"].get("user") == context.bot_user_id:
                raise Refused("I wrote that file, so it is not a transcript.")
            shared = list(uploads.shared_in(channel, body["message"]))
            for upload in shared:
                key = f"asked {body['trigger_id']} {upload.file}"
                services.inbox.store(key, upload.model_copy(update={"asked_by": user}))
            if not shared:
                tell("That message has no file. To try pasted text, use /countersign run.")
        ack()

    @app.message_shortcut(discussions.SHORTCUT)
    def log_decision(ack: Ack, body: Payload) -> None:
        channel, user, message = body["channel"]["id"], body["user"]["id"], body["message"]
        with replying(services.api, body):
            services.require_presence(channel)
            services.members.require_approver(user, channel)
            thread = message.get("thread_ts") or message["ts"]
            asked = DecisionRequest(channel=channel, thread=thread, ts=message["ts"], by=user)
            services.inbox.store(f"decision {body['trigger_id']}", asked)
        ack()


def invited(services: SlackServices, channel: str, at: float) -> None:
    """The bot has been added to a channel, perhaps not for the first time."""
    services.message_sync.try_again()
    services.inbox.store(f"invited {channel}", Invitation(channel=channel))
    cursors.note_joined(services.engine.database, channel, at)


def is_spoken(message: Payload) -> bool:
    """Whether a person wrote it, and not Slack or an app."""
    return message.get("subtype") in SPOKEN and "user" in message and not message.get("bot_id")


def _reply(services: SlackServices, message: Payload) -> ThreadReply | None:
    """Words under one of the bot's own threads. No other conversation is stored."""
    if not (is_spoken(message) and message.get("thread_ts") and message.get("text", "").strip()):
        return None
    channel, thread = message["channel"], message["thread_ts"]
    with services.engine.database.read() as session:
        run = runs.headed_by(session, channel, thread)
    if run is None or run.occasion:
        return None
    return ThreadReply(
        run=run.id,
        channel=channel,
        thread=thread,
        by=message["user"],
        text=message["text"],
        has_files=bool(message.get("files")),
    )


def _has_open_cards(message: Payload) -> bool:
    return any(control.get("action_id") == "approve" for control in controls_of(message))
