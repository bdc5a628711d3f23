"""The one query for gaps."""

import pytest

from agents.base import Capabilities
from agents.records.requirement import Requirement
from agents.reports.chain import trace
from agents.reports.gaps import gaps, utc_today
from agents.reports.work import on_record

ALL = Capabilities(repository=True, tracker=True)
NOTHING = Capabilities(repository=False, tracker=False)


@pytest.fixture
def found(memory):
    return lambda has=ALL: [gap.text for gap in gaps(on_record(memory.find()), has, utc_today())]


@pytest.fixture
def meeting(past):
    return past.meeting()


def test_each_step_closes_one_gap_and_opens_the_next(past, meeting, found):
    requirement = past.requirement(meeting)
    assert found() == ["REQ-001 has no ticket."]
    ticket = past.ticket(requirement)
    assert found() == ["TKT-001 is approved, and not filed."]
    past.place(ticket, "TASK-1", "https://x.example")
    task = past.ship(ticket)
    assert found() == ["TASK-1 has no pull request."]
    past.pull("PLAN-001", 7)
    assert (task, found()) == ("SHIP-001", [])
    past.pull("PR-001", 7, "merged")
    assert found() == ["TASK-1 is still open, although acme/api#7 is merged."]
    past.place(ticket, "TASK-1", "https://x.example", "Done", done=True)
    assert found() == []


def test_a_closed_pull_request_counts_for_nothing(past, meeting, found):
    past.ship(past.ticket(past.requirement(meeting), "TASK-1"), 7, "closed")
    past.ship(past.ticket(past.requirement(meeting), "TASK-2", "Done", done=True), 8, "closed")
    assert found() == ["TASK-2 is done, with nothing merged that I know of.", "TASK-1 has no pull request."]


def test_shipping_a_requirement_does_its_tickets_work(past, meeting, found):
    past.ship(past.requirement(meeting), 7, "merged")
    assert found() == []
    past.ticket("REQ-001", "TASK-1")
    assert found() == ["TASK-1 is still open, although acme/api#7 is merged."]


def test_a_ticket_that_was_dropped_is_not_done(past, meeting, found):
    past.ticket(past.requirement(meeting), "TASK-1", "not planned", done=True)
    assert found() == ["TASK-1 is gone (not planned), but what it was for still stands."]


def test_only_gaps_that_the_project_could_close_are_found(past, meeting, found):
    past.requirement(meeting)
    past.ticket(past.requirement(meeting), "TASK-1")
    past.requirement(meeting, type="goal", days_ago=30)
    past.decision(meeting, architectural=False)
    assert found(NOTHING) == []
    assert found(Capabilities(repository=False, tracker=True)) == ["REQ-001 has no ticket."]
    assert "REQ-001 has no pull request." in found(Capabilities(repository=True, tracker=False))


def test_a_draft_shows_in_its_channels_chain_and_in_no_report(past, meeting, found, memory):
    past.ticket(past.requirement(meeting), state="open")
    past.adr(past.decision(meeting), state="open")
    past.requirement(meeting, state="open")
    assert found() == ["DEC-001 is architectural, and has no ADR.", "REQ-001 has no ticket."]
    assert [gap.text for gap in trace(memory, memory.entry(meeting)).gaps(ALL)] == [
        "DEC-001 has an ADR, ARC-001, that nobody has approved.",
        "TKT-001 is drafted, and not filed.",
    ]


def test_a_repeat_gives_its_quote_to_a_requirement_with_none(past, meeting, found):
    past.add(meeting, Requirement(text="Typed in."), "requirement_extractor")
    assert found(NOTHING) == ["REQ-001 has no quote, so nothing shows that it was said."]
    past.requirement(meeting, repeats="REQ-001")
    assert found(NOTHING) == []


def test_only_what_is_still_in_force_is_stale(past, meeting, found):
    past.ship(past.ticket(past.requirement(meeting), "TASK-1"), 7)
    past.ship(past.ticket(past.requirement(meeting), "TASK-2", "Done", done=True), 8, "merged")
    past.ticket(past.requirement(meeting), "TASK-3")
    past.adr(past.decision(meeting), "ADR-0001")
    for name in ("REQ-002", "DEC-001"):
        past.review(name, "rejected")
    past.edit("REQ-001", "Exports finish in a second.")
    past.ticket(past.requirement(past.meeting(day=11), revises="REQ-003"), "TASK-3", revises="TKT-003")
    assert [text.partition(":")[0] for text in found()] == [
        "ADR-0001 is stale",
        "TASK-1 is stale",
        "acme/api#7 is stale",
        "REQ-001 has an edit that waits for approval.",
        "TASK-3 has no pull request.",
    ]


def test_a_requirement_goes_quiet_after_14_days_with_no_ticket_or_mention(past, meeting, found):
    past.requirement(meeting, days_ago=14)
    past.requirement(meeting, days_ago=13)
    past.requirement(meeting, days_ago=2, repeats=past.requirement(meeting, days_ago=30))
    past.ticket(past.requirement(meeting, days_ago=30), "TASK-1", days_ago=30)
    past.ship(past.requirement(meeting, days_ago=30))
    past.requirement(meeting, supersedes=past.requirement(meeting, days_ago=30))
    assert [text.partition(" since")[0] for text in found(NOTHING)] == [
        "REQ-001 has had no ticket or mention"
    ]
