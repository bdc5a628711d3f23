"""The steps that fill a virtual environment with uv, Poetry or pip.

uv and Poetry have environments of their own, and are started by scripts that pass on pip's index settings.
"""

import re
import shlex
from collections.abc import Iterator
from typing import Literal

from bot.sandbox.conventions import uv_lock
from bot.sandbox.conventions.installation import Step
from bot.sandbox.conventions.python_needs import package_name
from bot.sandbox.conventions.python_project import PythonProject

Installer = Literal["uv", "poetry", "pip"]

LOCKS: dict[Installer, str] = {"uv": "uv.lock", "poetry": "poetry.lock"}

_LAUNCHER = """#!/bin/bash
export VIRTUAL_ENV=$(realpath "$(dirname "$(command -v python)")/..")
test -z "$PIP_CERT" || export SSL_CERT_FILE=$PIP_CERT REQUESTS_CA_BUNDLE=$PIP_CERT
{settings}
program=$(PATH=/deps/installers/{name}/bin:${{PATH#*/deps/bin:}} command -v {name}) && exec "$program" "$@"
"""
# These are the system's settings to uv, so the project's own come first. A new lock gets no package from a
# further index unless the old one did.
_UV_SETTINGS = r"""
export UV_PROJECT_ENVIRONMENT=$VIRTUAL_ENV UV_PYTHON=$VIRTUAL_ENV/bin/python UV_PYTHON_DOWNLOADS=never
export UV_NO_SYNC=1 UV_LINK_MODE=copy XDG_CONFIG_DIRS=$(mktemp -d)
command=$1
list() {
    for place in $2; do
        test "$command" != lock || grep -qsF "${place#file://}" uv.lock && echo "'$place',"
    done | { read -rd '' places; test -z "$places" || echo "$1 = [$places]"; }
}
mkdir "$XDG_CONFIG_DIRS/uv"
{
    test -z "$PIP_INDEX_URL" || echo "index-url = '$PIP_INDEX_URL'"
    [[ ${PIP_NO_INDEX,,} =~ ^(|0|n|no|f|false|off)$ ]] || echo "no-index = true"
    list extra-index-url "$PIP_EXTRA_INDEX_URL" | sed '$a index-strategy = "unsafe-best-match"'
    list find-links "$PIP_FIND_LINKS"
    list allow-insecure-host "$PIP_TRUSTED_HOST"
} >"$XDG_CONFIG_DIRS/uv/uv.toml"
"""
_POETRY_SETTINGS = """
export POETRY_PYPI_MIRROR_URL=$PIP_INDEX_URL POETRY_KEYRING_ENABLED=false POETRY_NO_INTERACTION=1
"""
# What shows that the machine's own will do. Poetry can use a mirror only through a plugin.
_RECENT = {
    "uv": r"uv --version | grep -qE '^uv (0\.([5-9]|[0-9]{2})|[1-9])'",
    "poetry": "test -z \"$PIP_INDEX_URL\" && poetry --version | grep -q 'version [2-9]'",
}


def installer_of(project: PythonProject) -> Installer:
    """Return the installer whose lock it has, or else the one that alone can read its requirements."""
    for installer, lock in LOCKS.items():
        if lock in project.tree.blobs:
            return installer
    if project.table("tool", "uv").keys() & {"workspace", "sources", "dev-dependencies"}:
        return "uv"
    poetry = project.table("tool", "poetry")
    return "poetry" if poetry.keys() & {"dependencies", "dev-dependencies", "group"} else "pip"


