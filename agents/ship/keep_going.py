"""Rewrites a command line so that it goes on after a failure, as an old one must not hide what follows it."""

import re
import shlex
from dataclasses import replace
from functools import partial

from agents.interfaces.repository import CommandResult
from agents.ship import totals

_ENDED = "countersign: that ended with"
_MARK = f'echo "{_ENDED} $?" >&2'
_MARKED = re.compile(rf"{_ENDED} (\d+)\n")

# What is quoted, and what only prepares the shell for the next command, is matched so as to be left alone.
_LINK = re.compile(r"""'[^']*'|"(?:\\.|[^"\\])*"|\\.|(?<![^\s(])(?:cd|export|source) [^;&|\n]*&&|(&&)""")
_WORD = r"(?<![\w.=-])(?:{})(?=[\s);]|$)"
_STOPS_EARLY = re.compile(
    r" --(?:bail(?:[= ]\d+)?|exitfirst|maxfail[= ]\d+|fail-?fast)(?![\w=-])| -failfast\b"
)
_SHORT_OPTIONS = (("pytest", "x"), ("unittest", "f"), ("mocha|jest|tap", "b"))
_GOES_ON = (
    (r"_?mocha(?:\.js)?|(?<!reporter )(?<!-R )tap", "--no-bail"),
    (r"(?:jest|vitest)(?:\.m?js)?", "--bail=0"),
    ("ava", "--no-fail-fast"),
    (r"cargo test(?![^;&|\n]*--no-fail-fast)", "--no-fail-fast"),
    ("mvnw?", "-Dmaven.test.failure.ignore"),
    ("gradlew?", "--continue"),
)
_PYTEST = 'export PYTEST_ADDOPTS="$PYTEST_ADDOPTS --continue-on-collection-errors --maxfail=0"'

_RUNS_SCRIPTS = re.compile(_WORD.format(r"(?:npm|pnpm|yarn)(?! (?:exec|dlx) )|make"))
# make and the package managers take it for their shell. It hides itself from tests that run them too.
_SCRIPT_SHELL = f"""#!/bin/bash
script=${{@: -1}} link='; {_MARK}; '
case $script in *npm*|*yarn*|*make*) ;; *) unset npm_config_script_shell MAKEFLAGS ;; esac
echo "+ $script" >&2
bash -c "${{script// && /"$link"}}"
{_MARK}
"""
_THROUGH_SCRIPTS = (
    f"printf %s {shlex.quote(_SCRIPT_SHELL)} >/tmp/.keep-going; chmod +x /tmp/.keep-going\n"
    "export npm_config_script_shell=/tmp/.keep-going MAKEFLAGS=SHELL=/tmp/.keep-going"
)
_PROGRAMS = {"unittest": r"python|\.py\b|django", "java": "mvn|gradle", "tap": r"tape?\b|bats|prove|node|ava"}


def is_needed(line: str, ran: CommandResult) -> bool:
    """Return whether a command that failed may have left something undone."""
    told = totals.report(ran)
    # These don't say so when they stop at a failure, and a file of settings may tell them to.
    unsure = "java" in told.runners or (told.failed == 1 and told.runners & {"mocha", "unittest", "vitest"})
    has_options = _with_options(line) != line
    return bool(
        _is_chain(line)
        or (_RUNS_SCRIPTS.search(line) and not _names_runners(line, ran))
        or (told.cut_short and "pytest" in told.runners)
        or (has_options and (told.cut_short or unsure or _STOPS_EARLY.search(line)))
    )


def rewritten(line: str) -> str:
    """Return a line that runs all of its commands and all of their tests. Read its result by `parts`."""
    unchained = _LINK.sub(lambda found: f"; {_MARK};" if found[1] else found[0], _with_options(line))
    scripts = [_THROUGH_SCRIPTS] if _RUNS_SCRIPTS.search(line) else []
    return "\n".join([_PYTEST, *scripts, "(", unchained, ")", _MARK])


def parts(ran: CommandResult) -> list[CommandResult]:
    """Return the result of each command of a rewritten line. Any other line is its own one part."""
    *pieces, _ = _MARKED.split(ran.whole)
    if ran.stopped or not pieces:
        return [ran]
    return [_part(ran, text, int(code)) for text, code in zip(pieces[::2], pieces[1::2], strict=True)]


def as_chained(ran: CommandResult) -> CommandResult:
    """Return the result with the exit code that its commands would have had as a chain."""
    return replace(ran, code=next((part.code for part in parts(ran) if part.code), ran.code))


def reached_the_end(line: str, part: CommandResult) -> bool:
    """Return whether a failure is known to have kept nothing else from running.

    It is not if some script started the runner, as there is no telling what that had left to do.
    """
    return not (_is_chain(line) or totals.report(part).cut_short) and _names_runners(line, part)


def _part(ran: CommandResult, text: str, code: int) -> CommandResult:
    files = tuple(file for file in ran.report_files if not file[0].endswith(".xml") or "BUILD " in text)
    part = CommandResult(code, text, report_files=files)
    # The runner may have been told to exit with 0.
    return replace(part, code=code or int(bool(totals.report(part).failures)))


def _is_chain(line: str) -> bool:
    return any(_LINK.findall(line))


def _names_runners(line: str, ran: CommandResult) -> bool:
    commands = "\n".join([line, *re.findall(r"(?m)^\+ .*", ran.output)])
    runners = totals.report(ran).runners
    named = all(re.search(rf"\b(?:{_PROGRAMS.get(runner, runner)})", commands) for runner in runners)
    return named and bool(runners or not _RUNS_SCRIPTS.search(line) or commands != line)


def _with_options(line: str) -> str:
    line = _STOPS_EARLY.sub("", line)
    for program, letter in _SHORT_OPTIONS:
        command = rf"\b(?:{program})\b[^;&|\n]*"
        line = re.sub(command, partial(_without_letter, letter), line)
    for program, option in _GOES_ON:
        line = re.sub(_WORD.format(program), rf"\g<0> {option}", line)
    return line


def _without_letter(letter: str, command: re.Match[str]) -> str:
    """Return a command without a short option, which may be joined to those that say how much to print."""
    option = rf" -([qvs]*){letter}([qvs]*)(?![^\s)])"
    return re.sub(option, lambda found: f" -{found[1]}{found[2]}".removesuffix(" -"), command[0])
