"""Finds where a change weakens the checks, by losing tests or altering their configuration."""

import configparser
import json
import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from posixpath import basename
from typing import NamedTuple

from agents.code.diffs import FileDiff
from agents.code.test_parsing import Case, belongs_to_tests, cases, is_test_file, keeps_tests_inline

_CONFIGURATION = re.compile(
    r"^(?:\.github/(?:workflows|actions)|\.circleci|\.buildkite|\.?ci|\.husky)/"
    r"|(?:^|/)(?:\.gitlab-ci\.yml|\.travis\.yml|Jenkinsfile|(?:azure|bitbucket)-pipelines\.ya?ml"
    r"|\.pre-commit-config\.yaml|(?:GNUm|M|m)akefile|[^/]+\.mk|[jJ]ustfile|Taskfile\.ya?ml"
    r"|conftest\.py|sitecustomize\.py|noxfile\.py|run_?tests\.py|manage\.py"
    r"|\.?pytest\.(?:ini|toml)|tox\.(?:ini|toml)|\.coveragerc"
    r"|\.?ruff\.toml|\.flake8|\.?pylintrc|\.?mypy\.ini|pyrightconfig\.json"
    r"|\.golangci\.\w+|staticcheck\.conf|go\.work|\.?clippy\.toml|\.cargo/config(?:\.toml)?"
    r"|(?:jest|vitest?|playwright|cypress|karma|eslint|ava)\.(?:config|conf|setup|workspace)\.\w+"
    r"|\.(?:eslint|mocha|nyc|npm)rc[.\w]*|\.eslintignore|biome\.jsonc?|tsconfig[.\w]*\.json|\.?codecov\.yml)$"
)
_CHECKING_TOOL = re.compile(r"pytest|coverage|tox|ruff|flake8|pylint|mypy|pyright|black|isort|importlinter")
_PACKAGE_KEYS = ("scripts", "jest", "mocha", "ava", "c8", "nyc", "eslintConfig", "eslintIgnore")
_SECTION = re.compile(
    rf'"(?:{"|".join(_PACKAGE_KEYS)})"\s*:\s*[{{[]|^\s*\[+[\w.:-]*(?:{_CHECKING_TOOL.pattern})', re.M
)
_KEY = re.compile(r'(?<![\w.:@/-])([\w.:@/-]+)(?:"\s*:|\s*=(?!=))')
_UNREADABLE = (ValueError, TypeError, AttributeError, configparser.Error)


@dataclass(frozen=True)
class LostTest:
    path: str
    name: str
    """The test's name, or empty for a whole file whose tests could not be told apart."""
    how: str

    def __str__(self) -> str:
        return f"{self.name} in {self.path} ({self.how})" if self.name else f"{self.path} ({self.how})"

    def is_called(self, name: str) -> bool:
        """Return whether a name refers to this test, its file, or a class or suite that holds it."""
        parts = [self.path, *self.name.split("::")]
        spans = [parts[first:last] for last in range(len(parts) + 1) for first in range(last)]
        return any(name == joint.join(span) for span in spans for joint in ("::", ".", " ", " > "))


class ParsedTests(NamedTuple):
    """A changed file's tests on each side of the change. None stands for a side that could not be parsed."""

    file: FileDiff
    before: dict[str, Case] | None
    after: dict[str, Case] | None


def parse_tests(diff: Sequence[FileDiff]) -> list[ParsedTests]:
    """Parse each changed file that may hold tests. This is slow, so the checks share one result."""
    return [
        ParsedTests(file, cases(file.path, file.before or ""), cases(file.path, file.after or ""))
        for file in diff
        if belongs_to_tests(file.path) or keeps_tests_inline(file.path)
    ]


def added_tests(files: Sequence[ParsedTests]) -> list[Case]:
    """Return the tests whose names are new in their files."""
    return [
        case
        for file, before, after in files
        for case in (after or {}).values()
        if case.name not in (before or {})
        and (before or is_test_file(file.path) or keeps_tests_inline(file.path))
    ]


