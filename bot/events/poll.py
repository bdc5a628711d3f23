"""The poll, which catches up with the forges and trackers. A webhook only brings it forward."""

from collections.abc import Callable, Iterable

from bot.engine import privacy
from bot.engine.core import Engine
from bot.queries import indexing
from bot.repeat import logging_failure

Poll = Callable[[Engine], None]


def poll(engine: Engine, polls: Iterable[Poll]) -> None:
    """Run the features' polls in order, between the privacy checks and the update of the search index."""
    for job in (privacy.refresh, _finish_erasing, *polls, indexing.keep_up):
        if not engine.winding_down:
            job(engine)


def _finish_erasing(engine: Engine) -> None:
    with logging_failure("that forgotten text is overwritten"):
        engine.database.finish_scrubbing()
