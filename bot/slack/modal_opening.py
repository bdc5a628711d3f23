"""Opens a modal within the three seconds that a trigger id lasts, however long its content takes."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextvars import copy_context

from bot.engine.run import Refused
from bot.slack import blocks as b
from bot.slack import modals
from bot.slack.api import Api, SlackRefusal
from bot.slack.blocks import Block, Message
from bot.slack.private_replies import error_message

TITLE = "Countersign"
DRAW_WITHIN = 0.8
"""Seconds for the content. After that a modal opens without it, and is filled in."""


def open_modal(
    api: Api, trigger: str, draw: Callable[[], Block | Message], push: bool = False
) -> Message | None:
    """Open the modal that `draw` returns. Put every call to Slack in `draw`, checks of permission too.

    If that returns a message or raises before a modal is open, so does this. Later, the modal shows it.
    For a click inside a modal, `push` puts the new one on top of it.
    """
    with ThreadPoolExecutor(1, "modal") as thread:
        drawing = thread.submit(copy_context().run, draw)
        if wait([drawing], DRAW_WITHIN).done:
            if isinstance(view := drawing.result(), Message):
                return view
            _open(api, trigger, view, push)
            return None
        opened = _open(api, trigger, modals.modal(TITLE, b.notice("⏳ One moment.").blocks), push)
    try:
        view = drawing.result()
    except Exception as error:
        view = b.notice(error_message(error))
    try:
        view = modals.modal(TITLE, view.blocks) if isinstance(view, Message) else view
        api.call("views.update", view_id=opened, view=view)
    except SlackRefusal as refusal:
        if refusal.code != "not_found":  # They have closed it.
            raise
    return None


def _open(api: Api, trigger: str, view: Block, push: bool) -> str:
    try:
        return str(
            api.call("views.push" if push else "views.open", trigger_id=trigger, view=view)["view"]["id"]
        )
    except SlackRefusal as refusal:
        if refusal.code == "expired_trigger_id":
            raise Refused("That took too long for Slack to open the form. Try again.") from None
        raise
