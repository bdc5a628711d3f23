"""Which changes bear on the dependencies, and which of those a person has approved."""

import json
from dataclasses import replace

import pytest

from agents.base import Remark
from agents.code.diffs import FileDiff
from agents.code.weakening import keeps_configuration
from agents.repositories import installs
from bot.sandbox import conventions
from bot.sandbox.conventions.manifests import ManifestChanges, changed_manifests
from tests.support.repos import tree


def package(**keys):
    return json.dumps({"dependencies": {"a": "1"}} | keys)


NODE = {"package.json": package()}
SPACES = {"package.json": package(workspaces=["packages/*"]), "package-lock.json": "{}"}
BUILT = {"setup.py": "packages = ['app']", "app/__init__.py": ""}
GO = {"go.mod": "module m\nreplace x => ./x\n", "x/go.mod": "module x\n", "y/go.mod": "module y\n"}


@pytest.mark.parametrize(
    ("base", "path", "text", "expected"),
    [
        (NODE, "index.js", "x", None),
        (NODE, "package.json", package(scripts={"test": "jest"}, description="x"), None),
        (NODE, "package.json", package(scripts={"postinstall": "x"}), "read"),
        (NODE, "package.json", package(overrides={"b": "2"}), "read"),
        (NODE, "package-lock.json", "{}", "read"),
        (NODE, ".npmrc", "x=1", "read"),
        (NODE, "pnpm-lock.yaml", "x", "read"),
        (NODE, "package.json", package(packageManager="pnpm@9.0.0"), "read"),
        (NODE, "web/package.json", package(), "unread"),
        (NODE, "test/fixtures/app/package.json", package(), None),
        ({"package.json": package(dependencies={"a": "file:libs/a.tgz"})}, "libs/a.tgz", "x", "read"),
        ({"package.json": package(dependencies={"a": "file:a"})}, "a/package.json", package(), "read"),
        (
            {"package.json": package(scripts={"prepare": "cd web; npm ci"})},
            "web/package.json",
            package(),
            "read",
        ),
        ({"pyproject.toml": ""}, "pyproject.toml", "[tool.ruff]\nfix = true", None),
        ({"pyproject.toml": ""}, "pyproject.toml", "[dependency-groups]\ndev = ['a']", "read"),
        ({"pyproject.toml": ""}, "setup.cfg", "[flake8]\nmax = 1", None),
        ({"pyproject.toml": ""}, "tests/requirements.txt", "a", "read"),
        ({"pyproject.toml": ""}, "poetry.lock", "x", "read"),
        ({"pyproject.toml": ""}, "pdm.lock", "x", "unread"),
        ({"requirements.txt": "-c ci/pins.txt"}, "ci/pins.txt", "a==2", "read"),
        ({"requirements.txt": "./libs/a"}, "libs/a/a.py", "x", "read"),
        ({"requirements.txt": "-e ./libs/a"}, "libs/a/a.py", "x", None),
        ({"requirements.txt": "-e ./libs/a"}, "libs/a/setup.py", "x", "read"),
        ({"setup.py": "open('deps.txt'), open('README.txt')"}, "deps.txt", "a", "read"),
        ({"setup.py": "open('deps.txt'), open('README.txt')"}, "README.txt", "a", None),
        (BUILT, "app/fast.c", "int x;", "read"),
        (GO, "go.sum", "x", "read"),
        (GO, "x/go.mod", "module x\nrequire a v1\n", "read"),
        (GO, "y/go.mod", "module y\nrequire a v1\n", "unread"),
    ],
)
def test_a_change_is_read_by_set_up_or_known_not_to_be(base, path, text, expected):
    changed = changed_manifests(tree(base), tree(base | {path: text}), None)
    assert replace(changed, locks=()) == (
        ManifestChanges(**{expected: (path,)}) if expected else ManifestChanges()
    )


def test_configured_set_up_may_read_any_manifest_and_what_it_names():
    change = {"api/Cargo.lock": "x", "gen.sh": "x", "Makefile": "x", "main.rs": "x"}
    changed = changed_manifests(tree({}), tree(change), ["sh ./gen.sh", "make deps"])
    assert changed == ManifestChanges(("Makefile", "api/Cargo.lock", "gen.sh"), locks=("api/Cargo.lock",))


