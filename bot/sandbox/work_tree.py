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
# The arguments, for the repository and then each submodule: a folder, git's own, the objects and a commit.
_CHECK_OUT = """
while (($#)); do
    export GIT_WORK_TREE=$1 GIT_DIR=$2
    cd "$1"
    git init --quiet --template=
    echo "$3" >"$2/objects/info/alternates"
    git checkout --quiet --detach "$4"
    echo "gitdir: $2" >.git
    # Otherwise a build's own `git submodule update --init` would have to write to git's read-only folder.
    if (($# > 4)); then git submodule --quiet init || true; fi
    if test "$1" != /bench; then git config --unset core.worktree; fi
    shift 4
done
"""
_UNTRACKED = r"""
while (($#)); do
    GIT_WORK_TREE=/bench/$1 GIT_DIR=$2 git -C "/bench/$1" ls-files -z --others --directory >/tmp/names
    while IFS= read -rd '' name; do printf '%s\0' "${1:+$1/}$name"; done </tmp/names
    shift 2
done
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
    submodules: tuple["Submodule", ...] = ()
    """Those of every depth, each before the ones within it."""


@dataclass(frozen=True)
class Submodule:
    path: str
    """Its folder, from the outermost repository's root."""
    commit: str
    origin: Origin


@dataclass(frozen=True)
class WorkTree:
    sandbox: Sandbox
    """It has the files at /bench, and git's own folder, read-only, at /git."""
    submodules: tuple[str, ...] = ()
    """Their folders. No change within one is listed, or enters a patch."""

    @classmethod
    def of(
        cls, commit: str, origin: Origin, sandbox: Sandbox, folder: Path, ignored: Sequence[str] = ()
    ) -> Self:
        tree, git = folder / "tree", folder / "git"
        tree.mkdir()
        _prepare(git, origin, ignored)
        objects = {"/objects": origin.objects}
        arguments = ["/bench", "/git", "/objects", commit]
        for number, submodule in enumerate(origin.submodules):
            _prepare(git / f"modules/{number}", submodule.origin, ())
            objects[place := f"/submodules/{number}"] = submodule.origin.objects
            arguments += [f"/bench/{submodule.path}", _git_folder(number), place, submodule.commit]
        sandbox = replace(sandbox, readable={**sandbox.readable, **objects}, writable={"/bench": tree})
        cls(replace(sandbox, writable={**sandbox.writable, "/git": git})).do(
            "check out", _CHECK_OUT, *arguments
        )
        submodules = tuple(submodule.path for submodule in origin.submodules)
        return cls(replace(sandbox, readable={**sandbox.readable, "/git": git}), submodules)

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
        nested = (part for number, path in enumerate(self.submodules) for part in (path, _git_folder(number)))
        names = self.do("list the new files", _UNTRACKED, "", "/git", *nested).split(b"\0")[:-1]
        return [path_text(name).removesuffix("/") for name in names]

    def patch(self, paths: Sequence[bytes]) -> bytes:
        return self.do("collect the changes", _PATCH, stdin=b"".join(path + b"\0" for path in paths))

    def apply(self, patch: bytes) -> None:
        self.do("restore the changes", "git apply --whitespace=nowarn", stdin=patch)


def _git_folder(submodule: int) -> str:
    return f"/git/modules/{submodule}"


def _prepare(git: Path, origin: Origin, ignored: Sequence[str]) -> None:
    (git / "info").mkdir(parents=True)
    (git / "info/attributes").write_text(_ATTRIBUTES)
    (git / "info/exclude").write_text("\n".join([*JUNK, *ignored, ""]), "utf-8")
    (git / "packed-refs").write_bytes(origin.tags)
    if origin.shallow.exists():
        shutil.copy(origin.shallow, git)


def path_text(path: bytes) -> str:
    """Decode a path so that it can be stored and posted, even if it is not UTF-8."""
    return path.decode(errors="backslashreplace")
