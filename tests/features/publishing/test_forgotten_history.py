"""Forgetting a meeting reaches every commit and every byte in the data folder."""

import os
import shutil
import signal
import subprocess
import sys
from dataclasses import replace

import pytest

from bot.features.publishing import rebuild
from bot.features.publishing.archive import OwnArchive
from bot.features.publishing.erasing import Eraser
from bot.features.publishing.record_folder import RecordFolder
from tests.support.disk import found_under
from tests.support.meeting import AUDITED, POSTGRES, TIMELY, sentences
from tests.support.publishing import files, hold_meeting, poll_merges, publication
from tests.support.repos import git

SUMMARY, WITHDRAWN, FIRST_WORDING = "how exports work", "Airships are counted.", "Blimps are weighed."
FORGOTTEN = (SUMMARY, "Airships", "Blimps", "use-postgres-for", "Jobs need a queue")


@pytest.fixture
def team(team_with):
    return team_with()


@pytest.fixture
def folder(settings):
    return settings.home / "records" / "channel-C1"


def a_meeting_with_a_past(team):
    """It leaves one approved requirement, REQ-003. Another meeting's REQ-001 has two versions."""
    other = hold_meeting(team, [TIMELY])
    team.approve("REQ-001")
    team.claude.answer.minutes["summary"] = sentences(f"The team settled {SUMMARY}.", lines=[5])
    meeting = hold_meeting(team, [WITHDRAWN, FIRST_WORDING], [POSTGRES])
    team.approve("REQ-002", "REQ-003", "DEC-001", "ARC-001", "MIN-002")
    other.edit("REQ-001", text="Exports take a minute.")
    meeting.edit("REQ-003", text=AUDITED)
    team.approve("REQ-001", "REQ-003")
    team.reject("REQ-002", "ARC-001", "DEC-001")
    return meeting


def in_git(home):
    """The other meeting's minutes have the same summary, unapproved, in the database."""
    return {word for word, _ in found_under(home / "records", *FORGOTTEN)}


def history(folder, path):
    return git(folder, "log", "--format=%at %s", "--patch", "--", path)


def test_the_words_go_from_every_object_and_other_records_keep_their_history(team, folder, settings):
    meeting = a_meeting_with_a_past(team)
    git(folder, "tag", "-am", "Before", "before", "HEAD~3")
    git(folder, "branch", "mine", "HEAD~2")
    git(folder, "gc", "--quiet")
    others, log = history(folder, "requirements/REQ-001.md"), git(folder, "log", "--format=%at %s")
    assert in_git(settings.home) == set(FORGOTTEN)

    meeting.forget()
    team.settle()
    assert in_git(settings.home) == set()
    Eraser(team.engine).catch_up()
    assert found_under(settings.home, *FORGOTTEN[1:]) == []
    assert history(folder, "requirements/REQ-001.md") == others
    assert git(folder, "log", "--format=%at %s").endswith(log)
    assert [path.split("/")[-1] for path in files(folder)] == [
        "2026-03-04-MIN-002.md",
        "REQ-001.md",
        "REQ-003.md",
    ]
    assert (git(folder, "status", "--porcelain"), git(folder, "fsck", "--no-progress")) == ("", "")

    team.reject("REQ-003")
    assert found_under(folder, AUDITED) == []


def test_its_quote_goes_from_another_meetings_file_unless_the_repeat_stands(team, folder):
    hold_meeting(team, [TIMELY, AUDITED])
    team.approve("REQ-001", "REQ-002")
    meeting = hold_meeting(team, [("Be quick.", "repeats", "REQ-001")])
    team.approve("REQ-003")
    meeting.forget()
    team.settle()
    assert "in MTG-002 on" in (folder / "requirements/REQ-001.md").read_text()
    team.reject("REQ-003")
    assert found_under(folder, "in MTG-002 on") == []
    assert TIMELY in history(folder, "requirements/REQ-001.md")


