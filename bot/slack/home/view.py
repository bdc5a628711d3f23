"""Home: what waits for one person, what they have promised, and how their projects stand."""

import datetime as dt
import logging
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial

from sqlalchemy import select

from agents.interfaces.activity import Some
from agents.text import clipped, counted, day, dollars
from bot.engine import edits
from bot.engine.background import checking
from bot.engine.card_views import CardViews
from bot.features.meetings.layout import done_button
from bot.queries import agenda
from bot.queries.activity import waits
from bot.queries.agenda import Promise
from bot.queries.counts import tally
from bot.slack import blocks as b
from bot.slack.api import RateLimited, SlackRefusal
from bot.slack.blocks import Block
from bot.slack.help_text import help_message
from bot.slack.home import queue, shown
from bot.slack.home.queue import linked
from bot.slack.home.visibility import Sight, sight_of
from bot.slack.private_replies import error_message
from bot.slack.services import SlackServices
from bot.store.coordinator import Coordinator
from bot.store.tables import RunRow

log = logging.getLogger(__name__)

MARK = "home"
"""Leads the metadata of a modal that was opened from Home."""
REFRESH = "refresh"
BLOCKS = 100
ACTIONS, DONE, SHIPS, PROJECTS = 10, 3, 5, 8
TRIES = 3
LONGEST_WAIT = 30


@dataclass(frozen=True)
class Outcome:
    """What came of a click, for the top of Home."""

    told: Sequence[Block] = ()
    decided: tuple[int, str] | None = None
    """A run and a record, to be shown as it now stands, with the way back."""


def show(services: SlackServices, user: str, outcome: Outcome | None = None) -> Future[None]:
    return services.home_publisher.submit(user, partial(_publish, services, user, outcome or Outcome()))


def after_leaving(services: SlackServices, user: str) -> None:
    """Raises unless the old Home is gone, so that it is tried again."""
    if services.members.users.get(user).person:
        show(services, user).result()


def redraw_outdated(services: SlackServices, coordinator: Coordinator) -> None:
    """Slack would otherwise keep forgotten or private words, and show them when Home is next opened."""
    for user in shown.outdated(services.engine.database) if coordinator.leads("homes") else ():
        if not services.engine.winding_down:
            with checking(f"the Home of {user}"):
                show(services, user).result()


def _publish(services: SlackServices, user: str, outcome: Outcome) -> None:
    try:
        blocks, runs = _draw(services, user, outcome)
    except Exception as error:
        failure = b.section(b.plain(f"❌ I could not draw Home. {error_message(error)}"), _refresh())
        saved = b.notice("Your click was saved.").blocks if outcome.decided else outcome.told
        blocks, runs = [*saved, failure], {}
    with shown.publishing(services.engine.database, user, runs):
        _send(services, user, blocks)


def _send(services: SlackServices, user: str, blocks: list[Block]) -> None:
    for tries_left in reversed(range(TRIES)):
        try:
            services.api.call("views.publish", user_id=user, view={"type": "home", "blocks": blocks})
            return
        except Exception as error:
            if isinstance(error, SlackRefusal) and error.code in ("user_not_found", "user_disabled"):
                return  # Their Home has gone with their account.
            if not (tries_left and isinstance(error, RateLimited) and error.seconds <= LONGEST_WAIT):
                log.error("Could not publish the Home of %s: %r", user, error)
                raise
            time.sleep(error.seconds)


def _draw(services: SlackServices, user: str, outcome: Outcome) -> tuple[list[Block], shown.Shown]:
    engine, sight = services.engine, sight_of(services, user)
    guide = [b.header("How it works"), *help_message(services).blocks]
    if not sight.shares:
        return [*outcome.told, *guide], {}
    with engine.database.read() as session:
        waiting = [queue.Wait(*row) for row in session.execute(waits(engine.routing, sight.approves_in))]
        actions = agenda.open_actions(session, user, sight.readable, ACTIONS)
        done = agenda.just_done(session, user, sight.readable, DONE)
        ships = agenda.ships(session, engine.routing, sight.joined)
        named = [wait.run for wait in waiting[: queue.THREADS]] + ships[:SHIPS]
        named += [one.row.run_id for one in (*actions.first, *done)]
        named += outcome.decided[:1] if outcome.decided else ()
        runs = session.scalars(select(RunRow).where(RunRow.id.in_(named))).all()
    links, now = (
        services.home_publisher.links(runs, services.link_to),
        dt.datetime.now(services.members.users.get(user).zone),
    )
    top = [
        *outcome.told,
        *(_decided(services, sight, links, *outcome.decided) if outcome.decided else ()),
        b.section(b.plain(f"As of {now:%H:%M} on {day(now.date())}."), _refresh()),
    ]
    below = [
        *_actions(actions, done, links, now.date()),
        *_ships(services, ships, links),
        *_projects(services, sight),
        *guide,
    ]
    review = queue.queue(services, waiting, links, BLOCKS - len(top + below)) if sight.approves_in else []
    kept = (run for run in runs if run.state != "forgotten" and run.channel in sight.readable)
    return [*top, *review, *below], {run.id: run.channel in sight.joined for run in kept}


