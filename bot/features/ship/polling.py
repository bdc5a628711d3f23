"""Asks GitHub about the pull requests that `/ship` has opened."""

from agents.records.pull_request import PullRequest
from agents.records.task import Ending
from bot.engine.background import checking
from bot.engine.core import Engine
from bot.features.ship.runs import look_in
from bot.store import runs


def check_pull_requests(engine: Engine) -> None:
    with engine.database.read() as session:
        waiting = runs.between(session, PullRequest.kind, Ending.kind)
    for run in waiting:
        with checking(f"the pull request of run {run}"):
            look_in(engine, run)
