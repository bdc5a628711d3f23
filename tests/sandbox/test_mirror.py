import base64
import shutil
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from agents.base import Failure
from agents.code.diffs import Change
from bot.integrations.git.mirror import Mirror, Remote
from tests.support.repos import commit, git, make_repo, repository

pytestmark = pytest.mark.usefixtures("as_the_ledger")

TOKEN = "ghp_dummy0token"
CREDENTIALS = base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode()


def adding(path, text="new", mode="100644"):
    patch = (
        f"diff --git a/{path} b/{path}\nnew file mode {mode}\n--- /dev/null\n+++ b/{path}\n"
        f"@@ -0,0 +1 @@\n+{text}\n\\ No newline at end of file\n"
    )
    return Change(message="feat: add a file", patch=patch, at=1_700_000_000)


@pytest.fixture
def path(tmp_path):
    return make_repo(tmp_path / "my project", {"a.txt": "one\n"})


@pytest.fixture
def mirror(path, home):
    return Mirror(home / "mirror", Remote(str(path)))


@pytest.fixture
def server(path, tmp_path):
    """git's own HTTP backend, behind a token."""
    git(tmp_path, "clone", "--bare", path, "served.git")

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            sent = self.headers["Authorization"]
            if "quoting" in self.path:
                return self.answer(500, [b"Content-Type: text/plain"], f"{sent} is {TOKEN}".encode())
            if sent != f"Basic {CREDENTIALS}":
                return self.answer(401, [b"WWW-Authenticate: Basic"], b"")
            place, _, query = self.path.partition("?")
            env = {"GIT_PROJECT_ROOT": str(tmp_path), "GIT_HTTP_EXPORT_ALL": "1", "REMOTE_USER": "bot"}
            env |= {"PATH_INFO": place, "QUERY_STRING": query, "REQUEST_METHOD": self.command}
            env |= {"CONTENT_TYPE": self.headers.get("Content-Type", "")}
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            reply = subprocess.check_output([shutil.which("git"), "http-backend"], input=body, env=env)
            head, _, content = reply.partition(b"\r\n\r\n")
            return self.answer(200, head.split(b"\r\n"), content)

        do_POST = do_GET

        def answer(self, status, headers, body):
            self.wfile.write(b"\r\n".join([b"HTTP/1.0 %d X" % status, *headers, b"", body]))

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=(0.02,)).start()
        yield f"http://127.0.0.1:{http.server_port}"
        http.shutdown()


def test_the_default_branch_is_not_whichever_is_checked_out(path, mirror):
    trunk = git(path, "rev-parse", "HEAD")
    git(path, "switch", "-c", "feature")
    commit(path, {"b.txt": ""})
    assert mirror.latest().model_dump() == {"branch": "trunk", "commit": trunk}


def test_a_clones_default_branch_is_its_origins_whatever_its_name(tmp_path, home):
    upstream = make_repo(tmp_path / "upstream", {"a": ""}, "release/2")
    git(tmp_path, "clone", upstream, "clone")
    git(tmp_path, "clone", "--bare", upstream, "bare")
    git(tmp_path / "clone", "switch", "-c", "main")
    git(tmp_path / "bare", "branch", "main")
    for name in ("upstream", "clone", "bare"):
        assert Mirror(home / name, Remote(str(tmp_path / name))).latest().branch == "release/2"
    git(tmp_path / "clone", "branch", "-D", "release/2")
    assert Mirror(home / "clone", Remote(str(tmp_path / "clone"))).latest().branch == "release/2"


def test_a_missing_or_empty_repository_is_named_as_the_cause(tmp_path, home):
    with pytest.raises(Failure, match="does not appear to be a git repository"):
        Mirror(home / "m", Remote(str(tmp_path / "absent"))).latest()
    git(tmp_path, "init", "empty")
    with pytest.raises(Failure, match="no default branch"):
        Mirror(home / "m", Remote(str(tmp_path / "empty"))).latest()


def test_a_shallow_clone_with_tags_works_on_a_checkout(path, tmp_path, home):
    commit(path, {"b.txt": ""}, "Second")
    git(path, "tag", "-am", "Release", "v1.2")
    git(tmp_path, "clone", "--depth=1", path.as_uri(), "shallow")
    repo = repository(tmp_path / "shallow", home)
    with repo.checkout(base := repo.latest(), base.commit) as checkout:
        assert checkout.run("git log --format=%s; git describe").output == "Second\nv1.2\n"
    repo.mirror.push(head := repo.build(base, [adding("c")]), "ship/a", base)
    assert repo.mirror.remote_head("ship/a") == head


