"""A step whose entry in the queue has gone wrong is run all the same, or reported."""

from contextlib import closing

import pytest
from sqlalchemy import select, text

from bot.engine.durable import DurableQueue
from bot.store.coordinator import Coordinator
from bot.store.database import Database
from bot.store.tables import StepRow
from evals.messages_api import HttpError
from tests.support.meeting import POSTGRES
from tests.support.monitored_worker import health, troubles

pytestmark = [pytest.mark.long, pytest.mark.sqlite]


@pytest.fixture
def stranded(slack, start, script, settings):
    """Gives a meeting whose minutes are due, with this change to their entry in the queue."""

    def stranded(change):
        script.first["MinutesReply"] = [HttpError(529, {"retry-after": "600"})]
        address, thread = start().split()[-1], slack.drop()
        thread.says("Claude is overloaded")
        with closing(Database(settings.bot_database)) as database, database.write() as session:
            step = session.scalars(select(StepRow).filter_by(agent="minutes")).one()
            step.retry_at, its = 1, f"WHERE workflow_uuid = 'step-{step.id}'"
            session.execute(text(f"DELETE FROM workflow_status {its}"))
            DurableQueue(database.url, Coordinator()).put(session, step, "steps")
            assert session.execute(text(f"UPDATE workflow_status SET {change} {its}")).rowcount == 1
        return address, thread

    return stranded


def test_a_step_that_a_full_disk_left_pending_is_run_without_a_restart(stranded):
    _, thread = stranded(f"status = 'PENDING', executor_id = '{Coordinator.me}'")
    assert POSTGRES in thread.finished().words


def test_health_fails_while_a_queued_step_is_not_started(slack, stranded, monkeypatch):
    monkeypatch.setattr("bot.engine.durable.STALLED", 1)
    address, thread = stranded("queue_name = 'served by nobody'")
    slack.wait(lambda: health(address) == (503, ["Steps are queued, and none is started."]))
    slack.bo.command(slack.channel, "/countersign digest")
    slack.wait(lambda: "none is started" not in str(troubles(address)))
    assert POSTGRES not in thread.words
