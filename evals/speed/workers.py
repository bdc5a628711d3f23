"""Many meetings at once on PostgreSQL: three workers against one."""

import time
from collections.abc import Iterator
from dataclasses import replace

from bot.local import Workspace
from evals import postgres
from evals.speed.bot_process import SLACK, start_bot
from evals.speed.meeting import Model, transcript
from evals.speed.row import Row, at_least

MEETINGS = 100
WORKERS = 3
SLOTS = 4
SCALE = 0.5
"""Of all Slack's and the model's delays. With less, or more slots, two cores would be the limit."""


def workers() -> Iterator[Row]:
    with postgres.server() as server:
        one, several = (_seconds(server, count) for count in (1, WORKERS))
    measure = f"{MEETINGS} meetings on one PostgreSQL worker, against {WORKERS}, with {SLOTS} slots each"
    yield at_least(measure, one, several, "{:.0f} s", 2.5)


def _seconds(server: postgres.Server, count: int) -> float:
    """From the first upload to the last card."""
    workspace, model = Workspace(pace=replace(SLACK, scale=SCALE)), Model(scale=SCALE)
    with (
        server.database() as name,
        start_bot(
            model, workspace=workspace, config=f"slots = {SLOTS}", database=server.url(name), workers=count
        ) as bot,
    ):
        files, began = {bot.channel(): transcript(n) for n in range(MEETINGS)}, time.monotonic()
        return bot.last_card([bot.upload(data, channel) for channel, data in files.items()]) - began
