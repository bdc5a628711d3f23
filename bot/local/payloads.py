"""Converts the workspace's objects to the JSON that Slack sends."""

import datetime as dt
import mimetypes
from pathlib import PurePath
from urllib.parse import quote
from zoneinfo import ZoneInfo

from bot.local import forms
from bot.local.installation import APP_ID, BOT_ID, BOT_USER, OTHER_TEAM_ID, TEAM_ID
from bot.local.models import Channel, Event, File, Json, Pane, Post, User
from bot.local.team import Team

CANVAS = {"mimetype": "application/vnd.slack-docs", "filetype": "quip", "mode": "quip"}
"""Here a canvas is an upload whose name ends in .canvas."""


def team_of(person: User) -> str:
    return OTHER_TEAM_ID if person.outsider else TEAM_ID


def user(person: User) -> Json:
    known = {
        "id": person.id,
        "team_id": team_of(person),
        "name": person.handle,
        "deleted": person.deactivated,
        "is_bot": person.bot,
        "profile": {"real_name": person.name, "display_name": ""},
    }
    if person.deactivated:
        return known
    offset = dt.datetime.now(ZoneInfo(person.tz)).utcoffset() or dt.timedelta()
    return known | {
        "real_name": person.name,
        "is_restricted": person.guest,
        "is_ultra_restricted": False,
        "tz": person.tz,
        "tz_offset": int(offset.total_seconds()),
    }


def channel(conversation: Channel) -> Json:
    if conversation.direct:
        return {"id": conversation.id, "is_im": True, "is_archived": False, "user": conversation.members[0]}
    return {
        "id": conversation.id,
        "name": conversation.name,
        "is_channel": True,
        "is_im": False,
        "is_archived": conversation.archived,
        "is_private": conversation.private,
        "is_shared": conversation.shared,
        "is_ext_shared": conversation.shared,
        "is_member": BOT_USER in conversation.members,
    }


def file(team: Team, upload: File) -> Json:
    address = f"{team.url}files/{upload.id}/{quote(upload.name, safe='')}"
    return {
        "id": upload.id,
        "name": upload.name,
        "title": upload.name,
        "mimetype": mimetypes.guess_type(upload.name)[0] or "application/octet-stream",
        "filetype": PurePath(upload.name).suffix.lstrip(".").lower(),
        "size": upload.size,
        "user": upload.user,
        "created": int(float(upload.ts)),
        "mode": "hosted",
        "is_external": False,
        "file_access": "visible",
        "url_private": address,
        "url_private_download": address,
    } | (_canvas(upload) if upload.is_canvas else {})


def _canvas(upload: File) -> Json:
    huddle = {"huddle_participant_ids": list(upload.huddle), "huddle_date_start": int(float(upload.ts))}
    return CANVAS | {"is_huddle_canvas": bool(upload.huddle)} | (huddle if upload.huddle else {})


def message(team: Team, post: Post, metadata: bool = True) -> Json:
    replies = [] if post.thread else team.history(post.channel, post.id)
    author = team.users[post.user]
    root = team.posts.get(post.thread) if post.broadcast else None
    sometimes = {
        "subtype": post.subtype,
        "blocks": post.blocks,
        "thread_ts": post.id if replies else post.thread,
        "root": root and message(team, root, metadata),
        "reply_count": len(replies),
        "latest_reply": replies and replies[-1].id,
        "files": post.file and [_attached(team, team.files[post.file])],
        "bot_id": author.bot and (BOT_ID if author.id == BOT_USER else f"B{author.id[1:]}"),
        "app_id": author.id == BOT_USER and APP_ID,
        "metadata": post.metadata
        if metadata
        else post.metadata and {"event_type": post.metadata["event_type"]},
    }
    always = {"type": "message", "ts": post.id, "user": post.user, "text": post.text, "team": team_of(author)}
    return always | {name: value for name, value in sometimes.items() if value}


def _attached(team: Team, upload: File) -> Json:
    if upload.deleted:
        return {"id": upload.id, "mode": "tombstone"}
    if team.channels[upload.channel].shared:
        return {"id": upload.id, "mode": "file_access", "file_access": "check_file_info"}
    return file(team, upload)


def view(pane: Pane, values: Json | None = None) -> Json:
    identity = {
        "id": pane.id,
        "root_view_id": pane.below[0] if pane.below else pane.id,
        "previous_view_id": pane.below[-1] if pane.below else None,
        "hash": pane.hash,
        "state": {"values": forms.picker_values(pane.view["blocks"], pane.picked) | (values or {})},
    }
    owner = {"team_id": TEAM_ID, "app_id": APP_ID, "bot_id": BOT_ID}
    return {"callback_id": "", "private_metadata": ""} | pane.view | identity | owner


def event(raised: Event) -> Json:
    return {
        "type": "event_callback",
        "team_id": TEAM_ID,
        "api_app_id": APP_ID,
        "event_id": raised.id,
        "event_time": raised.time,
        "event": raised.body,
        "authorizations": [
            {"team_id": TEAM_ID, "user_id": BOT_USER, "is_bot": True, "is_enterprise_install": False}
        ],
    }
