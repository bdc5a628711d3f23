"""The views.* methods, and blocks.validate."""

from bot.local import blockkit, payloads, responses, validation
from bot.local.errors import SlackError
from bot.local.models import Json, Pane
from bot.local.team import Team

MAX_PAYLOAD = 100_000


def open_modal(team: Team, arguments: Json) -> Json:
    view = validation.view(arguments["view"], "modal")
    trigger = responses.use_trigger(team, str(arguments["trigger_id"]))
    return {"view": payloads.view(team.show(trigger.user, view))}


def push(team: Team, arguments: Json) -> Json:
    """Put a view on top of a modal. That takes a trigger id from inside the modal."""
    view = validation.view(arguments["view"], "modal")
    trigger = responses.use_trigger(team, str(arguments["trigger_id"]))
    if not team.panes.get(trigger.modal):
        raise SlackError("not_found")
    return {"view": payloads.view(team.push(trigger.user, view))}


def update(team: Team, arguments: Json) -> Json:
    if not (old := team.panes.get(str(arguments["view_id"]))):
        raise SlackError("not_found")
    return _replace(team, old.user, old, validation.view(arguments["view"], old.view["type"]), arguments)


def publish(team: Team, arguments: Json) -> Json:
    if not (user := team.users.get(str(arguments["user_id"]))):
        raise SlackError("invalid_arguments", "[ERROR] no such user [json-pointer:/user_id]")
    view = validation.view(arguments["view"], "home")
    return _replace(team, user.id, team.pane(user.id, "home"), view, arguments)


def _replace(team: Team, user: str, old: Pane | None, view: Json, arguments: Json) -> Json:
    if old and arguments.get("hash") not in (None, old.hash):
        raise SlackError("hash_conflict")
    return {"view": payloads.view(team.redraw(old, view) if old else team.show(user, view))}


def validate_blocks(_: Team, arguments: Json) -> Json:
    """Check the shape alone. What passes may still be too long to post."""
    given = [kind for kind in ("blocks", "message", "view") if arguments.get(kind)]
    if len(given) != 1 or len(str(arguments[given[0]])) > MAX_PAYLOAD:
        raise SlackError("invalid_arguments")
    (kind,) = given
    match kind, validation.decoded(arguments[kind], "invalid_arguments"):
        case "blocks", list(blocks):
            found = validation.faults(blockkit.Message, {"blocks": blocks})
            faults = [(pointer.removeprefix("/blocks"), message) for pointer, message in found]
        case "message", dict(whole):
            faults = validation.faults(blockkit.Message, {"blocks": whole.get("blocks", [])})
        case "view", dict(view):
            faults = validation.faults(validation.LAYOUTS.get(str(view.get("type")), blockkit.Modal), view)
        case _:
            raise SlackError("invalid_arguments")
    if faults:
        errors = [{"code": "failed_constraint", "message": why, "pointer": where} for where, why in faults]
        raise SlackError(f"invalid_{kind}", errors=errors)
    return {}
