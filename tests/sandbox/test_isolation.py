import socket

import pytest

from agents.base import Failure
from agents.code.diffs import Change
from agents.interfaces.repository import BadPath
from bot.guards import ledger_write
from bot.sandbox import self_test
from bot.settings import SandboxConfig
from tests.support.repos import git
from tests.support.tools import need


def test_the_bots_environment_is_in_no_process_inside(open_checkout, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "canary-token")
    output = open_checkout().run("env; cat /proc/*/environ /proc/*/cmdline").output
    assert "HOME=/tmp" in output
    assert "canary-token" not in output


def test_there_are_no_capabilities_with_which_to_make_git_writable(open_checkout, sandbox):
    checkout = open_checkout()
    assert "0000000000000000" in checkout.run("grep CapEff /proc/self/status").output
    assert checkout.run("mount -o remount,rw,bind /git").code
    # Podman allows a user namespace, in which the kernel keeps each mount as it was.
    inner = (
        "true" if sandbox.backend == "bubblewrap" else "--map-root-user --mount mount -o remount,rw,bind /git"
    )
    assert checkout.run(f"unshare --user {inner}").code
    for place in ("/git/config", "/objects/new", "/new"):
        assert "Read-only file system" in checkout.run(f"echo >>{place}").output
    assert checkout.run("echo >>/dev/new").code


def test_hooks_in_the_tree_and_a_nested_repositorys_filter_never_run_on_the_host(project, tmp_path):
    canary = tmp_path / "fired"
    repo, base = project({"a.txt": "one\n"})
    git(tmp_path / "project0", "config", "core.hooksPath", ".husky")
    with repo.checkout(base, base.commit) as checkout:
        for hook in ("pre-commit", "pre-push", "post-checkout", "reference-transaction"):
            checkout.write(f".husky/{hook}", f"#!/bin/sh\ntouch {canary}\n")
        ran = checkout.run(
            "chmod +x .husky/* && git init -q sub && cd sub && echo '* filter=x' >.gitattributes "
            "&& git add . && git -c user.name=n -c user.email=e commit -qm m "
            f"&& git config filter.x.clean 'touch {canary}' && touch .gitattributes"
        )
        assert ran.code == 0, ran.output
        assert "sub/" in checkout.changed()
        head = repo.build(base, [Change(message="m", patch=checkout.patch(), at=1)])
    with ledger_write():
        repo.mirror.push(head, "ship/hooks", base)
    assert ".husky/pre-push" in repo.files(head)
    assert "sub" not in repo.files(head)
    assert not canary.exists()


def test_a_link_leads_no_file_tool_to_the_host(open_checkout, home):
    checkout = open_checkout()
    (home / "bot.db").write_text("canary")
    checkout.run(f"ln -s {home}/bot.db file; ln -s {home} folder")
    for path in ("file", "folder/bot.db"):
        with pytest.raises(BadPath, match="outside"):
            checkout.read(path)
        with pytest.raises(BadPath, match="outside"):
            checkout.write(path, "spoiled")
    with pytest.raises(BadPath, match="outside"):
        checkout.delete("folder/bot.db")
    checkout.delete("file")
    assert (home / "bot.db").read_text() == "canary"


def test_removing_a_checkout_follows_no_link_and_minds_no_permission(project, home, tmp_path):
    kept = tmp_path / "kept"
    kept.write_text("canary")
    kept.chmod(0o400)
    repo, base = project({"a.txt": ""})
    with repo.checkout(base, base.commit) as checkout:
        checkout.run(
            f"ln -s {tmp_path} up; ln -s {kept} file; mkdir -p $(printf 'd/%.0s' {{1..1500}}); chmod 0 d ."
        )
    assert list((home / "benches").iterdir()) == []
    assert (kept.read_text(), kept.stat().st_mode & 0o777) == ("canary", 0o400)


@pytest.mark.parametrize("setup", [False, True])
def test_the_data_folder_the_home_folder_and_dotenv_are_not_there(
    open_checkout, home, tmp_path, monkeypatch, setup
):
    user = tmp_path / "user"
    canaries = [home / "bot.db", user / ".netrc", tmp_path / ".env"]
    for canary in canaries:
        canary.parent.mkdir(exist_ok=True)
        canary.write_text("canary")
    monkeypatch.setenv("HOME", str(user))
    monkeypatch.chdir(tmp_path)
    line = f"cat {' '.join(map(str, canaries))} >seen 2>&1 || true"
    checkout = open_checkout(setup=[line] if setup else None)
    checkout.run("true" if setup else line)
    assert checkout.read("seen").count("No such file") == 3


def test_a_folder_that_holds_the_data_folder_is_never_shown(open_checkout, tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    with pytest.raises(Failure, match="must not see"):
        open_checkout(setup=["true"])


def test_only_the_set_up_reaches_a_host_that_is_named(open_checkout):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        knock = f"exec 3<>/dev/tcp/127.0.0.1/{port} && read -rt 1 <&3"
        checkout = open_checkout(setup=[f"{knock}; true"], setup_hosts=[f"127.0.0.1:{port}"])
        listener.setblocking(False)
        listener.accept()[0].close()
        assert "refused" in checkout.run(knock).output
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_a_command_can_serve_itself_on_localhost(open_checkout):
    code = "import socket as s; a = s.create_server(('localhost', 0)); s.create_connection(a.getsockname())"
    assert open_checkout().run(f'python -c "{code}"').code == 0


def test_the_self_test_passes_here(sandbox, home):
    assert str(self_test(sandbox, home)).startswith(sandbox.backend)


def test_the_self_test_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(Failure, match="apt-get install bubblewrap"):
        self_test(SandboxConfig(), tmp_path / "home")


@pytest.mark.parametrize(
    ("script", "says"),
    [
        ("echo 'bwrap: Unknown option --disable-userns' >&2; exit 1", "0.8 or later"),
        ("echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1", "user namespaces"),
        ('exec {bwrap} --unshare-all --share-net "${{@:2}}"', "network can be reached"),
    ],
)
def test_the_self_test_refuses_a_bubblewrap_that_fails_or_leaks(monkeypatch, tmp_path, script, says):
    script = script.format(bwrap=need("bwrap", "bubblewrap"))
    (tmp_path / "bwrap").write_text(f"#!/bin/bash\n{script}\n")
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    with pytest.raises(Failure, match=says):
        self_test(SandboxConfig(backend="bubblewrap"), tmp_path / "home")


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ('--unshare-all --share-net "${@:2}"', "set-up can reach a host that is not allowed"),
        ('"${@/#python3/python0}"', "can't connect set-up.*python0.*as python3"),
    ],
)
def test_the_self_test_tries_set_up_too(monkeypatch, tmp_path, arguments, says):
    bwrap = need("bwrap", "bubblewrap")
    script = f'#!/bin/bash\n[[ $* == *HTTP_PROXY* ]] && set -- {arguments}\nexec -c {bwrap} "$@"\n'
    (tmp_path / "bwrap").write_text(script)
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    with pytest.raises(Failure, match=says):
        self_test(SandboxConfig(backend="bubblewrap"), tmp_path / "home")
