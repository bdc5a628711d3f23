"""Stored vectors pick the few records that a draft is compared with."""

from agents.records.requirement import Requirement
from tests.support.memory import EMAIL, LOGS, LOGS_AGAIN, LOGS_LONGER

OTHERS = ("Passwords have twelve characters.", "The page loads in a second.", "Prices include tax.")


def shortlist(team, text, limit=1):
    found = team.memory().in_force_near([text], limit, [Requirement], [Requirement])
    return [entry.record.text for entry in found]


def embed_all(team):
    memory = team.memory()
    memory.nearest([EMAIL], memory.in_force([Requirement], [Requirement]), 1)


def test_only_the_nearest_are_read_once_they_have_vectors(team):
    team.meets(EMAIL, LOGS, *OTHERS).approve(EMAIL, *OTHERS)
    assert len(shortlist(team, LOGS_AGAIN)) == 5
    embed_all(team)
    assert (shortlist(team, LOGS_AGAIN), shortlist(team, "Bills go out by mail.")) == ([LOGS], [EMAIL])


def test_a_replaced_record_takes_no_place_on_the_shortlist(team, script):
    team.agrees(LOGS, *OTHERS)
    script.verdicts[LOGS_LONGER, LOGS] = "changes"
    team.agrees(LOGS_LONGER)
    embed_all(team)
    assert shortlist(team, LOGS) == [LOGS_LONGER]


def test_an_edited_record_is_not_judged_by_the_vector_of_its_old_words(team):
    meeting = team.meets(EMAIL, *OTHERS)
    embed_all(team)
    meeting.edit(OTHERS[0], text=LOGS)
    assert LOGS in shortlist(team, EMAIL)
    embed_all(team)
    assert (shortlist(team, EMAIL), shortlist(team, LOGS_AGAIN)) == ([EMAIL], [LOGS])
