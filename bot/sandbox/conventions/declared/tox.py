"""Reads tox's usual test environment as a shell script that installs what it names and runs its commands."""

import configparser
import re
import shlex
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from bot.sandbox.conventions.installation import Tree

FILES = ("tox.ini", "tox.toml")

_SECTIONS = ("test", "tests", "unit", "py")
_CONDITION = re.compile(r"([\w.!{}, -]+):\s+(.*)")
_PYTHON = re.compile(r"(?:py)?3\.?(\d+)")
_UNUSUAL = re.compile(r"latest|main|master|dev|pre|nightly|min|old|low")
_SUBSTITUTION = re.compile(r"(?<!\\)\{([^{}]*)\}")
_PLACES = {
    **dict.fromkeys(("toxinidir", "toxroot"), "$PWD"),
    **dict.fromkeys(("envtmpdir", "tempdir", "toxworkdir", "workdir", "envlogdir", "envdir"), "/tmp"),
    "envpython": "python",
    "envbindir": "bin",
    "/": "/",
    ":": ":",
}

Settings = Mapping[str, list[str]]
"""The lines of each setting, by its name without underscores, as tox takes either spelling."""


def script(tree: Tree, minor: int) -> str:
    """Return the script for the environment nearest to Python 3.`minor`, or nothing if tox is not used."""
    try:
        settings = _settings(tree, minor)
    except (configparser.Error, tomllib.TOMLDecodeError, AttributeError, TypeError):
        return ""  # tox could not run it either.

    def lines(name: str) -> list[str]:
        return settings.get(name, [])

    def names(name: str) -> list[str]:
        return re.findall(r"[\w.-]+", " ".join(lines(name)))

    needs = [line.replace("$PWD/", "") for line in lines("deps")]
    needs = [line if line.startswith("-") else shlex.quote(line) for line in needs]
    needs += [f".[{name}]" for name in names("extras")] + [f"--group {g}" for g in names("dependencygroups")]
    variables = (re.fullmatch(r"(\w+) *= *(.*)", line) for line in lines("setenv"))
    folders = [folder.replace("$PWD", ".") for folder in lines("changedir")]
    rest = [
        *(f'export {variable[1]}="{variable[2]}"' for variable in variables if variable),
        *(line.removeprefix("-") for line in (*lines("commandspre"), *lines("commands"))),
    ]
    root = f"/bench/{tree.folder}".rstrip("/") if folders else "$PWD"
    return "\n".join(
        (
            *(f"pip install {need}" for need in needs),
            *(f"cd {folder}" for folder in folders),
            *(line.replace("$PWD", root) for line in rest),
        )
    )


def _settings(tree: Tree, minor: int) -> Settings:
    table = tomllib.loads(tree.text("pyproject.toml")).get("tool", {}).get("tox", {})
    for text in (tree.text("tox.ini"), tree.text("setup.cfg"), table.get("legacy_tox_ini", "")):
        if "[testenv" in text:
            return _from_ini(text, minor)
    table = tomllib.loads(tree.text("tox.toml")) or table
    named: dict[str, Any] = next(filter(None, map(table.get("env", {}).get, _SECTIONS)), {})
    return {
        name.replace("_", ""): list(_toml_lines(value))
        for name, value in (table.get("env_run_base", {}) | named).items()
    }


def _toml_lines(value: Any) -> Iterator[str]:
    plain = _Environment({}, frozenset())
    if isinstance(value, dict):
        value = [f"{name}={text}" for name, text in value.items() if isinstance(text, str)]
    for line in value if isinstance(value, list) else [value]:
        if isinstance(line, list):
            words = (word for part in line for word in _toml_words(part))
            yield " ".join(w if "$" in w else shlex.quote(w) for w in map(plain.filled, words) if w)
        elif isinstance(line, str):
            yield plain.filled(line)


def _toml_words(part: Any) -> list[str]:
    if isinstance(part, str):
        return [part]
    return list(part.get("default", [])) if part.get("replace") == "posargs" else ["$unknown"]


def _from_ini(text: str, minor: int) -> Settings:
    parser = configparser.RawConfigParser(strict=False, inline_comment_prefixes=("#",))
    parser.read_string(text)
    sections = {
        name: {key.replace("_", ""): value for key, value in parser[name].items()}
        for name in parser.sections()
    }
    core = sections.get("tox") or sections.get("tox:tox", {})
    listed = [name for part in _split(core.get("envlist", "")) for name in _alternatives(part)]
    chosen = min(listed, key=lambda name: _distance(name, minor), default="")
    if not _PYTHON.search(chosen):
        chosen = f"py3{minor}"
    own = {
        name: settings
        for section, settings in sections.items()
        if section.startswith("testenv:")
        for name in _alternatives(section.removeprefix("testenv:"))
    }
    named = next((name for name in (*_SECTIONS, chosen) if name in own), chosen)
    environment = _Environment(sections, frozenset({"py", named, *chosen.split("-")}))
    return {
        key: environment.lines(value)
        for key, value in (sections.get("testenv", {}) | own.get(named, {})).items()
    }


@dataclass(frozen=True)
class _Environment:
    sections: Mapping[str, Mapping[str, str]]
    factors: frozenset[str]

    def lines(self, value: str, depth: int = 0) -> list[str]:
        """Return the lines of a setting that apply to this environment, filled in."""
        found = []
        for line in map(str.strip, value.replace("\\\n", " ").splitlines()):
            if condition := _CONDITION.fullmatch(line):
                line = condition[2] if self._meets(condition[1]) else ""
            found += self.filled(line, depth).splitlines()
        return [line for line in found if line.strip()]

    def filled(self, text: str, depth: int = 0) -> str:
        count = 1
        while count:
            text, count = _SUBSTITUTION.subn(lambda use: self._value(use[1], depth), text)
        return text.replace(" []", "")

    def _meets(self, condition: str) -> bool:
        return any(
            all((factor.lstrip("!") in self.factors) != factor.startswith("!") for factor in name.split("-"))
            for part in _split(condition)
            for name in _alternatives(part)
        )

    def _value(self, use: str, depth: int) -> str:
        if (other := re.fullmatch(r"\[(.+)\](\w+)", use)) and depth < 5:
            value = self.sections.get(other[1], {}).get(other[2].replace("_", ""), "")
            return "\n".join(self.lines(value, depth + 1))
        if default := re.fullmatch(r"(?:posargs|env:\w+|tty:[^:]*)(?::(.*))?", use):
            return default[1] or ""
        return _PLACES.get(use.replace("_", ""), "$unknown")


def _distance(name: str, minor: int) -> tuple[int, bool]:
    versions = (_PYTHON.fullmatch(factor) for factor in name.split("-"))
    apart = min((abs(int(version[1]) - minor) for version in versions if version), default=99)
    return apart, bool(_UNUSUAL.search(name))


def _split(names: str) -> list[str]:
    """Split a list at the commas and line breaks that are outside braces."""
    return [name.replace(" ", "") for name in re.findall(r"(?:\{[^}]*\}|[^,\s{])+", names)]


def _alternatives(name: str) -> list[str]:
    """Return the names that one with braces stands for, as py{311,312} does."""
    if not (braces := re.search(r"\{([^{}]*)\}", name)):
        return [name]
    start, end = name[: braces.start()], name[braces.end() :]
    return [start + part.strip() + rest for part in braces[1].split(",") for rest in _alternatives(end)]
