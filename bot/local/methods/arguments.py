"""Reads and checks the arguments that many methods take."""

from collections.abc import Sequence
from typing import TypeVar

from bot.local.errors import SlackError
from bot.local.installation import BOT_USER
from bot.local.models import Channel, Json
from bot.local.team import Team

T = TypeVar("T")

LARGEST_PAGE = 200
"""Slack may send fewer than the limit that was asked for."""


def flag(arguments: Json, name: str) -> bool:
    return arguments.get(name) in (True, "1", "true")


def visible_channel(team: Team, arguments: Json) -> Channel:
    channel = team.channels.get(str(arguments["channel"]))
    if not (channel and team.sees(BOT_USER, channel)):
        raise SlackError("channel_not_found")
    return channel


def joined_channel(team: Team, arguments: Json) -> Channel:
    channel = visible_channel(team, arguments)
    if BOT_USER not in channel.members:
        raise SlackError("not_in_channel")
    return channel


def writable(channel: Channel) -> Channel:
    if channel.archived:
        raise SlackError("is_archived")
    return channel


def reachable(team: Team, user: str) -> str:
    """Return the user's id, or raise Slack's error if the bot may not write to them directly."""
    if not (person := team.users.get(user)):
        raise SlackError("user_not_found")
    if person.deactivated:
        raise SlackError("user_disabled")
    if person.bot:
        raise SlackError("cannot_dm_bot")
    if person.outsider:
        raise SlackError("user_not_visible")
    return user


def thread_root(team: Team, channel: Channel, arguments: Json) -> str | None:
    if not arguments.get("thread_ts"):
        return None
    if parent := team.post_in(channel.id, str(arguments["thread_ts"])):
        return parent.thread or parent.id
    raise SlackError("thread_not_found")


def page(items: Sequence[T], arguments: Json) -> tuple[Sequence[T], Json]:
    """Return one page of the items, and the fields that say where the next begins."""
    cursor, limit = str(arguments.get("cursor") or "at0").removeprefix("at"), str(arguments.get("limit") or 0)
    if not cursor.isdecimal():
        raise SlackError("invalid_cursor")
    if not limit.isdecimal() or int(limit) > 1000:
        raise SlackError("invalid_limit")
    end = int(cursor) + min(int(limit) or 100, LARGEST_PAGE)
    more = end < len(items)
    paging = {"has_more": more, "response_metadata": {"next_cursor": f"at{end}" if more else ""}}
    return items[int(cursor) : end], paging
