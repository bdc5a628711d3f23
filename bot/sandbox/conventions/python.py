"""The set-up and checks of a Python project. Its virtual environment imports the checkout's code first."""

import operator
import posixpath
import re
import shlex
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from agents.interfaces.repository import Command
from bot.sandbox.conventions.installation import Installation, Step, Tree, named_paths, reachable
from bot.sandbox.conventions.python_project import PythonProject

MANIFEST = r"pyproject\.toml|setup\.(py|cfg)|requirements[^/]*\.txt|pytest\.ini"

_TESTS = r"(.*/)?(test_[^/]*|[^/]*_test)\.py"
_MANIFESTS = r"(.*/)?(pyproject\.toml|setup\.(py|cfg))|.*(requirements|constraints).*\.(txt|in)"
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_COMPILED = r".*\.(c|cc|cpp|h|hpp|pyx|pxd|rs)|(.*/)?Cargo\.(toml|lock)"
_GENERATED = (r".*\.egg-info", r".*version\w*\.py", r".*\.so")
_PYTEST = ("pytest", "pluggy", "iniconfig", "packaging", "pygments")
_SIGNS = {">=": operator.ge, ">": operator.gt, "==": operator.eq, "<": operator.lt, "<=": operator.le}

_SITE = "cd /deps/venv/lib/python*/site-packages"
_VENV = '"$(realpath "$(command -v python3)")" -m venv /deps/venv'
# After the standard library, but ahead of any installed copy of the project.
_CHECKOUT_FIRST = (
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


def installation(tree: Tree) -> Installation:
    if not _is_python(tree):
        return Installation()
    project = PythonProject(tree)
    if project.self_contained and (copy := _copy_pytest()) and _our_pytest_fits(project):
        return Installation((Step(f"{_VENV} --without-pip"), copy, *_describe(project), _checkout_first()))
    installs = [Step(f"pip install --quiet {shlex.join(wanted)}", online=True) for wanted in _wanted(project)]
    inputs = tuple(
        f"{tree.blobs[path]} {path}" for path in sorted({*reads(tree), *tree.matching(_MANIFESTS)})
    )
    return Installation((Step(_VENV), *installs, _checkout_first()), inputs, _GENERATED)


def reads(tree: Tree) -> set[str]:
    """Return the project's files and requirements, what they refer to, and its extensions' sources."""
    if not _is_python(tree):
        return set()
    project = PythonProject(tree)
    built = [*_PROJECT_FILES, *tree.matching(_COMPILED)] if project.buildable else []
    return reachable(tree, ["pyproject.toml", *project.requirement_files, *built], referred)


def referred(tree: Tree, path: str) -> Iterator[str]:
    """Yield the lists that a file includes, and the local packages that it installs."""
    text = tree.text(path) if path.endswith((".txt", ".in", *_PROJECT_FILES)) else ""
    if path.endswith(_PROJECT_FILES):
        named = named_paths(text, posixpath.dirname(path))
        # Not README.txt and its like.
        yield from (other for other in named if re.fullmatch(r"(.*/)?[a-z][^/]*\.(txt|in)", other))
        return
    for line in re.findall(r"^[^#\n]+", text, re.M):
        if re.match(r"\s*(-[rc]|--requirement|--constraint)", line):
            yield from named_paths(re.sub(r"^\s*-[rc]", "", line), posixpath.dirname(path))
        elif re.search(r"/|\.(whl|gz|zip)\b", line):
            # An editable package is imported from the checkout. Any other is copied at set-up.
            editable = re.match(r"\s*(-e|--editable)", line)
            for local in named_paths(line):
                yield from (local, *(f"{local}/{name}" for name in _PROJECT_FILES))
                yield from () if editable else tree.matching(f"{re.escape(local)}/.*")


def around(tree: Tree, own: Installation) -> Installation:
    """Give configured set-up commands an environment to install into, and add pytest if they do not."""
    if not _is_python(tree):
        return own
    pytest = _copy_pytest() or Step("pip install --quiet pytest", online=True)
    return Installation((Step(_VENV),)) + own + Installation((pytest, _checkout_first()))


def _is_python(tree: Tree) -> bool:
    if tree.matching(MANIFEST):
        return True
    if tree.matching(rf"(?!docs?/|tests?/)[^/]+/(?:{MANIFEST})"):
        return False
    return bool(tree.matching(r".*\.py")) and not tree.matching(r"go\.mod|package\.json")


def _wanted(project: PythonProject) -> Iterator[list[str]]:
    """Yield the arguments of each `pip install`. A file with hashes can't be installed with anything else."""
    yield from (["-r", path] for path in project.requirement_files)
    itself = f".[{','.join(project.extras)}]" if project.extras else "."
    yield [*(["-e", itself] if project.buildable else []), *project.requirements, "pytest"]


def _checkout_first() -> Step:
    return Step(f"{_SITE} && echo {shlex.quote(_CHECKOUT_FIRST)} >0-bench.pth")


def _describe(project: PythonProject) -> Iterator[Step]:
    """Write the metadata that lets a project which was never installed look up its own version."""
    name, version = (project.table("project").get(key) for key in ("name", "version"))
    if name and version:
        folder = shlex.quote(f"{re.sub(r'[-_.]+', '_', name).lower()}-{version}.dist-info")
        fields = shlex.quote(f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}")
        yield Step(f"{_SITE} && mkdir -p {folder} && echo {fields} >{folder}/METADATA")


def _our_pytest_fits(project: PythonProject) -> bool:
    """Return whether the bot's pytest is a version that the project allows."""
    ours = _numbers(metadata.version("pytest"))
    pins = re.findall(r"^\s*pytest\s*([<>=!~][^;#\n]*)", "\n".join(project.lines), re.M | re.I)
    clauses = re.findall(r"([<>=!~]+)\s*([\w.*]+)", " ".join(pins))
    return all(sign in _SIGNS and _SIGNS[sign](ours, _numbers(version)) for sign, version in clauses)


def _numbers(version: str) -> list[int]:
    return [*map(int, re.findall(r"\d+", version)), 0, 0][:3]


def _copy_pytest() -> Step | None:
    """Return a step that copies the bot's pytest, which is pure Python, into an environment without one."""
    try:
        packages = [metadata.distribution(name) for name in _PYTEST]
    except metadata.PackageNotFoundError:
        return None
    tops = {(package, file.parts[0]) for package in packages for file in package.files or ()}
    paths = sorted(Path(str(p.locate_file(top))) for p, top in tops if top not in ("..", "__pycache__"))
    script = f"echo {shlex.quote(_PYTEST_SCRIPT)} >/deps/venv/bin/pytest && chmod +x /deps/venv/bin/pytest"
    copy = f"mkdir lent && cp -a {shlex.join(map(str, paths))} lent && echo lent >lent.pth"
    return Step(f"{_SITE} && if ! test -e pytest; then {copy} && {script}; fi", borrows=tuple(paths))
