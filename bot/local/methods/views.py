"""The views.* methods."""

from bot.local import admission, replies, wire
from bot.local.refusals import Refusal
from bot.local.team import Team
from bot.local.things import Json, Pane


def open_modal(team: Team, arguments: Json) -> Json:
    view = admission.view(arguments["view"], "modal")
    return {"view": wire.view(team.show(replies.exchange(team, str(arguments["trigger_id"])), view))}


def update(team: Team, arguments: Json) -> Json:
    if not (old := team.panes.get(str(arguments["view_id"]))):
        raise Refusal("not_found")
    return _replace(team, old.user, old, admission.view(arguments["view"], old.view["type"]), arguments)


def publish(team: Team, arguments: Json) -> Json:
    if not (user := team.users.get(str(arguments["user_id"]))):
        raise Refusal("invalid_arguments", "[ERROR] no such user [json-pointer:/user_id]")
    view = admission.view(arguments["view"], "home")
    return _replace(team, user.id, team.pane(user.id, "home"), view, arguments)


def _replace(team: Team, user: str, old: Pane | None, view: Json, arguments: Json) -> Json:
    if old and arguments.get("hash") not in (None, old.hash):
        raise Refusal("hash_conflict")
    return {"view": wire.view(team.show(user, view, old.id if old else None))}
