"""Submodules in a checkout, and where the bot may fetch them from."""

import pytest

from agents.base import Unworkable
from agents.interfaces.repository import BadPath
from bot.integrations.git.mirror import Remote
from bot.integrations.git.repository import SandboxedRepository
from bot.settings import Config, Source
from tests.support.repos import commit, git, make_repo, repository
from tests.support.standins.github import GitHubStandIn

LOCAL = ("-c", "protocol.file.allow=always")


def record(folder, path, url, at, name="sub"):
    """Commit a submodule without fetching it."""
    (folder / ".gitmodules").write_text(f'[submodule "{name}"]\npath = {path}\nurl = {url}\n')
    git(folder, "update-index", "--add", "--cacheinfo", f"160000,{at},{path}")
    git(folder, "add", ".gitmodules")
    git(folder, "commit", "--quiet", "--message", "Add a submodule")
    return folder


def head(folder):
    return git(folder, "rev-parse", "HEAD")


def run(repo, line, **options):
    with repo.checkout(base := repo.latest(), base.commit, **options) as checkout:
        return checkout.run(line).output


@pytest.fixture
def library(tmp_path):
    return make_repo(tmp_path / "library", {"data.txt": "recorded\n"})


@pytest.fixture
def app(tmp_path):
    return make_repo(tmp_path / "app", {"a.txt": "one\n"})


def publish(hub, name, folder, private=True):
    git(folder, "clone", "--quiet", "--bare", ".", bare := f"{folder}-{hub.origin.rpartition(':')[2]}.git")
    hub.add_repo(name, bare, private)


@pytest.fixture
def hosted(hub, app, home, sandbox):
    def hosted(**source):
        publish(hub, "acme/app", app)
        remote = Remote(f"{hub.url}/acme/app.git", hub.token)
        return SandboxedRepository(home, remote, Source(github="acme/app", **source), Config(sandbox=sandbox))

    return hosted


def test_nested_submodules_are_at_their_recorded_commits_and_no_change_in_one_leaves(
    tmp_path, app, library, home
):
    middle = make_repo(tmp_path / "middle", {"b.txt": "two\n"})
    git(middle, *LOCAL, "submodule", "add", str(library), "deep er")
    commit(middle, {})
    git(app, *LOCAL, "submodule", "add", str(middle), "vendor/middle")
    commit(app, {})
    git(app, *LOCAL, "submodule", "update", "--init", "--recursive")
    commit(app / "vendor/middle/deep er", {"data.txt": "later\n"})
    repo = repository(app, home, setup=["cd vendor/middle && cp deep*/data.txt built"])
    with repo.checkout(base := repo.latest(), base.commit) as checkout:
        assert checkout.read("vendor/middle/deep er/data.txt") == "recorded\n"
        assert checkout.read("vendor/middle/built") == "recorded\n"
        assert checkout.run("git -C vendor/middle/deep* log --format=%s").output == "Begin\n"
        assert checkout.run("git submodule update --init --recursive").code == 0
        with pytest.raises(BadPath, match="vendor/middle is a submodule"):
            checkout.write("vendor/middle/b.txt", "")
        checkout.write("a.txt", "changed\n")
        for change in (
            "echo >>vendor/middle/b.txt",
            "rm vendor/middle/.git",
            "rm -r vendor/middle",
            "touch vendor/middle",
        ):
            assert checkout.run(change).code == 0
            assert checkout.changed() == ["a.txt"]
            assert "vendor" not in checkout.patch()


@pytest.mark.parametrize(
    "url", ["../library.git", "git@127.0.0.1:acme/library.git", "{hub}/acme/library.git"]
)
def test_a_private_submodule_on_the_same_forge_is_fetched_with_the_token(hub, hosted, app, library, url):
    record(app, "lib", url.format(hub=hub.url), head(library))
    commit(library, {"data.txt": "later\n"})
    publish(hub, "acme/library", library)
    assert run(hosted(), "cat lib/data.txt") == "recorded\n"


def test_another_host_is_reached_only_if_it_is_listed_and_never_gets_the_token(hosted, app, library, home):
    with GitHubStandIn() as other:
        publish(other, "else/library", library, private=False)
        record(app, "lib", f"{other.url}/else/library.git", head(library))
        host = other.origin.removeprefix("http://")
        with pytest.raises(Unworkable, match=f'submodule lib could not.*add "{host}".*`setup_hosts`'):
            run(repository(app, home), "true")
        assert run(repository(app, home, submodules=False), "ls lib") == ""
        assert run(repository(app, home), "ls lib", read_only=True) == ""
        assert other.requests == []
        assert run(hosted(setup_hosts=[host]), "cat lib/data.txt") == "recorded\n"
        assert other.requests
        assert not any("authorization" in map(str.lower, request.headers) for request in other.requests)


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("{library}", "sub"),
        ("file://{library}", "sub"),
        ("../library", "../../../library"),
        ("", "{library}"),
        ("", "link"),
    ],
)
def test_no_other_local_repository_is_read(app, library, home, url, name):
    (app / ".git/modules").mkdir()
    (app / ".git/modules/link").symlink_to(library / ".git")
    record(app, "lib", url.format(library=library), head(library), name.format(library=library))
    with pytest.raises(
        Unworkable, match=r"not on a host that the bot may reach.*git submodule update --init"
    ):
        run(repository(app, home), "true")


def test_a_branch_can_not_name_an_address_by_way_of_a_submodules_own(hub, hosted, app, library, tmp_path):
    publish(hub, "acme/other", other := make_repo(tmp_path / "other", {"secret.txt": ""}))
    record(app, "lib", "../library.git", head(library))
    publish(hub, "acme/library", record(library, "inner", "../other.git", head(other)))
    git(app, "checkout", "--quiet", "-b", "bump")
    bumped = head(record(app, "lib", "../library.git", head(library)))
    git(app, "checkout", "--quiet", "-")
    with (repo := hosted()).checkout(repo.latest(), bumped) as checkout:
        assert checkout.run("git -C lib rev-parse HEAD; ls lib/inner").output == f"{head(library)}\n"
    assert not any("other" in request.path for request in hub.requests)


def test_a_commit_that_was_never_pushed_gives_the_cause(hub, hosted, app, library):
    publish(hub, "acme/library", library)
    record(app, "lib", "../library.git", unpushed := commit(library, {"data.txt": "later\n"}))
    with pytest.raises(Unworkable, match=f"submodule lib could not be fetched.*did not give {unpushed[:7]}"):
        run(hosted(), "true")


def test_history_can_be_read(app, home):
    commit(app, {"a.txt": "one\ntwo\n"}, "Add a line")
    line = "git log --format=%s; git blame -s a.txt | cut -d' ' -f2-; git show @~:a.txt; git show | tail -n 1"
    assert run(repository(app, home), line) == "Add a line\nBegin\n1) one\n2) two\none\n+two\n"
