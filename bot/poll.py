"""Asks GitHub what has become of each open pull request. A webhook only makes this happen sooner."""

import logging

from agents.ship.pull_request import PullRequest
from agents.ship.task import Ending
from bot.engine.core import Engine
from bot.engine.shipping import look_in
from bot.store import runs
from bot.store.turns import giving_way

log = logging.getLogger(__name__)


@giving_way()
def poll(engine: Engine) -> None:
    with engine.database.read() as session:
        waiting = runs.between(session, PullRequest.kind, Ending.kind)
    for run in waiting:
        try:
            look_in(engine, run)
        except Exception as error:
            log.warning("Could not check the pull request of run %s: %s", run, error)
