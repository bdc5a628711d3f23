"""The chat.* methods."""

from bot.local import changes, payloads, validation
from bot.local.errors import SlackError
from bot.local.installation import BOT_USER
from bot.local.methods.arguments import (
    flag,
    joined_channel,
    reachable,
    thread_root,
    visible_channel,
    writable,
)
from bot.local.models import BROADCAST, Channel, Json, Post
from bot.local.team import Team


def post(team: Team, arguments: Json) -> Json:
    channel = writable(_destination(team, arguments))
    content = validation.content(arguments) | {"thread": thread_root(team, channel, arguments)}
    metadata, warning = _metadata(arguments)
    subtype = BROADCAST if content["thread"] and flag(arguments, "reply_broadcast") else None
    new = changes.post(team, channel.id, BOT_USER, metadata=metadata, subtype=subtype, **content)
    return {"channel": channel.id, "ts": new.id, "message": payloads.message(team, new)} | warning


def post_ephemeral(team: Team, arguments: Json) -> Json:
    channel = writable(joined_channel(team, arguments))
    if arguments["user"] not in channel.members:
        raise SlackError("user_not_in_channel")
    content = validation.content(arguments) | {"thread": thread_root(team, channel, arguments)}
    return {"message_ts": changes.post(team, channel.id, BOT_USER, only_for=arguments["user"], **content).id}


def update(team: Team, arguments: Json) -> Json:
    old = _own(team, arguments, "cant_update_message")
    if team.channels[old.channel].archived:
        raise SlackError("is_inactive")
    metadata, warning = _metadata(arguments)
    content = (
        _broadcast(old, arguments) if flag(arguments, "reply_broadcast") else validation.content(arguments)
    )
    new = changes.edit_message(team, old, metadata=metadata or old.metadata, **content)
    return {
        "channel": new.channel,
        "ts": new.id,
        "text": new.text,
        "message": payloads.message(team, new),
    } | warning


def delete(team: Team, arguments: Json) -> Json:
    old = _own(team, arguments, "cant_delete_message")
    changes.delete_message(team, old)
    return {"channel": old.channel, "ts": old.id}


def permalink(team: Team, arguments: Json) -> Json:
    target = _existing(team, arguments, "message_ts")
    address = f"{team.url}archives/{target.channel}/p{target.id.replace('.', '')}"
    query = f"?thread_ts={target.thread}&cid={target.channel}" if target.thread else ""
    return {"channel": target.channel, "permalink": address + query}


def _broadcast(old: Post, arguments: Json) -> Json:
    """Return the change that shows an existing reply in its channel too."""
    if any(arguments.get(part) for part in ("text", "blocks", "attachments")):
        raise SlackError("no_dual_broadcast_content_update")
    if not old.thread or old.subtype:
        raise SlackError("cant_broadcast_message")
    return {"subtype": BROADCAST}


def _destination(team: Team, arguments: Json) -> Channel:
    """Return the channel to post in. A user's id stands for their direct messages."""
    if person := team.users.get(str(arguments["channel"])):
        return team.dm(reachable(team, person.id))
    channel = joined_channel(team, arguments)
    if channel.direct:
        reachable(team, channel.members[0])
    return channel


def _existing(team: Team, arguments: Json, field: str) -> Post:
    if found := team.post_in(visible_channel(team, arguments).id, str(arguments[field])):
        return found
    raise SlackError("message_not_found")


def _own(team: Team, arguments: Json, otherwise: str) -> Post:
    found = _existing(team, arguments, "ts")
    if found.subtype == "tombstone":
        raise SlackError("message_not_found")
    if found.user != BOT_USER:
        raise SlackError(otherwise)
    return found


def _metadata(arguments: Json) -> tuple[Json | None, Json]:
    """Return a message's metadata and any warning. Slack drops metadata of the wrong shape."""
    match validation.decoded(arguments.get("metadata"), "invalid_metadata_format"):
        case None:
            return None, {}
        case {"event_type": str(kind), "event_payload": dict(payload)} if kind and "." not in kind:
            return {"event_type": kind, "event_payload": payload}, {}
    return None, {"warning": "invalid_metadata_schema"}
