"""The shortcuts in a message's menu."""

from collections.abc import Callable
from dataclasses import dataclass

from slack_bolt import Ack, App, BoltContext

from bot.slack.api import Payload
from bot.slack.private_replies import replying_privately, thread_in_view
from bot.slack.services import SlackServices


@dataclass(frozen=True)
class ShortcutUse:
    channel: str
    user: str
    trigger: str
    message: Payload
    thread_in_view: str | None
    """The thread that the user had open. None if they used it in the channel."""
    bot: str
    """The bot's own user id."""

    @property
    def thread(self) -> str:
        """The thread that the message is in, or that a reply to it would start."""
        return str(self.message.get("thread_ts") or self.message["ts"])


@dataclass(frozen=True)
class Shortcut:
    id: str
    name: str
    description: str
    serve: Callable[[SlackServices, ShortcutUse], str | None]
    """Returns a reply that only the user sees, if any."""


def listen(app: App, services: SlackServices) -> None:
    for feature in services.features:
        for shortcut in feature.shortcuts:
            _listen_for(app, services, shortcut)


def _listen_for(app: App, services: SlackServices, shortcut: Shortcut) -> None:
    @app.message_shortcut(shortcut.id)
    def on_shortcut(ack: Ack, body: Payload, context: BoltContext) -> None:
        channel, user, bot = body["channel"]["id"], body["user"]["id"], context.bot_user_id or ""
        use = ShortcutUse(channel, user, body["trigger_id"], body["message"], thread_in_view(body), bot)
        with replying_privately(services.api, body) as respond:
            if reply := shortcut.serve(services, use):
                respond(reply)
        ack()
