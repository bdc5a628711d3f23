"""Reject on an edit drops only the edit, and withdrawing says what it brings back."""

import datetime as dt
import json

import pytest

from bot.app import LAYOUTS
from bot.engine.card_views import CardViews, Outdated
from bot.store.tables import CaseRow, LinkRow
from tests.support.memory import LOGS, LOGS_AGAIN, MIGRATE, POSTGRES, REDIS
from tests.support.threads import among

SQLITE = "Use SQLite for the queue."
REWORDED = "Use Redis 7 for the queue."


@pytest.fixture
def reversal(team, script):
    """DEC-002 has reversed DEC-001."""
    script.verdicts = {(REDIS, POSTGRES): "contradicts", (SQLITE, REDIS): "contradicts"}
    team.agrees(POSTGRES)
    return team.agrees(REDIS)


def drawn(meeting, name):
    with meeting.view() as run:
        return LAYOUTS.of(run).card(CardViews(run).of(run.records[name]))


def buttons(meeting, name):
    (row,) = [block for block in drawn(meeting, name) if block["type"] == "actions"]
    return {button["text"]["text"]: button for button in row["elements"]}


def withdrawing(meeting, name):
    return buttons(meeting, name)["Withdraw"]["confirm"]["text"]["text"]


def links(meeting):
    return [(link.plain, link.live) for link in meeting.rows(LinkRow)]


def test_a_reversed_decision_stays_reversed_while_an_edit_waits_and_once_it_is_rejected(team, reversal):
    before, linked = drawn(reversal, "DEC-002"), links(reversal)
    reversal.edit("DEC-002", text=REWORDED)
    assert team.on_record == [REDIS]
    clicked = reversal.seen("DEC-002")
    reversal.decide(clicked, "rejected", by="bo")
    assert (team.on_record, drawn(reversal, "DEC-002"), links(reversal)) == ([REDIS], before, linked)
    with pytest.raises(Outdated):
        reversal.decide(clicked, "rejected", by="bo")
    assert team.on_record == [REDIS]


def test_the_card_says_that_an_edit_waits_and_offers_no_way_to_undo_the_reversal(reversal):
    reversal.edit("DEC-002", text=REWORDED)
    footnote = json.dumps(drawn(reversal, "DEC-002")[-1])
    assert "An edit waits for approval." in footnote
    assert "Reject drops only the edit, and DEC-002 stays as it was approved." in footnote
    assert list(buttons(reversal, "DEC-002")) == ["Approve", "Edit", "Reject", "Show context"]


@pytest.mark.parametrize("last", ["Use Valkey for the queue.", REDIS])
def test_several_edits_are_dropped_together_even_if_they_end_where_they_began(team, reversal, last):
    reversal.edit("DEC-002", text=REWORDED)
    reversal.edit("DEC-002", text=last)
    reversal.decide("DEC-002", "rejected")
    assert (team.on_record, reversal.card("DEC-002").row.state) == ([REDIS], "approved")


def test_it_goes_back_to_the_latest_approval_and_not_the_first(team, reversal):
    reversal.edit("DEC-002", text=REWORDED)
    reversal.approve("DEC-002")
    reversal.edit("DEC-002", text="Use anything.")
    reversal.decide("DEC-002", "rejected")
    assert team.on_record == [REWORDED]


def test_an_edit_of_a_reopened_record_has_no_approval_to_go_back_to(team, reversal):
    reversal.decide("DEC-002", "rejected")
    reversal.decide("DEC-002", "reopened")
    reversal.edit("DEC-002", text=REWORDED)
    assert "Reject" in buttons(reversal, "DEC-002")
    assert among(json.dumps(drawn(reversal, "DEC-002")), "only the edit", "edit waits", "Withdraw") == []
    reversal.decide("DEC-002", "rejected")
    assert (team.on_record, reversal.card("DEC-002").row.state) == ([POSTGRES], "rejected")


def test_a_dropped_edit_does_not_count_against_the_agent(reversal):
    reversal.edit("DEC-002", text=REWORDED)
    reversal.decide("DEC-002", "rejected")
    cases = [(case.outcome, case.stands) for case in reversal.rows(CaseRow) if case.record == "DEC-002"]
    assert cases == [("approved", True)]


def test_a_record_that_a_corrected_date_opens_again_asks_before_it_is_withdrawn(team, reversal):
    reversal.set_date(dt.date(2026, 1, 5))
    assert reversal.card("DEC-002").row.state == "open"
    assert "Reject" not in buttons(reversal, "DEC-002")
    assert "will count as rejected" in withdrawing(reversal, "DEC-002")


def test_a_redo_that_drafts_it_no_more_leaves_such_a_record_on_the_record(team, reversal, script):
    reversal.set_date(dt.date(2026, 1, 5))
    script.first["MinutesReply"] = [script.minutes | {"decisions": [], "actions": [], "questions": []}]
    reversal.again("minutes", "Shorter.")
    reversal.approve("DEC-002", as_new=True)
    assert sorted(team.on_record) == [POSTGRES, REDIS]


def test_withdrawing_names_what_comes_back_and_only_if_it_does(team, reversal):
    assert "DEC-001, which it replaced, becomes current again." in withdrawing(reversal, "DEC-002")
    team.agrees(SQLITE)
    assert "DEC-001" not in withdrawing(reversal, "DEC-002")
    reversal.decide("DEC-002", "rejected")
    assert team.on_record == [SQLITE]


def test_withdrawing_names_the_repeat_that_takes_over_and_the_action_that_opens(team, script):
    script.verdicts, script.settles = {(LOGS_AGAIN, LOGS): "repeats"}, {MIGRATE: "So, it is written."}
    first = team.agrees(LOGS, MIGRATE)
    team.agrees(LOGS_AGAIN)
    assert "REQ-002 says the same, and becomes the record." in withdrawing(first, "REQ-001")
    third = team.meets("So, it is written.")
    closure = third.of_kind("closure")[0].row.name
    assert "ACT-001 is open again." in withdrawing(third.approve(closure), closure)
