"""The section of Home that lists the changes which are being shipped in a person's channels."""

import datetime as dt

from agents.text import clipped, counted
from bot.features.ship.layout import headline
from bot.queries import home
from bot.service import Service
from bot.slack import blocks as b
from bot.slack.blocks import Block
from bot.slack.home.section import HomeSection, Links, linked

MAX_LISTED = 5


def section(service: Service) -> HomeSection:
    with service.engine.database.read() as session:
        ships = home.ships(session, service.engine.routing, service.visibility.joined)

    def draw(links: Links, _: dt.date) -> list[Block]:
        lines = [_line(service, run, links.get(run)) for run in ships[:MAX_LISTED]]
        if more := ships[MAX_LISTED:]:
            lines.append(b.paragraph(b.words(f"and {counted(len(more), 'older one')}")))
        return [b.header(f"Running ships ({len(ships)})"), b.rich(b.bullets(lines))] if ships else []

    return HomeSection(ships[:MAX_LISTED], draw)


def _line(service: Service, run_id: int, thread_url: str | None) -> Block:
    with service.engine.view(run_id) as run:
        title = f"{run.subject.name} {clipped(run.read(run.subject).card().text, 120)}"
        pulls = {place.key: place.url for place in run.places.values() if place.url}
        outside = (part for key, url in pulls.items() for part in (b.words("  ·  "), b.link(url, key)))
        return b.paragraph(linked(title, thread_url), *outside, b.words(f"\n{headline(run)}"))