def test_the_same_commit_is_built_after_the_mirror_is_lost_and_the_branch_has_moved(path, mirror, home):
    base, changes = mirror.latest(), [adding("b"), adding("c")]
    head = mirror.build(base, changes)
    commit(path, {"a.txt": "two\n"})
    shutil.rmtree(home)
    assert mirror.build(base, changes) == head != base.commit == mirror.build(base, [])
    git(path, "switch", "--orphan", "other")
    commit(path, {"z": ""})
    git(path, "branch", "-M", "trunk")
    shutil.rmtree(home)
    assert mirror.build(base, changes) == head


def test_the_hosts_git_settings_change_nothing(path, mirror, home, tmp_path, monkeypatch):
    base = mirror.latest()
    head = mirror.build(base, [adding("b")])
    shutil.rmtree(home)
    (tmp_path / ".gitconfig").write_text("[i18n]\ncommitEncoding = latin1\n")
    settings = {"HOME": tmp_path, "GIT_AUTHOR_NAME": "X", "GIT_OBJECT_DIRECTORY": tmp_path / "absent"}
    for name, value in {**settings, "GIT_CONFIG_PARAMETERS": "'i18n.commitEncoding=latin1'"}.items():
        monkeypatch.setenv(name, str(value))
    assert mirror.build(base, [adding("b")]) == head


def test_many_at_once_can_start_a_mirror_and_a_killed_fetch_stops_none(path, home):
    def build(_):
        mirror = Mirror(home / "mirror", Remote(str(path)))
        return mirror.build(mirror.latest(), [adding("b")])

    with ThreadPoolExecutor(6) as pool:
        (head,) = set(pool.map(build, range(6)))
    for ref in list(home.glob("mirror/refs/fetched/*")):
        ref.with_suffix(".lock").touch()
    commit(path, {"c": ""})
    assert build(0) != head


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ([adding("sub", f"Subproject commit {'1' * 40}", "160000")], "nested repository"),
        ([adding(".git/hooks/pre-commit")], "invalid path"),
        ([adding("x/.GIT/config")], "invalid path"),
        ([adding("../outside")], "invalid path"),
        ([adding("big", "x" * 6_000_000)], "too large"),
        ([Change(message="m", patch="GIT binary patch\nliteral 9000000000\n", at=1)], "too large"),
        ([adding("link", "/etc/passwd", "120000")], "outside"),
        ([adding("d/link", "../../x", "120000")], "outside"),
        ([adding("link", ".git/config", "120000")], "outside"),
        ([adding("here", ".", "120000"), adding("link", "here/..", "120000")], "outside"),
        ([adding("a.txt")], "already exists"),
    ],
)
def test_an_unsafe_patch_is_refused(mirror, changes, cause):
    with pytest.raises(Failure, match=cause):
        mirror.build(mirror.latest(), changes)


def test_a_link_within_the_tree_is_allowed(mirror):
    assert "d/link" in mirror.entries(mirror.build(mirror.latest(), [adding("d/link", "../a.txt", "120000")]))


def test_a_push_adds_a_branch_and_leaves_the_users_work_and_hooks_alone(path, mirror, tmp_path):
    for hook in ("pre-receive", "update", "post-receive", "post-update", "reference-transaction"):
        (path / ".git/hooks" / hook).write_text(f"#!/bin/sh\ntouch {tmp_path}/fired\n")
        (path / ".git/hooks" / hook).chmod(0o755)
    (path / "a.txt").write_text("unsaved")
    base = mirror.latest()
    assert mirror.remote_head("ship/a") is None
    for changes in ([adding("b")], [adding("b")], [adding("b"), adding("c")], [adding("d")]):
        mirror.push(head := mirror.build(base, changes), "ship/a", base)
        assert git(path, "rev-parse", "ship/a") == mirror.remote_head("ship/a") == head
    assert git(path, "log", "-1", "--format=%an %cn %at", "ship/a") == "Countersign Countersign 1700000000"
    assert git(path, "status", "-sb") == "## trunk\n M a.txt"
    assert not (tmp_path / "fired").exists()


