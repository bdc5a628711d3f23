"""The programs and variables that commands have."""

import os

import pytest
from pydantic import ValidationError

from agents.base import Unworkable
from bot.sandbox import self_test
from bot.sandbox.base import Sandbox
from bot.sandbox.checkout import open_checkout as open_with
from bot.sandbox.conventions.installation import Installation, Step
from bot.sandbox.dependencies import installed
from bot.sandbox.host_programs import host_toolchains
from bot.settings import Limits, SandboxConfig, Source
from tests.support import repos
from tests.support.standins.sites import Site, serving
from tests.support.tools import need


def program(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


def test_a_version_managers_toolchain_is_found_and_only_the_one_asked_for_is_shown(
    project, sandbox, home, tmp_path, monkeypatch
):
    monkeypatch.setenv("NVM_DIR", str(tmp_path / "nvm"))
    versions = tmp_path / "nvm/versions/node"
    for version in ("v98.9.0", "v98.10.1"):
        program(versions / version / "bin/node", f"echo {version}")
        program(versions / version / "lib/npm-cli.js", f"echo npm of {version}")
        (versions / version / "bin/npm").symlink_to("../lib/npm-cli.js")
    backend = self_test(sandbox, home)
    newer, older = [one for one in backend.toolchains("node") if one.numbers[0] == 98]
    assert (newer.version, older.version) == ("98.10.1", "98.9.0")
    repo, base = project({"a.txt": ""})
    box, origin = Sandbox(backend, home, Limits(), lambda: True), repo.mirror.origin(base.commit)
    installation = Installation((Step("node >/deps/seen"),), toolchains=(older,))
    dependencies = installed(installation, base.commit, origin, box, home / "cache")
    with open_with(base.commit, origin, box, dependencies) as checkout:
        assert (
            checkout.run(f"cat /deps/seen; npm; ls {versions}").output == "v98.9.0\nnpm of v98.9.0\nv98.9.0\n"
        )


def test_a_python_is_found_by_its_versions_name_anywhere_on_path_but_a_shim_is_not(tmp_path, monkeypatch):
    program(tmp_path / "my tools/bin/python3.98", "echo Python 3.98.1")
    program(tmp_path / "shims/python3.97", "echo Python 3.97.1")
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{tmp_path}/shims:{tmp_path}/my tools/bin")
    assert [one.version for one in host_toolchains("python") if one.numbers > (3, 90)] == ["3.98.1"]


def test_rustups_toolchain_runs_without_cargos_credentials(open_checkout, tmp_path, monkeypatch):
    cargo, toolchain = tmp_path / ".cargo", tmp_path / ".rustup/toolchains/stable"
    program(cargo / "bin/rustc", f"echo {toolchain}")
    (cargo / "credentials.toml").write_text("canary")
    program(toolchain / "bin/rustc", "echo rustc 1.90.0")
    program(toolchain / "bin/cargo", "echo cargo")
    monkeypatch.setenv("PATH", str(cargo / "bin"), prepend=":")
    assert open_checkout().run(f"cargo; test -e {cargo} || echo hidden").output == "cargo\nhidden\n"


def test_a_named_toolchain_is_on_the_path_without_its_logins(tmp_path, home):
    need("bwrap", "bubblewrap")
    program((kit := tmp_path / "kit") / "bin/build", f"cat {kit}/conf/*")
    (kit / "conf").mkdir()
    (kit / "conf/logging").write_text("quiet\n")
    (kit / "conf/settings.xml").write_text("<settings><servers>canary</servers></settings>")
    path = repos.make_repo(tmp_path / "shop", {"a.txt": ""})
    repo = repos.repository(path, home, sandbox=SandboxConfig(toolchains=[kit]))
    with repo.checkout(base := repo.latest(), base.commit) as checkout:
        assert checkout.run("build").output == "quiet\n<settings/>\n"


@pytest.mark.long
def test_java_and_maven_run_and_set_up_sends_them_through_the_proxy(open_checkout):
    need("mvn", "maven")
    need("javac", "default-jdk-headless")
    files = {
        "Get.java": "class Get { public static void main(String[] a) throws Exception {"
        ' if (a.length > 0) new java.net.URL(a[0]).openStream(); System.out.println("\u00e9"); } }',
        "pom.xml": "<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId>"
        "<artifactId>b</artifactId><version>1</version></project>",
    }
    checkout = open_checkout(files, setup=[])
    assert checkout.run("javac -d /tmp Get.java && java -cp /tmp Get").output == "\u00e9\n"
    assert "BUILD SUCCESS" in checkout.run("mvn --offline validate").output
    with serving(Site()) as site, pytest.raises(Unworkable, match=r"It tried to reach 127\.0\.0\.1:"):
        open_checkout(files, setup=[f"java Get.java {site.url}"])


def test_a_command_has_only_the_variables_that_it_needs(open_checkout):
    names = open_checkout().run("env | cut -d= -f1").output.split()
    assert set(names) - {"PWD", "SHLVL", "_"} == {
        *("PATH", "HOME", "USER", "LANG", "CI"),
        *("GOCACHE", "GOMODCACHE", "GOPROXY", "GOTOOLCHAIN"),
        *("PIP_RETRIES", "npm_config_fetch_retries", "CARGO_NET_RETRY"),
    }


def test_env_reaches_set_up_and_commands_and_another_value_sets_up_anew(tmp_path, home):
    path = repos.make_repo(tmp_path / "shop", {"a.txt": ""})
    for value in ("one $HOME 'two'", ""):
        repo = repos.repository(path, home, setup=['echo "$MODE" >made'], env={"MODE": value, "CI": "no"})
        with repo.checkout(base := repo.latest(), base.commit) as checkout:
            assert checkout.run('cat made; echo "$MODE" $CI').output == f"{value}\n{value} no\n"


@pytest.mark.parametrize("name", ["PATH", "HOME", "https_proxy", "BASH_ENV", "A=B", "-i", ""])
def test_env_can_not_set_what_is_the_sandboxs_own(name):
    with pytest.raises(ValidationError):
        Source(path=".", env={name: "x"})


def test_python_writes_bytecode_and_it_never_hides_an_edit(open_checkout):
    committed = "kept/__pycache__/old.pyc"
    checkout = open_checkout({"m.py": "A = 1\n", committed: ""})
    line = "touch -d @0 m.py; python -c 'import m, os; print(m.A, os.path.exists(m.__cached__))'"
    assert checkout.run(line).output == "1 True\n"
    checkout.write("m.py", "A = 2\n")
    assert checkout.run(line).output == "2 True\n"
    assert checkout.changed() == ["m.py"]
