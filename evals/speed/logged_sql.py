"""Runs `countersign` and logs each SQL statement, its queue's included, to a file in the bot's home."""

import json
import os
import sys
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from traceback import walk_stack

from sqlalchemy import Engine, event

COMMAND = (sys.executable, "-m", __name__, "serve")
LOG = "statements.jsonl"


@dataclass(frozen=True)
class Statement:
    time: float
    """On the monotonic clock, which processes share."""
    callers: list[str]
    """The bot's own functions on the stack, innermost first."""
    sql: str


def read(home: Path, start: float, end: float) -> list[Statement]:
    """Return the statements that the bot in `home` made between two times."""
    *lines, _unfinished = (home / LOG).read_text().split("\n")
    logged = (Statement(**json.loads(line)) for line in lines)
    return [statement for statement in logged if start <= statement.time <= end]


def _callers() -> list[str]:
    frames = ((frame.f_globals.get("__name__", ""), frame.f_code) for frame, _ in walk_stack(sys._getframe()))
    ours = (f"{module}.{code.co_qualname}" for module, code in frames if module.startswith("bot."))
    return list(ours) or ["DBOS"]


def _main() -> None:
    from bot.cli import main

    with (Path(os.environ["COUNTERSIGN_HOME"]) / LOG).open("a", buffering=1) as log:

        @event.listens_for(Engine, "before_cursor_execute", named=True)
        def record(statement: str, **_: object) -> None:
            one = Statement(time.monotonic(), _callers(), " ".join(statement.split()))
            log.write(json.dumps(asdict(one)) + "\n")

        main()


if __name__ == "__main__":
    _main()
