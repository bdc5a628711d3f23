"""What becomes of an issue when a change to its requirement is undone."""

import datetime as dt

import pytest

from agents.reports.gaps import gaps, utc_today
from agents.reports.ticket_history import current_record
from agents.reports.work import on_record
from bot.app import LAYOUTS
from tests.support.meeting import TIMELY
from tests.support.tickets import approve_item, file_ticket, poll_tracker, requirement

SLOWER = "The export must finish within 90 seconds."


def issues(site):
    return {key: issue.summary.removeprefix("Do: ") for key, issue in site.issues.items()}


def reported(team):
    work = on_record(team.memory().find())
    return [gap.text for gap in gaps(work, team.engine.settings.project("C1").has, utc_today())]


def told(case):
    with case.view() as run:
        return str([part.message.blocks for part in LAYOUTS.of(run).stale_notices().values()])


def approve_as_new(case):
    case.approve(case.source, as_new=True)
    case.drain()


@pytest.fixture
def changed(team):
    first = file_ticket(team)
    return first, file_ticket(team, requirement(SLOWER), revising=[first])


@pytest.mark.parametrize("with_its_ticket", [False, True])
def test_withdrawing_a_change_offers_to_put_the_earlier_text_back(team, site, changed, with_its_ticket):
    first, second = changed
    second.decide(second.source, "rejected")
    assert "Leave TASK-1 open: it goes back to TKT-001." in told(second)
    if with_its_ticket:
        second.decide("TKT-002", "rejected")
    first.drain()
    assert (first.draft.row.state, issues(site)) == ("open", {"TASK-1": SLOWER})
    assert "TASK-1 may now hold other text" in first.draft.warnings[0]
    assert reported(team) == ["TASK-1 has an update that waits for approval."]
    first.file()
    assert (first.draft.row.state, first.draft.warnings) == ("approved", ())
    assert (issues(site), reported(team)) == ({"TASK-1": TIMELY}, [])
    assert current_record(team.memory().placed_as("TASK-1")).id == "TKT-001"


def test_an_update_whose_answer_was_lost_counts_as_having_overwritten_the_issue(team, site):
    first = file_ticket(team)
    site.fail("edit", "drop_after")
    second = file_ticket(team, requirement(SLOWER), revising=[first])
    second.decide(second.source, "rejected")
    first.file()
    assert issues(site) == {"TASK-1": TIMELY}


def test_a_requirement_that_has_come_back_can_be_edited(site, changed):
    first, second = changed
    second.decide(second.source, "rejected")
    first.revise(text="At once.")
    first.file()
    assert issues(site) == {"TASK-1": "At once."}


@pytest.mark.parametrize("put_back", [False, True])
def test_approving_the_change_again_gives_it_the_issue_again(team, site, changed, put_back):
    first, second = changed
    second.decide(second.source, "rejected")
    if put_back:
        first.file()
    second.decide(second.source, "reopened")
    second.decide(second.source, "approved")
    if put_back:
        assert issues(site) == {"TASK-1": TIMELY}
        second.file()
    assert [case.draft.row.state for case in changed] == ["approved", "approved"]
    assert (issues(site), reported(team), team.entry("TKT-001").current) == ({"TASK-1": SLOWER}, [], False)


def test_withdrawing_the_middle_of_three_leaves_the_issue_with_the_last(team, site, changed):
    first, second = changed
    third = file_ticket(team, requirement("Overnight."), revising=[second])
    second.decide(second.source, "rejected")
    assert (third.draft.row.state, reported(team)) == ("approved", [])
    third.decide(third.source, "rejected")
    first.file()
    assert (issues(site), reported(team)) == ({"TASK-1": TIMELY}, [])


@pytest.mark.parametrize(("filed", "edited"), [(False, False), (True, False), (True, True)])
def test_a_change_that_is_new_after_all_gets_an_issue_of_its_own(team, site, filed, edited):
    first = file_ticket(team)
    second = (file_ticket if filed else approve_item)(team, requirement(SLOWER), revising=[first])
    if edited:
        second.edit(second.source, priority="P0")
    else:
        second.decide(second.source, "rejected")
        second.decide(second.source, "reopened")
    approve_as_new(second)
    assert (second.draft.card.does, second.place, second.draft.relations) == (
        "creates an issue in TASK",
        None,
        (),
    )
    second.file()
    if filed:
        first.file()
    assert (issues(site), reported(team)) == ({"TASK-1": TIMELY, "TASK-2": SLOWER}, [])


@pytest.mark.parametrize("repeats", [1, 2])
def test_a_repeat_inherits_the_issue_of_a_withdrawn_requirement(team, site, repeats):
    first = file_ticket(team)
    texts = ["A minute at most.", "Sixty seconds."][:repeats]
    *others, heir = [
        approve_item(team, requirement(text), revising=[first], relation="repeats") for text in texts
    ]
    first.set_date(dt.date(2026, 4, 1))
    for case in (first, *others):
        case.decide(case.source, "rejected")
    assert f"{heir.source} says the same, and is now the record." in told(first)
    heir.drain()
    assert heir.draft.card.button == "Update TASK-1"
    heir.file()
    assert (issues(site), reported(team), told(first)) == ({"TASK-1": texts[-1]}, [], "[]")


def test_a_repeat_in_another_channel_inherits_the_issue_too(team_with, site):
    team = team_with({"jira": "TASK", "channels": ["C1", "C2"]}, site)
    first = file_ticket(team)
    heir = approve_item(team, requirement("A minute at most."), [first], channel="C2", relation="repeats")
    first.decide(first.source, "rejected")
    heir.drain()
    heir.file()
    assert issues(site) == {"TASK-1": "A minute at most."}


def test_a_corrected_date_gives_the_issue_to_the_later_meeting(team, site, changed):
    first, second = changed
    second.set_date(dt.date(2026, 1, 5))
    second.decide(second.source, "approved")
    first.file()
    assert (issues(site), reported(team)) == ({"TASK-1": TIMELY}, [])


def test_an_issue_whose_ticket_is_withdrawn_is_reported_as_still_open(team, site):
    case = file_ticket(team)
    case.fill_in({"Title": "Hurry"})
    case.decide("TKT-001", "rejected")
    assert reported(team) == []
    case.decide("TKT-001", "rejected")
    assert reported(team) == ["TASK-1 is still open, although TKT-001 has been rejected."]
    del site.issues["TASK-1"]
    poll_tracker(team)
    assert reported(team) == ["REQ-001 has no ticket."]
