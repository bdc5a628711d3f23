"""A checkout that agents can read, edit and run commands in.

Even files are read inside the sandbox, where no link can lead to the host.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from agents.base import Failure
from agents.interfaces.repository import BadPath, CommandResult, NoSuchFile
from bot.sandbox import shell
from bot.sandbox.base import Sandbox, make_mounts
from bot.sandbox.dependencies import Dependencies
from bot.sandbox.dependency_copies import lent_copy
from bot.sandbox.folders import scratch
from bot.sandbox.work_tree import Origin, WorkTree, path_text

LARGEST_FILE = 2_000_000
PATCH_ENCODING = "latin-1"
"""A patch is bytes in no one encoding, and this maps any bytes to text and back."""

_REFUSED, _ABSENT = 3, 4
_PRELUDE = f"""
refuse() {{ echo "$1" >&2; exit {_REFUSED}; }}
inside() {{
    case "$(realpath -m -- "$1")/" in /bench/.git/*) ;; /bench/*) return ;; esac
    refuse "it leads outside the repository"
}}
"""
_READ = f"""
inside "$1"
test -e "$1" || exit {_ABSENT}
test -f "$1" || refuse "it is not a regular file"
head -c {LARGEST_FILE + 1} "$1" || exit {_REFUSED}
"""
_WRITE = f"""
inside "$1"
test -f "$1" || ! test -e "$1" || refuse "it is not a regular file"
mkdir -p "${{1%/*}}" && cat >"$1" || exit {_REFUSED}
"""
_DELETE = f"""
inside "${{1%/*}}"
test -e "$1" || test -L "$1" || exit {_ABSENT}
rm "$1" || exit {_REFUSED}
"""
# Python trusts bytecode by its source's size and whole second, so it would hide a quick edit of the same
# length. What was committed or installed is older than the index, and stays.
_DROP_BYTECODE = """
command -p find /bench -name node_modules -prune -o -path '*/__pycache__/*.pyc' -newer /git/index -print0 \\
    2>/dev/null | command -p xargs -0r rm -f --
"""


@dataclass(frozen=True)
class SandboxCheckout:
    work_tree: WorkTree
    for_commands: Sandbox
    """The sandbox for command lines. Its /tmp and /cache last as long as the checkout."""
    read_only: bool
    before_commands: Sequence[str] = ()

    def run(self, line: str) -> CommandResult:
        # A search is brief, and should not wait behind other runs' tests.
        if self.read_only:
            return shell.run(self.for_commands, line)
        with shell.slot(self.for_commands.alive):
            return shell.run(self.for_commands, line, first="\n".join(self.before_commands))

    def read(self, path: str) -> str:
        data = self._on_file("read", _READ, path)
        if len(data) > LARGEST_FILE:
            raise BadPath(f"Can't read {path}: it is over {LARGEST_FILE:,} bytes.")
        if b"\0" in data:
            raise BadPath(f"Can't read {path}: it is binary.")
        try:
            return data.decode()
        except UnicodeDecodeError:
            raise BadPath(f"Can't read {path}: it is not UTF-8 text.") from None

    def write(self, path: str, text: str) -> None:
        data = text.encode(errors="replace")
        if len(data) > LARGEST_FILE:
            raise BadPath(f"Can't write {path}: it would be over {LARGEST_FILE:,} bytes.")
        self._on_file("write", _WRITE, path, data)

    def delete(self, path: str) -> None:
        self._on_file("delete", _DELETE, path)

    def changed(self) -> list[str]:
        return [path_text(path) for path in self.work_tree.changed()]

    def patch(self, paths: Sequence[str] | None = None) -> str:
        changed = self.work_tree.changed()
        if paths is not None:
            named = set(map(PurePosixPath, paths))
            changed = [path for path in changed if PurePosixPath(path_text(path)) in named]
        return self.work_tree.patch(changed).decode(PATCH_ENCODING) if changed else ""

    def apply(self, patch: str) -> None:
        if patch:
            self.work_tree.apply(patch.encode(PATCH_ENCODING))

    def _on_file(self, verb: str, script: str, path: str, data: bytes = b"") -> bytes:
        place = PurePosixPath(path)
        if place.is_absolute() or not place.parts or ".." in place.parts or "\0" in path or len(path) > 4096:
            raise BadPath("Give a file's path inside the repository, relative to its root.")
        if ".git" in (part.lower() for part in place.parts):
            raise BadPath(f"Can't {verb} {path}: .git belongs to git.")
        if verb != "read" and (
            within := [one for one in self.work_tree.submodules if place.is_relative_to(one)]
        ):
            raise BadPath(f"Can't {verb} {path}: {within[0]} is a submodule, which is another repository.")
        result = self.work_tree.sandbox.run(
            _PRELUDE + script, f"./{place}".encode(errors="replace"), stdin=data
        )
        if result.code == _ABSENT:
            raise NoSuchFile(f"Can't {verb} {path}: there is no such file.")
        if result.code == _REFUSED:
            raise BadPath(f"Can't {verb} {path}: {result.cause.rpartition(': ')[2]}.")
        if result.code:
            raise Failure(f"The sandbox could not {verb} a file: {result.cause}")
        return result.out


@contextmanager
def open_checkout(
    commit: str, origin: Origin, sandbox: Sandbox, dependencies: Dependencies | None
) -> Iterator[SandboxCheckout]:
    """Check out a commit in a temporary folder. Without dependencies, it is read-only."""
    with scratch(sandbox.home / "benches") as folder:
        if not dependencies:
            sandbox = WorkTree.of(commit, origin, sandbox, folder).sandbox
            sandbox = replace(sandbox, readable={**sandbox.readable, **sandbox.writable}, writable={})
            yield SandboxCheckout(WorkTree(sandbox), sandbox, read_only=True)
            return
        work_tree = WorkTree.of(commit, origin, sandbox, folder, dependencies.ignored)
        writable = {**work_tree.sandbox.writable, **make_mounts(folder, "tmp", "cache")}
        with lent_copy(dependencies.entry, dependencies.kept, sandbox, folder) as deps:
            for_commands = replace(
                work_tree.sandbox,
                writable={**writable, "/deps": deps},
                environment=dependencies.environment,
                toolchains=dependencies.installation.toolchains,
            )
            first = (_DROP_BYTECODE, *dependencies.installation.before_commands)
            yield SandboxCheckout(work_tree, for_commands, read_only=False, before_commands=first)
