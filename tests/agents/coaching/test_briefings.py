import pytest

from agents.knowledge import briefing
from agents.records.meeting import Meeting
from bot.routes import ROUTING
from bot.store.tables import UNASKED
from tests.agents.coaching.sessions import (
    FIRST_DAY,
    INTERVIEW,
    INTERVIEWED,
    PIPELINE,
    PRICE,
    USERS,
    USERS_AGAIN,
    briefing_sections,
    hold,
    run_briefing,
    sections,
    titles_asked,
    without,
)
from tests.support.runs import start_run

pytestmark = pytest.mark.usefixtures("clock")

DONE = f"ACT-001 is done: {INTERVIEWED}"


def test_it_says_what_was_promised_delivered_and_is_still_open(team):
    hold(team, INTERVIEW, PIPELINE, PRICE).approve(INTERVIEW, PIPELINE)
    hold(team, INTERVIEWED, "I will fix the build.", "I will rest.").approve(DONE, "I will fix the build.")
    hold(team, "I will paint the shed.", kind="team").approve("I will paint the shed.")
    said = briefing_sections(team)
    assert "1 card" in said.pop("Not reviewed, so not counted here")[0]
    assert said == {
        "Promised on Mon 9 Feb 2026, and still open": ["ACT-003: I will fix the build. — Bo Lind"],
        "Still open from before": [f"ACT-002: {PIPELINE} — Bo Lind, was due Fri 6 Feb 2026"],
        "Delivered": [f"ACT-001: {INTERVIEW} — CLS-001: {INTERVIEWED}"],
        "Open questions": [f"QST-001 (not reviewed): {PRICE}"],
    }


def test_a_promise_kept_before_a_late_upload_is_still_news_and_only_once(team, clock):
    hold(team, INTERVIEW).approve(INTERVIEW)
    hold(team, INTERVIEWED, kind="standup", week=4).approve(DONE)
    clock.to("2026-03-03 09:00")
    hold(team, USERS, week=3)
    assert list(briefing_sections(team)) == ["Delivered"]
    clock.to("2026-03-09 12:00")
    hold(team, "All is well.", week=5)
    assert briefing_sections(team) == {}


def test_a_promise_that_repeats_a_team_meetings_is_still_a_promise_to_the_coach(start_team):
    team = start_team(without(ROUTING, "drift_detector"))
    hold(team, INTERVIEW, PIPELINE, kind="team").approve(INTERVIEW, PIPELINE)
    assert hold(team, INTERVIEW).approve(INTERVIEW).card(INTERVIEW).relations[0].label == "Repeats"
    (promised,) = briefing_sections(team)["Promised on Mon 9 Feb 2026, and still open"]
    assert promised.startswith("ACT-001")
    hold(team, INTERVIEWED, kind="standup").approve(DONE)
    assert list(briefing_sections(team)) == ["Delivered"]


def test_daily_stand_ups_do_not_crowd_out_the_last_coach_meeting(team):
    hold(team, INTERVIEW).approve(INTERVIEW)
    for _ in range(briefing.LOOK_BACK):
        start_run(team.engine, Meeting(title="Daily", date=FIRST_DAY, type="stand-up"), go=False)
    assert len(briefing_sections(team)) == 1


def test_a_concern_that_has_gone_quiet_is_left_out(team):
    for line in (USERS, USERS_AGAIN, "Fine.", "Good."):
        hold(team, line)
    assert len(briefing_sections(team)) == 1
    hold(team, "Splendid.")
    assert briefing_sections(team) == {}


def test_with_nothing_to_say_it_answers_a_person_and_is_otherwise_silent(team):
    hold(team, INTERVIEW, PRICE, channel="C2")
    assert run_briefing(team, by=UNASKED).cards == []
    assert run_briefing(team).texts("briefing") == ["This channel has had no coach meeting."]
    assert "LeadReply" not in titles_asked(team)


def test_another_channels_unapproved_words_stay_out(team):
    hold(team, INTERVIEW).approve(INTERVIEW)
    hold(team, INTERVIEWED, PRICE, PIPELINE, channel="C2")
    assert list(briefing_sections(team)) == ["Promised on Mon 2 Feb 2026, and still open"]


def test_a_lead_that_invents_a_figure_is_left_out_and_the_facts_stay(team, script):
    hold(team, INTERVIEW).approve(INTERVIEW)
    script.first["LeadReply"] = [{"lead": "All 47 promises are late."}]
    briefed = run_briefing(team)
    assert "47" not in briefed.cards[0].card.text
    assert len(sections(briefed)) == 1


@pytest.fixture(autouse=True)
def similarity_model(model_folder):
    """These tests search or compare records."""
