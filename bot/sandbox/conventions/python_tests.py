"""Chooses a Python project's test commands: the one that it declares, or else by its files."""

import posixpath
import re
import shlex

from bot.sandbox.conventions.installation import in_folder
from bot.sandbox.conventions.python_project import PythonProject
from bot.sandbox.conventions.python_runners import PYTEST

_FOUND_BY_PYTEST = r"(.*/)?(test_[^/]*|[^/]*_test)\.py"
_SINGLE_MODULE = r"(.*/)?tests\.py|test\.py"
_DJANGO_SCRIPT = r"(tests/)?run_?tests\.py"


def lines(project: PythonProject) -> list[str]:
    """Return a command for the project. Unless that is its own choice, each workspace member has another.

    Members tend to name their test modules alike, which one run of pytest can't import.
    """
    if project.declared.line:
        return [project.declared.line]
    if _configures_pytest(project):
        return [shlex.join(PYTEST)]
    members = [in_folder(folder, line) for folder, one in project.members.items() for line in lines(one)]
    return [*filter(None, [_guess(project)]), *members]


def own_tests(project: PythonProject) -> list[str]:
    """Return its test files, without those of the projects within it."""
    others = tuple(f"{folder}/" for folder in project.nested)
    found = project.tree.matching(f"{_FOUND_BY_PYTEST}|{_SINGLE_MODULE}")
    return [path for path in found if not path.startswith(others)]


def _configures_pytest(project: PythonProject) -> bool:
    ini = project.tree.text("tox.ini") + project.tree.text("setup.cfg")
    files = project.tree.matching(r"\.?pytest\.(ini|toml)")
    return bool(project.configures("pytest") or files or re.search(r"(?m)^\[(tool:)?pytest\]", ini))


def _guess(project: PythonProject) -> str | None:
    tree, tests = project.tree, own_tests(project)
    if not tests:
        return None
    if not project.named & {"pytest", "pytest-django"}:
        if scripts := tree.matching(_DJANGO_SCRIPT):
            return f"python {scripts[0]}"
        if sites := sorted(tree.matching(r"((?!examples?/|demo/)[^/]+/)?manage\.py"), key=len):
            return in_folder(posixpath.dirname(sites[0]), "python manage.py test")
        if all(path in ("tests.py", "test.py") and "unittest" in tree.text(path) for path in tests):
            return "python -m unittest"
    options = [f"--ignore={folder}" for folder in project.nested]
    if single := sorted({posixpath.basename(path) for path in tests if re.fullmatch(_SINGLE_MODULE, path)}):
        options += ["-o", f"python_files=test_*.py *_test.py {' '.join(single)}"]
    return shlex.join((*PYTEST, *options))
