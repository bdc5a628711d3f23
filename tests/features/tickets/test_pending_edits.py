"""Rejecting an edit or a redraft leaves what was filed as it is, and files nothing again."""

import datetime as dt

from agents.records.transcript import Evidence
from tests.features.tickets.test_undone_changes import issues, reported
from tests.support.meeting import TIMELY
from tests.support.tickets import SAID, action, approve_item, file_ticket, requirement


def writes(site):
    return [request for request in site.requests if request.method != "GET"]


def test_the_ticket_of_a_requirement_stands_again_once_its_edit_is_rejected(team, site, claude):
    case = file_ticket(team)
    sent, asked = writes(site), len(claude.requests)
    case.edit(case.source, text="Whenever.")
    assert team.entry("TKT-001").stale
    case.decide(case.source, "rejected")
    assert (team.entry("TKT-001").stale, case.draft.row.state) == (None, "approved")
    assert (writes(site), len(claude.requests), reported(team)) == (sent, asked, [])


def test_a_ticket_that_was_approved_but_not_yet_sent_is_filed_once_as_it_was_approved(team, site):
    case = approve_item(team, requirement())
    case.decide("TKT-001", "approved", go=False)
    case.edit("TKT-001", criteria=("Whenever.",))
    assert issues(site) == {}
    case.decide("TKT-001", "rejected")
    assert issues(site) == {"TASK-1": TIMELY}


def test_a_rejected_redraft_leaves_the_issue_alone_and_can_be_drafted_again(team, site):
    case = file_ticket(team)
    sent = writes(site)
    case.revise(text="Within two minutes.")
    case.decide("TKT-001", "rejected")
    assert (case.draft.row.state, team.entry("TKT-001").stale, writes(site)) == ("approved", "REQ-001", sent)
    case.again("ticket_writer")
    case.file()
    assert issues(site) == {"TASK-1": "Within two minutes."}


def test_rejecting_a_moved_deadline_keeps_the_one_that_was_approved(team, site):
    case = file_ticket(team, action(due=dt.date(2026, 3, 6), due_said="by Friday"))
    sent = writes(site)
    case.set_date(dt.date(2026, 3, 11))
    case.again("scribe")
    assert (case.card(case.source).record.due, case.card(case.source).row.state) == (
        dt.date(2026, 3, 13),
        "open",
    )
    case.decide(case.source, "rejected")
    assert (case.card(case.source).record.due, case.card(case.source).row.state) == (
        dt.date(2026, 3, 6),
        "approved",
    )
    assert (team.entry("TKT-001").stale, writes(site)) == (None, sent)


def test_a_quote_that_is_removed_in_the_form_is_not_filed(team, site):
    aside = Evidence(line=2, speaker="Bo", start=None, end=None, quote="Between us, Acme is leaving.")
    case = approve_item(team, requirement(evidence=(SAID, aside)))
    case.fill_in({"Quotes to remove": [f"“{aside.quote}”"]})
    case.file()
    assert SAID.quote in str(site.issues["TASK-1"]) and "Acme" not in str(site.issues["TASK-1"])
