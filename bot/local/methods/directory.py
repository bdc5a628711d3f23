"""The methods that look things up: the bot itself, its socket and users."""

from bot.local import payloads
from bot.local.errors import SlackError
from bot.local.installation import APP_ID, APP_TOKEN, BOT_ID, BOT_USER, TEAM_ID, TEAM_NAME
from bot.local.methods.arguments import page
from bot.local.models import Json
from bot.local.team import Team


def identity(team: Team, _: Json) -> Json:
    me = {"user": team.users[BOT_USER].handle, "user_id": BOT_USER, "bot_id": BOT_ID}
    return me | {"url": team.url, "team": TEAM_NAME, "team_id": TEAM_ID, "is_enterprise_install": False}


def bot(_: Team, arguments: Json) -> Json:
    if arguments["bot"] != BOT_ID:
        raise SlackError("bot_not_found")
    return {"bot": {"id": BOT_ID, "deleted": False, "user_id": BOT_USER, "app_id": APP_ID}}


def open_connection(team: Team, _: Json) -> Json:
    return {"url": f"ws{team.url.removeprefix('http')}link?ticket={APP_TOKEN}"}


def user(team: Team, arguments: Json) -> Json:
    if person := team.users.get(str(arguments["user"])):
        return {"user": payloads.user(person)}
    raise SlackError("user_not_found")


def users(team: Team, arguments: Json) -> Json:
    some, paging = page([person for person in team.users if not person.outsider], arguments)
    return {"members": [payloads.user(person) for person in some]} | paging
