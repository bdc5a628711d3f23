"""Makes a choice in a ⋯ menu arrive as a press of the button that the option stands for."""

from collections.abc import Callable

from slack_bolt import App

from bot.slack.api import Payload
from bot.slack.blocks import button_behind
from bot.slack.services import SlackServices


def listen(app: App, _: SlackServices) -> None:
    @app.use
    def as_button_press(body: Payload, next_: Callable[[], object]) -> None:
        """Rewrite the request before Bolt picks its listener, so that no handler has to know about menus."""
        for action in body.get("actions", ()):
            if action.get("type") == "overflow":
                action.update(button_behind(action.pop("selected_option")))
        next_()
