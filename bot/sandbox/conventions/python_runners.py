"""Recognises the commands that run Python tests and linters, and makes their failures readable."""

import posixpath
import re

from bot.sandbox.conventions.declared.shell import unquoted, without_options

PYTEST = ("python", "-m", "pytest", "-rfE", "--tb=short")

_SCRIPT = re.compile(r"(?:run[-_]?)?tests?\.py")
_OWN_OPTIONS = r"-[WX]|--(?:source|rcfile|include|omit|concurrency|context|data-file)"
# These shape the report, write files or stop early. None says which tests to run.
_PYTEST_FLAGS = r"-[vqxs]+|-r\w+|--(?:verbose|quiet|exitfirst|cov-(?:append|branch)|no-cov.*)"
_PYTEST_VALUED = r"-r|--(?:cov(?:-.*)?|tb|color|durations|maxfail|junit-?xml|html|basetemp)"


def as_test_command(words: tuple[str, ...]) -> tuple[str, ...] | None:
    """Return the command as our environment runs it, without coverage, or None if it runs no tests."""
    python, target = _split(words)
    match target:
        case ("-m", "pytest" | "py.test", *rest):
            return *python, *PYTEST[1:], *without_options(tuple(rest), _PYTEST_FLAGS, _PYTEST_VALUED)
        case ("-m", "unittest" | "nose2" | "twisted.trial", *_) | ("-m", "django", "test", *_):
            return *python, *_plain_report(target)
        case (script, *rest):
            name = posixpath.basename(unquoted(script))
            if _SCRIPT.fullmatch(name) or (name == "manage.py" and rest[:1] == ["test"]):
                return *python, *_plain_report(target)
    return None


def as_lint_command(linter: tuple[str, ...], words: tuple[str, ...]) -> tuple[str, ...] | None:
    """Return a call of this linter that changes no file, or None for any other command."""
    _, target = _split(words)
    if target[: len(linter) + 1] != ("-m", *linter):
        return None
    return without_options(
        target[1:], "--(?:(?:unsafe-)?fix.*|diff|install-types|non-interactive)", "--output-.*"
    )


def _split(words: tuple[str, ...]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return Python with its options, and then the script or `-m` and module with their arguments."""
    program, rest = posixpath.basename(unquoted(words[0])), list(words[1:])
    python = ["python"]
    if re.fullmatch(r"python[\d.]*", program):
        python += _take_options(rest)
    elif program.endswith(".py"):
        rest = list(words)
    else:
        rest = ["-m", {"django-admin": "django", "trial": "twisted.trial"}.get(program, program), *rest]
    if rest[:3] == ["-m", "coverage", "run"]:
        del rest[:3]
        _take_options(rest)
    return tuple(python), tuple(rest)


def _take_options(words: list[str]) -> list[str]:
    count = 0
    while words[count:] and words[count].startswith("-") and words[count] not in ("-m", "-c"):
        count += 2 if re.fullmatch(_OWN_OPTIONS, words[count]) else 1
    options, words[:] = words[:count], words[count:]
    return options


def _plain_report(words: tuple[str, ...]) -> tuple[str, ...]:
    """Drop what makes unittest or Django stop early, or report to XML files."""
    writes_xml = re.search(r"(?i)--testrunner[ =]\S*xml", " ".join(words))
    return without_options(words, "--failfast", "--testrunner" if writes_xml else "")
