"""Finds the test command that a commit declares in a script, a Makefile or a CI workflow.

The command is spelled out down to the test runner, so that a branch's edit of those files can't change it.
Whatever else they do, such as installing, linting or uploading, is left out.
"""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from bot.sandbox.conventions.declared import workflows
from bot.sandbox.conventions.declared.makefile import TEST_TARGETS, Makefile
from bot.sandbox.conventions.declared.shell import Call, calls, is_known, unquoted, with_assignments
from bot.sandbox.conventions.installation import Tree, in_folder
from bot.sandbox.conventions.projects import product_folders

Runner = Callable[[tuple[str, ...]], Sequence[str] | None]
"""Returns a command's words as they should be run, or None unless it starts one of a language's runners."""

DEEPEST = 6

_SCRIPT = r"((scripts?|bin)/)?(run[-_]?)?tests?(\.sh)?"
_WRAPPER = re.compile(r"(?:(?:uv|poetry|pipenv|pdm|rye) run|env|exec|time|xvfb-run|timeout \S+)(?= )")
_WRAPPER_VALUE = re.compile(r"-p|--(?:with[\w-]*|python|package|project|(?:only-|no-)?group|extra|env-file)")
_INTERPRETER = re.compile(r"python3?|node")
_ARGUMENTS = re.compile(r""""\$(?:[@*]|\{[@*]\})"|\$(?:[@*]|\{[@*]\})""")
_OWN_FOLDER = re.compile(r"""\$\(dirname "?\$(?:0|\{0\}|\{BASH_SOURCE(?:\[0\])?\})"?\)""")
_NOT_FOR_TESTS = re.compile(
    r"PATH|HOME|CI|.*COLORS?|(?:COVERAGE|PIP|UV|POETRY|TOX|CARGO)_.*|RUSTFLAGS|.*_VERSION"
)


@dataclass(frozen=True)
class Declared:
    line: str | None
    """The test command, for a shell in the project's folder."""
    calls: tuple[Call, ...]
    """Every command of the scripts that run its tests. Some say what to install."""


def declared(
    tree: Tree,
    manifest: str,
    runner: Runner,
    scripts: Sequence[str] = (),
    targets: Sequence[str] = TEST_TARGETS,
) -> Declared:
    """Return the first test command that can be run as it is written.

    The order is the language's own `scripts`, a test script, the Makefile and CI. `manifest` is the
    language's, by which a command in another project's folder is left to that one. With another
    `runner` and the Makefile's `targets` for it, this finds a linter's command in the same way.
    """
    others = [*product_folders(tree.root, manifest), tree.from_root(".")]

    def is_ours(call: Call) -> bool:
        holders = (folder for folder in others if f"{call.folder}/".startswith(f"{folder}/"))
        return max(holders, key=len, default=".") == tree.from_root(".")

    def testing(sources: Iterable[tuple[Tree, str]]) -> Iterator[list[Call]]:
        for place, script in sources:
            found = list(filter(is_ours, spelled_out(tree.root, script, Call(folder=place.from_root(".")))))
            if any(runner(call.words) for call in found):
                yield found

    makefiles = [tree, tree.root] if tree.folder else [tree]
    local = [
        *((tree, script) for script in scripts),
        *((tree, f"./{path}") for path in tree.matching(_SCRIPT)),
        *((place, f"make {target}") for place in makefiles if (target := Makefile(place).first_of(targets))),
    ]
    sources = list(testing(local))
    job = next(testing((tree.root, job) for job in workflows.jobs(tree.root)), [])
    # A job has other purposes too, so only a script's or a target's own programs prepare for its tests.
    wanted = [*(_with_preparation(tree.root, source, runner) for source in sources), _tests(job, runner)]
    line = next(filter(None, (_line(tree, commands) for commands in wanted)), None)
    return Declared(line, tuple(call for source in (*sources, job) for call in source))


