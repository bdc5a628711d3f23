import datetime as dt
import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from agents.coaching.commitment_tracker import commitment_tracker
from agents.knowledge.page_reader import parse
from agents.knowledge.publisher import publisher
from agents.records.meeting import Meeting
from agents.requirements.evidence_checker import evidence_checker
from agents.requirements.minutes import minutes
from agents.requirements.requirement_extractor import requirement_extractor
from bot.features.publishing.rebuild import rebuild
from bot.integrations.git.process import GitProcess
from bot.routing import Changed
from tests.support.meeting import (
    AUDITED,
    ENCRYPTED,
    POSTGRES,
    SPEECH,
    THEME,
    TIMELY,
    claim,
    sentences,
    weighed,
)
from tests.support.publishing import ADR1, failures, files, hold_meeting, publication
from tests.support.repos import commit, git
from tests.support.runs import upload

MINUTES = "minutes/2026-03-04-MIN-001.md"


@pytest.fixture
def team(team_with):
    return team_with()


@pytest.fixture
def folder(settings):
    return settings.home / "records" / "channel-C1"


def contents(folder):
    assert git(folder, "status", "--porcelain") == ""
    return {path: (folder / path).read_text() for path in files(folder)}


def test_each_approval_is_one_commit_that_names_the_record_and_its_approver(team, folder, monkeypatch):
    meeting = hold_meeting(team)
    team.reject("REQ-003")
    assert not folder.exists()
    team.approve("REQ-001")
    ran, run = [], GitProcess.run
    monkeypatch.setattr(GitProcess, "run", lambda *given, **more: ran.append(given[1]) or run(*given, **more))
    team.approve("REQ-002", by="bo")
    team.approve("ACT-001")
    assert ran == ["update-index", "write-tree", "rev-list", "commit-tree", "update-ref"]
    team.reject("REQ-001")
    assert git(folder, "log", "--format=%s: %b").replace("\n\n", "\n").splitlines() == [
        "Remove REQ-001: Remove REQ-001",
        "Add REQ-002: Add REQ-002, approved by Bo Lind",
        "Add REQ-001: Add REQ-001, approved by Ana Ruiz",
    ]
    ((path, text),) = contents(folder).items()
    assert (path, parse(text).fields["text"]) == ("requirements/REQ-002.md", AUDITED)
    assert "“Every export has to be written to the audit log.” — Ana Ruiz, 0:05:00" in text
    assert publication(meeting).record.quiet


def test_a_project_has_only_its_own_records_and_only_as_they_were_approved(team, folder):
    meeting = hold_meeting(team, [TIMELY])
    hold_meeting(team, [AUDITED], channel="C2")
    team.approve("REQ-001", "REQ-002")
    meeting.edit("REQ-001", text="Within 90 seconds.")
    assert [parse(text).fields["text"] for text in contents(folder).values()] == [TIMELY]
    team.approve("REQ-001")
    assert [parse(text).fields["text"] for text in contents(folder).values()] == ["Within 90 seconds."]
    assert files(folder.with_name("channel-C2")) == ["requirements/REQ-002.md"]


def test_minutes_wait_for_every_key_item_and_never_say_what_was_rejected(team, folder, script):
    script.minutes["summary"] = sentences("The team settled how exports work.")
    script.minutes["summary"] += sentences("Encryption is a must.", lines=[6])
    script.requirements.append(weighed("Exports have names.", 4, type="functional", weight="minor"))
    meeting = hold_meeting(team)
    team.reject("REQ-003", "REQ-004", "DEC-001")
    team.approve("MIN-001", "REQ-001", "REQ-002")
    assert MINUTES not in contents(folder)
    team.approve("ACT-001")
    text = contents(folder)[MINUTES]
    assert "The team settled how exports work." in text and "have names" not in text
    assert f"- [REQ-001](../requirements/REQ-001.md): {TIMELY}" in text
    assert "- ACT-001: Write the migration. Owner: Bo Lind." in text

    meeting.set_date(dt.date(2026, 3, 3))
    team.settle()
    moved = MINUTES.replace("04", "03")
    assert [path for path in contents(folder) if "MIN" in path] == [moved]

    meeting.forget()
    team.settle()
    assert "Forgotten meeting" in contents(folder)[moved]
    history = git(folder, "log", "--patch").lower()
    assert [word for word in ("encrypt", "kaleidoscope", "postgres", "zeppelin") if word in history] == []

    team.reject("REQ-001")
    assert list(contents(folder)) == [moved, "requirements/REQ-002.md"]


@pytest.mark.parametrize(
    ("verdict", "left", "closed"),
    [("rejected", "", False), ("approved", "Bo did the migration.", True)],
)
def test_minutes_lose_a_corrected_figure_what_was_set_aside_and_a_rejected_close_card(
    team, folder, script, verdict, left, closed
):
    stages = [(minutes, requirement_extractor, commitment_tracker), evidence_checker]
    routing = replace(team.engine.routing, routes={Meeting: stages, Changed(Meeting): [publisher]})
    engine, script.requirements = replace(team.engine, routing=routing), []
    upload(engine).decide("ACT-001", "approved")

    said = {3: "Exports take 60 seconds.", 9: "A theme was agreed.", 8: "Bo did the migration."}
    summary = [{"text": text, "lines": [line]} for line, text in said.items()]
    script.minutes |= {"summary": summary, "decisions": [], "actions": [], "questions": []}
    script.requirements = [weighed(TIMELY, 3, type="functional"), weighed(THEME, 9, type="functional")]
    script.first["ClosuresReply"] = [
        {"settled": [claim("The migration is written.", 8, item=1)], "discussed": []}
    ]
    meeting = upload(engine, speech=[*SPEECH, ("Bo Lind", "See you next week.")])
    meeting.edit("REQ-001", text=TIMELY.replace("60", "90"))
    for name, decided in (("CLS-001", verdict), ("REQ-001", "approved"), ("MIN-002", "approved")):
        meeting.decide(name, decided)
    text = contents(folder)[MINUTES.replace("001", "002")]
    assert (parse(text).fields["summary"], parse(text).additions) == (left, "")
    assert ("## Done and answered\n\n- Closes ACT-001: The migration is written." in text) == closed


