"""Home's review queue: thread by thread, the longest waiting first."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from agents.text import clipped, counted, lasting
from bot.engine.card_views import CardViews
from bot.engine.core import Engine
from bot.queries import agenda
from bot.slack import blocks as b
from bot.slack.blocks import Block
from bot.slack.layouts import Layout
from bot.slack.services import SlackServices

THREADS = 10
"""Named, with or without their cards."""
FRAME = 2
"""Blocks for the heading, and for what is left out."""


@dataclass(frozen=True)
class Wait:
    run: int
    since: float
    count: int


def queue(services: SlackServices, waits: Sequence[Wait], links: Mapping[int, str], room: int) -> list[Block]:
    """In at most `room` blocks."""
    if not waits:
        return [b.header("Your review queue"), b.section(b.plain("Nothing waits for you."))]
    blocks: list[Block] = []
    rest: list[Block] = []
    total, shown = sum(wait.count for wait in waits), 0
    for wait in waits[:THREADS]:
        name = _title(services.engine, wait.run, links)
        waited = b.words(f"  ·  {wait.count} waiting, for {lasting(time.time() - wait.since)}")
        taken = 0
        for item in () if rest else _items(services, wait.run):
            item = [b.rich(b.paragraph(b.words("🧵 "), name, waited))] * (not taken) + [*item, b.DIVIDER]
            if len(blocks) + len(item) > room - FRAME:
                break
            blocks, taken = blocks + item, taken + 1
        shown += taken
        if taken < wait.count:
            rest.append(b.paragraph(name, b.words(f"  ·  {wait.count - taken} more") if taken else waited))
    if more := waits[THREADS:]:
        others = f"and {sum(wait.count for wait in more)} in {counted(len(more), 'other thread')}"
        rest.append(b.paragraph(b.words(others)))
    if rest:
        note = f"No room here for {total - shown} more. They move up as you decide, or open their threads:"
        blocks.append(b.rich(b.paragraph(b.words(note, "bold")), b.bullets(rest)))
    return [b.header(f"Your review queue ({total})"), *blocks]


def _title(engine: Engine, run: int, links: Mapping[int, str]) -> Block:
    with engine.database.read() as session:
        origin = agenda.origin(session, engine.routing, run)
    return linked(f"{origin.id} {clipped(origin.title, 80)}", links.get(run))


def linked(label: str, url: str | None) -> Block:
    return b.link(url, label) if url else b.words(label)


def _items(services: SlackServices, run_id: int) -> list[list[Block]]:
    with services.engine.view(run_id) as run:
        return list(_waiting_in(services.layouts.of(run)))


def _waiting_in(layout: Layout) -> Iterator[list[Block]]:
    run = layout.run
    if run.row.state == "waiting":
        yield [b.section(b.plain(layout.headline()), layout.start_button())]
    yield from (layout.stopped_step(step) for step in agenda.stopped_steps(run))
    card_views, gates = CardViews(run), (row for row in run.records.values() if row.waits_since)
    for row in sorted(gates, key=lambda row: (row.waits_since, row.place)):
        yield layout.card(card_views.of(row))
