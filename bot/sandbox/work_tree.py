"""A git work tree that untrusted code may write to. Only sandboxed programs ever look inside it."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from agents.base import Failure
from bot.sandbox.base import Sandbox

JUNK = ("__pycache__/", "*.pyc", ".*_cache/", ".hypothesis/", "*.egg-info/", ".coverage", "node_modules/")

# Files are kept byte for byte as they are committed, whatever .gitattributes says.
_ATTRIBUTES = "* -text -ident -filter -working-tree-encoding !eol !diff\n"
_GIT = {"GIT_DIR": "/git", "GIT_WORK_TREE": "/bench", "GIT_OPTIONAL_LOCKS": "0"}
_CHECK_OUT = """
git init --quiet --template=
echo /objects >/git/objects/info/alternates
git checkout --quiet --detach "$1"
echo 'gitdir: /git' >.git
"""
_STATUS = "git status --porcelain -z --untracked-files=all --no-renames --ignore-submodules=all"
_PATCH = """
mkdir /tmp/objects
export GIT_INDEX_FILE=/tmp/index GIT_OBJECT_DIRECTORY=/tmp/objects GIT_ALTERNATE_OBJECT_DIRECTORIES=/objects
git read-tree HEAD
git update-index --add --remove --replace -z --stdin
git diff-index --cached --patch --binary --full-index --no-renames HEAD
"""


@dataclass(frozen=True)
class Origin:
    """What a work tree needs from the mirror."""

    objects: Path
    tags: bytes
    """The tags, in the form of `packed-refs`. Some builds take their version from one."""
    shallow: Path


@dataclass(frozen=True)
class WorkTree:
    sandbox: Sandbox
    """It has the files at /bench, and git's own folder, read-only, at /git."""

    @classmethod
    def of(
        cls, commit: str, origin: Origin, sandbox: Sandbox, folder: Path, ignored: Sequence[str] = ()
    ) -> Self:
        tree, git = folder / "tree", folder / "git"
        tree.mkdir()
        (git / "info").mkdir(parents=True)
        (git / "info/attributes").write_text(_ATTRIBUTES)
        (git / "info/exclude").write_text("\n".join([*JUNK, *ignored, ""]), "utf-8")
        (git / "packed-refs").write_bytes(origin.tags)
        if origin.shallow.exists():
            shutil.copy(origin.shallow, git)
        sandbox = replace(
            sandbox, readable={**sandbox.readable, "/objects": origin.objects}, writable={"/bench": tree}
        )
        cls(replace(sandbox, writable={**sandbox.writable, "/git": git})).do("check out", _CHECK_OUT, commit)
        return cls(replace(sandbox, readable={**sandbox.readable, "/git": git}))

    def do(self, what: str, script: str, *arguments: str, stdin: bytes = b"") -> bytes:
        """Run a script of ours, which nothing left in the work tree can reconfigure."""
        result = replace(self.sandbox, environment=_GIT).run(f"set -e\n{script}", *arguments, stdin=stdin)
        if result.code:
            raise Failure(f"The sandbox could not {what}: {result.cause}")
        return result.out

    def changed(self) -> list[bytes]:
        """Return the changed paths. A nested repository has a final slash, and no patch includes it."""
        rows = self.do("list the changes", _STATUS).split(b"\0")[:-1]
        return sorted(row[3:] for row in rows)

    def untracked(self) -> list[str]:
        """Return what is not in the commit, ignored or not. A folder stands for all within it."""
        names = self.do("list the new files", "git ls-files -z --others --directory").split(b"\0")[:-1]
        return [path_text(name).removesuffix("/") for name in names]

    def patch(self, paths: Sequence[bytes]) -> bytes:
        return self.do("collect the changes", _PATCH, stdin=b"".join(path + b"\0" for path in paths))

    def apply(self, patch: bytes) -> None:
        self.do("restore the changes", "git apply --whitespace=nowarn", stdin=patch)


def path_text(path: bytes) -> str:
    """Decode a path so that it can be stored and posted, even if it is not UTF-8."""
    return path.decode(errors="backslashreplace")