def test_a_repeat_adds_a_quote_and_a_replaced_record_links_to_its_successor(team, folder):
    hold_meeting(team, [TIMELY, AUDITED])
    team.approve("REQ-001", "REQ-002")
    hold_meeting(
        team, [("Be done in a minute.", "repeats", "REQ-001"), ("Log nothing.", "supersedes", "REQ-002")]
    )
    team.approve("REQ-003", "REQ-004")
    now = contents(folder)
    assert list(now) == [f"requirements/REQ-00{n}.md" for n in (1, 2, 4)]
    assert ", in MTG-002 on Wed 4 Mar 2026" in now["requirements/REQ-001.md"]
    assert parse(now["requirements/REQ-002.md"]).status == "superseded"
    assert "- Superseded by [REQ-004](REQ-004.md)" in now["requirements/REQ-002.md"]
    assert [parse(text).added_keys for text in now.values()] == [()] * 3
    team.reject("REQ-004")
    assert parse(contents(folder)["requirements/REQ-002.md"]).status == "approved"


def test_an_adr_is_numbered_after_the_projects_own_and_deprecated_with_its_decision(
    team_with, repository, settings
):
    repository.push({"doc/adr/ADR-006_use_go.md": "# Use Go\n"})
    team = team_with({"a/../b": {"channels": ["C1"], "repositories": {"api": {"path": repository.path}}}})
    hold_meeting(team, [], [POSTGRES])
    team.approve("DEC-001", "ARC-001")
    (folder,) = (settings.home / "records").glob("*/")
    path = "doc/adr/ADR-007_use_postgres_for_the_queue.md"
    assert "- Built on [DEC-001](../../decisions/DEC-001.md)" in contents(folder)[path]
    assert (team.entry("ARC-001").placed.key, repository.branches) == ("ADR-0007", [])
    team.reject("DEC-001")
    assert {name: parse(text).status for name, text in contents(folder).items()} == {path: "deprecated"}


def test_the_folder_is_written_again_from_the_database_alone(team, folder):
    hold_meeting(team, [TIMELY], [POSTGRES])
    team.approve("REQ-001", "DEC-001", "ARC-001")
    before = contents(folder)
    assert ADR1 in before
    without_slack = replace(team.engine, frontend=None)
    (folder / "requirements/REQ-001.md").write_text("Scribbled on.")
    (folder / ADR1).unlink()
    assert (rebuild(without_slack), contents(folder)) == ({folder: 3}, before)
    shutil.rmtree(folder)
    assert (rebuild(without_slack), contents(folder)) == ({folder: 3}, before)

    shutil.rmtree(folder)
    hold_meeting(team, [AUDITED])
    team.approve("REQ-002")
    assert set(contents(folder)) == {*before, "requirements/REQ-002.md"}


@pytest.mark.parametrize("killed_at", ["init", "write-tree", "update-ref"])
def test_a_write_that_is_cut_short_is_finished_by_the_next(team, folder, monkeypatch, killed_at):
    first, run = hold_meeting(team, [TIMELY, AUDITED]), GitProcess.run
    if killed_at != "init":
        team.approve("REQ-002")

    def cut_short(git, *arguments, **more):
        if arguments[0] == killed_at:
            git.folder.mkdir(exist_ok=True)
            (git.folder / "index.lock").touch()
            raise SystemExit
        return run(git, *arguments, **more)

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(GitProcess, "run", cut_short)
        first.decide("REQ-001", "approved")
    hold_meeting(team, [ENCRYPTED]).decide("REQ-003", "approved")
    assert {"requirements/REQ-001.md", "requirements/REQ-003.md"} <= set(contents(folder))
    team.settle()
    assert (failures(first), git(folder, "log", "--format=%s").count("REQ-001")) == ([], 1)


def test_a_folder_from_an_earlier_release_keeps_track_of_its_files_and_leaves_other_files(team, folder):
    meeting = hold_meeting(team, [TIMELY, AUDITED])
    team.approve("REQ-001", "REQ-002")
    ids = {f"requirements/{name}.md": name for name in ("REQ-001", "REQ-002")}
    shutil.rmtree(folder / ".git/countersign-meetings")
    (folder / ".git/countersign-whole").write_text(json.dumps({meeting.id: ["its hash", ids]}))
    commit(folder, {"README.md": "Ours.\n"})
    team.reject("REQ-001")
    assert list(contents(folder)) == ["README.md", "requirements/REQ-002.md"]


def test_meetings_that_publish_at_once_lose_nothing_and_share_no_number(team, folder):
    meetings = [hold_meeting(team, [], [f"Use Postgres {n}."]) for n in range(3)]
    team.approve("DEC-001", "DEC-002", "DEC-003")
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda meeting: meeting.decide(meeting.only("ADR").row.name, "approved"), meetings))
    assert [path[15:19] for path in contents(folder) if path.startswith("docs")] == ["0001", "0002", "0003"]
