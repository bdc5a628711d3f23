"""Turns a package.json's scripts into checks, spelled out, as `npm test` would obey a branch's edit."""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

from agents.interfaces.repository import Command

_CALL = re.compile(
    r"(?:^|(?<=[;&|(]))(?P<space> *)(?:(?:npm|yarn|pnpm) (?:run(?:-script)? )?|bun run |node --run )"
    r"(?:(?:-s|--silent) )?(?P<name>[\w:.-]+)(?: (?:-s|--silent))?"
    r"(?: --(?P<arguments> [^;&|()]*?))?(?= *(?:$|[;&|)]))"
)
# With an option, such as one that ends a server when the tests are done, it is left as it is.
_CALL_OF_SEVERAL = re.compile(
    r"""(?:^|(?<=&&)) *(?:pnpm run ["']?/(?P<pattern>[^/\s]+)/["']?"""
    r"""|(?:run-[sp]|npm-run-all(?: -[sp]| --(?:serial|parallel))?)(?P<globs>(?: ["']?\w[\w:.*-]*["']?)+))"""
    r" *(?=$|&&)"
)
_BETWEEN_ANDS = re.compile(r"""(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|[^&]|(?<=>)&)+""")
_SHARES_A_SHELL = re.compile(
    r"[;()`\n]|\|\||(?<![&>])&(?!&)|(?:^|&& *)(?:(?:cd|export|set|source|\.) |\w+=\S* *&&)"
)
_LINTS = re.compile(r"(?:npx )?(?:\S*lint|format|fmt|prettier|standard|xo|biome|tsc .*--noEmit)\b(?!\S*test)")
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
    others = {other: line for other, line in scripts.items() if other != name}
    text = _CALL_OF_SEVERAL.sub(partial(_one_by_one, others), scripts[name] + arguments)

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
    # A script calls its own pre or post script only where its installer does not.
    pre, post = (
        () if hook in text.split() else _parts(others, hook) for hook in (f"pre{name}", f"post{name}")
    )
    for part in (*pre, *own, *post):
        yield _Part(part.line, (name, *part.scripts))


def _one_by_one(scripts: Mapping[str, str], call: re.Match[str]) -> str:
    """Return a call of each script that a pattern names. Side by side, they would mix their reports."""
    globs = (re.escape(glob.strip("\"'")) for glob in (call["globs"] or "").split())
    patterns = [f"^{glob}$".replace(r"\*\*", ".*").replace(r"\*", "[^:]*") for glob in globs]
    try:
        names = [name for one in patterns or [call["pattern"]] for name in scripts if re.search(one, name)]
    except re.error:
        return call[0]
    return "&&".join(f" npm run {name} " for name in dict.fromkeys(names)) or call[0]
