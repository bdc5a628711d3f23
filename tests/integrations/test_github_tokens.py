"""What a fine-grained token sees differently, and what a failed job has to say."""

import pytest

from agents.base import Failure, Unavailable
from bot.integrations.github import checks
from bot.integrations.github.forge import GitHub

TOKEN = "ghp_" + "a1B2" * 9


@pytest.fixture(autouse=True)
def no_logs_from_a_server_that_had_this_port():
    checks._logs.clear()


@pytest.fixture
def pull(github):
    return github.open_pull("topic", "main", "Title", "Body")


@pytest.fixture(params=["classic", "fine-grained"])
def either_token(request, hub):
    if request.param == "fine-grained":
        hub.fine_grained()


def red(github):
    (failure,) = github.checks.failures(github.checks.build().commit)
    return failure.text


def test_jobs_are_red_pending_and_green_to_either_token(hub, github, either_token):
    hub.job("acme/api", "lint", "failure")
    hub.job("acme/api", "lint", "success")
    hub.job("acme/api", "docs", None)
    hub.job("acme/api", "old", "failure", sha="0" * 40)
    failed = hub.job("acme/api", "tests", "failure")
    build = github.checks.build()
    assert (build.red, build.pending, build.green) == ({"tests": failed}, {"docs"}, {"lint"})


def test_a_failed_job_gives_its_log_up_to_the_error_and_the_token_stays_with_github(
    hub, github, either_token, tmp_path, monkeypatch
):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login someone password dummy\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    hub.job("acme/api", "tests", "failure", f"\x1b[31mFAILED\x1b[0m test_sum\n{'x' * 280} {TOKEN}")
    assert red(github).splitlines()[-4:] == [
        "Run pytest",
        "FAILED test_sum",
        f"{'x' * 280} [secret]",
        "Process completed with exit code 1.",
    ]
    red(github)
    assert [request.headers["Authorization"] for request in hub.sent("stored_log")] == [None]


def test_only_the_end_of_a_long_log_is_kept(hub, github):
    hub.job("acme/api", "tests", "failure", f"{'passed ' * 40}\n" * 5000 + "assert 1 == 2")
    assert "assert 1 == 2" in red(github) and len(red(github)) < 3200


@pytest.mark.parametrize("route", ["job_log", "stored_log"])
def test_an_outage_delays_the_log_and_is_not_remembered(hub, github, route):
    hub.job("acme/api", "tests", "failure", "assert 1 == 2")
    hub.fail(route, 503)
    with pytest.raises(Unavailable):
        red(github)
    assert "assert 1 == 2" in red(github)


@pytest.mark.parametrize("why", ["expired", "out of reach"])
def test_a_log_that_stays_unreadable_is_said_to_be_and_hides_no_failure(hub, repo, github, why):
    job = hub.job("acme/api", "tests", "failure", ago=3600)
    if why == "expired":
        repo.logs[job] = None
    hub.fail("stored_log", "drop_before")
    assert "Its log could not be read" in red(github)


@pytest.mark.parametrize("private", [True, False])
@pytest.mark.usefixtures("as_the_ledger")
def test_a_colleague_whose_membership_is_private_is_heard(hub, repo, github, pull, private):
    hub.fine_grained()
    hub.private_members.add("dana")
    repo.private, repo.writers = private, () if private else ("dana",)
    hub.review(1, "Needs a test.", author="dana")
    hub.review_comment(1, "Off by one.", "a.py", 7, "dana")
    hub.comment(1, "And the docs?", "dana")
    hub.comment(1, "Do this.", "lint[bot]", "NONE")
    assert [remark.text[:4] for remark in github.remarks(pull)] == ["dana"] * 3
    assert len(hub.sent("permission")) == (0 if private else 1)


@pytest.mark.usefixtures("as_the_ledger")
def test_in_public_an_outage_does_not_make_a_colleague_a_stranger(hub, repo, github, pull):
    hub.fine_grained()
    hub.private_members.add("owner")
    repo.private, repo.writers = False, ("owner",)
    hub.fail("permission", 502)
    with pytest.raises(Unavailable):
        github.pull_details(1)
    assert not github.pull_details(1).stranger
    repo.writers = ()
    assert GitHub(hub.url, hub.token, "acme/api").pull_details(1).stranger


def test_a_token_that_may_not_push_is_found_out_with_nothing_pushed(hub, repo, github, mirror):
    refs = repo.git("for-each-ref")
    mirror.require_right_to_push()
    hub.fine_grained(contents="read")
    assert github.about().can_push
    with pytest.raises(Failure, match="Contents: read and write"):
        mirror.require_right_to_push()
    assert repo.git("for-each-ref") == refs
    assert {request.method for request in hub.sent("git")} == {"GET"}


@pytest.mark.usefixtures("as_the_ledger")
def test_a_refused_workflow_names_the_permission_and_goes_through_once_it_is_given(hub, repo, mirror):
    hub.fine_grained()
    base = mirror.latest()
    commit = mirror.commit_files(base.commit, {".github/workflows/ci.yml": "on: push"}, "Add CI")
    with pytest.raises(Failure, match="Workflows: read and write"):
        mirror.push(commit, "ci", base)
    hub.fine_grained(workflows="write")
    mirror.push(commit, "ci", base)
    assert repo.tip("ci") == commit
