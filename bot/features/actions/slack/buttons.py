"""What an action's own buttons do."""

from agents.records import Ref
from bot.features.actions import done
from bot.service import Permission
from bot.slack.interactions import Button, RunButton, RunClick


def _mark_done(click: RunClick) -> None:
    name, hash = click.value
    done.mark_done(click.service, click.run, Ref(id=name, hash=hash))


def _undo(click: RunClick) -> None:
    done.undo(click.service, click.run, click.value[0])


BUTTONS: dict[str, Button] = {
    # An action's owner need not be an approver, and may know of it from another of the project's channels.
    "done": RunButton(Permission.READ, _mark_done, "✅ {0} is done. Undo is under Your actions."),
    "undo": RunButton(Permission.READ, _undo, "↩️ Done is taken back from {1}."),
}
