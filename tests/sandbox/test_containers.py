"""Which sandbox is chosen, and what a container engine is told. None of this needs a real one."""

import csv
import os
import socket
import sys

import pytest
from pydantic import ValidationError

from agents.base import Failure
from bot.sandbox import self_test, shell
from bot.sandbox.backends import choose_backend
from bot.sandbox.base import Sandbox
from bot.sandbox.container import Container
from bot.settings import Limits, SandboxConfig
from tests.support.container_engines import STARTS, FakeEngine
from tests.support.tools import need


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """All that is on PATH."""
    (folder := tmp_path / "bin").mkdir()
    for name in ("git", "sleep"):
        (folder / name).symlink_to(need(name, name))
    monkeypatch.setenv("PATH", str(folder))
    return folder


@pytest.fixture
def bwrap():
    return need("bwrap", "bubblewrap")


@pytest.fixture
def podman(programs):
    return FakeEngine(programs, "podman")


@pytest.fixture
def docker(programs):
    return FakeEngine(programs, "docker")


def box(name, home, limits=None, alive=lambda: True, **options):
    return Sandbox(Container.find(name, "image", home), home, limits or Limits(), alive, **options)


def options_of(engine):
    arguments = engine.arguments("run")
    return arguments[1 : arguments.index("sha256:1")]


def mounts(engine):
    rows = [option.removeprefix("--mount=") for option in options_of(engine) if option.startswith("--mount=")]
    return {row[2].removeprefix("target="): [row[1], *row[3:]] for row in csv.reader(rows)}


def test_bubblewrap_comes_first_unless_the_configuration_names_another(bwrap, programs, podman, docker, home):
    (programs / "bwrap").symlink_to(bwrap)
    assert (str(self_test(SandboxConfig(), home)), podman.calls, docker.calls) == ("bubblewrap", [], [])
    assert (
        str(self_test(SandboxConfig(backend="docker", image="mine:1"), home))
        == "docker with the image mine:1"
    )
    assert podman.calls == []


def test_each_that_fails_gives_way_to_the_next_but_never_one_that_was_named(programs, podman, docker, home):
    (programs / "bwrap").write_text("#!/bin/sh\necho 'bwrap: no namespaces' >&2; exit 1")
    (programs / "bwrap").chmod(0o755)
    assert str(self_test(SandboxConfig(), home)).startswith("podman")
    podman.runs(f"{STARTS}echo 'memory has no limit'")
    assert str(self_test(SandboxConfig(), home)).startswith("docker")
    with pytest.raises(Failure, match=r"not tight: memory has no limit.*cgroups v2"):
        choose_backend(SandboxConfig(backend="podman"), home)
    docker.answers(image=None)
    with pytest.raises(Failure, match=r"no namespaces.*no limit.*docker build -t countersign-sandbox"):
        self_test(SandboxConfig(), home)
    assert "pull" not in docker.calls


