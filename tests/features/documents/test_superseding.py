import pytest

from bot.engine.card_views import AlreadyDecided, Outdated
from bot.engine.run import Refused
from bot.features.documents.superseding import approve_and_supersede
from tests.features.documents.team_documents import ADR, NEW, OLD, REDIS, meet, supersede
from tests.support.meeting import POSTGRES
from tests.support.publishing import DEC1, failures, poll_merges, publication

BUTTON = "Approve and supersede"
MARKED = ADR.replace("Accepted", "Superseded by [ADR-0004](0004-use-postgres-for-the-queue.md)")
KAFKA = "Use Kafka for the queue."


def superseded(team):
    meeting = meet(team, POSTGRES)
    supersede(team)
    team.approve("ARC-001")
    return meeting


def is_warned(team, **how):
    return bool(meet(team, POSTGRES, **how).card(POSTGRES).warnings)


def test_one_pull_request_adds_the_new_adr_and_marks_the_old_until_it_is_withdrawn(
    team_with, hub, repository
):
    team = team_with(hub)
    meeting = meet(team, POSTGRES)
    assert BUTTON in meeting.drawn
    supersede(team)
    assert ("Supersedes", OLD) in team.card("ARC-001").card.facts
    assert "Its pull request marks ADR-0003 as superseded." in meeting.drawn
    (pull,) = hub.pulls
    assert repository.changes(pull.head) == {DEC1: "A"}

    team.approve("ARC-001")
    assert repository.changes(pull.head) == {DEC1: "A", NEW: "A", OLD: "M"}
    assert (repository.show(OLD, pull.head), repository.show(OLD)) == (MARKED, ADR)
    assert "- Supersedes [ADR-0003](0003-queue.md)" in repository.show(NEW, pull.head)
    assert f"{OLD} is superseded" in pull.body
    assert not team.names("ADR status change")

    team.reject("DEC-001")
    assert (pull.state, repository.changes(pull.head)) == ("closed", {})


def test_the_old_adr_raises_no_warning_from_the_click_until_the_withdrawal(team):
    team.frontend.with_guests.add("C2")
    meet(team, POSTGRES)
    supersede(team)
    assert not is_warned(team) and not is_warned(team, channel="C2")
    team.reject("DEC-001")
    assert is_warned(team)


@pytest.mark.long
def test_plain_approval_supersedes_nothing_even_after_a_withdrawal(team, repository):
    meeting = superseded(team)
    team.reject("DEC-001")
    team.decide("DEC-001", "reopened")
    assert BUTTON in meeting.drawn
    team.approve("DEC-001", "ARC-001")
    assert is_warned(team)
    assert [repository.show(OLD, branch) for branch in repository.branches] == [ADR, ADR]


def test_withdrawing_after_the_merge_offers_the_former_status(team, repository):
    superseded(team)
    (first,) = repository.branches
    repository.merge(first)
    poll_merges(team)
    assert repository.show(OLD) == MARKED
    team.reject("DEC-001")
    (second,) = set(repository.branches) - {first}
    assert repository.changes(second) == {DEC1: "D", NEW: "M", OLD: "M"}
    assert repository.show(OLD, second) == ADR


def test_the_mark_follows_a_new_number_and_keeps_peoples_edits(team, repository):
    superseded(team)
    (branch,) = repository.branches
    repository.edit(OLD, "Queue on Redis", "Redis for jobs", branch)
    repository.push({"docs/adr/0004-theirs.md": "# Theirs\n"})
    poll_merges(team)
    wanted = MARKED.replace("0004", "0005").replace("Queue on Redis", "Redis for jobs")
    assert repository.show(OLD, branch) == wanted


def test_a_status_that_people_set_meanwhile_is_left_alone(team, repository):
    superseded(team)
    repository.edit(OLD, "Accepted", "Deprecated")
    poll_merges(team)
    team.edit("ARC-001", context="Jobs need a durable queue.")
    team.approve("ARC-001")
    assert repository.changes(*repository.branches) == {DEC1: "A", NEW: "A"}


