"""Reads what the `pip install`, `uv sync` and `poetry install` commands of a project's scripts ask for."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Self

from packaging.requirements import InvalidRequirement, Requirement

from bot.sandbox.conventions.declared.shell import Call, unquoted
from bot.sandbox.conventions.installation import Tree

_INSTALL = re.compile(r"(?:\S*python[\d.]* -m |uv )?\S*pip[\d.]* install|(?:uv|poetry|pdm) (?:sync|install)")
_OPTION = re.compile(r"(-[rceEG]|--[\w-]+)=?(.*)")
_WITH_VALUE = re.compile(
    r"-[rceEGifpt]|--(requirement|constraint|editable|extras?|group|with(out)?|only(-group|-binary)?|package|python.*"
    r"|(default-)?index|.*index-url|find-links|no-binary|no-group|target|.*-strategy|resolution|progress-bar)"
)
# Set-up has its own installers, and does the work of these environment managers.
_NOT_FOR_TESTS = re.compile(r"pipx?|uv|poetry.*|pdm|pipenv|hatch|[tn]ox.*|codecov|coveralls|twine|pre-commit")


def package_name(requirement: str) -> str:
    word = re.match(r"\s*([\w./-]*)", requirement)
    return re.sub(r"[-_.]+", "-", word[1].lower()) if word else ""


@dataclass
class Needs:
    packages: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    extras: list[str] = field(default_factory=list)
    groups: list[str] = field(default_factory=list)
    all_extras: bool = False

    @classmethod
    def of(cls, tree: Tree, calls: Iterable[Call]) -> Self:
        """Leave out what is given by address, or by a variable."""
        needs = cls()
        for call in calls:
            for option, value in _arguments(call):
                if option in ("-r", "--requirement"):
                    path = posixpath.relpath(f"/{call.path(value)}", f"/{tree.folder}")
                    needs.files += [path] if path in tree.blobs else []
                elif option in ("-E", "--extra", "--extras"):
                    needs.extras += _names(value)
                elif option in ("-G", "--group", "--with", "--only"):
                    needs.groups += _names(value)
                elif option == "--all-extras":
                    needs.all_extras = True
                elif option in ("", "-e", "--editable"):
                    needs._add(value)
        return needs

    def _add(self, wanted: str) -> None:
        if own := re.fullmatch(r"\./?\[([\w, .-]*)\]", wanted):
            self.extras += _names(own[1])
            return
        try:
            requirement = Requirement(wanted)
        except InvalidRequirement:
            return
        if not (
            requirement.url or wanted.endswith((".whl", ".gz")) or _NOT_FOR_TESTS.fullmatch(requirement.name)
        ):
            self.packages.append(wanted)


def _arguments(call: Call) -> Iterator[tuple[str, str]]:
    """Yield an installing command's options, each with its value, and its other words, each with none."""
    if not (start := _INSTALL.match(" ".join(call.words))):
        return
    words = map(unquoted, call.words[len(start[0].split()) :])
    for word in words:
        option, value = named.groups() if (named := _OPTION.fullmatch(word)) else (word, "")
        if not word.startswith("-"):
            yield "", word
        else:
            yield option, value or (next(words, "") if _WITH_VALUE.fullmatch(option) else "")


def _names(text: str) -> list[str]:
    return re.findall(r"[\w.-]+", text)
