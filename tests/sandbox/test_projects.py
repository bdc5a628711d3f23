import json

import pytest

from bot.sandbox import conventions
from tests.support.repos import tree


def package(folder, **scripts):
    return {
        f"{folder}/package.json".lstrip("/"): json.dumps({"scripts": scripts, "dependencies": {"a": "1"}})
    }


def folders(files):
    """Return where each check runs."""
    lines = [command.line for command in conventions.checks(tree(files))]
    return sorted({line.split()[1] if line.startswith("cd ") else "." for line in lines})


BACKEND = {"backend/requirements.txt": "a", "backend/test_a.py": ""}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (BACKEND | package("frontend", build="tsc"), ["backend", "frontend"]),
        ({"services/api/go.mod": "", "services/api/tools/go.mod": ""}, ["services/api"]),
        (BACKEND | package("examples/shop", test="x") | package("docs", build="x"), ["backend"]),
        (
            BACKEND | package("backend/tests/fixtures/app", test="x") | package(".github/a", test="x"),
            ["backend"],
        ),
        (package("", test="x") | package("plugin", test="y"), ["."]),
        (package("", lint="x") | package("web", test="y"), [".", "web"]),
        ({"go.mod": ""} | package("ui", build="x") | package("sdk", test="x"), [".", "sdk"]),
        ({"go.mod": "", "skeleton/pyproject.toml": "name = {{ name }}"}, ["."]),
    ],
)
def test_projects_are_found_below_the_root(files, expected):
    assert folders(files) == expected


def test_a_project_is_installed_in_its_folder():
    files = tree(package("web", test="x"))
    installation = conventions.installation(files, None)
    assert all(step.line.startswith("cd web && ") for step in installation.steps)
    assert installation.keeps("web/node_modules")
    assert conventions.reads(files) == {"web/package.json"}


@pytest.mark.parametrize(
    ("files", "outside"),
    [
        ({"backend/requirements.txt": "-r ../pins/all.txt"}, "pins/all.txt"),
        ({"backend/requirements.txt": "../shared", "shared/setup.py": ""}, "shared/shared.py"),
        ({"backend/requirements.txt": "-e ../shared"}, "shared/setup.py"),
        ({"api/go.mod": "replace lib => ../vendor/lib"}, "vendor/lib/go.mod"),
        (
            {"web/package.json": '{"scripts": {"test": "x"}, "dependencies": {"a": "file:../a.tgz"}}'},
            "a.tgz",
        ),
    ],
)
def test_an_installation_depends_on_what_it_reads_outside_its_folder(files, outside):
    before, after = (tree({"backend/test_a.py": "", **files, outside: text}) for text in ("a", "b"))
    assert conventions.installation(before, None) != conventions.installation(after, None)
    assert outside in conventions.reads(after)
