"""The GitHub stand-in's git side, on which the tests of shipping rely."""

import base64
import random
import subprocess

import pytest

from tests.support.standins.github import GIT_ENVIRONMENT

pytestmark = pytest.mark.usefixtures("as_the_ledger")


@pytest.fixture
def git(tmp_path):
    def run(*arguments, token=None):
        basic = base64.b64encode(f"x-access-token:{token}".encode()).decode()
        header = ["-c", f"http.extraHeader=Authorization: Basic {basic}"] if token else []
        environment = GIT_ENVIRONMENT | {"GIT_TERMINAL_PROMPT": "0"}
        done = subprocess.run(
            ["git", *header, *arguments], cwd=tmp_path, env=environment, capture_output=True
        )
        return done.returncode == 0

    return run


def test_a_private_repository_needs_the_token(hub, github, git):
    url = github.about().clone_url
    assert not git("ls-remote", url)
    assert not git("ls-remote", url, token="wrong")
    assert git("ls-remote", url, token=hub.token)


def test_anyone_may_clone_a_public_repository_but_pushing_needs_the_right(hub, github, git, tmp_path):
    repo = hub.repos["acme/api"]
    repo.private = repo.can_push = False
    assert git("clone", github.about().clone_url, "work")
    # Over a megabyte, git sends its pack in chunks.
    (tmp_path / "work" / "large").write_bytes(random.Random(0).randbytes(1_500_000))
    assert git("-C", "work", "add", ".")
    assert git("-C", "work", "commit", "-m", "Large")
    push = ("-C", "work", "push", "origin", "HEAD:refs/heads/new/branch")
    assert not git(*push, token=hub.token)
    repo.can_push = True
    assert not git(*push)
    assert git(*push, token=hub.token)
    hub.merge(github.open_pull("new/branch", "main", "Large", "").number)
    assert repo.git("ls-tree", "--name-only", "main") == "large"
