"""Draws a person's reminder, as its actions and their channels stand."""

import datetime as dt
from collections.abc import Iterator, Sequence
from itertools import groupby

from agents.text import counted, day
from bot.engine.card_views import CardViews
from bot.features.actions import switch
from bot.features.actions.ownership import owner_of
from bot.features.actions.slack import action_blocks
from bot.features.actions.slack.action_blocks import Owner, has_ended
from bot.features.actions.slack.switch import switch_button
from bot.slack import blocks as b
from bot.slack.blocks import Block, Message
from bot.slack.home.section import linked
from bot.slack.parts import PAGE_SIZE
from bot.slack.services import SlackServices
from bot.store.tables import ReminderRow

MAX_ACTIONS = 8
CONTROLS = ("done", "undo", "due")
EMPTY = b.notice("This reminder has nothing left to show. Your open actions are on my Home tab.")

Drawn = tuple[list[Block], bool]
"""An action's blocks, and whether it is still open."""


def draw(services: SlackServices, rows: Sequence[ReminderRow], today: dt.date) -> Message:
    blocks: list[Block] = []
    shown = still_open = left_out = 0
    for action, is_open in _actions(services, rows, today):
        still_open += is_open
        if left_out or shown == MAX_ACTIONS or (shown and b.size([*blocks, *action]) > PAGE_SIZE):
            left_out += 1
        else:
            blocks, shown = [*blocks, *action], shown + 1
    if not shown:
        return EMPTY
    lead = "✅ Nothing here is still open."
    if still_open:
        lead = f"⏰ {counted(still_open, 'action of yours is', 'actions of yours are')} still open."
    how = " Press Done, or set a date." * bool(still_open)
    more = [b.context(b.plain(f"{left_out} more: see my Home tab."))] * bool(left_out)
    heading = b.rich(b.paragraph(b.words(lead, "bold"), b.words(how)))
    with services.engine.database.read() as session:
        button = switch_button(switch.is_on(session, rows[0].user), rows[0].run_id)
    return Message(lead, [heading, *blocks, *more, b.DIVIDER, *b.actions(button)])


def _actions(services: SlackServices, rows: Sequence[ReminderRow], today: dt.date) -> Iterator[Drawn]:
    """Draw those that are still theirs and key, from meetings that they can see and nobody has forgotten."""
    user = rows[0].user
    for run_id, theirs in groupby(rows, lambda row: row.run_id):
        meeting = services.run(run_id)
        if meeting.state == "forgotten" or not services.engine.frontend.can_see(user, meeting.channel):
            continue
        link = services.link_to(meeting)
        owner = Owner(user, services.service(user, None).may_approve(meeting.channel))
        drawn: list[Drawn] = []
        with services.engine.view(run_id) as run:
            title = linked(b.clip(run.read(run.subject).card().text, 150), link)
            source = b.rich(b.paragraph(b.words("From "), title, b.words(f"  ·  {day(run.row.held)}")))
            card_views = CardViews(run)
            for row in filter(None, (run.records.get(one.action) for one in theirs)):
                if row.weight == "key" and owner_of(run, row) == user:
                    view = card_views.of(row)
                    blocks = map(_fewer_controls, action_blocks.draw(run, view, owner, today=today))
                    drawn.append(
                        ([*([] if drawn else [b.DIVIDER, source]), *blocks], not has_ended(run, view))
                    )
        yield from drawn


def _fewer_controls(block: Block) -> Block:
    if block["type"] != "actions":
        return block
    return block | {"elements": [one for one in block["elements"] if one["action_id"] in CONTROLS]}
