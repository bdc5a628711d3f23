"""A private channel's records, and the repositories that the rest of its project reads."""

import shutil
from dataclasses import replace

from bot.engine import privacy
from bot.features.publishing import rebuild
from tests.privacy.channels import make_private, poll
from tests.support.disk import found_under
from tests.support.memory import EMAIL, LOGS, LOGS_AGAIN, POSTGRES, REDIS
from tests.support.publishing import ADR1, DEC1, AdrScript, files, hold_meeting, routing
from tests.support.repos import git


def publishing_to(repository):
    return {"repositories": {"api": {"path": repository.path}}, "publish_to": "api"}


def test_the_projects_folder_loses_a_private_channels_files_with_their_history(
    team, team_with, script, tmp_path
):
    records = team.engine.settings.home / "records"
    team.agrees(POSTGRES, LOGS)
    poll(team)
    script.verdicts |= {(REDIS, POSTGRES): "contradicts", (LOGS_AGAIN, LOGS): "repeats"}
    team.agrees(REDIS, LOGS_AGAIN, channel="C2")
    poll(team)
    private = ("Redis", "one week", "DEC-002", "REQ-002", "MTG-002")
    assert {word for word, _ in found_under(records / "app", *private)} == set(private)

    make_private(team)
    assert found_under(records / "app", *private) == []
    ours, theirs = (
        ["decisions/DEC-001.md", "requirements/REQ-001.md"],
        ["decisions/DEC-002.md", "requirements/REQ-002.md"],
    )
    assert (files(records / "app"), files(records / "channel-C2")) == (ours, theirs)
    assert "status: approved" in (records / "app" / ours[0]).read_text()

    shutil.rmtree(records)
    assert rebuild.rebuild(replace(team.engine, frontend=None)) == {
        records / "app": 2,
        records / "channel-C2": 2,
    }
    elsewhere = team.engine.settings.model_copy(update={"home": tmp_path / "other worker"})
    rebuild.catch_up(replace(team.engine, settings=elsewhere))
    for folder in (records, elsewhere.home / "records"):
        assert (found_under(folder / "app", *private), files(folder / "channel-C2")) == ([], theirs)

    poll(team_with(share_private=["C2"]))
    assert files(records / "app") == sorted([*ours, "decisions/DEC-002.md"])


def test_a_projects_only_channel_publishes_nothing_while_it_is_private_and_says_why(team_with, repository):
    team = team_with(channels=["C2"], **publishing_to(repository))
    team.frontend.private.add("C2")
    meeting = team.agrees(REDIS, channel="C2")
    meeting.drain()
    assert (repository.branches, found_under(repository.path, "Redis")) == ([], [])
    assert files(team.engine.settings.home / "records" / "app") == ["decisions/DEC-001.md"]
    assert "add C2 to the project's share_private" in meeting.drawn

    poll(team_with(channels=["C2"], share_private=["C2"], **publishing_to(repository)))
    assert (repository.changes(*repository.branches), "share_private" in meeting.drawn) == (
        {DEC1: "A"},
        False,
    )


def test_files_that_were_published_stay_but_get_no_more_and_change_no_record(team_with, repository):
    team = team_with(**publishing_to(repository))
    meeting = team.meets(REDIS, EMAIL, channel="C2").approve(REDIS)
    poll(team)
    repository.merge(*repository.branches)
    make_private(team)
    repository.edit(DEC1, "Use Redis", "Use Kafka")
    refs = git(repository.path, "for-each-ref")
    meeting.approve(EMAIL)
    poll(team)
    assert git(repository.path, "for-each-ref") == refs
    assert team.memory("C2").entry("DEC-001").record.text == REDIS


def test_a_push_that_was_queued_before_the_channel_became_private_is_not_made(team_with, repository):
    team = team_with(**publishing_to(repository))
    meeting = team.agrees(REDIS, channel="C2")
    meeting.advance("publisher")
    team.frontend.is_private = lambda channel, afresh: afresh and channel == "C2"
    meeting.advance("write")
    meeting.drain()
    assert (repository.branches, "failed" in meeting.steps.values()) == ([], False)


def test_an_adr_keeps_its_number_in_its_channels_own_folder(start_team, settings, claude):
    claude.answer = AdrScript()
    team = start_team(routing())
    hold_meeting(team, [], [POSTGRES], channel="C2")
    team.approve("DEC-001", "ARC-001")
    team.frontend.private.add("C2")
    privacy.refresh(team.engine)
    team.settle()
    assert files(settings.home / "records/channel-C2") == ["decisions/DEC-001.md", ADR1]
