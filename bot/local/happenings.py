"""Changes to channels, whoever makes them, each with the events that Slack raises for it."""

from typing import Any

from bot.local import wire
from bot.local.installation import BOT_USER, SYSTEM_USER
from bot.local.team import Team
from bot.local.things import Channel, File, Json, Notice, Post

CONTENTS = "contents"


def post(team: Team, channel: str, user: str, **content: Any) -> Post:
    with team.lock:
        new = team.posts.put(Post(id=team.next_ts(), channel=channel, user=user, **content))
        _announce_message(team, new, wire.message(team, new))
        if _mentions_bot(team, new):
            where = {"type": "app_mention", "channel": channel, "event_ts": new.id}
            _announce(team, channel, wire.message(team, new.model_copy(update={"subtype": None})) | where)
    return new


def revise(team: Team, old: Post, **changes: Any) -> Post:
    with team.lock:
        before = wire.message(team, old)
        new = team.posts.put(old, **changes)
        change = {
            "subtype": "message_changed",
            "message": wire.message(team, new),
            "previous_message": before,
        }
        _announce_message(team, new, change | {"hidden": True, "ts": team.next_ts()})
    return new


def remove(team: Team, old: Post) -> None:
    with team.lock:
        if team.history(old.channel, old.id):
            remains: Json = {
                "text": "This message was deleted.",
                "blocks": [],
                "file": None,
                "metadata": None,
            }
            revise(team, old, user=SYSTEM_USER, subtype="tombstone", **remains)
            return
        team.posts.drop(old.id)
        change = {
            "subtype": "message_deleted",
            "deleted_ts": old.id,
            "previous_message": wire.message(team, old),
        }
        _announce_message(team, old, change | {"hidden": True, "ts": team.next_ts()})


def keep(team: Team, file_id: str, channel: str, user: str, name: str, data: bytes) -> File:
    team.storage.write(CONTENTS, file_id, data)
    return team.files.put(
        File(id=file_id, name=name, size=len(data), user=user, channel=channel, ts=team.next_ts())
    )


def share(team: Team, file: File, **content: Any) -> Post:
    with team.lock:
        new = post(team, file.channel, file.user, subtype="file_share", file=file.id, **content)
        shared = {
            "file_id": file.id,
            "file": {"id": file.id},
            "user_id": file.user,
            "channel_id": file.channel,
        }
        _announce(team, file.channel, {"type": "file_shared"} | shared)
    return new


def erase(team: Team, file: File) -> None:
    with team.lock:
        team.files.put(file, deleted=True)
        _announce(
            team, file.channel, {"type": "file_deleted", "file_id": file.id, "channel_ids": [file.channel]}
        )
        team.storage.erase(CONTENTS, file.id)
        for carrier in team.posts:
            if carrier.file == file.id:
                revise(team, carrier)


def join(team: Team, channel: str, user: str) -> None:
    with team.lock:
        room = team.channels[channel]
        if user not in room.members:
            team.channels.put(room, members=(*room.members, user))
            _announce(team, channel, _membership(team, "member_joined_channel", room, user))
            if user == BOT_USER:
                _note(team, channel, user, "channel_join", f"<@{user}> has joined the channel")


def leave(team: Team, channel: str, user: str) -> None:
    with team.lock:
        room = team.channels[channel]
        if user in room.members:
            team.channels.put(room, members=tuple(member for member in room.members if member != user))
            _announce(team, channel, _membership(team, "member_left_channel", room, user))


def archive(team: Team, channel: str, user: str, archived: bool) -> None:
    with team.lock:
        team.channels.put(team.channels[channel], archived=archived)
        verb = "archive" if archived else "unarchive"
        _note(team, channel, user, f"channel_{verb}", f"<@{user}> {verb}d the channel")


def convert(team: Team, channel: str, user: str, private: bool) -> None:
    with team.lock:
        team.channels.put(team.channels[channel], private=private)
        kind = "private" if private else "public"
        _note(team, channel, user, f"channel_convert_to_{kind}", f"made this channel {kind}")


def deactivate(team: Team, user: str) -> None:
    with team.lock:
        gone = team.users.put(team.users[user], deactivated=True)
        team.announce({"type": "user_change", "user": wire.user(gone)})


def _note(team: Team, channel: str, user: str, subtype: str, text: str) -> None:
    new = team.notices.put(Notice(id=team.next_ts(), channel=channel, user=user, subtype=subtype, text=text))
    _announce_message(team, new, wire.message(team, new))


def _mentions_bot(team: Team, new: Post) -> bool:
    audible = "app_mentions:read" in team.scopes and not team.channels[new.channel].direct
    return audible and new.user not in (BOT_USER, SYSTEM_USER) and f"<@{BOT_USER}>" in new.text


def _membership(team: Team, kind: str, room: Channel, user: str) -> Json:
    where = {"channel": room.id, "channel_type": "G" if room.private else "C"}
    return {"type": kind, "user": user, "team": wire.team_of(team.users[user])} | where


def _announce_message(team: Team, about: Post, body: Json) -> None:
    if not about.only_for:
        room = team.channels[about.channel]
        kind = "im" if room.direct else "group" if room.private else "channel"
        _announce(
            team, about.channel, body | {"type": "message", "channel": about.channel, "channel_type": kind}
        )


def _announce(team: Team, channel: str, body: Json) -> None:
    if BOT_USER in team.channels[channel].members:
        team.announce(body)
