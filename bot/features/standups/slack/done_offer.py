"""Offers someone Done for each action that their answer says is finished. Only they see the offer."""

import datetime as dt
from contextlib import suppress

from bot.features.standups import finished, turns
from bot.slack import blocks as b
from bot.slack.api import SlackRefusal
from bot.slack.blocks import Message
from bot.slack.services import SlackServices

LEAD = "Your answer says that this work is done. It stays open unless you press Done."


def offer(services: SlackServices, channel: str, user: str, day: dt.date, in_dm: bool) -> None:
    """Show the offer where they answered."""
    turn = turns.find(services.engine, channel, day, user)
    if turn and (actions := finished.closable(services.service(user, channel), turn.answers.values())):
        blocks = [b.section(b.plain(LEAD))]
        for one in actions:
            # The actions feature serves this button, and checks the click.
            done = b.button("Done", "done", one.origin.run, one.id, one.ref.hash)
            blocks.append(b.section(b.plain(f"{one.id}  {b.clip(one.record.card().text, 300)}"), done))
        with suppress(SlackRefusal):
            where = turn.dm if in_dm and turn.dm else channel
            services.api.post_ephemeral(where, None, user, Message(LEAD, blocks))
