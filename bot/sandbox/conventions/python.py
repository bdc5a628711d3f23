"""The set-up and checks of a Python project. Its virtual environment imports the checkout's code first."""

import posixpath
import re
import shlex
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib import metadata
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement

from agents.base import Unworkable
from agents.interfaces.repository import Command
from bot.sandbox.conventions import python_installers, python_tests, uv_lock
from bot.sandbox.conventions.declared import declared, tox
from bot.sandbox.conventions.installation import Installation, Step, Tree, named_paths, reachable
from bot.sandbox.conventions.locks import Lock
from bot.sandbox.conventions.projects import product_folders
from bot.sandbox.conventions.python_installers import LOCKS, installer_of
from bot.sandbox.conventions.python_project import MANIFEST as MANIFEST
from bot.sandbox.conventions.python_project import PythonProject
from bot.sandbox.conventions.python_runners import as_lint_command
from bot.sandbox.conventions.python_versions import chosen_python
from bot.sandbox.toolchains import Toolchain

_MANIFESTS = r"(.*/)?(pyproject\.toml|setup\.(py|cfg))|.*(requirements|constraints).*\.(txt|in)"
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_COMPILED = r".*\.(c|cc|cpp|h|hpp|pyx|pxd|rs)|(.*/)?Cargo\.(toml|lock)"
_GENERATED = (r".*\.egg-info", r".*version\w*\.py", r".*\.so")
_PYTEST = ("pytest", "pluggy", "iniconfig", "packaging", "pygments")

_VENV = "/deps/venv"
"""The environment on every command's PATH: the root project's, or else a link to the first project's."""
# Not one that another project has made or chosen.
_USUAL_PYTHON = '"$(realpath "$(PATH=${PATH#*/deps/toolchains:} command -v python3)")"'
# After the standard library, but ahead of any installed copy of the project.
_CHECKOUT_FIRST = (
    "import sys; at = [p.endswith('site-packages') for p in sys.path].index(True); sys.path[at:at] = {}"
)
_PYTEST_SCRIPT = '#!/bin/sh\nexec "${0%/*}/python" -m pytest "$@"'


def checks(tree: Tree) -> list[Command]:
    if not (project := _project(tree)):
        return []
    found = [Command("test", line) for line in python_tests.lines(project)]
    if "ruff" in project.named and (project.configures("ruff") or tree.matching(r"\.?ruff\.toml")):
        found.append(_lint(tree, ("ruff", "check"), "ruff check ."))
    ini = "".join(map(tree.text, ("mypy.ini", ".mypy.ini", "setup.cfg")))
    if "mypy" in project.named and (project.configures("mypy") or "[mypy]" in ini):
        options = {
            *project.table("tool", "mypy"),
            *re.findall(r"^(\w+) *=", ini.partition("[mypy]")[2], re.M),
        }
        found.append(
            _lint(tree, ("mypy",), "mypy" if options & {"files", "packages", "modules"} else "mypy .")
        )
    return [replace(command, line=_activated(tree, command.line)) for command in found]


def _lint(tree: Tree, linter: tuple[str, ...], guess: str) -> Command:
    """Return the linter's command as the Makefile or CI has it, since they often check only some folders."""
    line = declared(tree, MANIFEST, partial(as_lint_command, linter), targets=("lint", "check")).line
    return Command("lint", line or guess, guessed=not line)


def installation(tree: Tree) -> Installation:
    if not (project := _project(tree)):
        return Installation()
    python, installer, venv = chosen_python(project), installer_of(project), _venv(tree)
    first = _checkout_first(venv, [project])
    if installer == "pip" and project.self_contained and (copy := _copy_pytest(venv, python, project.lines)):
        return _environment(tree, python, [copy, *_describe(venv, project), first], pip=False)
    steps = [*python_installers.provide(installer, project), *python_installers.install(installer, project)]
    environment = _environment(tree, python, [*steps, first], pip=installer != "uv")
    return environment + Installation(inputs=_inputs(tree), kept=_GENERATED)


def lock(tree: Tree) -> Lock | None:
    project = PythonProject(tree)
    if not tree.blobs.keys() & LOCKS.values():
        return None
    installer = installer_of(project)
    steps = [*python_installers.provide(installer, project), Step(f"{installer} lock", online=True)]
    update = _environment(tree, chosen_python(project), steps, pip=False) + Installation(inputs=_inputs(tree))
    found = Lock((LOCKS[installer],), update)
    return replace(found, portable=uv_lock.portable) if installer == "uv" else found


def reads(tree: Tree) -> set[str]:
    """Return the workspace's files and requirements, what they refer to, and its extensions' sources."""
    if not (project := _project(tree)):
        return set()
    installer = installer_of(project)
    own = [".python-version", *tox.FILES, *project.requirement_files]
    own += [] if installer == "pip" else [LOCKS[installer], f"{installer}.toml"]
    for folder, one in {".": project, **project.members}.items():
        built = [*_PROJECT_FILES, *one.tree.matching(_COMPILED)] if one.buildable else ["pyproject.toml"]
        own += [posixpath.normpath(f"{folder}/{path}") for path in built]
    local = (path for one in project.workspace for path in one.local_packages)
    files = {posixpath.normpath(f"{path}/{name}") for path in local for name in (".", *_PROJECT_FILES)}
    outside = {posixpath.relpath(f"/{path}", f"/{tree.folder}") for path in files & tree.root.blobs.keys()}
    return reachable(tree, own, referred) | outside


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
                yield from () if editable else tree.files_in(local)


