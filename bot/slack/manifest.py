"""The Slack app: all that the bot asks for, and why."""

from collections.abc import Collection
from typing import Any

from bot.features.bugs import slack as reporting
from bot.features.meetings import discussions
from bot.features.ship import slack as shipping
from bot.slack import commands, events

EVENTS_PATH = "/slack/events"

SCOPES = {
    "app_mentions:read": "answer when it is mentioned",
    "channels:history": "see uploads in public channels, and find its own posts",
    "channels:read": "know who is in a public channel",
    "chat:write": "post and update cards",
    "commands": "offer its commands and shortcuts",
    "files:read": "download transcripts",
    "files:write": "attach a whole plan to its thread",
    "groups:history": "see uploads in private channels, and find its own posts",
    "groups:read": "know who is in a private channel",
    "im:history": "find its own direct messages",
    "im:write": "ask for stand-ups by direct message",
    "users:read": "tell members from guests, match owners by name, and know time zones",
}
COMMANDS = {
    commands.COMMAND: (
        "Meetings, their cards and their agents",
        "help | status | why | ask | digest | schedule | review | prompts | run | forget | ship | standup",
    ),
    "/standup": ("This channel's stand-up", "join | leave | skip | away | back | status | settings"),
    shipping.COMMAND: (
        "Plan, write, review and test a change",
        "TASK-1234 | owner/repo#12 | REQ-007 | a sentence",
    ),
}
SHORT_COMMANDS = [name for name in COMMANDS if name != commands.COMMAND]
SHORTCUTS = {
    events.SHORTCUT: ("Read as a transcript", "Draft minutes and cards from this file"),
    discussions.SHORTCUT: ("Log a decision", "Turn this thread into a decision card"),
    reporting.SHORTCUT: ("Report a bug", "Draft a bug from this message and its thread"),
    "attach_results": ("Attach as results", "Check this CSV or JSON file against the open decisions"),
}
EVENTS = (
    "app_home_opened",
    "app_mention",
    "file_deleted",
    "member_joined_channel",
    "member_left_channel",
    "message.channels",
    "message.groups",
    "user_change",
)


def manifest(url: str | None = None, without: Collection[str] = ()) -> dict[str, Any]:
    """For Socket Mode, or for HTTP at this public address.

    Slack gives a command to the app that was installed last, so `without` names those to leave to others.
    """
    left_out = {f"/{name.removeprefix('/')}" for name in without}
    if unknown := sorted(left_out.difference(SHORT_COMMANDS)):
        raise ValueError(f"Only {' and '.join(SHORT_COMMANDS)} can be left out, and not {unknown[0]}.")
    endpoint = url and url.rstrip("/").removesuffix(EVENTS_PATH) + EVENTS_PATH
    request = {"request_url": endpoint} if endpoint else {}
    slash_commands = [
        {"command": name, "description": description, "usage_hint": usage, "should_escape": False}
        | ({"url": endpoint} if endpoint else {})
        for name, (description, usage) in COMMANDS.items()
        if name not in left_out
    ]
    shortcuts = [
        {"name": name, "type": "message", "callback_id": callback, "description": description}
        for callback, (name, description) in SHORTCUTS.items()
    ]
    return {
        "display_information": {"name": "Countersign", "description": "Agents draft, people countersign."},
        "features": {
            "app_home": {
                "home_tab_enabled": True,
                "messages_tab_enabled": True,
                "messages_tab_read_only_enabled": True,
            },
            "bot_user": {"display_name": "Countersign", "always_online": False},
            "shortcuts": shortcuts,
            "slash_commands": slash_commands,
        },
        "oauth_config": {"scopes": {"bot": list(SCOPES)}},
        "settings": {
            "event_subscriptions": {"bot_events": list(EVENTS), **request},
            "interactivity": {"is_enabled": True, **request},
            "socket_mode_enabled": not endpoint,
            "token_rotation_enabled": False,
        },
    }
