import json

import pytest

from agents.base import Failure
from bot.sandbox import conventions
from tests.support.repos import GO, NODE, PYTHON, tree

PYTEST = "python -m pytest -rfE --tb=short"
GO_CHECKS = ["go vet ./...", "go test -v -race -short -count=1 -timeout 120s ./..."]
PROJECT = PYTHON["pyproject.toml"]
BUILT = '[build-system]\nrequires = ["hatchling"]\n'


def scripts(**texts):
    return {"package.json": json.dumps({"scripts": texts})}


@pytest.mark.parametrize(
    ("files", "lines"),
    [
        ({"README.md": ""}, []),
        ({"calc.py": ""}, []),
        ({"calc_test.py": ""}, [PYTEST]),
        ({**GO, "scripts/test_release.py": ""}, GO_CHECKS),
        ({**GO, ".golangci.yml": ""}, [*GO_CHECKS, "golangci-lint run"]),
        ({**PYTHON, "ruff.toml": "", "mypy.ini": "[mypy]"}, [PYTEST]),
        ({**PYTHON, "requirements-dev.txt": "ruff\nmypy"}, [PYTEST]),
        (
            {**PYTHON, "requirements-dev.txt": "ruff==1\nmypy>1", "ruff.toml": "", "mypy.ini": "[mypy]"},
            [PYTEST, "ruff check .", "mypy ."],
        ),
        ({"pyproject.toml": '\ufeff[dependency-groups]\ndev = ["mypy"]\n[tool.mypy]\nfiles = "a"'}, ["mypy"]),
        (scripts(test='echo "Error: no test specified" && exit 1'), []),
        (scripts(lint="eslint .", test="jest", build="tsc", start="node ."), ["tsc", "jest", "eslint ."]),
        (scripts(test="npm run unit -- -b && yarn e2e", unit="jest", e2e="x"), ["jest -b && x"]),
        (scripts(pretest="tsc", test="mocha"), ["tsc", "tsc; mocha"]),
        (scripts(test="npm test"), ["npm test"]),
    ],
)
def test_checks_follow_the_files(files, lines):
    assert [command.line for command in conventions.checks(tree(files))] == lines


@pytest.mark.parametrize("name", ["pyproject.toml", "package.json"])
def test_a_broken_manifest_is_named(name):
    with pytest.raises(Failure, match=f"{name} is not valid"):
        conventions.checks(tree({name: "[oops"}))


@pytest.mark.parametrize(
    ("files", "downloads"),
    [
        (PYTHON, []),
        (NODE, []),
        (GO, []),
        ({"pyproject.toml": PROJECT + BUILT, "requirements.txt": "# None yet\npytest\n"}, []),
        ({"setup.py": ""}, ["-e '.[test,tests,testing,dev,lint]' pytest"]),
        ({"pyproject.toml": PROJECT + 'dependencies = ["a>1"]'}, ["'a>1' pytest"]),
        ({"requirements.txt": "a", "docs/requirements.txt": "b"}, ["-r requirements.txt", "pytest"]),
        (
            {"pyproject.toml": PROJECT + 'optional-dependencies = {test = ["a"], docs = ["b"]}\n' + BUILT},
            ["-e '.[test]' pytest"],
        ),
        ({"pyproject.toml": '[dependency-groups]\ndev = [{include-group = "x"}]\nx = ["a"]'}, ["a pytest"]),
        ({"requirements.txt": "pytest>=7,<99"}, []),
        # A link, or the UTF-16 that PowerShell writes, has no text.
        ({"requirements.txt": None}, ["-r requirements.txt", "pytest"]),
        ({"requirements.txt": "pytest==7.0.1"}, ["-r requirements.txt", "pytest"]),
        ({"package.json": '{"devDependencies": {"a": "1"}}'}, ["npm install --no-audit --no-fund"]),
        (
            {"package.json": '{"dependencies": {"a": "1"}}', "package-lock.json": ""},
            ["npm ci --no-audit --no-fund"],
        ),
        ({"go.mod": "require a v1.0.0", "go.sum": "a v1.0.0 h1:x"}, ["go mod download"]),
        ({"go.mod": "require a v1.0.0\nreplace a => ./a"}, ["go mod download"]),
        ({"go.mod": "require a v1.0.0", "vendor/modules.txt": ""}, []),
    ],
)
def test_the_network_is_used_only_for_what_the_project_asks_for(files, downloads):
    steps = conventions.installation(tree(files), None).steps
    online = [step.line for step in steps if step.online]
    assert len(online) == len(downloads)
    assert all(map(str.endswith, online, downloads))


def test_configured_checks_replace_the_conventions(project):
    for checks in (["make test"], []):
        repo, base = project(PYTHON, checks=checks)
        assert [(command.kind, command.line) for command in repo.checks(base)] == [
            ("test", c) for c in checks
        ]
