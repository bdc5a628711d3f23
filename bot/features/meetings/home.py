"""The section of Home that lists a person's open actions, with Done and Undo."""

import datetime as dt
from collections.abc import Iterator, Sequence
from functools import partial

from agents.interfaces.activity import Limited
from agents.text import clipped, day
from bot.features.meetings.layout import done_button
from bot.queries import home
from bot.queries.home import OwnAction
from bot.service import Service
from bot.slack import blocks as b
from bot.slack.blocks import Block
from bot.slack.home.section import HomeSection, Links, linked

MAX_OPEN, MAX_DONE = 10, 3


def section(service: Service) -> HomeSection:
    readable = service.visibility.readable
    with service.engine.database.read() as session:
        actions = home.open_actions(session, service.user, readable, MAX_OPEN)
        done = home.just_done(session, service.user, readable, MAX_DONE)
    return HomeSection([one.row.run_id for one in (*actions.first, *done)], partial(_draw, actions, done))


def _draw(
    actions: Limited[OwnAction], done: Sequence[OwnAction], links: Links, today: dt.date
) -> Iterator[Block]:
    yield b.header(f"Your actions ({actions.total})" if actions.total else "Your actions")
    if not actions.total:
        yield b.section(b.plain("No open action has you as its owner."))
    for one in (*actions.first, *done):
        name, text = linked(one.row.name, links.get(one.row.run_id)), f"  {clipped(one.action.text, 300)}"
        if one.closure:
            yield b.rich(b.paragraph(b.words("✅ "), name, b.words(text), b.words("  ·  done", "italic")))
            yield from b.actions(b.button("Undo", "undo", one.row.run_id, one.closure.name, one.row.name))
        else:
            yield b.rich(b.paragraph(name, b.words(text), _due(one.action.due, today)))
            yield from b.actions(done_button(one.row))
    if more := actions.total - len(actions.first):
        yield b.context(b.plain(f"{more} more, due later or with no date, will move up as these are done."))


def _due(due: dt.date | None, today: dt.date) -> Block:
    if due is None or due > today:
        return b.words(f"  ·  due {day(due)}" if due else "")
    return b.words("  ·  due today" if due == today else f"  ·  ⚠️ was due {day(due)}", "bold")