@pytest.mark.long
def test_of_two_that_supersede_one_adr_the_mark_stays_until_both_are_withdrawn(team, script, repository):
    script.conflicts[KAFKA] = REDIS
    meeting = meet(team, POSTGRES, KAFKA)
    supersede(team, "DEC-001")
    supersede(team, "DEC-002")
    team.approve("ARC-001", "ARC-002")
    (branch,) = repository.branches
    team.reject("DEC-001")
    assert "Superseded by [ADR-0005]" in repository.show(OLD, branch)
    meeting.forget()
    team.reject("DEC-002")
    assert repository.show(OLD, branch) == ADR


@pytest.mark.long
def test_a_decision_that_replaces_the_superseding_one_takes_over_its_mark(team, repository):
    superseded(team)
    team.engine.routing.agents["linker"].links[KAFKA] = ("supersedes", "DEC-001")
    meet(team, KAFKA, architectural=True)
    team.approve("DEC-002", "ARC-002")
    marked = [repository.show(OLD, branch) for branch in sorted(repository.branches)]
    assert marked == [ADR, MARKED.replace("0004", "0005")]
    assert not is_warned(team)


def test_an_adr_that_has_gone_is_named_on_the_card(team, repository):
    meeting = meet(team, POSTGRES)
    repository.push({OLD: None, "docs/adr/0003-renamed.md": ADR})
    supersede(team)
    team.approve("ARC-001")
    assert publication(meeting).warnings[0].startswith(f"ARC-001 supersedes {OLD}, which is gone")
    assert OLD not in repository.changes(*repository.branches)


@pytest.mark.parametrize("public", [False, True])
def test_a_repository_that_gets_no_records_gets_only_the_status(team_with, hub, repository, public):
    hub.repos["acme/api"].private = not public
    team = team_with(hub, publish_to="api" if public else None)
    meeting = superseded(team)
    assert hub.pulls == []
    team.approve("SUP-001")
    (pull,) = hub.pulls
    assert repository.changes(pull.head) == {OLD: "M"}
    assert repository.show(OLD, pull.head) == ADR.replace("Accepted", "Superseded by ARC-001")
    assert "postgres" not in f"{pull.title} {pull.body} {pull.head}".lower()
    assert len(failures(meeting)) == public  # The records themselves are refused.
    team.reject("DEC-001")
    assert "so that ADR-0003 keeps its status" in meeting.drawn


@pytest.mark.long
def test_our_own_adr_gives_way_with_its_decision(team, script, repository):
    script.conflicts = {KAFKA: POSTGRES}
    meet(team, POSTGRES, architectural=True)
    team.approve("DEC-001", "ARC-001")
    (first,) = repository.branches
    repository.merge(first)
    poll_merges(team)
    meet(team, KAFKA)
    supersede(team, "DEC-002")
    assert team.entry("DEC-002").targets("supersedes") == ["DEC-001"]
    assert not meet(team, KAFKA).card(KAFKA).warnings
    team.approve("ARC-002")
    assert team.entry("ARC-002").targets("supersedes") == ["ARC-001"]
    (marking,) = [one for one in repository.branches if one != first and "mtg-001" in one]
    assert "status: superseded" in repository.show(NEW, marking)
    team.reject("DEC-002")
    assert team.entry("ARC-001").current and not team.entry("ARC-001").stale


def test_a_click_counts_once_and_only_for_what_was_shown(team):
    meeting = meet(team, POSTGRES)
    before = meeting.seen(POSTGRES)
    meeting.edit(POSTGRES, text="Use Postgres for every queue.")
    with pytest.raises(Outdated):
        approve_and_supersede(meeting.service(), meeting.row, before)
    seen = meeting.seen("DEC-001")
    approve_and_supersede(meeting.service(), meeting.row, seen)
    with pytest.raises(AlreadyDecided):
        approve_and_supersede(meeting.service("bo"), meeting.row, seen)


def test_a_private_channel_supersedes_nothing(team):
    meeting = meet(team, POSTGRES)
    supersede(team)
    team.frontend.private.add("C1")
    assert is_warned(team, channel="C2")
    team.reject("DEC-001")
    team.decide("DEC-001", "reopened")
    assert BUTTON not in meeting.drawn
    with pytest.raises(Refused, match="can no longer supersede"):
        supersede(team)
