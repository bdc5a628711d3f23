"""Spells out what `make` would run for a target."""

import re
from collections.abc import Iterator, Mapping, Sequence

from bot.sandbox.conventions.installation import Tree

NAMES = ("GNUmakefile", "makefile", "Makefile")
TEST_TARGETS = ("test", "tests", "check")

_ASSIGNMENT = re.compile(r"(export +)?([\w.-]+) *([:?+!]*)= *(.*)")
_RULE = re.compile(r"([^\s:=][^:=]*)::?([^;=]*)(?:;(.*))?")
_VARIABLE = re.compile(r"\$(?:\$|\(([\w.-]+)\)|\{([\w.-]+)\})")
_BUILT_IN = {"MAKE": "make", "CURDIR": "$$PWD", "PWD": "$$PWD"}


class Makefile:
    """The rules and variables of the Makefile in a tree's folder, if it has one."""

    def __init__(self, tree: Tree, given: Mapping[str, str] | None = None) -> None:
        """`given` holds the variables set on make's command line."""
        self._variables = dict(_BUILT_IN)
        self._exported: list[str] = []
        self._rules: dict[str, tuple[list[str], list[str]]] = {}
        text = next(filter(None, map(tree.text, NAMES)), "")
        text = re.sub(r"(?m)^-?include +(\S+)$", lambda include: tree.text(include[1]), text)
        text = re.sub(r"(?ms)^define\b.*?^endef", "", text)
        self._read(re.sub(r"\\\n\s*", " ", text).splitlines())
        self._variables |= given or {}

    def first_of(self, targets: Sequence[str]) -> str | None:
        return next((name for name in targets if name in self._rules), None)

    def script(self, targets: Sequence[str]) -> str:
        """Return the targets' commands after those of their prerequisites, each in a shell of its own."""
        exports = (f'export {name}="{self._expanded(self._variables[name])}"' for name in self._exported)
        seen: set[str] = set()
        lines = (line for target in targets or list(self._rules)[:1] for line in self._lines(target, seen))
        return "\n".join((*exports, *(f"(\n{self._expanded(line).lstrip('@+- ')}\n)" for line in lines)))

    def _lines(self, target: str, seen: set[str]) -> Iterator[str]:
        if target in self._rules and target not in seen:
            seen.add(target)
            prerequisites, recipe = self._rules[target]
            for other in self._expanded(" ".join(prerequisites)).split():
                yield from self._lines(other, seen)
            yield from recipe

    def _read(self, lines: Sequence[str]) -> None:
        targets: list[str] = []
        conditions = 0
        for line in lines:
            bare = line.partition("#")[0].strip()
            conditions += bool(re.match(r"ifn?(eq|def)\b", bare)) - (bare == "endif")
            if line.startswith("\t") and targets:
                for target in () if conditions else targets:
                    self._rules[target][1].append(line.strip())
            elif assignment := _ASSIGNMENT.fullmatch(bare):
                self._assign(assignment, known=not conditions)
                targets = []
            elif rule := _RULE.fullmatch(bare):
                targets = [name for name in rule[1].split() if not name.startswith(".")]
                for target in targets:
                    prerequisites, recipe = self._rules.setdefault(target, ([], []))
                    prerequisites.append(rule[2])
                    recipe += filter(None, [rule[3]])

    def _assign(self, assignment: re.Match[str], known: bool) -> None:
        exported, name, how, value = assignment.groups()
        if how == "!" or not known:
            value = f"$${name}"
        if how == "+":
            value = f"{self._variables.get(name, '')} {value}"
        if how != "?" or name not in self._variables:
            self._variables[name] = value
        self._exported += [name] if exported else []

    def _expanded(self, text: str, within: tuple[str, ...] = ()) -> str:
        """Fill in the variables. A function's call stays, and so makes its command unknown."""

        def value(use: re.Match[str]) -> str:
            if not (name := use[1] or use[2]):
                return "$"
            return "" if name in within else self._expanded(self._variables.get(name, ""), (*within, name))

        return _VARIABLE.sub(value, text)
