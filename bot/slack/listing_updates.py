"""Draws a listing for the person who has it open, and draws it again once they have acted."""

from collections.abc import Sequence

from bot.engine.run import Refused
from bot.slack import blocks as b
from bot.slack import listings, modals
from bot.slack.api import SlackRefusal
from bot.slack.blocks import Block
from bot.slack.listings import Position
from bot.slack.modal_opening import TITLE
from bot.slack.services import SlackServices


def draw(services: SlackServices, user: str, position: Position, told: Sequence[Block] = ()) -> Block:
    row = services.run(position.run)
    with services.service_later(user, row.channel).view(row) as run:
        return listings.modal(run, services.layouts.of(run).listing(position.name), position, told)


def redraw(
    services: SlackServices, user: str, view_id: str, position: Position, told: Sequence[Block] = ()
) -> None:
    try:
        view = draw(services, user, position, told)
    except Refused as refusal:
        view = modals.modal(TITLE, b.notice(str(refusal)).blocks)
    try:
        services.api.call("views.update", view_id=view_id, view=view)
    except SlackRefusal as refusal:
        if refusal.code != "not_found":  # They have closed it.
            raise
