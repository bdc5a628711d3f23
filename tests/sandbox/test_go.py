"""Made-up repositories with several Go modules."""

from dataclasses import replace
from pathlib import Path

import pytest

from bot.sandbox import conventions
from bot.sandbox.toolchains import Toolchain
from tests.support.repos import GO, tree
from tests.support.tools import need


def under(folder, files):
    return {f"{folder}/{path}": text for path, text in files.items()}


APP = {
    "go.mod": "module example.com/app\n\ngo 1.19\n",
    "app_test.go": (
        'package app\n\nimport (\n\t"testing"\n\n\t"example.com/calc"\n)\n\n'
        "func TestUses(t *testing.T) {\n\tif calc.Add(1, 1) != 2 {\n\t\tt.Fail()\n\t}\n}\n"
    ),
}
WORKSPACE = {"go.work": "go 1.19\n\nuse (\n\t./app // Ours\n\t./libs/calc\n)\n"}
WORKSPACE |= under("app", APP) | under("libs/calc", GO) | under("unused", GO)


@pytest.mark.parametrize(
    ("files", "folders"),
    [
        (WORKSPACE, ["cd app && ", "cd libs/calc && "]),
        (GO | under("plugin", GO) | under("examples/one", GO) | {"tools/go.mod": ""}, ["", "cd plugin && "]),
        (under("server", GO), ["cd server && "]),
    ],
)
def test_each_module_is_tested_in_its_own_folder(files, folders):
    tests = [one.line for one in conventions.checks(tree(files)) if one.kind == "test"]
    assert [line.partition("go test")[0] for line in tests] == folders


@pytest.mark.parametrize(
    ("lines", "wanted"),
    [
        ("go 1.19", ["1.21.3"]),
        ("go 1.22.0", ["1.23.1"]),
        ("go 1.21\ntoolchain go1.23.0", ["1.23.1"]),
        ("go 1.21\ntoolchain go1.24.0", ["1.21.3"]),
        ("go 1.25", []),
    ],
)
def test_go_is_new_enough_if_the_machine_has_one_that_is(lines, wanted):
    have = [Toolchain("go", version, Path("/go")) for version in ("1.21.3", "1.23.1")]
    module = replace(tree({"go.mod": f"module m\n{lines}\n"}), toolchains=lambda _: have)
    assert [one.version for one in conventions.installation(module, None).toolchains] == wanted


@pytest.mark.long
def test_a_workspaces_member_is_tested_against_the_checkouts_other_members(project):
    need("go", "golang-go")
    repo, base = project(WORKSPACE)
    with repo.checkout(base, base.commit) as checkout:
        assert [checkout.run(check.line).code for check in repo.checks(base)] == [0] * 4
        checkout.write("libs/calc/calc.go", GO["calc.go"].replace("+", "-"))
        assert "--- FAIL: TestUses" in checkout.run(repo.checks(base)[2].line).output


@pytest.mark.long
def test_a_members_new_module_is_locked_though_it_requires_an_unpublished_member(project, go_proxy):
    requires = (
        f"{APP['go.mod']}\nrequire example.com/calc v0.0.0\n\nreplace example.com/calc => ../libs/calc\n"
    )
    repo, base = project(WORKSPACE | {"app/go.mod": requires})
    change = {
        "app/go.mod": f"{requires}\nrequire example.com/two v1.0.0\n",
        "app/app.go": 'package app\n\nimport _ "example.com/two"\n',
    }
    head = repo.mirror.commit_files(base.commit, change, "Use two")
    updates = repo.lock_updates(base, head, head)
    assert "example.com/one v1.0.0 // indirect" in updates["app/go.mod"]
    with repo.checkout(base, head, dependencies_of=head) as checkout:
        checkout.apply("".join(updates.values()))
        assert [checkout.run(check.line).code for check in repo.checks(base)] == [0] * 4


@pytest.mark.parametrize("setup", [None, [], ["go mod download"]])
def test_the_race_detector_has_a_compiler_whoever_sets_up(setup):
    assert conventions.installation(tree(GO), setup).environment["CC"] == "gcc"
