"""Tickets, tasks and reviews take none of a private channel's words to a tracker or a repository."""

from dataclasses import replace

import pytest

from agents.base import Failure
from agents.records.task import Task
from bot.engine import privacy
from bot.features.ship.runs import ship
from bot.features.ship.tasks import task_from
from bot.routes import ROUTING
from bot.store.tables import RunRow
from tests.features.pulls.pull_requests import poll, routing, said
from tests.support.meeting import TIMELY
from tests.support.runs import start_run
from tests.support.threads import among
from tests.support.tickets import action, approve_item, file_ticket, requirement


@pytest.fixture
def team(team_with, site):
    routes = replace(ROUTING, routes={**routing().routes, Task: []})
    return team_with(site=site, routes=routes, anthropic_api_key=None)


def test_no_ticket_is_drafted_and_one_that_waits_is_not_filed(team, site):
    waiting = approve_item(team, requirement())
    team.frontend.private.add("C1")
    waiting.file()
    assert (waiting.sending.state, "add C1 to" in waiting.sending.says) == ("failed", True)
    without = approve_item(team, requirement("Exports are signed."))
    assert among(without.drawn, "No ticket was drafted", "add C1 to", "Make ticket") == [
        "No ticket was drafted",
        "add C1 to",
    ]
    assert "This channel is private" in approve_item(team, action()).step("ticket_writer").says
    assert not site.issues

    team.frontend.private.clear()
    privacy.refresh(team.engine)
    assert "Make ticket" in without.drawn
    without.again("ticket_writer")
    assert (without.steps["ticket_writer"], "No ticket" in without.drawn) == ("done", False)


def test_a_review_from_a_private_channel_quotes_only_shared_records(team, coder):
    key = file_ticket(team).place.key
    approve_item(team, requirement("Exports are signed."), channel="C2")
    team.frontend.private.add("C1")
    of_private, of_shared = coder.opens(f"{key}: export, for REQ-001"), coder.opens("Sign, for REQ-002")
    poll(team)
    assert among(said(of_private), "can see", TIMELY.rstrip("."), "MTG-001") == ["can see"]
    assert "Exports are signed" in said(of_shared)


def test_a_task_draws_only_on_shared_records_and_one_from_before_is_not_pushed(team):
    approve_item(team, requirement())
    approve_item(team, requirement("Each export is signed."), channel="C2")
    words = "Make the export faster."
    before = task_from(team.engine, "C2", words)
    assert len(before.background) == 2
    with start_run(team.engine, before, "C2", go=False).view() as loaded:
        assert privacy.channels_quoted(loaded, before) == ["C1", "C2"]
    privacy.require_shared(team.engine, "C1")

    team.frontend.private.add("C1")
    with pytest.raises(Failure, match="private channel"):
        privacy.require_shared(team.engine, "C1")
    with pytest.raises(Failure, match="add C1 to"):
        task_from(team.engine, "C1", "REQ-001")
    task = task_from(team.engine, "C1", words)
    assert (
        task.background
        == task_from(team.engine, "C2", words).background
        == ("REQ-002: Each export is signed.",)
    )
    rows = [RunRow(channel=channel, started_by="ana", state="active") for channel in ("C1", "C2")]
    assert [ship(team.engine, row, task).channel for row in rows] == ["C1", "C2"]