def _refresh() -> Block:
    return b.button("Refresh", REFRESH, MARK)


def _decided(
    services: SlackServices, sight: Sight, links: Mapping[int, str], run_id: int, name: str
) -> list[Block]:
    with services.engine.view(run_id) as run:
        if run.row.channel not in sight.approves_in or name not in run.records:
            return []
        card_view = CardViews(run).of(run.records[name])
        mark, state = {"approved": ("✅", "approved"), "rejected": ("🚫", "rejected")}.get(
            card_view.row.state, ("↩️", "open again")
        )
        if dropped := edits.was_dropped(run, card_view.row):
            mark, state = "↩️", "as it was approved, and its edit is dropped"
        line = b.paragraph(
            b.words(f"{mark} "),
            linked(name, links.get(run_id)),
            b.words(f" is {state}", "bold"),
            b.words(f": {clipped(card_view.card.text or card_view.card.title)}"),
        )
        buttons = (
            services.layouts.of(run).controls(card_view).buttons() if card_view.review and not dropped else []
        )
    back = (one for one in buttons if one["action_id"] in ("reject", "reopen", "explain"))
    return [b.rich(line), *b.actions(*back)]


def _actions(
    actions: Some[Promise], done: Sequence[Promise], links: Mapping[int, str], today: dt.date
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


def _ships(services: SlackServices, ships: Sequence[int], links: Mapping[int, str]) -> list[Block]:
    lines = []
    for run_id in ships[:SHIPS]:
        with services.engine.view(run_id) as run:
            title = f"{run.subject.name} {clipped(run.read(run.subject).card().text, 120)}"
            pulls = {place.key: place.url for place in run.places.values() if place.url}
            outside = (part for key, url in pulls.items() for part in (b.words("  ·  "), b.link(url, key)))
            lines.append(
                b.paragraph(
                    linked(title, links.get(run_id)),
                    *outside,
                    b.words(f"\n{services.layouts.of(run).headline()}"),
                )
            )
    if more := ships[SHIPS:]:
        lines.append(b.paragraph(b.words(f"and {counted(len(more), 'older one')}")))
    return [b.header(f"Running ships ({len(ships)})"), b.rich(b.bullets(lines))] if ships else []


def _projects(services: SlackServices, sight: Sight) -> Iterator[Block]:
    yield b.header("Your projects")
    with services.engine.database.read() as session:
        for share in sight.shares[:PROJECTS]:
            lines = [
                b.paragraph(
                    b.words(f"{title}: ", "bold"),
                    b.words("  ·  ".join(f"{count:,} {status}" for status, count in counts.items())),
                )
                for title, counts in tally(session, share.joined, share.readable).items()
            ]
            spend = f"  ·  {dollars(agenda.spent_today(session, share.readable))} today"
            name = b.paragraph(b.words(share.title, "bold"), b.words(spend))
            yield b.rich(name, b.bullets(lines or [b.paragraph(b.words("No records yet."))]))
        usd = agenda.spent_today(session, sight.readable)
    if more := sight.shares[PROJECTS:]:
        yield b.context(b.plain(clipped(f"Not shown: {', '.join(share.title for share in more)}", 1000)))
    budget = services.engine.settings.config.budgets.day_usd
    yield b.header("Spend")
    yield b.section(b.plain(f"{dollars(usd)} of today's {dollars(budget)} ({usd / budget:.0%})"))
    yield b.context(
        b.plain("That is for what you see here. All projects share the budget, which resets at 00:00 UTC.")
    )
