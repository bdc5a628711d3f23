"""The files.* and canvases.* methods.

An upload takes three requests: for an address, with the bytes, and to share them.
"""

import threading
from dataclasses import replace

from bot.local import changes, payloads, validation
from bot.local.errors import SlackError
from bot.local.installation import BOT_USER
from bot.local.methods.arguments import joined_channel, thread_root, writable
from bot.local.models import File, Json, new_id
from bot.local.team import PendingUpload, Team


def info(team: Team, arguments: Json) -> Json:
    return {"file": payloads.file(team, readable(team, str(arguments["file"])))}


def readable(team: Team, file_id: str) -> File:
    found = team.files.get(file_id)
    if not found or (found.user != BOT_USER and BOT_USER not in team.channels[found.channel].members):
        raise SlackError("file_not_found")
    if found.deleted:
        raise SlackError("file_deleted")
    return found


def canvas_content(team: Team, arguments: Json) -> Json:
    found = team.files.get(str(arguments["canvas_id"]))
    if not found or found.deleted or not found.is_canvas:
        raise SlackError("canvas_not_found")
    if BOT_USER not in team.channels[found.channel].members:
        raise SlackError("access_denied")
    return {"content": team.storage.read(changes.CONTENTS, found.id).decode(errors="replace")}


def upload_address(team: Team, arguments: Json) -> Json:
    length = str(arguments["length"])
    if not (length.isdecimal() and int(length)):
        raise SlackError("invalid_arguments", "[ERROR] must be a number above 0 [json-pointer:/length]")
    file_id = new_id("F")
    team.uploads[file_id] = PendingUpload(str(arguments["filename"]), int(length))
    return {"file_id": file_id, "upload_url": f"{team.url}upload/{file_id}"}


def receive(team: Team, file_id: str, data: bytes) -> None:
    if not (upload := team.uploads.get(file_id)):
        raise SlackError("file_not_found")
    if len(data) != upload.length:
        raise SlackError(
            "wrong_length", f"[ERROR] {upload.length} bytes were announced, and {len(data)} sent"
        )
    team.uploads[file_id] = replace(upload, data=data)


def complete(team: Team, arguments: Json) -> Json:
    match validation.decoded(arguments["files"], "invalid_arguments"):
        case [{"id": str(file_id)}]:
            upload = team.uploads.get(file_id)
        case _:
            raise SlackError("invalid_arguments", "[ERROR] must hold one file's id [json-pointer:/files]")
    if not (upload and upload.data):
        raise SlackError("file_not_found")
    channel = writable(joined_channel(team, {"channel": arguments["channel_id"]}))
    content = _caption(arguments) | {"thread": thread_root(team, channel, arguments)}
    del team.uploads[file_id]
    file = changes.store_file(team, file_id, channel.id, BOT_USER, upload.name, upload.data)
    sharing = threading.Timer(team.share_seconds, changes.share_file, (team, file), content)
    sharing.daemon = True
    sharing.start()
    return {"files": [{"id": file.id, "title": file.name}]}


def delete(team: Team, arguments: Json) -> Json:
    file = readable(team, str(arguments["file"]))
    if file.user != BOT_USER:
        raise SlackError("cant_delete_file")
    changes.delete_file(team, file)
    return {}


def _caption(arguments: Json) -> Json:
    """Return the content of a file's message. Slack ignores the blocks if there is a comment."""
    if comment := arguments.get("initial_comment"):
        return validation.content({"text": comment})
    return validation.content({"blocks": arguments["blocks"]}) if arguments.get("blocks") else {}
