"""The ship route on the real engine, git and sandbox, with no Slack.

    with shipyard(settings, repository_folder) as ship:
        run = ship("Add a total")  # a Driver, worked up to the first gate
        run.decide("PLAN-001", "approved")

The model is whatever `claude.answer` is set to.
"""

from contextlib import contextmanager

from bot.cli import terminal
from bot.features.ship import runs
from bot.features.ship.tasks import task_from
from bot.settings import Config
from bot.store.tables import RunRow
from tests.support.runs import Driver
from tests.support.tools import need


@contextmanager
def shipyard(settings, folder, source=None, **config):
    need("bwrap", "bubblewrap")
    project = {"channels": ["C1"], "repositories": {"app": {"path": folder, **(source or {})}}}
    configured = Config.model_validate({"projects": {"app": project}, **config})
    with terminal.engine_for(settings.model_copy(update={"config": configured})) as engine:

        def ship(words="Add a total to the invoice.", go=True):
            row = RunRow(channel="C1", started_by="ana", state="active")
            return Driver(engine, runs.ship(engine, row, task_from(engine, "C1", words)).id, go)

        yield ship