def test_nothing_is_pushed_to_the_default_branch_even_if_it_has_changed(path, mirror):
    base = mirror.latest()
    head = mirror.build(base, [adding("b")])
    git(path, "branch", "main")
    git(path, "switch", "--detach")
    for branch in ("trunk", "main", "a:refs/heads/main", "a b", ""):
        with pytest.raises(Failure, match=r"(default|base) branch|branch's name"):
            mirror.push(head, branch, base)
    assert head not in git(path, "for-each-ref")


@pytest.mark.parametrize("theirs", [["--allow-empty"], ["--amend"]])
def test_a_branch_that_is_checked_out_or_has_anothers_commit_is_left_alone(path, mirror, theirs):
    base = mirror.latest()
    mirror.push(mirror.build(base, [adding("b")]), "ship/a", base)
    head = mirror.build(base, [adding("b"), adding("c")])
    git(path, "config", "receive.denyCurrentBranch", "updateInstead")
    git(path, "switch", "ship/a")
    with pytest.raises(Failure, match="checked out"):
        mirror.push(head, "ship/a", base)
    git(path, "commit", "-m", "Mine", *theirs)
    git(path, "switch", "trunk")
    with pytest.raises(Failure, match="someone else has pushed"):
        mirror.push(head, "ship/a", base)
    assert git(path, "log", "-1", "--format=%s", "ship/a") == "Mine"


def test_the_token_opens_an_http_remote_and_is_kept_nowhere(server, home, tmp_path, caplog):
    caplog.set_level("DEBUG")
    remote = Remote(f"{server}/served.git", TOKEN)
    mirror = Mirror(home / "mirror", remote)
    base = mirror.latest()
    mirror.push(head := mirror.build(base, [adding("b")]), "ship/a", base)
    assert (base.branch, git(tmp_path / "served.git", "rev-parse", "ship/a")) == ("trunk", head)
    files = "".join(file.read_text("latin-1") for file in home.rglob("*") if file.is_file())
    assert "ls-remote" in caplog.text
    for secret in (TOKEN, CREDENTIALS):
        assert secret not in files + caplog.text + repr(remote)


@pytest.mark.parametrize(
    ("place", "token", "cause"),
    [("served.git", "ghp_wrong", "refused the token"), ("quoting", TOKEN, r"\[token\]")],
)
def test_the_token_is_in_no_error(server, home, place, token, cause):
    with pytest.raises(Failure, match=cause) as raised:
        Mirror(home / "mirror", Remote(f"{server}/{place}", token)).latest()
    assert token not in str(raised.value) and CREDENTIALS not in str(raised.value)


@pytest.mark.parametrize("padding", [0, 6_000_000], ids=["one batch", "several batches"])
def test_each_file_of_a_diff_has_the_patch_that_git_gives_for_it_alone(path, mirror, padding):
    odd = ["a b.txt", 'é\t".txt', "a.txt.d/x", "becomes-a-link", "becomes-runnable", "deleted", "empty"]
    big = {f"big{n}": bytes([n, 0]) * (padding // 2) for n in range(2)}
    before = commit(path, dict.fromkeys(odd, "one\n") | big)
    (path / "becomes-a-link").unlink()
    (path / "becomes-a-link").symlink_to("a.txt")
    (path / "becomes-runnable").chmod(0o755)
    changes = dict.fromkeys(odd[:3], "diff --git a/x b/x\nno final newline")
    changes |= {"deleted": None, "empty": "", "late-nul": "x" * 9000 + "\0\0\n", "new": ""}
    after = commit(path, changes | {name: data + b"\0" for name, data in big.items()})

    diff = {file.path: file for file in mirror.diff(before, after)}

    assert list(diff) == sorted({*odd, *big, *changes})
    for name, file in diff.items():
        alone = git(path, "-c", "core.quotePath=false", "diff-tree", "-p", before, after, "--", name)
        assert file.unified == f"{alone}\n"
    assert (diff["deleted"].before, diff["deleted"].after, diff["new"].before) == ("one\n", None, None)
    assert (diff["becomes-a-link"].after, diff["becomes-a-link"].special) == ("a.txt", "symlink")
    assert (diff["big0"].after, diff["big0"].special) == ("", "binary")
    assert mirror.diff(after, after) == []