def lost_tests(files: Sequence[ParsedTests]) -> list[LostTest]:
    """Return the tests that a change deletes, skips or empties. One that is moved or renamed is not lost."""
    added, losses = added_tests(files), list[LostTest]()
    for file, before, after in files:
        if before is None or after is None:
            losses += _unread(file)
            continue
        for old in before.values():
            if how := weakened(old, after.get(old.name) or take_successor(old, added)):
                losses.append(LostTest(file.path, old.name, how))
    return losses


def adds_tests(files: Sequence[ParsedTests]) -> bool:
    """Return whether a test file gains anything, other than what skips or empties a test."""
    losses = lost_tests(files)
    for file, old, new in files:
        before, after = old or {}, new or {}
        lost = {loss.name for loss in losses if loss.path == file.path}
        if keeps_tests_inline(file.path) and file.before is None:
            continue  # Its tests can't be tried without its code.
        if lost or keeps_tests_inline(file.path):
            if any(name not in lost and not case.same_as(before.get(name)) for name, case in after.items()):
                return True
        elif (after or is_test_file(file.path)) and re.search(r"^\+(?!\+\+ ).*\S", file.unified, re.M):
            return True
    return False


def changes_configuration(file: FileDiff) -> bool:
    """Return whether the change to a file alters the settings of tests, linters or CI."""
    if _CONFIGURATION.search(file.path):
        return True
    try:
        return _settings(file.path, file.before or "") != _settings(file.path, file.after or "")
    except _UNREADABLE:
        return True


def keeps_configuration(path: str, before: str, pieces: Sequence[str]) -> bool:
    """Return whether writing these into a file with several jobs leaves its settings for the checks alone.

    Each is the whole file or a fragment. A fragment must name neither their section nor one of their keys.
    """
    if _CONFIGURATION.search(path) or basename(path) not in ("package.json", "pyproject.toml", "setup.cfg"):
        return False
    try:
        keys = set(_keys(_settings(path, before)))
    except _UNREADABLE:
        return False
    return all(
        not changes_configuration(FileDiff(path, before, piece, ""))
        or not (_SECTION.search(piece) or keys & set(_KEY.findall(piece)))
        for piece in pieces
    )


def _keys(settings: object) -> Iterator[str]:
    if isinstance(settings, dict):
        yield from settings
        settings = list(settings.values())
    for part in settings if isinstance(settings, list) else ():
        yield from _keys(part)


def _settings(path: str, text: str) -> object:
    """Return the part of a file with several jobs that bears on the checks."""
    text = text.removeprefix("\ufeff")
    match basename(path):
        case "pyproject.toml":
            tools = tomllib.loads(text).get("tool", {})
            return {name: table for name, table in tools.items() if _CHECKING_TOOL.search(name)}
        case "setup.cfg":
            parser = configparser.RawConfigParser()
            parser.read_string(text)
            return {name: dict(parser[name]) for name in parser.sections() if _CHECKING_TOOL.search(name)}
        case "package.json":
            package = json.loads(text or "{}")
            return [package.get(key) for key in _PACKAGE_KEYS]
        case name if name.endswith("_test.go"):
            main = (cases(path, text) or {}).get("TestMain")
            return main and main.body
    return None


def _unread(file: FileDiff) -> Iterator[LostTest]:
    if not (file.before and is_test_file(file.path)):
        return
    if not (file.after or "").strip():
        yield LostTest(file.path, "", "deleted" if file.after is None else "emptied")
    elif file.path.endswith(".py"):
        yield LostTest(file.path, "", "changed, and could not be parsed")


def take_successor(old: Case, added: list[Case]) -> Case | None:
    """Remove from `added` the test that the old one was moved or renamed to, and return it."""
    same_body = (case for case in added if case.body == old.body)
    same_name = (case for case in added if case.short_name == old.short_name)
    if successor := next(same_body, None) or next(same_name, None):
        added.remove(successor)
    return successor


def weakened(old: Case, new: Case | None) -> str | None:
    """Return how the new test has stopped checking anything, if it has."""
    if new is None:
        return "deleted"
    if new.skips - old.skips:
        return "skipped"
    if old.acts and not new.acts:
        return "emptied"
    return "no assertions left" if old.asserts and not new.asserts else None
