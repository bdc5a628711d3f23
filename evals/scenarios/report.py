"""Plays a folder of scenarios, and says how they went."""

import gc
import logging
import os
import time
from collections.abc import Callable
from pathlib import Path

from bot.engine.routing import Routing
from bot.routes import ROUTING
from bot.text import printable
from evals.scenarios.scenario import FOLDER, BadScenarios, load
from evals.scenarios.troupe import play_all
from evals.scenarios.verdict import passed

MOST_PROCESSES = 4
"""Each compiles the statements and prompts again, so more would gain little."""


def main(folder: Path | None, say: Callable[[str], None]) -> bool:
    """As `report`, for a process that does nothing else."""
    # The ledger warns of the very faults that scenarios stage.
    logging.getLogger("bot.engine.ledger").setLevel(logging.ERROR)
    # Collections would spend a tenth of the time walking the libraries' classes.
    gc.freeze()
    gc.set_threshold(50_000)
    gc.enable()
    return report(folder, say, processes=min(os.cpu_count() or 1, MOST_PROCESSES))


def report(
    folder: Path | None, say: Callable[[str], None], routing: Routing = ROUTING, processes: int = 1
) -> bool:
    """Whether the run passes."""
    began = time.perf_counter()
    try:
        scenarios = load(folder or FOLDER)
    except BadScenarios as cause:
        say(printable(str(cause)))
        return False
    verdicts = play_all(scenarios, routing, processes)
    for verdict in verdicts:
        mark = "CRITICAL" if verdict.critical else "failed" if verdict.faults else "ok"
        say(printable(f"{mark:<9}{verdict.scenario.name}"))
        for fault in verdict.faults:
            say(printable(f"{'':<11}{fault}"))
    failed, critical = sum(bool(one.faults) for one in verdicts), sum(one.critical for one in verdicts)
    say(
        f"{'Passed' if passed(verdicts) else 'Failed'}: {len(verdicts) - failed} of {len(verdicts)} ok, "
        f"{critical} critical, in {time.perf_counter() - began:.1f} s. "
        f"{sum(one.forbids for one in scenarios)} say what must not happen."
    )
    return passed(verdicts)
