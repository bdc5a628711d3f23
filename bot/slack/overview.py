"""The latest runs, for `/countersign status`."""

from collections.abc import Collection

from bot.engine.sheets import Sheets
from bot.slack import blocks as b
from bot.slack.blocks import Block
from bot.slack.desk import Desk
from bot.slack.status import lead
from bot.store import runs

SHOWN, PULLS = 5, 3


def recent_runs(desk: Desk, channels: Collection[str]) -> list[Block]:
    with desk.engine.database.read() as session:
        recent = runs.recent(session, channels, SHOWN) + runs.recent(session, channels, PULLS, pulls=True)
    blocks = []
    for run_id in recent:
        with desk.engine.view(run_id) as run:
            title = f"{run.subject.name}  ·  {b.clip(run.read(run.subject).card().text, 200)}"
            headline = lead(run, Sheets(run).all())
        url = desk.link_to(run.row)
        blocks.append(
            b.rich(b.paragraph(b.link(url, title) if url else b.words(title), b.words(f"\n{headline}")))
        )
    return blocks or [b.section(b.plain("No meetings yet. Drop a transcript to start."))]
