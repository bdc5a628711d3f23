"""The blocks.validate method."""

from bot.local import admission, blockkit
from bot.local.refusals import Refusal
from bot.local.team import Team
from bot.local.things import Json

MAX_PAYLOAD = 100_000


def validate(_: Team, arguments: Json) -> Json:
    """Checks the shape alone. What passes may still be too long to post."""
    given = [kind for kind in ("blocks", "message", "view") if arguments.get(kind)]
    if len(given) != 1 or len(str(arguments[given[0]])) > MAX_PAYLOAD:
        raise Refusal("invalid_arguments")
    (kind,) = given
    match kind, admission.decoded(arguments[kind], "invalid_arguments"):
        case "blocks", list(blocks):
            found = admission.faults(blockkit.Message, {"blocks": blocks})
            faults = [(pointer.removeprefix("/blocks"), message) for pointer, message in found]
        case "message", dict(whole):
            faults = admission.faults(blockkit.Message, {"blocks": whole.get("blocks", [])})
        case "view", dict(view):
            faults = admission.faults(admission.LAYOUTS.get(str(view.get("type")), blockkit.Modal), view)
        case _:
            raise Refusal("invalid_arguments")
    if faults:
        errors = [{"code": "failed_constraint", "message": why, "pointer": where} for where, why in faults]
        raise Refusal(f"invalid_{kind}", errors=errors)
    return {}