def spelled_out(root: Tree, script: str, start: Call, depth: int = 0) -> Iterator[Call]:
    """Yield a script's commands, with those of each make target and shell script in place of its call."""
    for call in map(_unwrapped, calls(script, start)):
        inner = _make(root, call) or _shell_script(root, call)
        if inner and depth < DEEPEST:
            yield from spelled_out(root, inner, call, depth + 1)
        else:
            yield call


def _unwrapped(call: Call) -> Call:
    """Return the command that `uv run` and its like would start, as ours is the environment to run it in."""
    while wrapper := _WRAPPER.match(" ".join(call.words)):
        words, folder = list(call.words[len(wrapper[0].split()) :]), call.folder
        while words[1:] and words[0].startswith("-") and words[0] != "-m":
            option = words.pop(0)
            if option == "--directory" or option.startswith("--directory="):
                folder = call.path(option.partition("=")[2] or words.pop(0))
            elif _WRAPPER_VALUE.fullmatch(option):
                words.pop(0)
        words = ["python", *words] if words[:1] == ["-m"] else words
        call = with_assignments(replace(call, words=tuple(words), folder=folder))
    return call if call.words else replace(call, words=(":",))


def _make(root: Tree, call: Call) -> str:
    if call.words[0] != "make":
        return ""
    arguments = " ".join(map(unquoted, call.words[1:]))
    if re.search(r"(^| )(-f|--file)", arguments):
        return ""
    named = re.search(r"(?:^| )(?:-C ?|--directory[= ])(\S+)", arguments)
    place = call.path(named[1] if named else ".")
    given = dict(unquoted(word).split("=", 1) for word in call.words[1:] if re.match(r"\w+=", word))
    targets = [word for word in call.words[1:] if re.fullmatch(r"[a-zA-Z][\w./-]*", word)]
    targets = [word for word in targets if not (named and word == named[1])]
    makefile = Makefile(root if place == "." else root.under(place), given)
    return f"cd {named[1] if named else '.'}\n{makefile.script(targets)}"


def _shell_script(root: Tree, call: Call) -> str:
    by_shell = call.words[0] in ("bash", "sh")
    words = call.words[by_shell:]
    while by_shell and words and words[0].startswith("-"):
        words = words[1:]
    if not words or not (by_shell or "/" in words[0]):
        return ""
    text = root.text(call.path(words[0]))
    if not (by_shell or re.match(r"#!.*\b(ba)?sh\b", text)):
        return ""
    text = _OWN_FOLDER.sub(lambda _: posixpath.dirname(unquoted(words[0])) or ".", text)
    return _ARGUMENTS.sub(lambda _: " ".join(words[1:]), text)


def _tests(source: Sequence[Call], runner: Runner) -> list[Call]:
    return [replace(call, words=tuple(words)) for call in source if (words := runner(call.words))]


def _with_preparation(root: Tree, source: Sequence[Call], runner: Runner) -> list[Call]:
    """Return the test commands, after those before them that run one of the repository's own programs."""
    before = takewhile(lambda call: not runner(call.words), source)
    programs = [
        call
        for call in before
        if _INTERPRETER.fullmatch(call.words[0]) and call.words[1:] and call.words[1] != "setup.py"
        if call.path(call.words[1]) in root.blobs
    ]
    return programs + _tests(source, runner)


def _line(tree: Tree, commands: Sequence[Call]) -> str | None:
    """Return the commands as one line, or None if any has a part that can't be known."""
    lines = []
    for call in commands:
        place = posixpath.relpath(f"/{call.folder}", f"/{tree.folder}")
        if not all(map(is_known, call.words)) or not (place == "." or tree.under(place).blobs):
            return None
        # The repository's configured `env` comes first.
        variables = " ".join(
            f"{name}=${{{name}-{value}}}"
            for name, value in call.variables.items()
            if not _NOT_FOR_TESTS.fullmatch(name)
        )
        line = f"export {variables} && " * bool(variables) + " ".join(call.words)
        lines.append(in_folder("" if place == "." else place, line))
    lines = list(dict.fromkeys(lines))
    return " && ".join(f"( {line} )" if lines[1:] and " && " in line else line for line in lines)
