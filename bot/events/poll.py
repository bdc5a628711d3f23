"""Catches up with what has happened in GitHub and Jira, and keeps the search index up to date.

A webhook only makes this happen sooner.
"""

from agents.records.pull_request import PullRequest
from agents.records.task import Ending
from bot.engine import privacy
from bot.engine.background import checking
from bot.engine.core import Engine
from bot.features.bugs import builds
from bot.features.prompts import watch
from bot.features.publishing import merged
from bot.features.pulls import runs as pulls
from bot.features.ship.runs import look_in
from bot.features.tickets import progress
from bot.features.tracing import board
from bot.queries import indexing
from bot.store import runs


def poll(engine: Engine) -> None:
    # The reports come after the others, as they show what those found.
    for chore in (
        privacy.keep_up,
        _erasures,
        watch.keep_up,
        _pull_requests,
        pulls.catch_up,
        builds.watch,
        merged.take_in,
        progress.catch_up,
        board.keep_up,
        indexing.keep_up,
    ):
        if not engine.winding_down:
            chore(engine)


def _erasures(engine: Engine) -> None:
    with checking("that forgotten text is overwritten"):
        engine.database.finish_scrubbing()


def _pull_requests(engine: Engine) -> None:
    with engine.database.read() as session:
        waiting = runs.between(session, PullRequest.kind, Ending.kind)
    for run in waiting:
        with checking(f"the pull request of run {run}"):
            look_in(engine, run)
