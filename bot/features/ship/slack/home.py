"""The section of Home that lists the changes which are being shipped in a person's channels."""

import datetime as dt
from collections.abc import Collection

from sqlalchemy import exists, select, union
from sqlalchemy.orm import Session

from agents.records.pull_request import PullRequest
from agents.records.task import Ending, Task
from agents.text import clipped, counted
from bot.engine.run import BUSY
from bot.features.ship.slack.layout import headline
from bot.queries.activity import recent, stops
from bot.routing import Routing
from bot.service import Service
from bot.slack import blocks as b
from bot.slack.blocks import Block
from bot.slack.home.section import HomeSection, Links, linked
from bot.store.runs import held_in
from bot.store.tables import PlaceRow, RecordRow, RunRow, StepRow

MAX_LISTED = 5


def section(service: Service) -> HomeSection:
    with service.engine.database.read() as session:
        ships = running_ships(session, service.engine.routing, service.visibility.joined)

    def draw(links: Links, _: dt.date) -> list[Block]:
        lines = [_line(service, run, links.get(run)) for run in ships[:MAX_LISTED]]
        if more := ships[MAX_LISTED:]:
            lines.append(b.paragraph(b.words(f"and {counted(len(more), 'older one')}")))
        return [b.header(f"Running ships ({len(ships)})"), b.rich(b.bullets(lines))] if ships else []

    return HomeSection(ships[:MAX_LISTED], draw)


def running_ships(session: Session, routing: Routing, channels: Collection[str]) -> list[int]:
    """Return the `/ship` runs that are working, waiting, or have a new pull request open, latest first."""
    pulls = select(RecordRow.run_id).join(PlaceRow).where(RecordRow.kind.concat("") == PullRequest.kind)
    alive = union(
        select(StepRow.run_id).where(StepRow.state.in_(BUSY)),
        stops(routing).with_only_columns(StepRow.run_id),
        select(RecordRow.run_id).where(RecordRow.waits_since > 0),
        pulls.where(recent(PlaceRow.moved_at), PlaceRow.url.is_not(None)),
    )
    given = exists().where(RecordRow.run_id == RunRow.id, RecordRow.state == "given")
    query = select(RunRow.id).where(RunRow.id.in_(alive), RunRow.state == "active", held_in(channels))
    query = query.where(given.where(RecordRow.kind == Task.kind), ~given.where(RecordRow.kind == Ending.kind))
    return list(session.scalars(query.order_by(RunRow.id.desc())))


def _line(service: Service, run_id: int, thread_url: str | None) -> Block:
    with service.engine.view(run_id) as run:
        title = f"{run.subject.name} {clipped(run.read(run.subject).card().text, 120)}"
        pulls = {place.key: place.url for place in run.places.values() if place.url}
        outside = (part for key, url in pulls.items() for part in (b.words("  ·  "), b.link(url, key)))
        return b.paragraph(linked(title, thread_url), *outside, b.words(f"\n{headline(run)}"))
