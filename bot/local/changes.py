"""Changes messages, files, channels and users, and emits the events that Slack does for each change."""

from typing import Any

from bot.local import payloads
from bot.local.installation import BOT_USER, SYSTEM_USER
from bot.local.models import Channel, File, Json, Notice, Post
from bot.local.team import Team

CONTENTS = "contents"


def post(team: Team, channel: str, user: str, **content: Any) -> Post:
    with team.lock:
        new = team.posts.put(Post(id=team.next_ts(), channel=channel, user=user, **content))
        _emit_message(team, new, payloads.message(team, new))
        if _mentions_bot(team, new):
            where = {"type": "app_mention", "channel": channel, "event_ts": new.id}
            _emit(team, channel, payloads.message(team, new.model_copy(update={"subtype": None})) | where)
    return new


def edit_message(team: Team, old: Post, **changes: Any) -> Post:
    with team.lock:
        before = payloads.message(team, old)
        new = team.posts.put(old, **changes)
        change = {
            "subtype": "message_changed",
            "message": payloads.message(team, new),
            "previous_message": before,
        }
        _emit_message(team, new, change | {"hidden": True, "ts": team.next_ts()})
    return new


def delete_message(team: Team, old: Post) -> None:
    with team.lock:
        if team.history(old.channel, old.id):
            remains: Json = {
                "text": "This message was deleted.",
                "blocks": [],
                "file": None,
                "metadata": None,
            }
            edit_message(team, old, user=SYSTEM_USER, subtype="tombstone", **remains)
            return
        team.posts.drop(old.id)
        change = {
            "subtype": "message_deleted",
            "deleted_ts": old.id,
            "previous_message": payloads.message(team, old),
        }
        _emit_message(team, old, change | {"hidden": True, "ts": team.next_ts()})


def store_file(team: Team, file_id: str, channel: str, user: str, name: str, data: bytes) -> File:
    team.storage.write(CONTENTS, file_id, data)
    return team.files.put(
        File(id=file_id, name=name, size=len(data), user=user, channel=channel, ts=team.next_ts())
    )


def share_file(team: Team, file: File, **content: Any) -> Post:
    with team.lock:
        new = post(team, file.channel, file.user, subtype="file_share", file=file.id, **content)
        shared = {
            "file_id": file.id,
            "file": {"id": file.id},
            "user_id": file.user,
            "channel_id": file.channel,
        }
        _emit(team, file.channel, {"type": "file_shared"} | shared)
    return new


def delete_file(team: Team, file: File) -> None:
    with team.lock:
        team.files.put(file, deleted=True)
        _emit(team, file.channel, {"type": "file_deleted", "file_id": file.id, "channel_ids": [file.channel]})
        team.storage.erase(CONTENTS, file.id)
        for message in team.posts:
            if message.file == file.id:
                edit_message(team, message)


def join(team: Team, channel: str, user: str) -> None:
    with team.lock:
        conversation = team.channels[channel]
        if user not in conversation.members:
            team.channels.put(conversation, members=(*conversation.members, user))
            _emit(team, channel, _membership(team, "member_joined_channel", conversation, user))
            if user == BOT_USER:
                _add_notice(team, channel, user, "channel_join", f"<@{user}> has joined the channel")


def leave(team: Team, channel: str, user: str) -> None:
    with team.lock:
        conversation = team.channels[channel]
        if user in conversation.members:
            team.channels.put(
                conversation, members=tuple(member for member in conversation.members if member != user)
            )
            _emit(team, channel, _membership(team, "member_left_channel", conversation, user))


def archive(team: Team, channel: str, user: str, archived: bool) -> None:
    with team.lock:
        team.channels.put(team.channels[channel], archived=archived)
        verb = "archive" if archived else "unarchive"
        _add_notice(team, channel, user, f"channel_{verb}", f"<@{user}> {verb}d the channel")


def convert(team: Team, channel: str, user: str, private: bool) -> None:
    with team.lock:
        team.channels.put(team.channels[channel], private=private)
        kind = "private" if private else "public"
        _add_notice(team, channel, user, f"channel_convert_to_{kind}", f"made this channel {kind}")


def deactivate(team: Team, user: str) -> None:
    with team.lock:
        gone = team.users.put(team.users[user], deactivated=True)
        team.emit({"type": "user_change", "user": payloads.user(gone)})


def _add_notice(team: Team, channel: str, user: str, subtype: str, text: str) -> None:
    new = team.notices.put(Notice(id=team.next_ts(), channel=channel, user=user, subtype=subtype, text=text))
    _emit_message(team, new, payloads.message(team, new))


def _mentions_bot(team: Team, new: Post) -> bool:
    subscribed = "app_mentions:read" in team.scopes and not team.channels[new.channel].direct
    return subscribed and new.user not in (BOT_USER, SYSTEM_USER) and f"<@{BOT_USER}>" in new.text


def _membership(team: Team, kind: str, conversation: Channel, user: str) -> Json:
    where = {"channel": conversation.id, "channel_type": "G" if conversation.private else "C"}
    return {"type": kind, "user": user, "team": payloads.team_of(team.users[user])} | where


def _emit_message(team: Team, about: Post, body: Json) -> None:
    if not about.only_for:
        conversation = team.channels[about.channel]
        kind = "im" if conversation.direct else "group" if conversation.private else "channel"
        _emit(team, about.channel, body | {"type": "message", "channel": about.channel, "channel_type": kind})


def _emit(team: Team, channel: str, body: Json) -> None:
    if BOT_USER in team.channels[channel].members:
        team.emit(body)
