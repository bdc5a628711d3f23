"""Open actions and questions that a later meeting settles."""

import pytest

from agents.records.minutes import MOST_COMPARED
from bot.slack.message_text import controls_of
from tests.support.meeting import claim
from tests.support.memory import LOGS, MIGRATE, WHO_PAYS, listed

MIGRATED = "So, the migration is merged."
FINANCE = "So, finance pays for it."


@pytest.fixture(autouse=True)
def settles(script):
    script.settles = {MIGRATE: MIGRATED, WHO_PAYS: FINANCE}


def offered(team):
    return list(listed("Item", team.asked("ClosuresReply")[-1]))


def test_one_button_closes_what_is_done_and_answered(team):
    first = team.meets(MIGRATE, "Write the guide.", WHO_PAYS).approve(MIGRATE, "Write the guide.")
    second = team.meets(MIGRATED, "So, I'll get to the guide.", FINANCE)
    done, answered = second.of_kind("closure")
    assert (done.card.text, answered.card.text) == (
        f"ACT-001 is done: {MIGRATED}",
        f"QST-001 is answered: {FINANCE}",
    )
    assert (second.relations("CLS-001"), done.record.evidence[0].quote) == ([("Closes", MIGRATE)], MIGRATED)
    assert team.on_record == [MIGRATE, "Write the guide."]
    controls = controls_of({"blocks": second.messages["status"].blocks})
    (approve,) = (one for one in controls if one.get("action_id") == "rest")
    assert approve["text"]["text"] == "Approve these 2"
    assert {"CLS-001", "CLS-002"} <= set(approve["value"].split())

    assert second.approve_the_rest([second.seen("CLS-001"), second.seen("CLS-002")]) == []
    assert team.on_record == ["Write the guide."]
    assert first.card(WHO_PAYS).relations[0].evidence[0].quote == FINANCE
    team.meets(LOGS, MIGRATE)
    assert offered(team) == list(listed("Record", team.asked("ComparisonReply")[-1])) == ["Write the guide."]


def test_withdrawing_a_closure_opens_the_item_again(team):
    team.agrees(MIGRATE)
    team.meets(MIGRATED).approve("CLS-001").decide("CLS-001", "rejected")
    assert team.on_record == [MIGRATE]
    assert len(team.meets(MIGRATED, LOGS).of_kind("closure")) == 1


def test_an_unapproved_action_or_one_from_a_later_meeting_is_not_looked_for(team):
    team.meets(MIGRATE, week=0)
    team.agrees("Write the guide.", WHO_PAYS, week=2)
    assert team.meets(MIGRATED, FINANCE, week=1).steps["commitment_tracker"] == "idle"


def test_what_another_meetings_card_offers_to_close_is_not_offered_twice(team):
    team.agrees(MIGRATE, WHO_PAYS)
    team.meets(MIGRATED)
    team.meets(MIGRATED, FINANCE)
    assert offered(team) == [WHO_PAYS]


def test_items_and_lines_that_do_not_exist_close_nothing(team, script):
    team.agrees(MIGRATE, WHO_PAYS)
    settled = [
        claim("It is done.", 1, item=0),
        claim("It is done.", 1, item=3),
        claim("It is done.", 99, item=1),
    ]
    script.first["ClosuresReply"] = [
        {"settled": [*settled, claim("Finance pays 500.", 1, item=2)], "discussed": []}
    ]
    second = team.meets(FINANCE)
    unquoted, doubtful = second.of_kind("closure")
    assert (unquoted.row.state, unquoted.set_aside) == ("aside", "It cites no line of the transcript.")
    assert doubtful.warnings == ("Not said in the meeting: 500.",)
    second.edit("CLS-002", text="Finance pays.")
    assert (second.card("CLS-002").warnings, second.relations("CLS-002")) == ((), [("Closes", WHO_PAYS)])


@pytest.mark.parametrize("verdict", ["approved", "rejected"])
def test_redo_leaves_a_decided_closure_alone(team, script, verdict):
    team.agrees(MIGRATE, WHO_PAYS)
    second = team.meets(MIGRATED, FINANCE, "So, I mean that legal pays.")
    second.decide("CLS-001", verdict)
    script.settles[WHO_PAYS] = "So, I mean that legal pays."
    second.again("commitment_tracker", "Read the last line")
    assert offered(team) == [WHO_PAYS] and "Read the last line" in team.asked("ClosuresReply")[-1].user
    assert [(one.row.state, one.record.text) for one in second.of_kind("closure")] == [
        (verdict, MIGRATED),
        ("open", "So, I mean that legal pays."),
    ]


def test_of_too_many_the_oldest_are_left_out_unless_the_meeting_speaks_of_them(team):
    team.meets("Which came first?")
    team.meets(*(f"What is in box {n}?" for n in range(MOST_COMPARED // 2)))
    team.meets(*(f"What is in bag {n}?" for n in range(MOST_COMPARED // 2 - 1)), WHO_PAYS)
    (closure,) = team.meets(FINANCE).of_kind("closure")
    assert len(offered(team)) == MOST_COMPARED and "Which came first?" not in offered(team)
    assert closure.card.facts == (("Not looked for", f"1 open item, as only {MOST_COMPARED} are compared"),)
    team.meets("So, the egg came first.")
    assert "Which came first?" in offered(team)


def test_with_no_key_it_closes_nothing_and_only_lists_the_open_actions(team_with):
    offline = team_with(anthropic_api_key=None)
    assert offline.meets(MIGRATED, week=1).steps["commitment_tracker"] == "idle"
    team_with().agrees(WHO_PAYS)
    second = offline.meets(MIGRATED, FINANCE, week=1)
    assert (second.steps["commitment_tracker"], second.of_kind("closure")) == ("declined", [])
    team_with().agrees(MIGRATE)
    third = offline.meets(MIGRATED, FINANCE, LOGS, week=5)
    assert f"Open from before (offline, so I can't tell if they came up): ACT-001 {MIGRATE}" in third.drawn
    assert "not mentioned" not in third.drawn and third.of_kind("closure") == []
