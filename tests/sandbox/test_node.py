"""Made-up Node projects, with the real installers and a registry on loopback."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from agents.base import Failure
from agents.code.diffs import Change
from bot.sandbox import conventions
from bot.sandbox.conventions import node_installers, node_versions
from bot.sandbox.conventions.locks import without_mirror
from bot.sandbox.toolchains import Toolchain
from tests.support.repos import tree
from tests.support.standins.npm_registry import serving
from tests.support.tools import INSTALLED, missing, need

SETS_UP = "- uses: pnpm/action-setup@v4\n"


def package(**fields):
    return json.dumps(fields, indent=2) + "\n"


def scripts(**texts):
    return {"package.json": package(scripts=texts)}


def checks(files):
    return [(command.kind, command.line) for command in conventions.checks(tree(files))]


@pytest.mark.parametrize(
    ("files", "wanted"),
    [
        ({}, "npm@"),
        ({"package.json": package(packageManager="npm@10.2.0")}, "npm@10.2.0"),
        ({"pnpm-lock.yaml": "lockfileVersion: '9.0'"}, "pnpm@10"),
        ({"pnpm-lock.yaml": "lockfileVersion: '6.0'"}, "pnpm@8"),
        ({"pnpm-lock.yaml": "lockfileVersion: 5.4"}, "pnpm@7"),
        ({"pnpm-lock.yaml": "lockfileVersion: '9.0'\npatchedDependencies:\n  a@1: bd55"}, "@pnpm/exe@11"),
        ({"pnpm-lock.yaml": "lockfileVersion: '9.0'\r\npatchedDependencies:\r\n  a: b"}, "@pnpm/exe@11"),
        ({"pnpm-workspace.yaml": ""}, "pnpm@10"),
        ({"pnpm-lock.yaml": "", ".github/workflows/ci.yml": f"{SETS_UP}  with:\n    version: 9\n"}, "pnpm@9"),
        (
            {"pnpm-lock.yaml": "", ".github/workflows/ci.yml": f"{SETS_UP}- with:\n    version: 9\n"},
            "pnpm@10",
        ),
        ({"package.json": package(packageManager="pnpm@9.1.0+sha512.ab"), "yarn.lock": ""}, "pnpm@9.1.0"),
        ({"package.json": package(packageManager="pnpm@https://example.com/other.tgz")}, "pnpm@10"),
        (
            {"package.json": package(devEngines={"packageManager": {"name": "pnpm", "version": "^9"}})},
            "pnpm@^9",
        ),
        ({"yarn.lock": "# yarn lockfile v1"}, "yarn@1"),
        ({"yarn.lock": "__metadata:\n  version: 6"}, "@yarnpkg/cli-dist@3"),
        ({"package.json": package(packageManager="yarn@4.1.0")}, "@yarnpkg/cli-dist@4.1.0"),
        ({"package.json": package(packageManager="yarn@1.22.0"), ".yarnrc.yml": ""}, "yarn@1.22.0"),
        ({"bun.lock": '{"lockfileVersion": 1}'}, "bun@1"),
    ],
)
def test_the_installer_is_the_one_that_is_named_or_that_wrote_the_lock(files, wanted):
    installer = node_installers.installer(tree({"package.json": "{}"} | files))
    assert f"{installer.package}@{installer.version}" == wanted


@pytest.mark.parametrize(
    ("files", "wanted"),
    [
        ({}, None),
        ({".nvmrc": "v18.19.0\n"}, "18.19.0"),
        ({".nvmrc": "22.1.0"}, "22.12.0"),
        ({".nvmrc": "lts/jod"}, "22.12.0"),
        ({".nvmrc": "lts/*"}, None),
        ({".node-version": "16"}, None),
        ({"package.json": package(engines={"node": ">=18"})}, "20.5.1"),
        ({"package.json": package(engines={"node": "^20.19.0 || >= 22.12"})}, "22.12.0"),
        ({"package.json": package(engines={"node": ">=16 <20"})}, "18.19.0"),
        ({"package.json": package(engines={"node": "16 - 18"})}, "18.19.0"),
        ({"package.json": package(engines={"node": "22.x"}), ".nvmrc": "24"}, "22.12.0"),
    ],
)
def test_node_is_the_version_asked_for_if_the_machine_has_it(files, wanted):
    have = [Toolchain("node", version, Path("/node")) for version in ("20.5.1", "22.12.0", "18.19.0")]
    chosen = node_versions.chosen(replace(tree(files), toolchains=lambda _: have))
    assert [one.version for one in chosen] == ([wanted] if wanted else [])


@pytest.mark.parametrize(
    ("files", "wanted"),
    [
        (
            scripts(test="pnpm lint && vitest run", lint="eslint . && prettier -c src"),
            [("test", "vitest run"), ("lint", "eslint . && prettier -c src")],
        ),
        (scripts(test="xo && tsc --noEmit && ava"), [("test", "ava"), ("lint", "xo && tsc --noEmit")]),
        (
            scripts(test="npm run build && tap", build="node make.js"),
            [("build", "node make.js"), ("test", "node make.js; tap")],
        ),
        (scripts(test="jest -t 'a && b' 2>&1 && mocha"), [("test", "jest -t 'a && b' 2>&1 && mocha")]),
        (scripts(test="cd app && tsc && jest"), [("test", "( cd app && tsc && jest )")]),
        (scripts(test="bun run unit", unit="bun test"), [("test", "bun test")]),
        (scripts(test="pnpm -r test"), [("test", "pnpm --no-bail --workspace-concurrency=1 -r test")]),
    ],
)
def test_nothing_that_a_test_script_begins_with_keeps_its_tests_from_running(files, wanted):
    assert checks(files) == wanted


@pytest.mark.parametrize(
    "test", ['pnpm run "/^test:[a-z]*$/"', "run-p test:*", "npm-run-all -s 'test:style' test:unit"]
)
def test_scripts_that_a_pattern_names_are_spelled_out_one_by_one(test):
    named = {"test:style": "eslint .", "test:unit": "vitest run", "test:unit:watch": "vitest"}
    assert checks(scripts(test=test, **named)) == [("test", "vitest run"), ("lint", "eslint .")]


def test_scripts_that_must_run_side_by_side_are_left_to():
    line = "run-p --race serve browse"
    assert checks(scripts(test=line, serve="vite", browse="wdio")) == [("test", line)]


def test_a_post_script_that_its_script_calls_is_run_once():
    files = scripts(build="tsc && pnpm run postbuild", postbuild="mv out dist")
    assert checks(files) == [("build", "tsc && mv out dist")]


def test_a_formatter_that_the_test_script_begins_with_is_a_linter():
    files = scripts(test="npm run format && mocha", format="./tidy.js")
    assert checks(files) == [("test", "mocha"), ("lint", "./tidy.js")]


def test_a_workspace_with_no_script_of_its_own_checks_each_member_after_those_that_it_needs():
    both = {"build": "tsc", "test": "jest"}
    files = {
        "package.json": "{}",
        "pnpm-workspace.yaml": "packages:\n  - 'libs/**'\n  - '!**/old'\n",
        "libs/a/package.json": package(name="a", scripts=both, dependencies={"b": "workspace:*"}),
        "libs/b/package.json": package(name="b", scripts=both),
        "libs/old/package.json": package(name="old"),
    }
    assert [(kind, line.split()[1]) for kind, line in checks(files)] == [
        (kind, folder) for kind in ("build", "test") for folder in ("libs/b", "libs/a")
    ]
    assert "libs/old/package.json" not in conventions.reads(tree(files))


def test_a_lock_keeps_the_addresses_that_it_had_and_gains_none_on_the_mirror():
    old = '"https://one.example/a/-/a-1.tgz"'
    new = '"http://mirror/npm/a/-/a-1.tgz" "http://mirror/npm/b/-/b-1.tgz#f0" "https://else.example/c.tgz"'
    assert without_mirror(old, new, "http://mirror/npm/", "https://public.example") == (
        f'{old} "https://public.example/b/-/b-1.tgz#f0" "https://else.example/c.tgz"'
    )
    assert (
        without_mirror('"http://mirror/npm/z.tgz"', new, "http://mirror/npm", "https://public.example") == new
    )


@pytest.fixture
def registry(monkeypatch):
    need("npm", "npm")
    tarballs = sorted(INSTALLED.parents[1].glob("tarballs/*.tgz")) or missing("pnpm: run .ci/install-tools")
    with serving(monkeypatch) as served:
        for tarball in tarballs:
            served.publish(tarball)
        yield served


SUM = 'exports.add = (a, b) => a + b;\nexports.dep = require("dep").version;\n'
TEST = """const { add, dep } = require("sum");
require("node:test")(`adds with dep ${dep}`, () => require("node:assert").equal(add(1, 2), 3));
"""
BERRY = "yarn workspaces foreach -A --exclude . run test"


def workspace(test, sibling, **root):
    """`app` tests `sum`, which needs `dep`."""
    own = {"test": "node app.test.js"}
    return {
        "package.json": package(
            name="all", private=True, workspaces=["libs/*"], scripts={"test": test}, **root
        ),
        "libs/app/package.json": package(
            name="app", version="1.0.0", scripts=own, dependencies={"sum": sibling}
        ),
        "libs/app/app.test.js": TEST,
        "libs/sum/package.json": package(name="sum", version="1.0.0", dependencies={"dep": "1.0.0"}),
        "libs/sum/index.js": SUM,
    }


@pytest.mark.long
@pytest.mark.parametrize(
    ("install", "lock", "files"),
    [
        pytest.param(
            "pnpm install",
            "pnpm-lock.yaml",
            workspace("pnpm -r test", "workspace:*") | {"pnpm-workspace.yaml": "packages: ['libs/*']\n"},
            id="pnpm",
        ),
        pytest.param("npm install", "package-lock.json", workspace("npm test -w app", "1.0.0"), id="npm"),
        pytest.param(
            "yarn install",
            "yarn.lock",
            workspace("yarn workspace app test", "1.0.0", packageManager="yarn@1.22.22"),
            id="yarn 1",
        ),
        pytest.param(
            "yarn install --no-immutable",
            "yarn.lock",
            workspace(BERRY, "workspace:*", packageManager="yarn@4.13.0"),
            id="yarn with plug and play",
        ),
        pytest.param(
            "yarn install --no-immutable",
            "yarn.lock",
            workspace(BERRY, "workspace:*") | {".yarnrc.yml": "nodeLinker: node-modules\n"},
            id="yarn with node_modules",
        ),
    ],
)
def test_a_workspace_runs_offline_on_the_checkouts_code_and_its_lock_follows_a_manifest(
    project, registry, install, lock, files
):
    maker, base = project(files, setup=[install])
    with maker.checkout(base, base.commit) as checkout:
        locked = checkout.read(lock).replace(registry.url, "https://registry.npmjs.org")

    repo, base = project(files | {lock: locked})
    (test,) = repo.checks(base)
    with repo.checkout(base, base.commit) as checkout:
        ran = checkout.run(test.line)
        assert (ran.code, "adds with dep 1.0.0" in ran.output) == (0, True), ran.output
        assert checkout.changed() == []
        checkout.write("libs/sum/index.js", SUM.replace("+", "-"))
        assert "-1 == 3" in checkout.run(test.line).output
        checkout.write(
            "libs/sum/package.json", files["libs/sum/package.json"].replace('"dep": "1', '"dep": "2')
        )
        raised = Change(message="Raise dep", patch=checkout.patch(["libs/sum/package.json"]), at=1)

    head = repo.build(base, [raised])
    (patch,) = repo.lock_updates(base, head, head).values()
    assert "2.0.0" in patch and "127.0.0.1" not in patch and "bench" not in patch
    with repo.checkout(base, head, dependencies_of=head) as checkout:
        checkout.apply(patch)
        ran = checkout.run(test.line)
        assert (ran.code, "adds with dep 2.0.0" in ran.output) == (0, True), ran.output


@pytest.mark.long
@pytest.mark.parametrize(
    ("install", "lock"),
    [
        pytest.param("pnpm install", "pnpm-lock.yaml", id="pnpm"),
        pytest.param("npm install", "package-lock.json", id="npm"),
        pytest.param("yarn install", "yarn.lock", id="yarn 1"),
    ],
)
def test_a_stale_lock_is_named_as_the_cause_and_one_line_of_set_up_gets_past_it(
    project, registry, install, lock
):
    program = install.split()[0]
    named = {"pnpm": "pnpm@10.28.0", "yarn": "yarn@1.22.22"}.get(program)

    def needing(version):
        return {"package.json": package(packageManager=named, dependencies={"dep": version})}

    maker, base = project(needing("1.0.0"), setup=[install])
    with maker.checkout(base, base.commit) as checkout:
        files = needing("2.0.0") | {lock: checkout.read(lock)}

    repo, base = project(files)
    with pytest.raises(Failure, match="The lock file is out of date with its manifest"):
        repo.results(base, base.commit)

    line = repo.setup(base)[-1].replace("--frozen", "--no-frozen").replace("npm ci", "npm install")
    assert line.startswith(install) and "install -g" not in str(repo.setup(base))
    repo, base = project(files, setup=[line])
    with repo.checkout(base, base.commit) as checkout:
        assert checkout.run("""node -p 'require("dep").version'""").output == "2.0.0\n"


@pytest.mark.long
def test_a_project_below_the_root_has_its_own_installer_and_programs(project, registry):
    web = package(packageManager="pnpm@10.28.0", scripts={"test": "tool"}, dependencies={"tool": "link:tool"})
    repo, base = project(
        {
            "api/package.json": package(packageManager="yarn@1.22.22", scripts={"test": "yarn --version"}),
            "web/package.json": web,
            "web/tool/package.json": package(name="tool", version="1.0.0", bin="tool.sh"),
            "web/tool/tool.sh": "#!/bin/sh\npnpm --version\n",
        }
    )
    with repo.checkout(base, base.commit) as checkout:
        assert [checkout.run(check.line).output for check in repo.checks(base)] == ["1.22.22\n", "10.28.0\n"]


@pytest.mark.long
def test_a_checkout_has_the_state_that_an_install_script_generates_but_not_its_build(open_checkout, registry):
    prepare = {"prepare": "mkdir .kit dist && touch .kit/a dist/a"}
    checkout = open_checkout({"package.json": package(scripts=prepare, dependencies={"dep": "1.0.0"})})
    assert [checkout.run(f"test -e {folder}/a").code for folder in (".kit", "dist")] == [0, 1]


def test_a_change_to_a_folder_that_the_installer_copies_is_a_change_of_dependencies(project, registry):
    files = {
        "package.json": package(packageManager="yarn@1.22.22", dependencies={"lib": "file:./lib"}),
        "lib/package.json": package(name="lib", version="1.0.0"),
        "lib/index.js": "console.log('base')",
    }
    repo, base = project(files)
    head = repo.mirror.commit_files(base.commit, {"lib/index.js": "console.log('branch')"}, "m")
    with repo.checkout(base, head, dependencies_of=head) as checkout:
        assert checkout.run("node -r lib -e ''").output == "branch\n"
    assert [file.path for file in repo.dependency_changes(base, head).files] == ["lib/index.js"]


def test_a_configured_set_up_can_install_its_own_installer(open_checkout, registry):
    files = {"package.json": "{}", "yarn.lock": ""}
    checkout = open_checkout(files, setup=["npm install -g --prefix /deps yarn@1.22.22"])
    assert checkout.run("realpath $(command -v yarn)").output.startswith("/deps/lib/node_modules/")
