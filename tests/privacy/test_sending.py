"""Tickets, tasks and reviews take none of a private channel's words to a tracker or a repository."""

from dataclasses import replace

import pytest

from agents.base import Failure
from agents.records.task import Task
from bot.engine import control, privacy
from bot.features.ship.runs import ship
from bot.features.ship.tasks import task_from
from bot.routes import ROUTING
from bot.store.tables import RunRow
from tests.features.pulls.conftest import coder, script, shop_with  # noqa: F401
from tests.privacy.channels import Slack, among, drawn
from tests.support.meeting import TIMELY
from tests.support.pulls import routing, said
from tests.support.tickets import action, requirement


@pytest.fixture
def shop(shop_with, site):  # noqa: F811
    routes = replace(ROUTING, routes={**routing().routes, Task: []})
    shop = shop_with(site=site, routes=routes, anthropic_api_key=None)
    slack, was = Slack(), shop.engine.frontend
    slack.link_to, slack.name_of = was.link_to, was.name_of
    shop.engine, shop.private = replace(shop.engine, frontend=slack), slack.private
    return shop


def test_no_ticket_is_drafted_and_one_that_waits_is_not_filed(shop, site):
    waiting = shop.approves(requirement())
    shop.private.add("C1")
    waiting.file()
    assert (waiting.sending.state, "add C1 to" in waiting.sending.says) == ("failed", True)
    without = shop.approves(requirement("Exports are signed."))
    assert among(drawn(without), "No ticket was drafted", "add C1 to", "Make ticket") == [
        "No ticket was drafted",
        "add C1 to",
    ]
    assert "This channel is private" in shop.approves(action()).step("ticket_writer").says
    assert not site.issues

    shop.private.clear()
    privacy.refresh(shop.engine)
    assert "Make ticket" in drawn(without)
    without.again("ticket_writer")
    assert (without.steps["ticket_writer"], "No ticket" in drawn(without)) == ("done", False)


def test_a_review_from_a_private_channel_quotes_only_shared_records(shop, coder):  # noqa: F811
    key = shop.files().place.key
    shop.approves(requirement("Exports are signed."), channel="C2")
    shop.private.add("C1")
    of_private, of_shared = coder.opens(f"{key}: export, for REQ-001"), coder.opens("Sign, for REQ-002")
    shop.polls()
    assert among(said(of_private), "can see", TIMELY.rstrip("."), "MTG-001") == ["can see"]
    assert "Exports are signed" in said(of_shared)


def test_a_task_draws_only_on_shared_records_and_one_from_before_is_not_pushed(shop):
    shop.approves(requirement())
    shop.approves(requirement("Each export is signed."), channel="C2")
    words = "Make the export faster."
    before = task_from(shop.engine, "C2", words)
    assert len(before.background) == 2
    run = control.start(shop.engine, RunRow(channel="C2", started_by="ana", state="active"), before)
    with shop.engine.view(run) as loaded:
        assert privacy.channels_quoted(loaded, before) == ["C1", "C2"]
    privacy.require_shared(shop.engine, "C1")

    shop.private.add("C1")
    with pytest.raises(Failure, match="private channel"):
        privacy.require_shared(shop.engine, "C1")
    with pytest.raises(Failure, match="add C1 to"):
        task_from(shop.engine, "C1", "REQ-001")
    task = task_from(shop.engine, "C1", words)
    assert (
        task.background
        == task_from(shop.engine, "C2", words).background
        == ("REQ-002: Each export is signed.",)
    )
    rows = [RunRow(channel=channel, started_by="ana", state="active") for channel in ("C1", "C2")]
    assert [ship(shop.engine, row, task).channel for row in rows] == ["C1", "C2"]
