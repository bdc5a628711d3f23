import pytest

from bot.engine.run import Refused
from tests.agents.coaching.sessions import USERS, hold, titles_asked
from tests.support.meeting import AUDITED, ENCRYPTED, MIGRATION, POSTGRES, THEME, TIMELY, drafts_in


def states(meeting):
    return {view.row.name: (view.row.state, view.shown) for view in meeting.cards}


@pytest.mark.parametrize(
    ("kind", "more"),
    [
        ("client", {"requirement_extractor", "priority_classifier"}),
        ("coach", {"concern_tracker"}),
        ("standup", set()),
    ],
)
def test_each_kind_takes_its_own_route(team, kind, more):
    meeting = hold(team, kind=kind)
    assert set(meeting.steps) - {"decision_linker"} == {
        "minutes",
        "commitment_tracker",
        "evidence_checker",
        *more,
    }
    assert meeting.card(MIGRATION).card.facts == (
        ("Owner", meeting.card(MIGRATION).record.owner),
        ("Due", "Fri 6 Feb 2026 (“by Friday”)"),
    )


def test_going_there_and_back_restores_every_card_and_repeats_no_call(team):
    meeting = hold(team, kind="team")
    before, asked = states(meeting), len(titles_asked(team))
    meeting.set_type("client")
    assert states(meeting) == before
    meeting.set_type("coach")
    assert meeting.of_kind("requirement") == []
    assert meeting.texts("action") == [MIGRATION]
    for kind in ("stand-up", "team", "coach", "team"):
        meeting.set_type(kind)
    assert states(meeting) == before
    assert meeting.texts("requirement", "aside") == [THEME]
    assert titles_asked(team)[asked:] == ["ConcernsReply"]


def test_what_people_decided_or_edited_stays_and_is_not_drafted_again(team):
    meeting = hold(team, kind="team").approve(TIMELY)
    meeting.edit(AUDITED, text="Exports are audited.")
    asked = len(titles_asked(team))
    meeting.set_type("stand-up")
    assert [(one.card.text, one.row.state) for one in meeting.of_kind("requirement")] == [
        (TIMELY, "approved"),
        ("Exports are audited.", "open"),
    ]
    with pytest.raises(Refused, match="Change its kind"):
        meeting.again("requirement_extractor")
    with pytest.raises(Refused, match="no requirements"):
        meeting.add("requirement", "It must be quick.", "")
    meeting.set_type("team")
    assert meeting.texts("requirement") == ["Exports are audited.", ENCRYPTED]
    assert titles_asked(team)[asked:] == []


def test_the_drafts_of_an_added_agent_are_checked_before_they_open(team):
    meeting = hold(team, kind="standup").approve(POSTGRES)
    asked = len(titles_asked(team))
    meeting.set_type("team", go=False)
    meeting.advance("requirement_extractor")
    assert meeting.texts("requirement") == []
    meeting.drain()
    assert sorted(titles_asked(team)[asked:]) == ["EvidenceReply", "PriorityReply", "RequirementsReply"]
    assert {"agreed", "P1"} <= set(meeting.card(TIMELY).card.labels)
    assert meeting.texts("requirement", "aside") == [THEME]
    assert meeting.texts("decision", "approved") == [POSTGRES]


def test_drafts_that_were_dropped_unchecked_are_checked_on_their_return(team):
    meeting = hold(team, kind="team", go=False)
    meeting.advance("requirement_extractor")
    meeting.set_type("stand-up")
    meeting.set_type("team")
    assert titles_asked(team).count("RequirementsReply") == titles_asked(team).count("MinutesReply") == 1
    assert meeting.card(TIMELY).warnings == ()
    assert "agreed" in meeting.card(TIMELY).card.labels


def test_an_agent_that_is_dropped_during_its_call_leaves_no_card(team, script):
    meeting = hold(team, kind="team", go=False)
    script.first["RequirementsReply"] = [lambda: meeting.set_type("coach", go=False)]
    meeting.drain()
    assert meeting.of_kind("requirement") == []
    assert meeting.steps["concern_tracker"] == "done"
    meeting.set_type("team")
    assert meeting.texts("requirement") == [TIMELY, AUDITED, ENCRYPTED]


def test_a_decision_set_aside_for_a_requirement_comes_back_when_that_goes(team, script, claude):
    def prefer_the_requirement(request):
        reply, drafts = script(request), {text: n for n, text in drafts_in(request).items()}
        for judgement in reply.get("judgements", ()):
            judgement["repeats"] = drafts.get(TIMELY, 0) if judgement["draft"] == drafts[POSTGRES] else 0
        return reply

    claude.answer = prefer_the_requirement
    meeting = hold(team, kind="team")
    assert meeting.texts("decision", "aside") == [POSTGRES]
    meeting.set_type("stand-up")
    assert meeting.texts("decision") == [POSTGRES]


def test_a_cancelled_run_changes_kind_and_starts_nothing_until_resumed(team):
    meeting = hold(team, USERS, kind="team", go=False)
    meeting.cancel()
    meeting.set_type("coach")
    assert titles_asked(team) == []
    meeting.resume()
    meeting.drain()
    assert sorted(titles_asked(team)) == ["ConcernsReply", "MinutesReply"]
    meeting.forget()
    with pytest.raises(Refused, match="forgotten"):
        meeting.set_type("team")
