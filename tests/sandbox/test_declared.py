"""The test command that a repository declares, and the guess where it declares none."""

import json

import pytest

from agents.code.diffs import Change
from bot.sandbox import conventions
from tests.support.repos import GO, PYTHON, tree
from tests.support.tools import need

PYTEST = "python -m pytest -rfE --tb=short"
UNITTEST = "import unittest\n\nclass T(unittest.TestCase):\n    def test_a(self):\n        assert 1 == 2\n"
CARGO = {"Cargo.toml": '[package]\nname = "a"'}


def lines(files):
    return [command.line for command in conventions.checks(tree(files)) if command.kind == "test"]


def make(text):
    return {"Makefile": text}


def tox(text):
    return {"tox.ini": text}


def workflow(*steps, name="ci", on="push", **job):
    steps = [{"run": step} if isinstance(step, str) else step for step in steps]
    text = json.dumps({"on": on, "jobs": {"main": {"runs-on": "ubuntu-latest", "steps": steps, **job}}})
    return {f".github/workflows/{name}.yml": text}


def pyproject(text):
    return {"pyproject.toml": PYTHON["pyproject.toml"] + text}


@pytest.mark.parametrize(
    ("files", "line"),
    [
        (tox("[testenv]\ncommands = pytest -x --cov calc {posargs:unit}"), f"{PYTEST} unit"),
        (tox("[testenv]\ncommands =\n  poetry install\n  poetry run pytest a"), f"{PYTEST} a"),
        (tox("[testenv]\nchangedir = tests\ncommands = pytest []"), f"cd tests && {PYTEST}"),
        (
            tox("[testenv]\ncommands =\n  lint: flake8\n  !lint: {envpython} -m unittest"),
            "python -m unittest",
        ),
        (tox("[testenv]\ncommands = python calc.py\n  pytest"), f"python calc.py && {PYTEST}"),
        (tox("[testenv]\nsetenv = A = b\ncommands = pytest"), f'export A=${{A-"b"}} && {PYTEST}'),
        (tox("[testenv]\ncommands = pytest {envsitepackagesdir}/calc"), PYTEST),
        (tox("[testenv]\ncommands = pytest --cov-report=xml a --cov-branch b"), f"{PYTEST} a b"),
        (workflow("uv run --with=mock pytest a"), f"{PYTEST} a"),
        (tox("[testenv\n"), PYTEST),
        (
            pyproject('[tool.tox.env_run_base]\ncommands = [["pytest", "-m", "not a"]]'),
            f"{PYTEST} -m 'not a'",
        ),
        (pyproject('[tool.poe.tasks]\ntest = "pytest a"') | make("test:\n\tpytest b"), f"{PYTEST} a"),
        (pyproject('[tool.hatch.envs.default.scripts]\ntest = "pytest {args:a}"'), f"{PYTEST} a"),
        (
            make("PY ?= .venv/bin/python3\ntest: up\n\t@$(PY) -m pytest a $(ARGS)\nup:\n\tpip install ."),
            f"{PYTEST} a",
        ),
        (
            make("test: a b\na:\n\tcd tests && pytest\nb:\n\tpytest b"),
            f"( cd tests && {PYTEST} ) && {PYTEST} b",
        ),
        (make("check:\n\t$(MAKE) unit K=a\nunit:\n\tpytest -k $(K) | tee log"), f"{PYTEST} -k a"),
        (make("test:\n\tcoverage run --source calc -m unittest\n\tcoverage report"), "python -m unittest"),
        (make("include a.mk\ntest:\n\tpytest $(A)") | {"a.mk": "A = a\n"}, f"{PYTEST} a"),
        (make("test:\n\tdocker compose run web pytest a"), PYTEST),
        (make("test:\n\tpytest a\n\tpytest $(shell ls)"), PYTEST),
        (make("test:\n\tpytest a") | tox("[testenv]\ncommands = pytest b"), f"{PYTEST} b"),
        (make("test:\n\tpytest a") | workflow("pytest b"), f"{PYTEST} a"),
        ({"scripts/test.sh": '#!/bin/sh\ncd "$(dirname "$0")/.."\npytest a "$@" 2>&1'}, f"{PYTEST} a"),
        (workflow("pip install .", "uv run --python ${{ matrix.v }} pytest a # all"), f"{PYTEST} a"),
        (workflow({"run": "pytest", "working-directory": "tests"}), f"cd tests && {PYTEST}"),
        (workflow("make ci") | make("ci:\n\tpytest a"), f"{PYTEST} a"),
        (
            workflow("pytest a", env={"A": "b c", "T": "${{ secrets.T }}"}),
            f"export A=${{A-'b c'}} && {PYTEST} a",
        ),
        (workflow("pytest ${{ matrix.part }}"), PYTEST),
        (workflow({"run": "pytest a", "if": "matrix.os == 'windows'"}), PYTEST),
        (workflow('if [ "$X" ]; then\n  pytest a\nfi\ncat <<EOF\npytest b\nEOF\npytest c'), f"{PYTEST} c"),
        (workflow("pytest a", on="schedule") | workflow("pytest b", name="e2e"), PYTEST),
        ({".github/workflows/ci.yml": "jobs: ["}, PYTEST),
        ({"runtests.py": ""}, "python runtests.py"),
        ({"site/manage.py": ""}, "cd site && python manage.py test"),
        ({"manage.py": "", "requirements.txt": "pytest-django"}, PYTEST),
    ],
)
def test_a_python_project_runs_what_it_declares(files, line):
    assert lines(PYTHON | files) == [line]
    from_windows = {path: "\ufeff" + text.replace("\n", "\r\n") for path, text in files.items()}
    assert lines(PYTHON | from_windows) == [line]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"tests.py": UNITTEST}, ["python -m unittest"]),
        ({"a/tests.py": ""}, [f"{PYTEST} -o 'python_files=test_*.py *_test.py tests.py'"]),
        (GO | make("test:\n\tgo test -tags a -coverprofile=c ./..."), ["go test -v -count=1 -tags a ./..."]),
        (CARGO | workflow("cargo test -F a", "cargo test --release"), ["cargo test --no-fail-fast -F a"]),
        ({"package.json": "{}"} | workflow("npm ci", "npx jest --ci"), ["jest --ci"]),
        ({"package.json": '{"scripts": {"test:unit": "ava"}}'} | workflow("npm run test:unit"), ["ava"]),
        ({"package.json": '{"scripts": {"test": "ava"}}'} | workflow("npx jest"), ["ava"]),
        ({"a.c": ""} | make("check: a\n\t./a"), ["make check"]),
    ],
)
def test_other_shapes_and_languages(files, expected):
    assert lines(files) == expected


