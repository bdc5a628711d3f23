import pytest

from agents.knowledge import briefing
from agents.records.meeting import Meeting
from bot.engine import control
from bot.routes import ROUTING
from bot.store.tables import UNASKED, RunRow
from tests.agents.coaching.sessions import (
    FIRST_DAY,
    INTERVIEW,
    INTERVIEWED,
    PIPELINE,
    PRICE,
    USERS,
    USERS_AGAIN,
    sections,
    without,
)

pytestmark = pytest.mark.usefixtures("clock")

DONE = f"ACT-001 is done: {INTERVIEWED}"


def test_it_says_what_was_promised_delivered_and_is_still_open(team):
    team.meets(INTERVIEW, PIPELINE, PRICE).approve(INTERVIEW, PIPELINE)
    team.meets(INTERVIEWED, "I will fix the build.", "I will rest.").approve(DONE, "I will fix the build.")
    team.meets("I will paint the shed.", kind="team").approve("I will paint the shed.")
    said = team.briefing()
    assert "1 card" in said.pop("Not reviewed, so not counted here")[0]
    assert said == {
        "Promised on Mon 9 Feb 2026, and still open": ["ACT-003: I will fix the build. — Bo Lind"],
        "Still open from before": [f"ACT-002: {PIPELINE} — Bo Lind, was due Fri 6 Feb 2026"],
        "Delivered": [f"ACT-001: {INTERVIEW} — CLS-001: {INTERVIEWED}"],
        "Open questions": [f"QST-001 (not reviewed): {PRICE}"],
    }


def test_a_promise_kept_before_a_late_upload_is_still_news_and_only_once(team, clock):
    team.meets(INTERVIEW).approve(INTERVIEW)
    team.meets(INTERVIEWED, kind="standup", week=4).approve(DONE)
    clock.to("2026-03-03 09:00")
    team.meets(USERS, week=3)
    assert list(team.briefing()) == ["Delivered"]
    clock.to("2026-03-09 12:00")
    team.meets("All is well.", week=5)
    assert team.briefing() == {}


def test_a_promise_that_repeats_a_team_meetings_is_still_a_promise_to_the_coach(team_with):
    team = team_with(without(ROUTING, "drift_detector"))
    team.meets(INTERVIEW, PIPELINE, kind="team").approve(INTERVIEW, PIPELINE)
    assert team.meets(INTERVIEW).approve(INTERVIEW).card(INTERVIEW).relations[0].label == "Repeats"
    (promised,) = team.briefing()["Promised on Mon 9 Feb 2026, and still open"]
    assert promised.startswith("ACT-001")
    team.meets(INTERVIEWED, kind="standup").approve(DONE)
    assert list(team.briefing()) == ["Delivered"]


def test_daily_stand_ups_do_not_crowd_out_the_last_coach_meeting(team):
    team.meets(INTERVIEW).approve(INTERVIEW)
    for _ in range(briefing.LOOK_BACK):
        row = RunRow(channel="C1", started_by="ana", state="cancelled")
        control.start(team.engine, row, Meeting(title="Daily", date=FIRST_DAY, type="stand-up"))
    assert len(team.briefing()) == 1


def test_a_concern_that_has_gone_quiet_is_left_out(team):
    for line in (USERS, USERS_AGAIN, "Fine.", "Good."):
        team.meets(line)
    assert len(team.briefing()) == 1
    team.meets("Splendid.")
    assert team.briefing() == {}


def test_with_nothing_to_say_it_answers_a_person_and_is_otherwise_silent(team):
    team.meets(INTERVIEW, PRICE, channel="C2")
    assert team.briefed(by=UNASKED).cards == []
    assert team.briefed().texts("briefing") == ["This channel has had no coach meeting."]
    assert "LeadReply" not in team.asked


def test_another_channels_unapproved_words_stay_out(team):
    team.meets(INTERVIEW).approve(INTERVIEW)
    team.meets(INTERVIEWED, PRICE, PIPELINE, channel="C2")
    assert list(team.briefing()) == ["Promised on Mon 2 Feb 2026, and still open"]


def test_a_lead_that_invents_a_figure_is_left_out_and_the_facts_stay(team, script):
    team.meets(INTERVIEW).approve(INTERVIEW)
    script.first["LeadReply"] = [{"lead": "All 47 promises are late."}]
    briefed = team.briefed()
    assert "47" not in briefed.cards[0].card.text
    assert len(sections(briefed)) == 1


@pytest.fixture(autouse=True)
def similarity_model(model_folder):
    """These tests search or compare records."""
