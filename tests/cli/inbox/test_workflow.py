import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from evals.messages_api import Account
from tests.cli.inbox.meetings import POSTGRES, SECOND
from tests.cli.inbox.runner import FILE, INSTALL, JOB, ActionsRepository
from tests.support.meeting import vtt
from tests.support.standins.github import GitHubStandIn
from tests.support.tools import pinned

FIRST = {"inbox/sync 2026-03-04.vtt": vtt()}
OPENING = "Open a pull request for each meeting"


@pytest.fixture
def hub():
    with GitHubStandIn() as hub:
        yield hub


@pytest.fixture
def repository(hub, tmp_path):
    """Its default branch has a name that a shell or git could misread."""
    return ActionsRepository(hub, tmp_path, "+release/$(id);ü'")


def test_actionlint_and_shellcheck_find_nothing():
    scripts = [path for path in (FILE.parents[1] / ".ci").iterdir() if path.is_file()]
    linters = (
        [pinned("actionlint"), "-shellcheck", pinned("shellcheck"), FILE],
        [pinned("shellcheck"), *scripts],
    )
    for command in linters:
        done = subprocess.run(command, capture_output=True, text=True)
        assert (done.returncode, done.stdout) == (0, "")


def test_nothing_is_pasted_into_a_script_and_no_step_has_both_secrets():
    assert JOB["permissions"] == {"contents": "write", "pull-requests": "write"}
    for step in JOB["steps"]:
        assert "${{" not in step["run"]
        assert not {"GH_TOKEN", "ANTHROPIC_API_KEY"} <= step["env"].keys()


@pytest.mark.long
@pytest.mark.usefixtures("model_folder")
def test_a_push_gets_a_pull_request_for_each_meeting_whatever_its_files_are_called(
    repository, hub, claude, tmp_path
):
    outside = tmp_path / "outside.vtt"
    outside.write_bytes(vtt([("Eve", "This must never be read.")]))
    repository.settings["secrets.ANTHROPIC_API_KEY"] = "sk-ant-dummy"
    claude.account = Account(key_spans_workspaces=True)
    repository.settings["vars.ANTHROPIC_WORKSPACE_ID"] = claude.account.workspace
    repository.push(
        {"inbox/before.vtt": vtt(SECOND[:2]), "inbox/deleted.vtt": vtt(SECOND[1:]), ".gitignore": b"docs"}
    )
    pwned = f"$(touch {tmp_path.name}) `touch x` \"a\" 'b' *"
    push = repository.push(
        {f"inbox/--help {pwned}\n::error::é\udcff 2026-03-11.vtt": vtt(SECOND), "inbox/deleted.vtt": None},
        {"inbox/.gitkeep": b"", "inbox/README.md": b"Drop them here.", "inbox/link.vtt": outside},
        {"inbox/team/-n 会議 2026-03-04.vtt": vtt(), "inbox/photo.png": b"\x89PNG\r\n\x1a\n\0\0"},
    )
    outcome = repository.run(push, ANTHROPIC_BASE_URL=claude.url)

    assert outcome.failed == ["Draft the records"], outcome.log
    (complaint,) = (line for line in outcome.log.splitlines() if line.startswith(("countersign:", "::")))
    assert "inbox/photo.png" in complaint
    assert not list(tmp_path.glob("run-*/workspace/x"))
    late, early = hub.pulls
    assert (early.title, early.base) == ("Records of N 会議, Wed 4 Mar 2026", repository.branch)
    assert early.labels == late.labels == ["needs-human-review"]
    assert f"“{POSTGRES}”" in late.body
    for pull, files in ((early, 5), (late, 2)):
        assert [line[:15] for line in repository.changed_by(pull)] == ["A\tdocs/records/"] * files
        hub.merge(pull.number)


@pytest.mark.long
def test_a_first_push_with_no_key_is_drafted_offline_and_never_proposed_twice(repository, hub):
    push = repository.push(FIRST)
    with ThreadPoolExecutor() as pool:
        outcomes = list(pool.map(repository.run, (push, push)))
    assert [outcome.failed for outcome in outcomes] == [[], []], outcomes
    assert "::warning::The secret ANTHROPIC_API_KEY is not set" in outcomes[0].log
    (pull,) = hub.pulls
    assert "**offline" in pull.body

    hub.close(pull.number)
    tip = repository.repo.tip(pull.head)
    renamed = repository.push({"inbox/sync 2026-03-04.vtt": None, "inbox/done/sync.vtt": vtt()})
    assert "pull/1 is closed" in repository.run(renamed).log
    assert (hub.pulls, repository.repo.tip(pull.head)) == ([pull], tip)


@pytest.mark.long
def test_a_re_run_finishes_what_github_refused_and_adds_nothing_after_the_merge(repository, hub):
    push = repository.push(FIRST)
    hub.fail("open_pull", 403)
    refused = repository.run(push)
    assert (refused.failed, hub.pulls) == ([OPENING], [])
    assert "allow GitHub Actions to create and approve pull requests" in refused.log

    hub.fail("label", 403)
    unlabelled = repository.run(push)
    assert (unlabelled.failed, "Create the label" in unlabelled.log) == ([OPENING], True)
    (pull,) = hub.pulls
    assert pull.body.startswith("Drafted")

    hub.merge(pull.number)
    repository.repo.git("branch", "-D", pull.head)
    after_a_forced_push = repository.run(replace(push, before="1" * 40))
    assert (after_a_forced_push.failed, hub.pulls) == ([], [pull])
    assert "passed over" in after_a_forced_push.log


def test_a_public_repository_is_refused_unless_allowed(repository, hub):
    repository.repo.private = False
    push = repository.push(FIRST)
    assert repository.run(push, install=True).failed == ["Refuse a public repository"]
    assert hub.sent("git") == []
    repository.settings["vars.COUNTERSIGN_ALLOW_PUBLIC"] = "True"
    allowed = repository.run(push, install=True)
    assert (allowed.failed, "COUNTERSIGN_SOURCE" in allowed.log) == ([INSTALL], True)


def test_a_push_that_only_deletes_installs_nothing(repository, hub):
    repository.push(FIRST)
    assert repository.run(repository.push({"inbox/sync 2026-03-04.vtt": None}), install=True).failed == []
    assert hub.pulls == []
