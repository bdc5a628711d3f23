"""Real toolchains, with packages that the tests make, so that nothing is downloaded."""

import json
import os

import pytest

from agents.base import Failure
from agents.code.diffs import Change
from tests.support.packages import archive, go_sum, wheel
from tests.support.repos import GO, NODE, PYTHON, commit
from tests.support.tools import need


def test_pytest_runs_offline_on_a_src_layout_and_sees_an_edit_at_once(project):
    files = {
        name.replace("calc.py", "src/calc.py") if "/" not in name else name: t for name, t in PYTHON.items()
    }
    repo, base = project(files)
    (check,) = repo.checks(base)
    with repo.checkout(base, base.commit) as checkout:
        assert "1 passed" in checkout.run("pytest").output
        assert checkout.changed() == []
        checkout.write("src/calc.py", PYTHON["calc.py"].replace("+", "-"))
        ran = checkout.run(check.line)
        assert ran.code == 1 and "FAILED tests/test_calc.py::test_add" in ran.output
        assert (
            checkout.run("python -c 'from importlib import metadata as m; print(m.version(\"calc\"))'").output
            == "1.0\n"
        )


def test_pip_uses_the_hosts_index_and_an_installed_copy_never_hides_the_checkout(
    open_checkout, tmp_path, monkeypatch
):
    wheel(tmp_path / "mirror/packages", "needed", {"needed.py": "WHO = 'needed'", "calc.py": "WHO = 'stale'"})
    wheel(tmp_path / "wheels", "pytest", {})
    page = tmp_path / "mirror/simple/needed/index.html"
    page.parent.mkdir(parents=True)
    page.write_text('<!DOCTYPE html><a href="../../packages/needed-1-py3-none-any.whl">needed</a>')
    index = page.parents[1].as_uri()
    (tmp_path / "pip.conf").write_text(f"[install]\nindex-url = {index}\nextra-index-url =\nconstraint =\n")
    for name in ("PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path / "wheels"))
    checkout = open_checkout({"requirements.txt": "needed\n", "src/calc.py": "WHO = 'bench'"})
    assert (
        checkout.run("python -c 'import calc, needed; print(calc.WHO, needed.WHO)'").output
        == "bench needed\n"
    )


def test_node_has_its_packages_and_a_branch_can_not_change_its_test_command(project, monkeypatch):
    need("npm", "npm")
    monkeypatch.setenv("npm_config_registry", "http://127.0.0.1:9")
    package = json.loads(NODE["package.json"]) | {"workspaces": ["packages/*"]}
    repo, base = project(
        NODE
        | {
            "package.json": json.dumps(package),
            "packages/sum/package.json": '{"name": "@calc/sum", "version": "1.0.0"}',
            "packages/sum/index.js": NODE["calc.js"],
            "calc.js": 'module.exports = require("@calc/sum");\n',
        }
    )
    with repo.checkout(base, base.commit) as checkout:
        assert checkout.run(repo.checks(base)[0].line).code == 0
        assert checkout.changed() == []
        checkout.write("packages/sum/index.js", NODE["calc.js"].replace("+", "-"))
        checkout.write("package.json", '{"scripts": {"test": "true"}}')
        head = repo.build(base, [Change(message="m", patch=checkout.patch(), at=1)])
    with repo.checkout(base, head) as checkout:
        ran = checkout.run(repo.checks(base)[0].line)
        assert ran.code == 1 and "-1 == 3" in ran.output


@pytest.mark.long
def test_go_finds_a_race_with_a_downloaded_module_and_no_checkout_spoils_another(
    project, tmp_path, monkeypatch
):
    need("go", "golang-go")
    need("gcc", "gcc")
    versions, module = tmp_path / "proxy/example.com/one/@v", "module example.com/one\n"
    files = {"go.mod": module, "one.go": "package one\n\nconst One = 1\n"}
    archive(versions / "v1.0.0.zip", {f"example.com/one@v1.0.0/{name}": text for name, text in files.items()})
    (versions / "v1.0.0.mod").write_text(module)
    (versions / "v1.0.0.info").write_text('{"Version": "v1.0.0"}')
    monkeypatch.setenv("GOPROXY", (tmp_path / "proxy").as_uri())
    monkeypatch.setenv("GOSUMDB", "off")
    sums = f"example.com/one v1.0.0 {go_sum(files, 'example.com/one@v1.0.0/')}\n"
    sums += f"example.com/one v1.0.0/go.mod {go_sum({'go.mod': module})}\n"
    uses = 'package calc\n\nimport "example.com/one"\n\nvar count = one.One\n'
    needs = GO["go.mod"] + "\nrequire example.com/one v1.0.0\n"
    repo, base = project(GO | {"go.mod": needs, "go.sum": sums, "count.go": uses})
    vet, test = repo.checks(base)
    with repo.checkout(base, base.commit) as checkout:
        race = "c := make(chan int); go func() { count++; c <- 1 }(); count++; <-c; return"
        checkout.write("calc.go", GO["calc.go"].replace("return", race))
        assert "DATA RACE" in checkout.run(test.line).output
        assert checkout.run('find "$GOCACHE" -name "*-d" -exec truncate -s 1 {} +').code == 0
    with repo.checkout(base, base.commit) as checkout:
        assert [checkout.run(command.line).code for command in (vet, test)] == [0, 0]


def test_an_installation_is_kept_until_a_manifest_changes_and_never_shared(project, home, tmp_path):
    def installations(repo):
        with repo.checkout(base := repo.latest(), base.commit):
            return sorted(home.glob("repositories/*/dependencies/*/"))

    repo, _ = project(PYTHON)
    (first,) = installations(repo)
    commit(tmp_path / "project0", {"calc.py": ""})
    assert installations(repo) == [first]
    os.utime(first, (0, 0))
    commit(tmp_path / "project0", {"pyproject.toml": PYTHON["pyproject.toml"].replace("1.0", "2.0")})
    (second,) = installations(repo)
    assert second != first
    assert len(installations(project(PYTHON)[0])) == 2


def test_configured_set_up_runs_on_the_base_and_what_it_makes_is_no_change(project):
    repo, base = project({"a.txt": "base"}, setup=["mkdir -p 'out [1]' node_modules/p", "cp a.txt 'out [1]'"])
    with repo.checkout(base, base.commit) as checkout:
        checkout.write("a.txt", "branch")
        checkout.write("out [1]/a.txt", "spoiled")
        assert checkout.changed() == ["a.txt"]
        assert checkout.run("touch node_modules/p/index.js").code == 0
        head = repo.build(base, [Change(message="m", patch=checkout.patch(), at=1)])
    with repo.checkout(base, head) as checkout:
        assert checkout.read("out [1]/a.txt") == "base"
        assert checkout.run("ls node_modules/p").output == ""


def test_a_failed_set_up_shows_the_end_of_its_output(open_checkout):
    with pytest.raises(Failure, match=r"(?s)Set-up failed at `seq 9999; false`.*\n9999$") as raised:
        open_checkout(setup=["seq 9999; false"])
    assert len(str(raised.value)) < 2000


def test_set_up_gets_the_indexes_without_credentials_and_later_commands_get_neither(
    open_checkout, monkeypatch
):
    monkeypatch.setenv("PIP_INDEX_URL", "https://me:p@ss-canary@index.invalid/simple?key=canary")
    monkeypatch.setenv("HTTPS_PROXY", "me:canary@proxy.invalid:3128")
    monkeypatch.setenv("NPM_TOKEN", "canary")
    checkout = open_checkout(setup=["env >seen"])
    seen = checkout.read("seen")
    assert "PIP_INDEX_URL=https://index.invalid/simple\n" in seen and "proxy.invalid" not in seen
    assert "canary" not in seen
    assert ".invalid" not in checkout.run("env").output