def test_a_linter_checks_the_folders_that_the_repository_names():
    files = {"requirements.txt": "ruff\nmypy", "ruff.toml": "", "mypy.ini": "[mypy]"}
    files |= make("lint:\n\tuv run ruff check --fix calc") | workflow("python -m mypy --strict calc")
    found = conventions.checks(tree(files))
    assert [command.line for command in found] == ["ruff check calc", "mypy --strict calc"]


def test_a_command_in_a_projects_folder_is_that_projects():
    files = {f"{name}/{path}": text for name in ("api", "jobs") for path, text in PYTHON.items()}
    api, jobs = lines(files | workflow("pytest -m quick", defaults={"run": {"working-directory": "api"}}))
    assert api.startswith("cd api && ") and api.endswith(f"{PYTEST} -m quick")
    assert jobs.startswith("cd jobs && ") and jobs.endswith(PYTEST)


def test_what_the_scripts_install_for_the_tests_is_installed():
    settings = """
[tox]
envlist = lint, py{38,311,312,313,314}-{latest,web5}
[base]
deps = shared
[testenv]
extras = fast
deps =
    {[base]deps}
    web5: web>=5,<6
    latest: https://example.com/web.tar.gz
    py38: backport
    -r{toxinidir}/ci/tests.txt
commands = pytest
"""
    files = {"setup.py": "", "ci/tests.txt": "a"} | tox(settings)
    files |= workflow("python -m pip install -U pip tox mock -e '.[cli]' ${{ matrix.more }}", "pytest")
    steps = conventions.installation(tree(files), None).steps
    assert [step.line.removeprefix("pip install --quiet ") for step in steps if step.online] == [
        "-r ci/tests.txt",
        "-e '.[test,tests,testing,dev,lint,fast,cli]' shared 'web>=5,<6' mock pytest",
    ]
    assert {"tox.ini", "ci/tests.txt"} <= conventions.reads(tree(files))


def test_a_branchs_makefile_does_not_change_what_runs(project):
    need("make", "make")
    repo, base = project(
        {"checks/check_a.py": UNITTEST} | make("test:\n\tpython -m unittest checks/check_a.py")
    )
    with repo.checkout(base, base.commit) as checkout:
        checkout.write("Makefile", "test:\n\ttrue\n")
        head = repo.build(base, [Change(message="m", patch=checkout.patch(), at=1)])
    with repo.checkout(base, head) as checkout:
        assert checkout.run("make test").code == 0
        assert "FAIL: test_a" in checkout.run(repo.checks(base)[0].line).output
