"""`python -m evals scenarios`: runs a folder of scenarios, and prints how they went."""

import gc
import logging
import os
import time
from collections.abc import Callable
from pathlib import Path

from bot.routes import ROUTING
from bot.routing import Routing
from bot.text import printable
from evals.scenarios.expectations import passed
from evals.scenarios.runner import run_all
from evals.scenarios.scenario import FOLDER, BadScenarios, load

MOST_PROCESSES = 4
"""Each process compiles the SQL statements and prompts again, so more would gain little."""


def main(folder: Path | None, say: Callable[[str], None]) -> bool:
    """Call `report`, with the process tuned for doing nothing else."""
    # The ledger warns of the very faults that scenarios inject.
    logging.getLogger("bot.engine.ledger").setLevel(logging.ERROR)
    # Collections would spend a tenth of the time walking the libraries' classes.
    gc.freeze()
    gc.set_threshold(50_000)
    gc.enable()
    return report(folder, say, processes=min(os.cpu_count() or 1, MOST_PROCESSES))


def report(
    folder: Path | None, say: Callable[[str], None], routing: Routing = ROUTING, processes: int = 1
) -> bool:
    """Run the scenarios, say how each went, and return whether the whole passes."""
    began = time.perf_counter()
    try:
        scenarios = load(folder or FOLDER)
    except BadScenarios as cause:
        say(printable(str(cause)))
        return False
    results = run_all(scenarios, routing, processes)
    for result in results:
        mark = "CRITICAL" if result.critical else "failed" if result.failures else "ok"
        say(printable(f"{mark:<9}{result.scenario.name}"))
        for failure in result.failures:
            say(printable(f"{'':<11}{failure}"))
    failed, critical = sum(bool(one.failures) for one in results), sum(one.critical for one in results)
    say(
        f"{'Passed' if passed(results) else 'Failed'}: {len(results) - failed} of {len(results)} ok, "
        f"{critical} critical, in {time.perf_counter() - began:.1f} s. "
        f"{sum(one.forbids for one in scenarios)} say what must not happen."
    )
    return passed(results)
