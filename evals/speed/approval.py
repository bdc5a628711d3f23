"""The SQL statements that an approval causes, from the click until the bot is idle again.

Run this module to list them by caller: `python -m evals.speed.approval [--in-order]`.
"""

import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.local import Pace, Workspace
from bot.store.database import Database
from evals.speed import logged_sql
from evals.speed.bot_process import SLACK, start_bot, wait_until_idle
from evals.speed.logged_sql import Statement
from evals.speed.meeting import SPEAKERS, Model, transcript
from evals.speed.row import Row

TARGET = 80
APPROVALS = 5


def approval() -> Iterator[Row]:
    count = len(_median_approval())
    measure = "SQL statements for an approval and what follows it, polling included"
    yield Row(measure, str(count), f"at most {TARGET}", count <= TARGET)


def _median_approval() -> list[Statement]:
    """Approve several of a meeting's requirements, and return the statements of the median one."""
    workspace = Workspace(pace=Pace(latency=SLACK.latency))
    workspace.add_user(SPEAKERS[0])
    with TemporaryDirectory() as folder:
        home = Path(folder)
        with (
            closing(Database(f"sqlite:///{home / 'bot.db'}")) as database,
            start_bot(Model(scale=0.01), logged_sql.COMMAND, workspace, home) as bot,
        ):
            upload = bot.upload(transcript(0))
            bot.last_card([upload])
            wait_until_idle(database)
            spans = []
            for _ in range(APPROVALS):
                cards = (
                    m for m in bot.replies(upload) if "Approve" in m.buttons and "Requirements" in m.text
                )
                card, before, began = next(cards), len(workspace.calls), time.monotonic()
                bot.person.click(card, "Approve")
                workspace.wait(lambda: bot.times("chat.update", before, ts=card.ts))  # noqa: B023
                spans.append((began, wait_until_idle(database)))
        return sorted((logged_sql.read(home, *span) for span in spans), key=len)[APPROVALS // 2]


def _list(in_order: bool) -> None:
    statements = _median_approval()
    if in_order:
        for one in statements:
            callers = " < ".join(caller.removeprefix("bot.") for caller in one.callers[:6])
            print(f"{(one.time - statements[0].time) * 1000:5.0f} ms  {callers}\n{'':10}{one.sql[:100]}")
    else:
        for caller, count in Counter(" < ".join(one.callers[:2]) for one in statements).most_common():
            print(f"{count:4}  {caller}")
    print(f"{len(statements):4}  in all")


if __name__ == "__main__":
    _list("--in-order" in sys.argv)
