"""The chat.* methods."""

from bot.local import admission, happenings, wire
from bot.local.installation import BOT_USER
from bot.local.methods.arguments import joined_channel, reachable, thread_root, visible_channel, writable
from bot.local.refusals import Refusal
from bot.local.team import Team
from bot.local.things import Channel, Json, Post


def post(team: Team, arguments: Json) -> Json:
    channel = writable(_destination(team, arguments))
    content = admission.content(arguments) | {"thread": thread_root(team, channel, arguments)}
    metadata, warning = _metadata(arguments)
    new = happenings.post(team, channel.id, BOT_USER, metadata=metadata, **content)
    return {"channel": channel.id, "ts": new.id, "message": wire.message(team, new)} | warning


def post_ephemeral(team: Team, arguments: Json) -> Json:
    channel = writable(joined_channel(team, arguments))
    if arguments["user"] not in channel.members:
        raise Refusal("user_not_in_channel")
    content = admission.content(arguments) | {"thread": thread_root(team, channel, arguments)}
    return {
        "message_ts": happenings.post(team, channel.id, BOT_USER, only_for=arguments["user"], **content).id
    }


def update(team: Team, arguments: Json) -> Json:
    old = _own(team, arguments, "cant_update_message")
    if team.channels[old.channel].archived:
        raise Refusal("is_inactive")
    metadata, warning = _metadata(arguments)
    new = happenings.revise(team, old, metadata=metadata or old.metadata, **admission.content(arguments))
    return {
        "channel": new.channel,
        "ts": new.id,
        "text": new.text,
        "message": wire.message(team, new),
    } | warning


def delete(team: Team, arguments: Json) -> Json:
    old = _own(team, arguments, "cant_delete_message")
    happenings.remove(team, old)
    return {"channel": old.channel, "ts": old.id}


def permalink(team: Team, arguments: Json) -> Json:
    target = _existing(team, arguments, "message_ts")
    address = f"{team.url}archives/{target.channel}/p{target.id.replace('.', '')}"
    query = f"?thread_ts={target.thread}&cid={target.channel}" if target.thread else ""
    return {"channel": target.channel, "permalink": address + query}


def _destination(team: Team, arguments: Json) -> Channel:
    """A user's id stands for their direct messages."""
    if person := team.users.get(str(arguments["channel"])):
        return team.dm(reachable(team, person.id))
    channel = joined_channel(team, arguments)
    if channel.direct:
        reachable(team, channel.members[0])
    return channel


def _existing(team: Team, arguments: Json, field: str) -> Post:
    if found := team.post_in(visible_channel(team, arguments).id, str(arguments[field])):
        return found
    raise Refusal("message_not_found")


def _own(team: Team, arguments: Json, otherwise: str) -> Post:
    found = _existing(team, arguments, "ts")
    if found.subtype == "tombstone":
        raise Refusal("message_not_found")
    if found.user != BOT_USER:
        raise Refusal(otherwise)
    return found


def _metadata(arguments: Json) -> tuple[Json | None, Json]:
    """Metadata of the wrong shape is dropped, with only a warning."""
    match admission.decoded(arguments.get("metadata"), "invalid_metadata_format"):
        case None:
            return None, {}
        case {"event_type": str(kind), "event_payload": dict(payload)} if kind and "." not in kind:
            return {"event_type": kind, "event_payload": payload}, {}
    return None, {"warning": "invalid_metadata_schema"}