@pytest.mark.both_databases
def test_a_write_that_was_under_way_during_an_erasure_does_not_bring_the_words_back(team, folder):
    first = hold_meeting(team, [TIMELY])
    team.approve("REQ-001")
    second = hold_meeting(team, [("Be quick.", "repeats", "REQ-001"), WITHDRAWN])
    team.approve("REQ-002", "REQ-003")
    late = [publication(meeting).record for meeting in (first, second)]
    team.reject("REQ-002", "REQ-003")
    second.forget()
    team.settle()
    for words, overtaken in zip(("in MTG-002 on", WITHDRAWN), late, strict=True):
        assert words in overtaken.files[0].text
        RecordFolder(OwnArchive(team.engine.integrations("C1"))).publish(overtaken)
        assert found_under(folder, words) == []


@pytest.mark.long
@pytest.mark.both_databases
def test_every_worker_erases_its_own_folders_also_those_that_an_earlier_release_left(team, folder, tmp_path):
    meeting = a_meeting_with_a_past(team)
    there = replace(
        team.engine, settings=team.engine.settings.model_copy(update={"home": tmp_path / "there"})
    )
    for name in ("channel-C1", "a project since renamed"):
        shutil.copytree(folder, there.settings.home / "records" / name)
    meeting.forget()
    team.settle()
    Eraser(there).catch_up()
    assert in_git(there.settings.home) == set()
    rebuild.catch_up(there)
    assert git(there.settings.home / "records/channel-C1", "ls-files", "-s") == git(folder, "ls-files", "-s")


KILLING_GIT = """#!/bin/sh
[ "$1" = {command} ] && {{ {git} "$@" </dev/stdin; kill -9 $PPID; exit; }}
exec {git} "$@"
"""
ERASING = """
import sys
from bot.cli import terminal
from bot.features.publishing.erasing import Eraser
from bot.settings import Settings

settings = Settings(home=sys.argv[1], slack_api_url="http://127.0.0.1:9", anthropic_base_url="http://127.0.0.1:9")
with terminal.engine_for(settings, url=sys.argv[2]) as engine:
    Eraser(engine).catch_up()
"""


@pytest.mark.long
@pytest.mark.sqlite
@pytest.mark.parametrize(
    "command", ["fast-import", *(pytest.param(one, marks=pytest.mark.long) for one in ("reset", "repack"))]
)
def test_an_erasure_that_is_killed_is_finished_by_the_next(team, folder, settings, tmp_path, command):
    meeting = a_meeting_with_a_past(team)
    others = history(folder, "requirements/REQ-001.md")
    meeting.forget()
    (tmp_path / "git").write_text(KILLING_GIT.format(command=command, git=shutil.which("git")))
    (tmp_path / "git").chmod(0o755)
    arguments = [sys.executable, "-c", ERASING, settings.home, f"sqlite:///{team.engine.database.name}"]
    killed = subprocess.run(arguments, env={"PATH": f"{tmp_path}:{os.environ['PATH']}"}, check=False)
    assert (killed.returncode, bool(in_git(settings.home))) == (-signal.SIGKILL, True)
    Eraser(team.engine).catch_up()
    assert (in_git(settings.home), history(folder, "requirements/REQ-001.md")) == (set(), others)
    team.settle()
    assert (len(files(folder)), git(folder, "status", "--porcelain")) == (3, "")


@pytest.mark.long
def test_the_mirror_and_abandoned_benches_lose_them_and_other_branches_go_on(local, repository, settings):
    meeting = a_meeting_with_a_past(local)
    (branch,) = (one for one in repository.branches if "mtg-002" in one)
    git(repository.path, "branch", "-D", branch)
    poll_merges(local)
    (settings.home / "benches" / "left").mkdir(parents=True)
    (settings.home / "benches" / "left" / "notes.txt").write_text(WITHDRAWN)
    words = ("Airships", "Blimps", "Jobs need a queue")
    meeting.forget()
    local.settle()
    assert {word for word, _ in found_under(settings.home / "repositories", *words)} == set(words)

    Eraser(local.engine).catch_up()
    assert found_under(settings.home, *words) == []
    assert found_under(settings.home / "repositories", SUMMARY, branch.split("/")[1]) == []
    local.approve("MIN-001")
    (other,) = (one for one in repository.branches if "mtg-001" in one)
    assert len(repository.changes(other)) == 2
