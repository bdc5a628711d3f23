import threading
import time

import pytest
from sqlalchemy import select

from bot.store.tables import RecordRow, ReplyRow, RevisionRow
from tests.agents.coaching.sessions import (
    QUICK,
    SCOPE,
    TESTS,
    USERS,
    USERS_AGAIN,
    USERS_STILL,
    briefing_sections,
    concern_counts,
    hold,
    summary_of,
)
from tests.support.meeting import claim

RECURRING = "Concerns that keep coming up"


def test_first_time_concerns_share_a_card_and_one_that_recurs_has_its_own(team):
    first = hold(team, USERS, TESTS, SCOPE)
    assert list(concern_counts(first).values()) == ["first time"]
    hold(team, USERS_AGAIN, "I worry that users are an afterthought.")
    third = hold(team, "I worry about sleep.", USERS_STILL)
    assert concern_counts(third) == {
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
    *_, last = (hold(team, said[week], week=week) for week in order)
    assert list(concern_counts(last).values()) == ["raised in 3 meetings"]
    (fact,) = briefing_sections(team)[RECURRING]
    assert fact.partition(": ")[2].splitlines() == [
        f"{summary_of(USERS_STILL)} — raised in 3 meetings since Mon 2 Feb 2026",
        *(f"Mon {day} Feb 2026: “{line}” — Dana Coe" for day, line in zip((2, 9, 16), said, strict=True)),
    ]


def test_an_earlier_meeting_uploaded_while_a_later_is_being_read_is_matched_to_it(team, script):
    later, earlier = hold(team, USERS_AGAIN, week=1, go=False), hold(team, USERS, week=0, go=False)
    reading = threading.Thread(target=earlier.drain)
    script.first["ConcernsReply"] = [lambda: reading.start() or time.sleep(0.7)]
    later.advance("concern_tracker")
    reading.join()
    assert list(concern_counts(earlier).values()) == ["raised in 2 meetings"]


def test_a_later_meeting_joins_two_that_were_not_matched(team, script):
    script.blind = True
    hold(team, USERS), hold(team, USERS_AGAIN)
    script.blind = False
    assert list(concern_counts(hold(team, USERS_STILL)).values()) == ["raised in 3 meetings"]


def test_what_is_rejected_or_no_longer_a_coach_meeting_does_not_count(team):
    first, second = hold(team, USERS), hold(team, USERS_AGAIN)
    second.decide(summary_of(USERS_AGAIN), "rejected")
    assert RECURRING not in briefing_sections(team)
    second.again("concern_tracker")
    assert second.texts("concern") == []
    assert list(concern_counts(hold(team, USERS_STILL)).values()) == ["raised in 2 meetings"]
    first.approve(summary_of(USERS)).set_type("team")
    assert RECURRING not in briefing_sections(team)


def test_concerns_stay_in_their_channel(team, claude):
    hold(team, USERS).approve(summary_of(USERS))
    hold(team, TESTS)
    asked = len(claude.requests)
    assert list(concern_counts(hold(team, USERS_AGAIN, channel="C2")).values()) == ["first time"]
    assert briefing_sections(team, channel="C2") == {}
    assert [r.title for r in claude.requests[asked:] if "any users" in r.user or "no tests." in r.user] == []


def test_forgetting_a_meeting_erases_its_quote_from_later_cards_and_briefings(team):
    first, second = hold(team, USERS), hold(team, USERS_AGAIN).approve(summary_of(USERS_AGAIN))
    assert USERS in briefing_sections(team)[RECURRING][0]
    first.forget()
    card = second.card(summary_of(USERS_AGAIN)).card
    assert card.facts == (("No longer counted", "1 forgotten meeting"),)
    with team.engine.database.read() as session:
        bodies = [session.scalars(select(table.body)).all() for table in (RecordRow, RevisionRow, ReplyRow)]
    assert "any users" not in str(bodies)
    assert list(concern_counts(hold(team, USERS_STILL)).values()) == ["raised in 2 meetings"]


def test_a_made_up_line_or_match_counts_for_nothing(team, script):
    concerns = [claim("Nobody tests.", 99, same_as=[]), claim("Users are unheard.", 1, same_as=[0, 7, -1])]
    script.first["ConcernsReply"] = [{"concerns": concerns}]
    meeting = hold(team, USERS)
    assert meeting.texts("concern", "aside") == ["Nobody tests."]
    assert concern_counts(meeting)["Users are unheard."] == "first time"


def test_with_no_key_it_refuses_and_the_minutes_go_on(start_team):
    meeting = hold(start_team(QUICK, anthropic_api_key=None), USERS, "I will write the tests by Friday.")
    assert meeting.steps["concern_tracker"] == "declined"
    assert (concern_counts(meeting), len(meeting.texts("action"))) == ({}, 1)