def provide(installer: Installer, project: PythonProject) -> list[Step]:
    """Return the steps that put an installer on PATH, from the index unless the machine has one that fits."""
    if installer == "pip":
        return []
    if installer == "uv":
        settings, version, plugin = _UV_SETTINGS, project.table("tool", "uv").get("required-version", ""), ""
    else:
        settings, version = _POETRY_SETTINGS, project.table("tool", "poetry").get("requires-poetry", "")
        plugin = " ${PIP_INDEX_URL:+poetry-plugin-pypi-mirror}"
    launcher = _LAUNCHER.format(name=installer, settings=settings.strip())
    write = f"mkdir -p /deps/bin && echo {shlex.quote(launcher)} >/deps/bin/{installer}"
    folder = f"/deps/installers/{installer}"
    wanted = shlex.quote(installer + re.sub(r"^(?=\d)", "==", str(version)))
    install = f"python -m venv {folder} && {folder}/bin/pip install --quiet {wanted}{plugin}"
    return [
        Step(f"{write} && chmod +x /deps/bin/{installer}", listed=False),
        Step(install if version else f"{_RECENT[installer]} || {{ {install}; }}", online=True, listed=False),
    ]


def install(installer: Installer, project: PythonProject) -> list[Step]:
    """Return the steps that install the project's dependencies, the project itself and pytest."""
    if installer == "pip":
        return [
            Step(f"pip install --quiet {shlex.join(wanted)}", online=True) for wanted in _for_pip(project)
        ]
    steps = _with_uv(project) if installer == "uv" else _with_poetry(project)
    # By name alone, so that whatever the lock has installed stays at its version.
    names = shlex.join(dict.fromkeys((*map(package_name, _further(project)), "pytest")))
    pip = f"{'uv pip' if installer == 'uv' else 'pip'} install --quiet"
    # These come first, so that the lock has the last word. A requirements.txt is mostly its export.
    lists = (path for path in project.requirement_files if path != "requirements.txt")
    first = (Step(f"{pip} -r {shlex.quote(path)}", online=True) for path in lists)
    return [*first, *steps, Step(f"{pip} {names}", online=True)]


def _further(project: PythonProject) -> list[str]:
    """Return the packages that its scripts install beside it."""
    own = {one.name for one in project.workspace}
    return [line for one in project.workspace for line in one.needs.packages if package_name(line) not in own]


def _for_pip(project: PythonProject) -> Iterator[list[str]]:
    """Yield the arguments of each `pip install`. A file with hashes can't be installed with anything else."""
    yield from (["-r", path] for path in project.requirement_files)
    itself = f".[{','.join(project.extras)}]" if project.extras else "."
    yield [
        *(["-e", itself] if project.buildable else []),
        *project.requirements,
        *_further(project),
        "pytest",
    ]


def _with_uv(project: PythonProject) -> list[Step]:
    groups = [f"--group={name}" for one in project.workspace for name in one.groups]
    extras = [f"--extra={name}" for one in project.workspace for name in one.extras if one.name]
    chosen = shlex.join(dict.fromkeys(("--quiet", "--all-packages", *groups, *extras)))
    if "uv.lock" not in project.tree.blobs:
        return [Step(f"uv sync --inexact {chosen}", online=True)]
    line = f"uv sync --frozen --inexact {chosen}"
    indexes = uv_lock.indexes(project.tree.text("uv.lock"))
    if uv_lock.PYPI in indexes:
        # The lock has PyPI's addresses. From any other index, the same files are found by their hashes.
        others = "".join(f" --index {shlex.quote(url)}" for url in indexes if url != uv_lock.PYPI)
        mirrored = (
            f"uv export --frozen {chosen} -o /tmp/locked.txt && uv pip install -qr /tmp/locked.txt --no-deps"
        )
        line = f'if test -z "$PIP_INDEX_URL$PIP_NO_INDEX"; then {line}; else {mirrored}{others}; fi'
    return [Step(line, online=True)]


def _with_poetry(project: PythonProject) -> list[Step]:
    groups = project.table("tool", "poetry", "group") | project.table("dependency-groups")
    chosen = [f"--with={name}" for name in project.groups] + [f"--extras={name}" for name in project.extras]
    chosen += [
        f"--without={name}" for name in ("doc", "docs") if name in groups and name not in project.groups
    ]
    return [
        Step("poetry check --lock >/dev/null 2>&1 || poetry lock", online=True),
        Step(shlex.join(("poetry", "install", "--no-root", *chosen)), online=True),
        # An application often has no package to install, and does not say so.
        Step("poetry install --only-root", online=True, optional=True),
    ]
