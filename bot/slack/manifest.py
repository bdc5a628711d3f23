"""The Slack app's manifest, with the reason for each scope that it asks for."""

from collections.abc import Collection, Sequence
from typing import Any

from bot.slack.commands import COMMAND, short_commands
from bot.slack.feature import SlackFeature

EVENTS_PATH = "/slack/events"

SCOPES = {
    "app_mentions:read": "answer when it is mentioned",
    "canvases:read": "read a huddle's notes, and minutes that were typed in a canvas",
    "channels:history": "see uploads in public channels, and find its own posts",
    "channels:read": "know who is in a public channel",
    "chat:write": "post and update cards",
    "commands": "offer its commands and shortcuts",
    "files:read": "download transcripts",
    "files:write": "attach a whole plan to its thread",
    "groups:history": "see uploads in private channels, and find its own posts",
    "groups:read": "know who is in a private channel",
    "im:history": "read what people write to it, and find its own direct messages",
    "im:read": "list its direct messages, to answer what was written while it was down",
    "im:write": "ask for stand-ups by direct message",
    "users:read": "tell members from guests, match owners by name, and know time zones",
}
EVENTS = (
    "app_home_opened",
    "file_deleted",
    "member_joined_channel",
    "member_left_channel",
    "message.channels",
    "message.groups",
    "message.im",
    "user_change",
)


def manifest(
    features: Sequence[SlackFeature], usage_hint: str, url: str | None = None, without: Collection[str] = ()
) -> dict[str, Any]:
    """Return the manifest for Socket Mode, or for HTTP at this public address.

    Slack gives a command to the app that was installed last, so `without` names those to leave to others.
    """
    short = {one.name: (one.description, one.usage_hint) for one in short_commands(features)}
    commands = {COMMAND: ("Meetings, their cards and their agents", usage_hint), **short}
    left_out = {f"/{name.removeprefix('/')}" for name in without}
    if unknown := sorted(left_out.difference(short)):
        raise ValueError(f"Only {' and '.join(short)} can be left out, and not {unknown[0]}.")
    endpoint = url and url.rstrip("/").removesuffix(EVENTS_PATH) + EVENTS_PATH
    request = {"request_url": endpoint} if endpoint else {}
    slash_commands = [
        {"command": name, "description": description, "usage_hint": usage, "should_escape": False}
        | ({"url": endpoint} if endpoint else {})
        for name, (description, usage) in commands.items()
        if name not in left_out
    ]
    shortcuts = [
        {"name": one.name, "type": "message", "callback_id": one.id, "description": one.description}
        for feature in features
        for one in feature.shortcuts
    ]
    # Messages are subscribed to by the kind of channel.
    events = {*EVENTS, *(name for feature in features for name in feature.events)} - {"message"}
    return {
        "display_information": {"name": "Countersign", "description": "Agents draft, people countersign."},
        "features": {
            "app_home": {
                "home_tab_enabled": True,
                "messages_tab_enabled": True,
                "messages_tab_read_only_enabled": False,
            },
            "bot_user": {"display_name": "Countersign", "always_online": False},
            "shortcuts": shortcuts,
            "slash_commands": slash_commands,
        },
        "oauth_config": {"scopes": {"bot": list(SCOPES)}},
        "settings": {
            "event_subscriptions": {"bot_events": sorted(events), **request},
            "interactivity": {"is_enabled": True, **request},
            "socket_mode_enabled": not endpoint,
            "token_rotation_enabled": False,
        },
    }
