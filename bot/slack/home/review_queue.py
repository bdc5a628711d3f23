"""Draws Home's review queue, thread by thread, with the longest waiting first."""

import time
from collections.abc import Sequence

from agents.text import clipped, counted, lasting
from bot.engine.card_views import CardViews
from bot.queries import home
from bot.service import WaitingRun
from bot.slack import blocks as b
from bot.slack.blocks import Block
from bot.slack.home.section import Links, linked
from bot.slack.services import SlackServices
from bot.slack.shared_warnings import SharedWarnings

MAX_THREADS = 10
"""How many threads are named, with or without their cards."""
RESERVED_BLOCKS = 2
"""One is for the heading, and one for the list of what is left out."""


def draw(services: SlackServices, pending: Sequence[WaitingRun], links: Links, room: int) -> list[Block]:
    """Return at most `room` blocks: cards for as long as they fit, and then a line for each other thread."""
    if not pending:
        return [b.header("Your review queue"), b.section(b.plain("Nothing waits for you."))]
    blocks: list[Block] = []
    left_out: list[Block] = []
    total, shown = sum(waiting.count for waiting in pending), 0
    for waiting in pending[:MAX_THREADS]:
        name = _title(services, waiting.run, links)
        waited = b.words(f"  ·  {waiting.count} waiting, for {lasting(time.time() - waiting.since)}")
        taken = 0
        for item, count in () if left_out else _items(services, waiting.run):
            heading = [] if taken else [b.rich(b.paragraph(b.words("🧵 "), name, waited))]
            item = [*heading, *item, b.DIVIDER] if item else heading
            if len(blocks) + len(item) > room - RESERVED_BLOCKS:
                break
            blocks, taken = blocks + item, taken + count
        shown += taken
        if rest := max(waiting.count - taken, 0):
            left_out.append(b.paragraph(name, b.words(f"  ·  {rest} more") if taken else waited))
    if more := pending[MAX_THREADS:]:
        others = f"and {sum(waiting.count for waiting in more)} in {counted(len(more), 'other thread')}"
        left_out.append(b.paragraph(b.words(others)))
    if left_out:
        note = f"No room here for {total - shown} more. They move up as you decide, or open their threads:"
        blocks.append(b.rich(b.paragraph(b.words(note, "bold")), b.bullets(left_out)))
    return [b.header(f"Your review queue ({total})"), *blocks]


def _title(services: SlackServices, run: int, links: Links) -> Block:
    with services.engine.database.read() as session:
        origin = home.origin(session, services.engine.routing, run)
    return linked(f"{origin.id} {clipped(origin.title, 80)}", links.get(run))


def _items(services: SlackServices, run_id: int) -> list[tuple[list[Block], int]]:
    """Draw what waits in a run: its start, its stopped steps, and its cards at a gate.

    Each comes with how many things it stands for. Cards that are reviewed in their thread have no blocks.
    """
    with services.engine.view(run_id) as run:
        layout, card_views = services.layouts.of(run), CardViews(run)
        items = []
        if run.row.state == "waiting":
            items.append([b.section(b.plain(layout.headline()), layout.start_button())])
        items += [layout.stopped_step(step) for step in home.stopped_steps(run)]
        gates = [row for row in run.records.values() if row.waits_since]
        gates.sort(key=lambda row: (row.waits_since, row.place))
        if not layout.cards_on_home:
            return [*((item, 1) for item in items), ([], len(gates))]
        views = [card_views.of(row) for row in gates]
        shared = SharedWarnings.of(views)
        cards = [layout.card(view, shared.said) for view in views]
        cards[:1] = [[*shared.blocks, *first] for first in cards[:1]]
        return [(item, 1) for item in (*items, *cards)]
