"""The section of Home that lists a person's open actions, with all that their direct message offers."""

import datetime as dt
from collections.abc import Iterator, Sequence
from functools import partial

from agents.interfaces.activity import Limited
from bot.engine.card_views import CardViews
from bot.features.actions import switch
from bot.features.actions.own_actions import OwnAction, just_done, open_actions
from bot.features.actions.slack import action_blocks
from bot.features.actions.slack.action_blocks import Owner
from bot.features.actions.slack.switch import state
from bot.service import Service
from bot.slack import blocks as b
from bot.slack.blocks import Block
from bot.slack.home.section import HomeSection, Links

MAX_OPEN, MAX_DONE = 10, 3


def section(service: Service) -> HomeSection:
    readable, joined = service.visibility.readable, service.visibility.joined
    with service.engine.database.read() as session:
        actions = open_actions(session, service.user, readable, MAX_OPEN, joined)
        done = just_done(session, service.user, readable, MAX_DONE, joined)
    runs = [own.row.run_id for own in (*actions.first, *done)]
    return HomeSection(runs, partial(_draw, service, actions, done))


def _draw(
    service: Service, actions: Limited[OwnAction], done: Sequence[OwnAction], links: Links, today: dt.date
) -> Iterator[Block]:
    engine, visibility = service.engine, service.visibility
    yield b.header(f"Your actions ({actions.total})" if actions.total else "Your actions")
    if not actions.total:
        yield b.section(b.plain("No open action has you as its owner."))
    with engine.database.read() as session:
        listed = [own.row for own in (*actions.first, *done)]
        runs = {run_id: engine.load(session, run_id) for run_id in {row.run_id for row in listed}}
        for run, name in ((runs[row.run_id], row.name) for row in listed):
            if row := run.records.get(name):  # Its meeting may have been forgotten a moment ago.
                channel = run.row.channel
                owner = Owner(service.user, channel in visibility.approves_in, channel in visibility.joined)
                yield from action_blocks.draw(
                    run, CardViews(run).of(row), owner, links.get(run.row.id), today
                )
        is_on = switch.is_on(session, service.user)
    if more := actions.total - len(actions.first):
        yield b.context(b.plain(f"{more} more, due later or with no date, will move up as these are done."))
    if engine.settings.countersign_owner_messages != "off":
        yield from state(is_on).blocks
