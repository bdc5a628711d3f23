"""Draws Home: what waits for one person, each feature's section, and how their projects stand."""

import datetime as dt
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import select

from agents.text import clipped, day, dollars
from bot.engine import edits
from bot.engine.card_views import CardViews
from bot.queries import home
from bot.queries.counts import tally
from bot.service import Service, Visibility
from bot.slack import blocks as b
from bot.slack.blocks import Block
from bot.slack.card_controls import skipped_by
from bot.slack.help_text import help_message
from bot.slack.home import review_queue
from bot.slack.home.section import Links, linked
from bot.slack.private_replies import error_message
from bot.slack.services import SlackServices
from bot.store.tables import RunRow

MARK = "home"
"""Starts the metadata of a modal that was opened from Home."""
REFRESH = "refresh"
MAX_BLOCKS = 100
"""Slack's limit for a view."""
MAX_PROJECTS = 8

ShownRuns = Mapping[int, bool]
"""For each run whose words are on a Home, whether the person is in its channel."""


@dataclass(frozen=True)
class Outcome:
    """What came of a click, for the top of Home."""

    told: Sequence[Block] = ()
    decided: tuple[int, str] | None = None
    """A run and a record, to be shown as it now stands, with the way back."""


def draw(services: SlackServices, service: Service, outcome: Outcome) -> tuple[list[Block], ShownRuns]:
    visibility, guide = service.visibility, [b.header("How it works"), *help_message(services).blocks]
    if not visibility.projects:
        return [*outcome.told, *guide], {}
    pending = service.pending()
    sections = [feature.home(service) for feature in services.features if feature.home]
    named = [waiting.run for waiting in pending[: review_queue.MAX_THREADS]]
    named += [run for section in sections for run in section.runs]
    named += outcome.decided[:1] if outcome.decided else ()
    with services.engine.database.read() as session:
        runs = session.scalars(select(RunRow).where(RunRow.id.in_(named))).all()
    links = services.home_publisher.links(runs, services.link_to)
    now = dt.datetime.now(services.members.users.get(service.user).zone)
    above = [
        *outcome.told,
        *(_decided(services, visibility, links, *outcome.decided) if outcome.decided else ()),
        b.section(b.plain(f"As of {now:%H:%M} on {day(now.date())}."), _refresh_button()),
    ]
    below = [
        *(block for section in sections for block in section.draw(links, now.date())),
        *_projects(services, visibility),
        *guide,
    ]
    room = MAX_BLOCKS - len(above + below)
    queue = review_queue.draw(services, pending, links, room) if visibility.approves_in else []
    shown = (run for run in runs if run.state != "forgotten" and run.channel in visibility.readable)
    return [*above, *queue, *below], {run.id: run.channel in visibility.joined for run in shown}


def failure(error: Exception, outcome: Outcome) -> list[Block]:
    """Return the Home that is shown when the real one can't be drawn."""
    saved = b.notice("Your click was saved.").blocks if outcome.decided else outcome.told
    return [
        *saved,
        b.section(b.plain(f"❌ I could not draw Home. {error_message(error)}"), _refresh_button()),
    ]


def _refresh_button() -> Block:
    return b.button("Refresh", REFRESH, MARK)


def _decided(
    services: SlackServices, visibility: Visibility, links: Links, run_id: int, name: str
) -> list[Block]:
    """Draw the card that was just decided, which has left the queue, with the buttons that undo that."""
    with services.engine.view(run_id) as run:
        if run.row.channel not in visibility.approves_in or name not in run.records:
            return []
        card_view = CardViews(run).of(run.records[name])
        mark, state = {"approved": ("✅", "approved"), "rejected": ("🚫", "rejected")}.get(
            card_view.row.state, ("↩️", "open again")
        )
        if skipped := skipped_by(card_view):
            mark, state = "⏭️", "skipped"
        if dropped := edits.was_dropped(run, card_view.row):
            mark, state = "↩️", "as it was approved, and its edit is dropped"
        line = b.paragraph(
            b.words(f"{mark} "),
            linked(name, links.get(run_id)),
            b.words(f" is {state}", "bold"),
            b.words(f": {clipped(card_view.card.text or card_view.card.title)}"),
        )
        undoable = (card_view.review or skipped) and not dropped
        buttons = services.layouts.of(run).controls(card_view).buttons() if undoable else []
    ways_back = ("key",) if skipped else ("reject", "reopen", "explain")
    back = (one for one in buttons if one["action_id"] in ways_back)
    return [b.rich(line), *b.actions(*back)]


def _projects(services: SlackServices, visibility: Visibility) -> Iterator[Block]:
    yield b.header("Your projects")
    with services.engine.database.read() as session:
        for project in visibility.projects[:MAX_PROJECTS]:
            lines = [
                b.paragraph(
                    b.words(f"{title}: ", "bold"),
                    b.words("  ·  ".join(f"{count:,} {status}" for status, count in counts.items())),
                )
                for title, counts in tally(session, project.joined, project.readable).items()
            ]
            spend = f"  ·  {dollars(home.spent_today(session, project.readable))} today"
            name = b.paragraph(b.words(project.title, "bold"), b.words(spend))
            yield b.rich(name, b.bullets(lines or [b.paragraph(b.words("No records yet."))]))
        usd = home.spent_today(session, visibility.readable)
    if more := visibility.projects[MAX_PROJECTS:]:
        yield b.context(b.plain(clipped(f"Not shown: {', '.join(project.title for project in more)}", 1000)))
    budget = services.engine.settings.config.budgets.day_usd
    yield b.header("Spend")
    yield b.section(b.plain(f"{dollars(usd)} of today's {dollars(budget)} ({usd / budget:.0%})"))
    yield b.context(
        b.plain("That is for what you see here. All projects share the budget, which resets at 00:00 UTC.")
    )
