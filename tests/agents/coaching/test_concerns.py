import threading
import time

import pytest
from sqlalchemy import select

from bot.store.tables import RecordRow, ReplyRow, RevisionRow
from tests.agents.coaching.sessions import SCOPE, TESTS, USERS, USERS_AGAIN, USERS_STILL, summary_of
from tests.support.meeting import claim

RECURRING = "Concerns that keep coming up"


def test_first_time_concerns_share_a_card_and_one_that_recurs_has_its_own(team):
    first = team.meets(USERS, TESTS, SCOPE)
    assert list(first.counts.values()) == ["first time"]
    team.meets(USERS_AGAIN, "I worry that users are an afterthought.")
    third = team.meets("I worry about sleep.", USERS_STILL)
    assert third.counts == {
        summary_of(USERS_STILL): "raised in 3 meetings",
        summary_of("I worry about sleep."): "first time",
    }
    view = third.card(summary_of(USERS_STILL))
    assert view.card.facts == (
        ("Mon 2 Feb 2026 (MTG-001)", f"“{USERS}” — Dana Coe"),
        ("Mon 9 Feb 2026 (MTG-002)", f"“{USERS_AGAIN}” — Dana Coe"),
    )
    assert (view.record.evidence[0].quote, view.row.gate) == (USERS_STILL, False)


@pytest.mark.parametrize("order", [(2, 1, 0), (2, 0, 1)])
def test_the_order_of_uploads_makes_no_difference_to_the_count(team, order):
    said = (USERS, USERS_AGAIN, USERS_STILL)
    *_, last = (team.meets(said[week], week=week) for week in order)
    assert list(last.counts.values()) == ["raised in 3 meetings"]
    (fact,) = team.briefing()[RECURRING]
    assert fact.partition(": ")[2].splitlines() == [
        f"{summary_of(USERS_STILL)} — raised in 3 meetings since Mon 2 Feb 2026",
        *(f"Mon {day} Feb 2026: “{line}” — Dana Coe" for day, line in zip((2, 9, 16), said, strict=True)),
    ]


def test_an_earlier_meeting_uploaded_while_a_later_is_being_read_is_matched_to_it(team, script):
    later, earlier = team.meets(USERS_AGAIN, week=1, go=False), team.meets(USERS, week=0, go=False)
    reading = threading.Thread(target=earlier.drain)
    script.first["ConcernsReply"] = [lambda: reading.start() or time.sleep(0.7)]
    later.advance("concern_tracker")
    reading.join()
    assert list(earlier.counts.values()) == ["raised in 2 meetings"]


def test_a_later_meeting_joins_two_that_were_not_matched(team, script):
    script.blind = True
    team.meets(USERS), team.meets(USERS_AGAIN)
    script.blind = False
    assert list(team.meets(USERS_STILL).counts.values()) == ["raised in 3 meetings"]


def test_what_is_rejected_or_no_longer_a_coach_meeting_does_not_count(team):
    first, second = team.meets(USERS), team.meets(USERS_AGAIN)
    second.decide(summary_of(USERS_AGAIN), "rejected")
    assert RECURRING not in team.briefing()
    second.again("concern_tracker")
    assert second.texts("concern") == []
    assert list(team.meets(USERS_STILL).counts.values()) == ["raised in 2 meetings"]
    first.approve(summary_of(USERS)).becomes("team")
    assert RECURRING not in team.briefing()


def test_concerns_stay_in_their_channel(team, claude):
    team.meets(USERS).approve(summary_of(USERS))
    team.meets(TESTS)
    asked = len(claude.requests)
    assert list(team.meets(USERS_AGAIN, channel="C2").counts.values()) == ["first time"]
    assert team.briefing(channel="C2") == {}
    assert [r.title for r in claude.requests[asked:] if "any users" in r.user or "no tests." in r.user] == []


def test_forgetting_a_meeting_erases_its_quote_from_later_cards_and_briefings(team):
    first, second = team.meets(USERS), team.meets(USERS_AGAIN).approve(summary_of(USERS_AGAIN))
    assert USERS in team.briefing()[RECURRING][0]
    first.forget()
    card = second.card(summary_of(USERS_AGAIN)).card
    assert card.facts == (("No longer counted", "1 forgotten meeting"),)
    with team.engine.database.read() as session:
        bodies = [session.scalars(select(table.body)).all() for table in (RecordRow, RevisionRow, ReplyRow)]
    assert "any users" not in str(bodies)
    assert list(team.meets(USERS_STILL).counts.values()) == ["raised in 2 meetings"]


def test_a_made_up_line_or_match_counts_for_nothing(team, script):
    concerns = [claim("Nobody tests.", 99, same_as=[]), claim("Users are unheard.", 1, same_as=[0, 7, -1])]
    script.first["ConcernsReply"] = [{"concerns": concerns}]
    meeting = team.meets(USERS)
    assert meeting.texts("concern", "aside") == ["Nobody tests."]
    assert meeting.counts["Users are unheard."] == "first time"


def test_with_no_key_it_refuses_and_the_minutes_go_on(team_with):
    meeting = team_with(anthropic_api_key=None).meets(USERS, "I will write the tests by Friday.")
    assert meeting.steps["concern_tracker"] == "declined"
    assert (meeting.counts, len(meeting.texts("action"))) == ({}, 1)
