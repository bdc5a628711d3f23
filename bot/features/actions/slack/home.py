"""The section of Home that lists a person's open actions, with Done and Undo."""

import datetime as dt
from collections.abc import Iterator, Sequence
from functools import partial

from agents.interfaces.activity import Limited
from agents.text import clipped, day
from bot.features.actions.own_actions import OwnAction, just_done, open_actions
from bot.features.actions.slack.cards import done_button
from bot.service import Service
from bot.slack import blocks as b
from bot.slack.blocks import Block
from bot.slack.home.section import HomeSection, Links, linked

MAX_OPEN, MAX_DONE = 10, 3


def section(service: Service) -> HomeSection:
    readable = service.visibility.readable
    with service.engine.database.read() as session:
        actions = open_actions(session, service.user, readable, MAX_OPEN)
        done = just_done(session, service.user, readable, MAX_DONE)
    return HomeSection([own.row.run_id for own in (*actions.first, *done)], partial(_draw, actions, done))


def _draw(
    actions: Limited[OwnAction], done: Sequence[OwnAction], links: Links, today: dt.date
) -> Iterator[Block]:
    yield b.header(f"Your actions ({actions.total})" if actions.total else "Your actions")
    if not actions.total:
        yield b.section(b.plain("No open action has you as its owner."))
    for own in (*actions.first, *done):
        name, text = linked(own.row.name, links.get(own.row.run_id)), f"  {clipped(own.action.text, 300)}"
        if own.closure:
            yield b.rich(b.paragraph(b.words("✅ "), name, b.words(text), b.words("  ·  done", "italic")))
            yield from b.actions(b.button("Undo", "undo", own.row.run_id, own.closure.name, own.row.name))
        else:
            yield b.rich(b.paragraph(name, b.words(text), _due(own.action.due, today)))
            yield from b.actions(done_button(own.row))
    if more := actions.total - len(actions.first):
        yield b.context(b.plain(f"{more} more, due later or with no date, will move up as these are done."))


def _due(due: dt.date | None, today: dt.date) -> Block:
    if due is None or due > today:
        return b.words(f"  ·  due {day(due)}" if due else "")
    return b.words("  ·  due today" if due == today else f"  ·  ⚠️ was due {day(due)}", "bold")
