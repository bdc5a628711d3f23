"""The real uv, Poetry and pip, with a mirror on loopback that has only made-up packages."""

import hashlib
from pathlib import Path

import pytest

from agents.base import Failure, Unavailable, Unworkable
from agents.code.diffs import Change
from agents.ship.base_report import check_base
from bot.sandbox import conventions
from bot.sandbox.conventions import uv_lock
from bot.sandbox.conventions.installation import Tree
from bot.sandbox.toolchains import Toolchain
from tests.support.packages import wheel
from tests.support.repos import PYTHON, tree
from tests.support.standins.sites import Site, serving
from tests.support.tools import missing

INSTALLERS = Path(__file__).parents[2] / ".tools" / "wheels"
FLIT = '[build-system]\nrequires = ["flit_core"]\nbuild-backend = "flit_core.buildapi"\n'


class Mirror:
    """It keeps files at PyPI's paths."""

    def __init__(self, site, folder):
        self.site, self.folder = site, folder

    def publish(self, name, version="1"):
        self.serve(wheel(self.folder, name, {f"{name}.py": f"VERSION = {version}"}, version))

    def serve(self, file):
        digest = hashlib.sha256(content := file.read_bytes()).hexdigest()
        path = f"/packages/{digest[:2]}/{digest[2:4]}/{digest[4:]}/{file.name}"
        page = f"/simple/{file.name.split('-')[0].lower().replace('_', '-').replace('.', '-')}/"
        link = f'<a href="{path}#sha256={digest}">{file.name}</a>'.encode()
        self.site.pages |= {path: content, page: self.site.pages.get(page, b"<!DOCTYPE html>") + link}


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    if not INSTALLERS.exists():
        missing("uv's and Poetry's wheels: run .ci/install-tools")
    (config := tmp_path / "pip.conf").write_text("[install]\nextra-index-url =\nconstraint =\nfind-links =\n")
    for name in ("PIP_EXTRA_INDEX_URL", "PIP_FIND_LINKS", "PIP_CONSTRAINT", "PIP_NO_INDEX"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PIP_CONFIG_FILE", str(config))
    with serving(Site()) as site:
        monkeypatch.setenv("PIP_INDEX_URL", f"{site.url}/simple")
        made = Mirror(site, tmp_path / "wheels")
        for file in INSTALLERS.glob("*.whl"):
            made.serve(file)
        for name in ("pinned", "helper", "extra", "added"):
            made.publish(name)
        yield made


def described(name, *needs):
    fields = f'name = "{name}"\nversion = "1"\nrequires-python = ">=3.11"\ndependencies = {list(needs)}'
    return f"[project]\ndescription = ''\n{fields}\n"


def asserting(modules, condition):
    return f"import {modules}\n\ndef test_it():\n    assert {condition}\n"


def locked(project, files, installer):
    """Lock by a configured set-up, which is given the installer too."""
    repo, base = project(files, setup=[f"{installer} lock"])
    with repo.checkout(base, base.commit) as checkout:
        return checkout.read(f"{installer}.lock")


def results(repo, base, checkout):
    return [checkout.run(command.line) for command in repo.checks(base)]


def lock_patch(repo, base, checkout, path, old, new):
    checkout.write(path, checkout.read(path).replace(old, new))
    head = repo.build(base, [Change(message="m", patch=checkout.patch([path]), at=1)])
    (patch,) = repo.lock_updates(base, head, head).values()
    return head, patch


WORKSPACE = {
    "pyproject.toml": '[tool.uv.workspace]\nmembers = ["parts/*"]\n[dependency-groups]\ntest = ["helper"]\n'
    'docs = ["added"]\n',
    "parts/core/pyproject.toml": described("core", "pinned") + FLIT,
    "parts/core/src/core.py": "ANSWER = 42\n",
    "parts/core/tests/test_it.py": asserting("pinned, helper", "pinned.VERSION == 1"),
    "parts/app/pyproject.toml": described("app", "core")
    + '[project.optional-dependencies]\ntest = ["extra"]\n[tool.uv.sources]\ncore = {workspace = true}\n',
    "parts/app/tests/test_it.py": asserting("core, extra", "core.ANSWER == 42"),
}


@pytest.fixture
def workspace(project, mirror):
    """Its lock has PyPI's addresses, and the mirror has since got a newer version of what it pins."""
    settings = {"PIP_INDEX_URL": f"{mirror.site.url}/simple"}
    lock = uv_lock.portable("", locked(project, WORKSPACE, "uv"), settings)
    assert "files.pythonhosted.org" in lock and mirror.site.address not in lock
    mirror.publish("pinned", "2")
    return project(WORKSPACE | {"uv.lock": lock})


def test_uv_installs_a_workspace_by_its_lock_from_a_mirror(workspace):
    repo, base = workspace
    with repo.checkout(base, base.commit) as checkout:
        assert ["1 passed" in ran.output for ran in results(repo, base, checkout)] == [True, True]
        assert checkout.changed() == []
        assert "No module named 'added'" in checkout.run("uv run python -c 'import added'").output
        checkout.write("parts/core/src/core.py", "ANSWER = 41\n")
        assert [ran.code for ran in results(repo, base, checkout)] == [1, 0]


@pytest.mark.long
def test_uv_updates_a_lock_without_moving_its_pins_or_naming_the_mirror(workspace, mirror):
    repo, base = workspace
    mirror.publish("fresh")
    with repo.checkout(base, base.commit) as checkout:
        head, patch = lock_patch(
            repo, base, checkout, "parts/app/pyproject.toml", "'core'", "'core', 'fresh'"
        )
    assert '+name = "fresh"' in patch and "pinned-2" not in patch and mirror.site.address not in patch
    with repo.checkout(base, head, dependencies_of=head) as checkout:
        assert checkout.run("python -c 'import fresh, pinned; print(pinned.VERSION)'").output == "1\n"


@pytest.mark.long
def test_uv_follows_the_addresses_of_a_lock_made_with_the_teams_index(project, mirror):
    files = {
        "pyproject.toml": described("app", "pinned"),
        "test_it.py": asserting("pinned", "pinned.VERSION == 1"),
    }
    lock = locked(project, files, "uv")
    mirror.publish("pinned", "2")
    repo, base = project(files | {"uv.lock": lock})
    with repo.checkout(base, base.commit) as checkout:
        assert [ran.code for ran in results(repo, base, checkout)] == [0]


POETRY = {
    "pyproject.toml": """
[tool.poetry]
name = "app"
version = "1"
[tool.poetry.dependencies]
python = "^3.11"
pinned = "^1 || ^3"
core = {path = "lib"}
[tool.poetry.group.test]
optional = true
dependencies = {helper = "*"}
[tool.poetry.group.docs.dependencies]
extra = "*"
""",
    "lib/pyproject.toml": described("core") + FLIT,
    "lib/core.py": "ANSWER = 42\n",
    "tests/test_it.py": asserting("core, helper, pinned", "(core.ANSWER, pinned.VERSION) == (42, 1)"),
}


@pytest.mark.long
def test_poetry_installs_its_groups_and_a_local_package_is_the_checkouts(project, mirror):
    mirror.publish("pinned", "2")
    repo, base = project(POETRY)
    with repo.checkout(base, base.commit) as checkout:
        assert [ran.code for ran in results(repo, base, checkout)] == [0]
        assert (
            checkout.run("python -c 'import poetry'").code and checkout.run("python -c 'import extra'").code
        )
        checkout.write("lib/core.py", "ANSWER = 41\n")
        assert "(41, 1)" in checkout.run("poetry run pytest").output


@pytest.mark.long
def test_poetry_keeps_its_pins_when_it_installs_and_when_it_updates_the_lock(project, mirror):
    lock = locked(project, POETRY, "poetry")
    mirror.publish("pinned", "3")
    repo, base = project(POETRY | {"poetry.lock": lock})
    with repo.checkout(base, base.commit) as checkout:
        assert [ran.code for ran in results(repo, base, checkout)] == [0]
        head, patch = lock_patch(repo, base, checkout, "pyproject.toml", "core =", 'added = "*"\ncore =')
    assert '+name = "added"' in patch and "pinned-3" not in patch and mirror.site.address not in patch
    with repo.checkout(base, head, dependencies_of=head) as checkout:
        assert checkout.run("python -c 'import added, pinned; print(pinned.VERSION)'").output == "1\n"


@pytest.mark.long
def test_two_projects_have_their_own_versions_and_their_own_modules(project, mirror):
    mirror.publish("pinned", "2")
    files = {}
    for folder, version in (("api", 1), ("services/jobs", 2)):
        files[f"{folder}/requirements.txt"] = f"pinned=={version}"
        files[f"{folder}/src/app.py"] = f"VERSION = {version}"
        files[f"{folder}/tests/test_it.py"] = asserting(
            "app, pinned", f"app.VERSION == pinned.VERSION == {version}"
        )
    repo, base = project(files | {"pyproject.toml": "[tool.ruff]\n"})
    with repo.checkout(base, base.commit) as checkout:
        assert ["1 passed" in ran.output for ran in results(repo, base, checkout)] == [True, True]
        assert "1 passed" in checkout.run("pytest api").output


@pytest.mark.long
@pytest.mark.parametrize(
    ("declared", "verdict"), [({}, "passed"), ({"Makefile": "lint:\n\tmypy .\n"}, "failed")]
)
def test_a_failing_linter_fails_the_base_only_if_the_repository_runs_it(project, mirror, declared, verdict):
    script = {"mypy-1.dist-info/entry_points.txt": "[console_scripts]\nmypy = mypy:main\n"}
    mirror.serve(wheel(mirror.folder, "mypy", script | {"mypy.py": "def main(): return 1"}))
    files = {"requirements.txt": "mypy", "mypy.ini": "[mypy]", "test_it.py": asserting("os", "os.sep")}
    report = check_base(*project(files | declared))
    assert ([one.verdict for one in report.outcomes], report.verdict) == (["passed", "failed"], verdict)


def test_a_lock_is_not_given_addresses_that_may_not_exist():
    new = """[[package]]
source = { registry = "https://mirror.example/simple" }
wheels = [{ url = "https://mirror.example/a/1/a-1-py3-none-any.whl", hash = "sha256:0" }]"""
    settings = {"PIP_INDEX_URL": "https://mirror.example/simple/"}
    assert uv_lock.portable(new, new, settings) == new
    with pytest.raises(Failure, match=r"where PyPI keeps a-1-py3-none-any\.whl"):
        uv_lock.portable("", new, settings)


def test_a_file_that_the_lock_had_keeps_its_line():
    old = 'sdist = { url = "https://files.example/a-1.tar.gz", size = 1 }'
    assert uv_lock.portable(old, old.replace("1 }", '1, upload-time = "2020" }'), {}) == old


@pytest.mark.long
@pytest.mark.parametrize("table", ["[tool.uv.sources]", "[tool.poetry.dependencies]"])
def test_an_installer_waits_for_a_busy_index(project, mirror, table):
    mirror.site.pages["/simple/pinned/"] = 503
    repo, base = project({"pyproject.toml": described("app", "pinned") + table})
    with pytest.raises(Unavailable):
        repo.checkout(base, base.commit).__enter__()


def chosen(files):
    have = [Toolchain("python", one, Path(one)) for one in ("3.11.7", "3.13.0", "3.12.1", "3.9.18", "3.8.2")]
    plain = tree(PYTHON | files)
    installation = conventions.installation(Tree(plain.blobs, plain.read, toolchains=lambda _: have), None)
    return [one.version for one in installation.toolchains]


def requiring(versions):
    return {"pyproject.toml": f'[project]\nrequires-python = "{versions}"'}


@pytest.mark.parametrize(
    ("files", "versions"),
    [
        ({}, []),
        ({".python-version": "my-environment"}, []),
        ({".python-version": "3.12.9\n"}, ["3.12.1"]),
        ({".python-version": "3.14"}, ["3.13.0"]),
        (requiring(">=3.8"), ["3.11.7"]),
        (requiring(">=3.12"), ["3.12.1"]),
        (requiring(">=3.9") | {".python-version": "3.14"}, ["3.13.0"]),
        ({"setup.cfg": "[options]\npython_requires = <3.10"}, ["3.9.18"]),
        ({"pyproject.toml": '[tool.poetry.dependencies]\npython = "~3.8 || ^3.15"'}, ["3.8.2"]),
    ],
)
def test_python_is_the_version_that_the_project_asks_for(files, versions):
    assert chosen(files) == versions


@pytest.mark.parametrize("files", [requiring(">=3.14"), requiring(">=3.14") | {".python-version": "3.12"}])
def test_a_missing_python_is_named_with_those_found(files):
    with pytest.raises(Unworkable, match=r"Python >=3\.14, and the sandbox has 3\.8\.2, .* 3\.13\.0"):
        chosen(files)
