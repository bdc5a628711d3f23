"""The methods that read channels and open direct messages."""

from collections.abc import Iterable, Sequence

from bot.local import payloads
from bot.local.errors import SlackError
from bot.local.installation import BOT_USER
from bot.local.methods.arguments import flag, joined_channel, page, reachable, visible_channel
from bot.local.models import Channel, Json, Post, dm_id
from bot.local.team import Team

SCOPE_FAMILIES = {"public_channel": "channels", "private_channel": "groups", "im": "im"}


def open_dm(team: Team, arguments: Json) -> Json:
    user, *others = str(arguments["users"]).split(",")
    if others:  # A group takes mpim:write.
        raise SlackError("missing_scope")
    again = {"no_op": True, "already_open": True} if team.channels.get(dm_id(reachable(team, user))) else {}
    dm = team.dm(user)
    return again | {"channel": payloads.channel(dm) if flag(arguments, "return_im") else {"id": dm.id}}


def info(team: Team, arguments: Json) -> Json:
    return {"channel": payloads.channel(_permitted(team, visible_channel(team, arguments), "read"))}


def members(team: Team, arguments: Json) -> Json:
    some, paging = page(_permitted(team, visible_channel(team, arguments), "read").members, arguments)
    return {"members": some} | paging


def history(team: Team, arguments: Json) -> Json:
    channel = _permitted(team, joined_channel(team, arguments), "history")
    notices = (one for one in team.notices if one.channel == channel.id)
    posts = [*team.history(channel.id), *team.broadcasts(channel.id), *notices]
    return _listed(team, _between(sorted(posts, key=lambda post: post.id), arguments)[::-1], arguments)


def replies(team: Team, arguments: Json) -> Json:
    channel = _permitted(team, joined_channel(team, arguments), "history")
    if not (parent := team.post_in(channel.id, str(arguments["ts"]))):
        raise SlackError("thread_not_found")
    listed = _listed(team, [parent, *_between(team.history(channel.id, parent.id), arguments)], arguments)
    if arguments.get("cursor"):  # Slack begins every page with the thread's first message.
        listed["messages"].insert(0, payloads.message(team, parent, flag(arguments, "include_all_metadata")))
    return listed


def visible(team: Team, arguments: Json) -> Json:
    return _channels(team, team.channels, arguments)


def of_user(team: Team, arguments: Json) -> Json:
    user = str(arguments.get("user") or BOT_USER)
    if not team.users.get(user):
        raise SlackError("user_not_found")
    return _channels(team, (channel for channel in team.channels if user in channel.members), arguments)


def _channels(team: Team, channels: Iterable[Channel], arguments: Json) -> Json:
    kinds = str(arguments.get("types") or "public_channel")
    wanted = [
        _permitted(team, channel, "read")
        for channel in channels
        if team.sees(BOT_USER, channel)
        and not (channel.archived and flag(arguments, "exclude_archived"))
        and _kind(channel) in map(str.strip, kinds.split(","))
    ]
    some, paging = page(wanted, arguments)
    return {"channels": [payloads.channel(channel) for channel in some]} | paging


def _kind(channel: Channel) -> str:
    return "im" if channel.direct else "private_channel" if channel.private else "public_channel"


def _permitted(team: Team, channel: Channel, access: str) -> Channel:
    if f"{SCOPE_FAMILIES[_kind(channel)]}:{access}" not in team.scopes:
        raise SlackError("missing_scope")
    return channel


def _between(posts: Sequence[Post], arguments: Json) -> list[Post]:
    oldest, latest = _timestamp(arguments, "oldest", "0"), _timestamp(arguments, "latest", "inf")
    ends = (oldest, latest) if flag(arguments, "inclusive") else ()
    return [post for post in posts if oldest < float(post.id) < latest or float(post.id) in ends]


def _timestamp(arguments: Json, name: str, default: str) -> float:
    try:
        return float(str(arguments.get(name) or default))
    except ValueError:
        raise SlackError(f"invalid_ts_{name}") from None


def _listed(team: Team, posts: Sequence[Post], arguments: Json) -> Json:
    some, paging = page(posts, arguments)
    return {
        "messages": [payloads.message(team, p, flag(arguments, "include_all_metadata")) for p in some]
    } | paging
