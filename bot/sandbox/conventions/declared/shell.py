"""Reads a shell script as the simple commands that it always runs. It runs nothing."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

_QUOTED = r"""\\.|'[^']*'|"(?:\$\([^()]*\)|[^"\\]|\\.)*"|`[^`]*`|\$\{\{.*?\}\}|\$\((?:[^()]|\([^()]*\))*\)"""
_WORD = rf"""(?:{_QUOTED}|[^\s'"`\\;&|()<>])+"""
_TOKEN = re.compile(
    rf"(?P<skipped>#[^\n]*|<<-?\s*['\"]?(?P<end>\w+).*?\n\s*(?P=end)\b|[\d&]?[<>]+&? *{_WORD})"
    rf"|&&|\|\||[;&|()\n]|{_WORD}",
    re.S,
)
_SEPARATORS = ("&&", "||", "|", ";", "&", "(", ")", "\n")
_NESTING = dict.fromkeys(("if", "for", "while", "until", "case", "{"), 1) | dict.fromkeys(
    ("fi", "done", "esac", "}"), -1
)
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.S)
_UNKNOWN = re.compile(r"`|\$(?!\{?(?:PWD|PYTHONPATH)\b|\(pwd\)|['\"]?$)")


@dataclass(frozen=True)
class Call:
    """One simple command, with what the script has set by then."""

    words: tuple[str, ...] = ()
    """As written, with their quotes."""
    folder: str = "."
    """Where it runs, from the repository's root."""
    variables: Mapping[str, str] = field(default_factory=dict)

    def path(self, word: str) -> str:
        """Return the file that one of its words names, from the repository's root."""
        return posixpath.normpath(posixpath.join(self.folder, unquoted(word)))


def calls(script: str, start: Call) -> Iterator[Call]:
    """Yield a script's commands, without those that are conditional, in the background or after a pipe."""
    shells, depth = [start], 0
    for before, words, after in _commands(script):
        if before == "(" and not depth:
            shells.append(shells[-1])
        elif before == ")" and not depth and shells[1:]:
            shells.pop()
        while words and words[0] in ("then", "do", "else"):
            words = words[1:]
        depth += _NESTING.get(words[0], 0) if words else 0
        if not words or depth or words[0] in _NESTING or before in ("|", "||") or after == "&":
            continue
        shell = shells[-1]
        if words[0] in ("cd", "pushd") and words[1:]:
            shells[-1] = replace(shell, folder=shell.path(words[1]))
        elif words[0] == "export":
            shells[-1] = with_assignments(replace(shell, words=tuple(words[1:])))
        elif (call := with_assignments(replace(shell, words=tuple(words)))).words:
            yield call


def with_assignments(call: Call) -> Call:
    """Move the assignments that start a command to its variables, dropping those that can't be known."""
    words, variables = call.words, dict(call.variables)
    while words and (assignment := _ASSIGNMENT.fullmatch(words[0])):
        variables |= {assignment[1]: assignment[2]} if is_known(assignment[2]) else {}
        words = words[1:]
    return replace(call, words=words, variables=variables)


def is_known(word: str) -> bool:
    """Return whether a word means the same in the sandbox, having no variable or expression to fill in."""
    return not _UNKNOWN.search(word)


def unquoted(word: str) -> str:
    try:
        return "".join(shlex.split(word))
    except ValueError:
        return word


def without_options(words: tuple[str, ...], flags: str, valued: str) -> tuple[str, ...]:
    """Return the words without the options that match either pattern. Those of `valued` take a value."""
    kept, rest = [], list(words)
    while rest:
        option, has_value, _ = (word := rest.pop(0)).partition("=")
        if re.fullmatch(flags, option):
            continue
        if not re.fullmatch(valued, option):
            kept.append(word)
        elif rest and not (has_value or rest[0].startswith("-")):
            rest.pop(0)
    return tuple(kept)


def _commands(script: str) -> Iterator[tuple[str, list[str], str]]:
    """Yield each command's words, between the separators on either side."""
    before, words = "\n", list[str]()
    for token in _TOKEN.finditer(script.replace("\\\n", " ") + "\n"):
        if token[0] in _SEPARATORS:
            yield before, words, token[0]
            before, words = token[0], []
        elif not token["skipped"]:
            words.append(token[0])