def test_a_mac_is_told_to_install_an_engine_and_then_uses_it(programs, home, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(Failure, match="needs Podman or Docker"):
        self_test(SandboxConfig(), home)
    with pytest.raises(Failure, match="needs Linux"):
        self_test(SandboxConfig(backend="bubblewrap"), home)
    FakeEngine(programs, "docker")
    assert str(self_test(SandboxConfig(), home)).startswith("docker")


@pytest.mark.parametrize(
    ("answers", "says"),
    [
        ({"info": None}, "does not answer"),
        ({"info": {"ServerErrors": ["no daemon"]}}, r"\(no daemon\). Start it"),
        ({"image": [{"Id": "1", "Config": {"Volumes": {"/data": {}}}}]}, "VOLUME"),
    ],
)
def test_an_engine_that_is_not_ready_runs_nothing(docker, home, answers, says):
    docker.answers(**answers)
    with pytest.raises(Failure, match=says):
        self_test(SandboxConfig(), home)
    assert "run" not in docker.calls


def test_an_engine_that_does_not_share_the_data_folder_is_refused(docker, home):
    docker.runs(STARTS)
    with pytest.raises(Failure, match="can't read and write the files"):
        self_test(SandboxConfig(), home)


def test_a_new_image_is_tested_anew_and_shares_no_dependencies(podman, home):
    first = choose_backend(SandboxConfig(), home)
    assert (choose_backend(SandboxConfig(), home), podman.calls.count("run")) == (first, 2)
    podman.answers(image=[{"Id": "sha256:2"}])
    assert choose_backend(SandboxConfig(), home).fingerprint() != first.fingerprint()
    assert podman.calls.count("run") == 4


def test_toolchains_are_the_images_and_none_of_the_hosts_folders_is_mounted(podman, home, tmp_path):
    backend = choose_backend(SandboxConfig(toolchains=[tmp_path]), home)
    podman.runs(
        f"{STARTS}printf 'Python 3.9.2\\t/usr/bin/python3.9\\n\\nPython 3.13.1\\t{tmp_path}/bin/python3\\n'"
    )
    found = backend.toolchains("python")
    assert [one.version for one in found] == ["3.9.2", "3.13.1"]
    Sandbox(backend, home, Limits(), lambda: True, toolchains=found).run("true")
    assert set(mounts(podman)) == {"/etc/passwd", "/etc/group", "/etc/hosts"}
    assert any(argument.startswith(f"PATH={tmp_path}/bin:") for argument in podman.arguments("run"))


@pytest.mark.parametrize("image", ["--privileged", "a b", ""])
def test_an_image_is_never_an_option(image):
    with pytest.raises(ValidationError):
        SandboxConfig(image=image)


@pytest.mark.parametrize("name", ["podman", "docker"])
def test_the_container_is_confined_and_its_client_has_no_secret(programs, home, monkeypatch, name):
    monkeypatch.setenv("GITHUB_TOKEN", "canary")
    engine = FakeEngine(programs, name)
    box(name, home, Limits(memory_mb=300)).run("true")
    options = options_of(engine)
    assert set(options) >= {
        *("--rm", "--pull=never", "--network=none", "--cap-drop=ALL", "--security-opt=no-new-privileges"),
        *("--read-only", "--memory=300m", "--memory-swap=300m", "--pids-limit=2048"),
        f"--user={os.getuid() or 65532}:{os.getgid() if os.getuid() else 65532}",
    }
    assert ("--read-only-tmpfs=false" in options) == (name == "podman")
    assert set(mounts(engine)) == {"/etc/passwd", "/etc/group", "/etc/hosts"}
    assert "canary" not in (engine.folder / "run.environment").read_text()
    assert "rm" not in engine.calls


def test_rootless_podman_keeps_the_users_id_even_under_dockers_name(docker, home):
    docker.answers(info={"host": {"security": {"rootless": True}}})
    box("docker", home).run("true")
    assert "--userns=keep-id" in options_of(docker)


def test_a_path_stays_one_field(docker, home, tmp_path):
    odd = tmp_path / 'a b:rw,source=/,"c'
    odd.mkdir(parents=True)
    box("docker", home, readable={"/deps": odd}).run("true")
    assert mounts(docker)["/deps"] == [f"source={odd}", "readonly"]


def test_no_socket_is_shown_nor_the_folder_of_an_engines(docker, home, tmp_path, monkeypatch):
    (run := tmp_path / "run").mkdir()
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(run))
    monkeypatch.chdir(run)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind("docker.sock")
        box("docker", home, host_paths=[run / "docker.sock"]).run("true")
    assert "docker.sock" not in " ".join(options_of(docker))
    with pytest.raises(Failure, match="must not see"):
        box("docker", home, host_paths=[run]).run("true")


def test_the_engines_trouble_is_no_verdict_and_its_warning_is_no_trouble(docker, home):
    docker.runs(f"echo 'WARNING: old kernel' >&2; {STARTS}exit 125")
    assert shell.run(box("docker", home), "exit 125").code == 125
    docker.runs("echo 'no space left' >&2; exit 125")
    with pytest.raises(Failure, match="could not start: no space left"):
        shell.run(box("docker", home), "true")


def test_a_late_container_is_removed_by_name_even_if_it_was_slow_to_start(docker, home):
    docker.runs("until test -e rm.arguments; do sleep 0.05; done; sleep 0.1; echo $$ >pid; exec sleep 60")
    assert box("docker", home, Limits(command_seconds=0.1)).run("true").stopped == "it ran for over 0.1 s"
    assert f"--name={docker.arguments('rm')[-1]}" in options_of(docker)
    assert docker.calls.count("rm") > 1
