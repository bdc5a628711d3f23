"""Masks credentials in commands and forms before any listener reads them, and tells whoever typed them."""

from collections.abc import Callable

from slack_bolt import App

from agents.text.credentials import MASK, kinds_in, masked
from bot.events.handlers import Handler
from bot.events.inbox import MaskedText
from bot.slack import blocks as b
from bot.slack.api import Payload
from bot.slack.failure_notices import send_direct
from bot.slack.services import SlackServices


def listen(app: App, services: SlackServices) -> None:
    @app.middleware
    def mask(body: Payload, next_: Callable[[], object]) -> None:
        if "command" in body and (kinds := _mask(body, "text")):
            where = f"your {body['command']} command"
            found = MaskedText(by=body["user_id"], where=where, channel=body["channel_id"], kinds=kinds)
            services.inbox.store(f"masked {body['trigger_id']}", found)
        elif body.get("type") == "view_submission":
            view = body["view"]
            boxes = [box for block in view["state"]["values"].values() for box in block.values()]
            if kinds := list(dict.fromkeys(kind for box in boxes for kind in _mask(box, "value"))):
                where = f"what you typed in the form “{view['title']['text']}”"
                found = MaskedText(by=body["user"]["id"], where=where, kinds=kinds)
                services.inbox.store(f"masked {view['id']} {', '.join(kinds)}", found)
        next_()


def _warn(services: SlackServices, key: str, found: MaskedText) -> None:
    """Send a direct message, since Slack drops a private reply if its reader is away."""
    lead = f"🔑 Rotate what I found in {found.where}"
    place = [b.words(" in "), {"type": "channel", "channel_id": found.channel}] if found.channel else []
    rest = f": {', '.join(found.kinds)}. I kept only {MASK} instead, but Slack has had the original."
    text = b.rich(b.paragraph(b.words(lead), *place, b.words(rest)))
    send_direct(services, key, found.by, b.Message(lead + rest, [text]))


def _mask(holder: Payload, field: str) -> list[str]:
    """Mask the field in place, and return the kinds that it held."""
    if kinds := kinds_in(holder.get(field) or ""):
        holder[field] = masked(holder[field])
    return kinds


HANDLER = Handler(MaskedText, _warn)
