"""A writer whose snapshot is out of date undoes nothing, and repeats nothing."""

import pytest
from sqlalchemy import update

from bot.app import LAYOUTS
from bot.slack.api import Api
from bot.slack.message_writer import MessageWriter
from bot.slack.rate_limit import UpdateLimit
from bot.store.coordinator import Coordinator
from bot.store.tables import RunRow
from tests.support.runs import driving

PAGE = "requirements"


@pytest.fixture
def meeting(slack, settings):
    with driving(settings) as upload:
        yield upload(channel=slack.channel.id)


@pytest.fixture
def writer(slack, meeting):
    api, coordinator = Api(slack.workspace.bot_token, slack.server.api_url), Coordinator()
    return MessageWriter(meeting.engine, LAYOUTS, api, UpdateLimit(50, coordinator), coordinator)


@pytest.fixture
def page(slack, meeting, writer):
    """Posts the status message and the requirements, and gives a way to read the latter."""
    snapshot = writer.snapshot(meeting.id)
    for name in ("status", PAGE):
        writer.write(snapshot, name, just_taken=False)
    (status,) = slack.workspace.messages(slack.channel)
    return lambda: slack.workspace.thread(slack.channel, status.ts)[-1].words


@pytest.mark.parametrize("just_taken", [True, False])
def test_an_older_snapshot_does_not_undo_what_a_newer_one_drew(slack, meeting, writer, page, just_taken):
    meeting.decide("REQ-001", "rejected")
    older = writer.snapshot(meeting.id)
    meeting.decide("REQ-001", "reopened")
    meeting.decide("REQ-001", "approved")
    writer.write(writer.snapshot(meeting.id), PAGE, just_taken=True)

    assert writer.write(older, PAGE, just_taken).run.version > older.run.version
    assert "Approved" in page() and "Rejected" not in page()
    assert len(slack.calls("chat.update")) == 1


def test_a_snapshot_that_has_waited_is_taken_again_if_the_run_has_changed(slack, meeting, writer, page):
    meeting.decide("REQ-001", "rejected")
    older = writer.snapshot(meeting.id)
    meeting.decide("REQ-001", "reopened")
    meeting.decide("REQ-001", "approved")

    writer.write(older, PAGE, just_taken=False)
    assert "Approved" in page() and "Rejected" not in page()


def test_no_old_snapshot_is_drawn_once_no_round_is_left_to_correct_it(slack, meeting, writer, page):
    meeting.decide("REQ-001", "rejected")
    older = writer.snapshot(meeting.id)
    meeting.decide("REQ-001", "reopened")
    with meeting.engine.database.write() as session:
        session.execute(update(RunRow).values(undrawn=False))

    writer.write(older, PAGE, just_taken=True)
    assert "Rejected" not in page()


def test_a_message_that_another_writer_has_posted_is_not_posted_again(slack, meeting, writer):
    snapshot = writer.snapshot(meeting.id)
    for _ in range(2):
        writer.write(snapshot, "status", just_taken=True)
    assert len(slack.calls("chat.postMessage")) == 1
