"""The Web API. A method is a function of the team and its arguments, with a line in this table."""

from collections.abc import Callable
from dataclasses import dataclass

from bot.local.errors import SlackError
from bot.local.installation import APP_TOKEN, BOT_TOKEN
from bot.local.methods import chat, conversations, directory, files, views
from bot.local.models import Json
from bot.local.team import Team


@dataclass(frozen=True)
class Method:
    run: Callable[[Team, Json], Json]
    scope: str | None = None
    needs: tuple[str, ...] = ()
    token: str | None = BOT_TOKEN
    """The token that it takes, or None if it needs none."""


METHODS = {
    "apps.connections.open": Method(directory.open_connection, token=APP_TOKEN),
    "auth.test": Method(directory.identity),
    "blocks.validate": Method(views.validate_blocks, token=None),
    "bots.info": Method(directory.bot, "users:read", ("bot",)),
    "canvases.getContent": Method(files.canvas_content, "canvases:read", ("canvas_id",)),
    "chat.delete": Method(chat.delete, "chat:write", ("channel", "ts")),
    "chat.getPermalink": Method(chat.permalink, None, ("channel", "message_ts")),
    "chat.postEphemeral": Method(chat.post_ephemeral, "chat:write", ("channel", "user")),
    "chat.postMessage": Method(chat.post, "chat:write", ("channel",)),
    "chat.update": Method(chat.update, "chat:write", ("channel", "ts")),
    "conversations.open": Method(conversations.open_dm, "im:write", ("users",)),
    # The scope that these need depends on the kind of channel.
    "conversations.history": Method(conversations.history, None, ("channel",)),
    "conversations.info": Method(conversations.info, None, ("channel",)),
    "conversations.list": Method(conversations.visible),
    "conversations.members": Method(conversations.members, None, ("channel",)),
    "conversations.replies": Method(conversations.replies, None, ("channel", "ts")),
    "users.conversations": Method(conversations.of_user),
    "files.completeUploadExternal": Method(files.complete, "files:write", ("files", "channel_id")),
    "files.delete": Method(files.delete, "files:write", ("file",)),
    "files.getUploadURLExternal": Method(files.upload_address, "files:write", ("filename", "length")),
    "files.info": Method(files.info, "files:read", ("file",)),
    "users.info": Method(directory.user, "users:read", ("user",)),
    "users.list": Method(directory.users, "users:read"),
    "views.open": Method(views.open_modal, None, ("trigger_id", "view")),
    "views.publish": Method(views.publish, None, ("user_id", "view")),
    "views.push": Method(views.push, None, ("trigger_id", "view")),
    "views.update": Method(views.update, None, ("view_id", "view")),
}


def call(team: Team, name: str, token: str | None, arguments: Json) -> Json:
    if not (method := METHODS.get(name)):
        raise SlackError("unknown_method")
    if method.token and not token:
        raise SlackError("not_authed")
    if method.token and token != method.token:
        raise SlackError("not_allowed_token_type" if token in (BOT_TOKEN, APP_TOKEN) else "invalid_auth")
    if method.token == BOT_TOKEN and team.token_revoked:
        raise SlackError("token_revoked")
    if method.scope and method.scope not in team.scopes:
        raise SlackError("missing_scope")
    if missing := [field for field in method.needs if not arguments.get(field)]:
        raise SlackError(
            "invalid_arguments", *(f"[ERROR] missing required field: {field}" for field in missing)
        )
    with team.lock:
        return method.run(team, arguments)