def test_a_new_package_that_a_manifest_names_goes_to_set_up_with_it():
    change = {"setup.py": "packages = ['app', 'app.sub']", "app/sub/__init__.py": "", "app/other.py": ""}
    assert changed_manifests(tree(BUILT), tree(BUILT | change), None).read == (
        "app/sub/__init__.py",
        "setup.py",
    )


def test_a_members_new_dependency_or_version_makes_the_workspaces_lock_stale_and_an_outsiders_does_not():
    def stale(member, **more):
        base = SPACES | {"packages/a/package.json": package()}
        branch = base | {"packages/a/package.json": member} | more
        return changed_manifests(tree(base), tree(branch), None).stale_locks

    assert stale(package(dependencies={"a": "2"})) == ("package-lock.json",)
    assert stale(package(dependencies={"a": "2"}), **{"package-lock.json": "{ }"}) == ()
    assert stale(package(version="2")) == ("package-lock.json",)
    assert stale(package(bin="a.js")) == ()
    assert stale(package(), **{"web/package.json": package()}) == ()


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("ruff check .", "lint"),
        ("make lint", "lint"),
        ("make lint test", "test"),
        ("mypy && ./check", "test"),
        ("ruff check . && mypy", "lint"),
        ("tsc --noEmit", "lint"),
        ("cd web && biome check .", "lint"),
        ("pnpm run build", "build"),
        ("cd web && npm run build:types", "build"),
        ("go build ./... && go vet ./...", "build"),
        ("tsc -p tsconfig.json", "build"),
        ("pnpm build && mocha", "test"),
        ("make build check", "test"),
        ("mocha build", "test"),
        ("./gradlew build", "test"),
    ],
)
def test_a_configured_linter_or_build_is_no_test(line, kind):
    assert conventions.configured(line).kind == kind


def test_a_plans_card_names_what_is_new_in_a_manifest_whatever_its_layout():
    before, after = package(), json.dumps({"dependencies": {"a": "1", "b": "2"}}, indent=4)
    assert installs.described([FileDiff("package.json", before, after, "")]) == ('package.json: "b":"2"',)


def test_a_question_that_the_release_asked_can_still_be_approved():
    asked = (
        "This changes the dependencies in a way that the approved plan did not name. Installing it runs the "
        "packages' own code in the sandbox. Approve exactly this (“install 0123456789ab”), or say what to do."
    )
    assert installs.approval_of(asked) == "install 0123456789ab"


def test_only_the_answer_to_that_very_question_approves():
    one, other = (FileDiff("package.json", "", text, f"\n@@\n+{text}") for text in "ab")
    asked = installs.question([one])
    allowed = installs.allowed_by([Remark(installs.approval_of(asked), asked)])
    assert installs.unapproved([one, other], allowed) == [other]
    answers = ["yes", "install", f"Do not {installs.approval_of(asked)}"]
    unasked = Remark(installs.approval_of(asked))
    assert installs.allowed_by([unasked, *(Remark(answer, asked) for answer in answers)]) == set()


SCRIPTED = package(scripts={"test": "jest"})
TOOLED = '[project]\ndependencies = ["a"]\n[tool.pytest.ini_options]\naddopts = "-q"\n'


@pytest.mark.parametrize(
    ("path", "before", "code", "kept"),
    [
        ("package.json", SCRIPTED, '"jest": "^30",', True),
        ("package.json", SCRIPTED, package(scripts={"test": "jest"}, dependencies={"a": "2"}), True),
        ("package.json", SCRIPTED, '"test": "true"', False),
        ("package.json", SCRIPTED, '"jest": {"bail": true}', False),
        ("pyproject.toml", TOOLED, '    "pytest>=8",', True),
        ("pyproject.toml", TOOLED, 'addopts = "-x"', False),
        ("pyproject.toml", TOOLED, "[tool.ruff]\nfix = true", False),
        ("setup.cfg", "[flake8]\nmax = 1\n", "    requests==2", True),
        ("Makefile", "", "all:", False),
    ],
)
def test_a_fragment_changes_the_checks_settings_only_if_it_names_them(path, before, code, kept):
    assert keeps_configuration(path, before, [code]) == kept
