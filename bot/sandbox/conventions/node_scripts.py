"""Turns a package.json's scripts into checks, spelled out, as `npm test` would obey a branch's edit."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from agents.interfaces.repository import Command

_CALL = re.compile(
    r"(?:^|(?<=[;&|(]))(?P<space> *)(?:(?:npm|yarn|pnpm) (?:run(?:-script)? )?|bun run |node --run )"
    r"(?:(?:-s|--silent) )?(?P<name>[\w:.-]+)(?: (?:-s|--silent))?"
    r"(?: --(?P<arguments> [^;&|()]*?))?(?= *(?:$|[;&|)]))"
)
_BETWEEN_ANDS = re.compile(r"""(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|[^&]|(?<=>)&)+""")
_SHARES_A_SHELL = re.compile(
    r"[;()`\n]|\|\||(?<![&>])&(?!&)|(?:^|&& *)(?:(?:cd|export|set|source|\.) |\w+=\S* *&&)"
)
_LINTS = re.compile(r"(?:npx )?(?:\S*lint|prettier|standard|xo|biome|tsc .*--noEmit)\b(?!\S*test)")
_BUILDS = re.compile(r"(?:npx )?(?:build|compile|tsc)\b")
_PNPM_EACH = re.compile(r"\bpnpm(?=(?: run)? (?:-r|--recursive|--filter|-F)\b)(?![^&;|]*--parallel)")
# Otherwise pnpm stops at the first member that fails, and mixes the members' reports line by line.
_PNPM_EACH_IN_TURN = "pnpm --no-bail --workspace-concurrency=1"


class _Part(NamedTuple):
    """One of the commands that a script joins with `&&`."""

    line: str
    scripts: tuple[str, ...]
    """The names of the scripts through which it is reached."""

    def is_like(self, pattern: re.Pattern[str]) -> bool:
        return any(map(pattern.match, (self.line, *self.scripts)))


def checks(scripts: Mapping[str, str]) -> list[Command]:
    """Return the `build`, `test` and `lint` scripts.

    A linter or build that `test` begins with becomes a check of its own, so that the tests run if it fails.
    """
    build, test, lint = (list(_parts(scripts, name)) for name in ("build", "test", "lint"))
    line = ""
    for part in test[:-1]:
        if part.is_like(_LINTS):
            lint.append(part)
        elif part.is_like(_BUILDS):
            build += [] if part.line in (other.line for other in build) else [part]
            line += f"{part.line}; "  # The tests may load what it makes.
        else:
            line += f"{part.line} && "
    found = [Command("build", " && ".join(part.line for part in build))] if build else []
    if test and "no test specified" not in scripts["test"]:
        found.append(Command("test", _PNPM_EACH.sub(_PNPM_EACH_IN_TURN, line + test[-1].line)))
    if lint:
        found.append(Command("lint", " && ".join(dict.fromkeys(part.line for part in lint))))
    return found


def _parts(scripts: Mapping[str, str], name: str, arguments: str = "") -> Iterator[_Part]:
    """Yield a script's commands, with those of its pre and post scripts and of each script that it calls."""
    if not (scripts.get(name) and isinstance(scripts[name], str)):
        return
    others, text = (
        {other: line for other, line in scripts.items() if other != name},
        scripts[name] + arguments,
    )

    def called(call: re.Match[str] | None) -> list[_Part]:
        return list(_parts(others, call["name"], call["arguments"] or "")) if call else []

    def spelled_out(call: re.Match[str]) -> str:
        inner = " && ".join(part.line for part in called(call))
        return f"{call['space']}( {inner} )" if inner else call[0]

    if _SHARES_A_SHELL.search(text):
        own = [_Part(f"( {_CALL.sub(spelled_out, text)} )", ())]
    else:
        lines = (line.strip() for line in _BETWEEN_ANDS.findall(text))
        own = [
            part
            for line in lines
            for part in called(_CALL.fullmatch(line)) or [_Part(_CALL.sub(spelled_out, line), ())]
        ]
    for part in (*_parts(others, f"pre{name}"), *own, *_parts(others, f"post{name}")):
        yield _Part(part.line, (name, *part.scripts))