def around(tree: Tree, own: Installation) -> Installation:
    """Give configured set-up commands one environment to install into, and add pytest if they do not.

    The commands can use uv and Poetry without installing them.
    """
    trees = (tree, *map(tree.under, product_folders(tree, MANIFEST)))
    if not (found := list(filter(None, map(_project, trees)))):
        return own
    python = None
    with suppress(Unworkable):  # Whoever wrote the commands may know that another version will do.
        python = chosen_python(found[0])
    lines = "\n".join(step.line for step in own.steps)
    used = [name for name in LOCKS if re.search(rf"(?m)(^|[;&|(]) *{name} ", lines)]
    steps = (step for name in used for step in python_installers.provide(name, found[0]))
    installers = [replace(step, optional=True) for step in steps]
    add_pytest = (
        "python -c 'import pytest' || { python -m ensurepip && python -m pip install --quiet pytest; }"
    )
    pytest = _copy_pytest(_VENV, python) or Step(add_pytest, online=True)
    before = _environment(tree, python, installers, pip=True)
    return before + own + Installation((pytest, _checkout_first(_VENV, found)))


def _project(tree: Tree) -> PythonProject | None:
    """Return the folder's project. Tools' settings or scripts beside other projects don't make one."""
    project = PythonProject(tree)
    if not tree.matching(MANIFEST) and (
        tree.matching(r"go\.mod|package\.json") or not tree.matching(r".*\.py")
    ):
        return None
    if project.nested and not (project.members or project.buildable or project.named):
        return project if python_tests.own_tests(project) else None
    return project


def _inputs(tree: Tree) -> tuple[str, ...]:
    return tree.hashes_of((*reads(tree), *tree.matching(_MANIFESTS)))


def _venv(tree: Tree) -> str:
    return shlex.quote(f"/deps/venvs/{tree.folder}/venv") if tree.folder else _VENV


def _activated(tree: Tree, line: str) -> str:
    return f"export PATH={_venv(tree)}/bin:$PATH && {line}" if tree.folder else line


def _environment(tree: Tree, python: Toolchain | None, steps: Sequence[Step], *, pip: bool) -> Installation:
    """Return the installation that makes a project's virtual environment, and runs these steps in it."""
    program = shlex.quote(str(python.program)) if python else _USUAL_PYTHON
    create = f"{program} -m venv {_venv(tree)}{'' if pip else ' --without-pip'}"
    if tree.folder:
        create += f" && {{ test -e {_VENV} || ln -s {_venv(tree)} {_VENV}; }}"
    within = (replace(step, line=_activated(tree, step.line)) for step in steps)
    return Installation((Step(create), *within), toolchains=(python,) if python else ())


def _in_site_packages(venv: str, line: str) -> str:
    return f"cd {venv}/lib/python*/site-packages && {line}"


def _checkout_first(venv: str, projects: Sequence[PythonProject]) -> Step:
    """Put the projects' folders on the path, and those of local packages, which an installer may copy."""
    folders = [project.tree.folder for project in projects]
    folders += [path for project in projects for one in project.workspace for path in one.local_packages]
    paths = [posixpath.normpath(f"/bench/{folder}/{part}") for folder in folders for part in ("src", "")]
    code = shlex.quote(_CHECKOUT_FIRST.format(ascii(paths)))
    return Step(_in_site_packages(venv, f"echo {code} >0-bench.pth"), listed=False)


def _describe(venv: str, project: PythonProject) -> Iterator[Step]:
    """Write the metadata that lets a project which was never installed look up its own version."""
    name, version = (project.table("project").get(key) for key in ("name", "version"))
    if name and version:
        folder = shlex.quote(f"{project.name.replace('-', '_')}-{version}.dist-info")
        fields = shlex.quote(f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}")
        yield Step(
            _in_site_packages(venv, f"mkdir -p {folder} && echo {fields} >{folder}/METADATA"), listed=False
        )


def _copy_pytest(venv: str, python: Toolchain | None, requirements: Sequence[str] = ()) -> Step | None:
    """Return a step that copies the bot's pytest, which is pure Python, into an environment without one.

    Return None if it does not meet the requirements, or might need more on an older Python.
    """
    try:
        packages = [metadata.distribution(name) for name in _PYTEST]
        wanted = [Requirement(text) for line in requirements if (text := line.partition("#")[0].strip())]
    except (metadata.PackageNotFoundError, InvalidRequirement):
        return None
    if python and python.numbers[:2] < sys.version_info[:2]:
        return None
    if not all(one.specifier.contains(packages[0].version) for one in wanted):
        return None
    tops = {(package, file.parts[0]) for package in packages for file in package.files or ()}
    paths = sorted(Path(str(p.locate_file(top))) for p, top in tops if top not in ("..", "__pycache__"))
    script = f"echo {shlex.quote(_PYTEST_SCRIPT)} >{venv}/bin/pytest && chmod +x {venv}/bin/pytest"
    copy = f"mkdir lent && cp -a {shlex.join(map(str, paths))} lent && echo lent >lent.pth"
    line = _in_site_packages(venv, f"if ! test -e pytest; then {copy} && {script}; fi")
    return Step(line, borrows=tuple(paths), listed=False)
