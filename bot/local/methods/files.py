"""The files.* methods. An upload takes three requests: for an address, with the bytes, and to share them."""

import threading
from dataclasses import replace

from bot.local import admission, happenings, wire
from bot.local.installation import BOT_USER
from bot.local.methods.arguments import joined_channel, thread_root, writable
from bot.local.refusals import Refusal
from bot.local.team import Team, Ticket
from bot.local.things import File, Json, new_id


def info(team: Team, arguments: Json) -> Json:
    return {"file": wire.file(team, readable(team, str(arguments["file"])))}


def readable(team: Team, file_id: str) -> File:
    found = team.files.get(file_id)
    if not found or (found.user != BOT_USER and BOT_USER not in team.channels[found.channel].members):
        raise Refusal("file_not_found")
    if found.deleted:
        raise Refusal("file_deleted")
    return found


def upload_address(team: Team, arguments: Json) -> Json:
    length = str(arguments["length"])
    if not (length.isdecimal() and int(length)):
        raise Refusal("invalid_arguments", "[ERROR] must be a number above 0 [json-pointer:/length]")
    file_id = new_id("F")
    team.tickets[file_id] = Ticket(str(arguments["filename"]), int(length))
    return {"file_id": file_id, "upload_url": f"{team.url}upload/{file_id}"}


def receive(team: Team, file_id: str, data: bytes) -> None:
    if not (ticket := team.tickets.get(file_id)):
        raise Refusal("file_not_found")
    if len(data) != ticket.length:
        raise Refusal("wrong_length", f"[ERROR] {ticket.length} bytes were announced, and {len(data)} sent")
    team.tickets[file_id] = replace(ticket, data=data)


def complete(team: Team, arguments: Json) -> Json:
    match admission.decoded(arguments["files"], "invalid_arguments"):
        case [{"id": str(file_id)}]:
            ticket = team.tickets.get(file_id)
        case _:
            raise Refusal("invalid_arguments", "[ERROR] must hold one file's id [json-pointer:/files]")
    if not (ticket and ticket.data):
        raise Refusal("file_not_found")
    channel = writable(joined_channel(team, {"channel": arguments["channel_id"]}))
    content = _caption(arguments) | {"thread": thread_root(team, channel, arguments)}
    del team.tickets[file_id]
    file = happenings.keep(team, file_id, channel.id, BOT_USER, ticket.name, ticket.data)
    sharing = threading.Timer(team.share_seconds, happenings.share, (team, file), content)
    sharing.daemon = True
    sharing.start()
    return {"files": [{"id": file.id, "title": file.name}]}


def delete(team: Team, arguments: Json) -> Json:
    file = readable(team, str(arguments["file"]))
    if file.user != BOT_USER:
        raise Refusal("cant_delete_file")
    happenings.erase(team, file)
    return {}


def _caption(arguments: Json) -> Json:
    """With a comment, the blocks are ignored."""
    if comment := arguments.get("initial_comment"):
        return admission.content({"text": comment})
    return admission.content({"blocks": arguments["blocks"]}) if arguments.get("blocks") else {}
