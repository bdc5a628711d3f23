"""A Python project, in a virtual environment that imports the bench's own code first."""

import re
import shlex
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from agents.workshop import Command
from bot.sandbox.conventions.python_project import PythonProject
from bot.sandbox.conventions.recipe import Recipe, Step, Tree

_TESTS = r"(.*/)?(test_[^/]*|[^/]*_test)\.py"
_MANIFESTS = r"(.*/)?(pyproject\.toml|setup\.(py|cfg))|.*(requirements|constraints).*\.(txt|in)"
_GENERATED = (r".*\.egg-info", r".*version\w*\.py", r".*\.so")
_PYTEST = ("pytest", "pluggy", "iniconfig", "packaging", "pygments")

_SITE = "cd /deps/venv/lib/python*/site-packages"
_VENV = '"$(realpath "$(command -v python3)")" -m venv /deps/venv'
# After the standard library, but ahead of any installed copy of the project.
_BENCH_FIRST = (
    "import sys; at = [p.endswith('site-packages') for p in sys.path].index(True); "
    "sys.path[at:at] = ['/bench/src', '/bench']"
)
_PYTEST_SCRIPT = '#!/bin/sh\nexec /deps/venv/bin/python -m pytest "$@"'


def checks(tree: Tree) -> list[Command]:
    if not _is_python(tree):
        return []
    project, found = PythonProject(tree), []
    if tree.matching(_TESTS) or project.configures("pytest") or "pytest.ini" in tree.blobs:
        found.append(Command("test", "python -m pytest -rfE --tb=short"))
    if "ruff" in project.named and (project.configures("ruff") or tree.matching(r"\.?ruff\.toml")):
        found.append(Command("lint", "ruff check ."))
    ini = "".join(map(tree.text, ("mypy.ini", ".mypy.ini", "setup.cfg")))
    if "mypy" in project.named and (project.configures("mypy") or "[mypy]" in ini):
        options = {
            *project.table("tool", "mypy"),
            *re.findall(r"^(\w+) *=", ini.partition("[mypy]")[2], re.M),
        }
        found.append(Command("lint", "mypy" if options & {"files", "packages", "modules"} else "mypy ."))
    return found


def recipe(tree: Tree) -> Recipe:
    if not _is_python(tree):
        return Recipe()
    project = PythonProject(tree)
    if project.self_contained and (lend := _lend_pytest()):
        return Recipe((Step(f"{_VENV} --without-pip"), lend, *_describe(project), _bench_first()))
    installs = [Step(f"pip install --quiet {shlex.join(wanted)}", online=True) for wanted in _wanted(project)]
    return Recipe((Step(_VENV), *installs, _bench_first()), tree.hashes(_MANIFESTS), _GENERATED)


def around(tree: Tree, own: Recipe) -> Recipe:
    """Gives configured set-up commands an environment to install into, and adds pytest if they do not."""
    if not _is_python(tree):
        return own
    pytest = _lend_pytest() or Step("pip install --quiet pytest", online=True)
    return Recipe((Step(_VENV),)) + own + Recipe((pytest, _bench_first()))


def _is_python(tree: Tree) -> bool:
    if tree.matching(r"pyproject\.toml|setup\.(py|cfg)|requirements[^/]*\.txt|pytest\.ini"):
        return True
    return bool(tree.matching(r".*\.py")) and not tree.matching(r"go\.mod|package\.json")


def _wanted(project: PythonProject) -> Iterator[list[str]]:
    """A file at a time, as one that has hashes can't be installed along with anything else."""
    yield from (["-r", path] for path in project.requirement_files)
    itself = f".[{','.join(project.extras)}]" if project.extras else "."
    yield [*(["-e", itself] if project.buildable else []), *project.requirements, "pytest"]


def _bench_first() -> Step:
    return Step(f"{_SITE} && echo {shlex.quote(_BENCH_FIRST)} >0-bench.pth")


def _describe(project: PythonProject) -> Iterator[Step]:
    """Lets a project that was never installed look up its own version."""
    name, version = (project.table("project").get(key) for key in ("name", "version"))
    if name and version:
        folder = shlex.quote(f"{re.sub(r'[-_.]+', '_', name).lower()}-{version}.dist-info")
        fields = shlex.quote(f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}")
        yield Step(f"{_SITE} && mkdir -p {folder} && echo {fields} >{folder}/METADATA")


def _lend_pytest() -> Step | None:
    """Copies the bot's own pytest, if it has one, into an environment that has none. It is pure Python."""
    try:
        packages = [metadata.distribution(name) for name in _PYTEST]
    except metadata.PackageNotFoundError:
        return None
    tops = {(package, file.parts[0]) for package in packages for file in package.files or ()}
    paths = sorted(Path(str(p.locate_file(top))) for p, top in tops if top not in ("..", "__pycache__"))
    script = f"echo {shlex.quote(_PYTEST_SCRIPT)} >/deps/venv/bin/pytest && chmod +x /deps/venv/bin/pytest"
    copy = f"mkdir lent && cp -a {shlex.join(map(str, paths))} lent && echo lent >lent.pth"
    return Step(f"{_SITE} && if ! test -e pytest; then {copy} && {script}; fi", borrows=tuple(paths))
