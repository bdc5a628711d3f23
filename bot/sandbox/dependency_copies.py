"""Lends each checkout a copy of the installed dependencies, which its commands may write to.

A large copy takes many seconds to make. So a used one is restored, which costs only a look at each file, and
kept as a spare for the next checkout. Unlike an overlay, this works with every backend and file system.
"""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from agents.base import Failure
from bot.sandbox.base import Sandbox

# These scripts run in a checkout's own folder, beside `tree` and `tmp`. Their arguments are paths from there.
_STORE = """
for path; do
    test -e "$path" || test -L "$path" || continue
    mkdir -p "entry/files/${path%/*}"
    mv -T "$path" "entry/files/$path"
done
"""
# No program can set a file's ctime, so a file that is listed as before is as it was.
_COPYING = r"""
set -o pipefail
export LC_ALL=C
list() { find copy/files \( -type d -printf '%m %p\0' -o -printf '%i:%C@ %p\0' \) | sort -z; }
fill() { cp -auT /deps copy/files; list >copy/listing; }
"""
_LAY_OUT = f"""{_COPYING}
test -d copy || {{ mkdir copy; fill; }}
for path; do
    test -e "$path" || test -L "$path" && continue
    [[ $path == tmp/* ]] && mkdir -p "${{path%/*}}"
    # A branch may have removed the folder, or made it a link.
    test -d "${{path%/*}}" && test "$(realpath "${{path%/*}}")" = "$PWD/${{path%/*}}" || continue
    mv -T "copy/files/$path" "$path"
done
"""
_RESTORE = f"""{_COPYING}
for path; do test -e "copy/files/$path" || mv -T "$path" "copy/files/$path" || true; done
list >found
comm -z -13 copy/listing found | cut -z -d' ' -f2- | xargs -0r rm -rf --
if (($(comm -z -23 copy/listing found | wc -c))); then fill; fi
"""


def store(paths: Sequence[str], sandbox: Sandbox, folder: Path) -> None:
    """Move those of the paths that set-up made, within its folder, to `entry/files`."""
    _run("keep what the set-up made", _STORE, paths, replace(sandbox, readable={}), folder)


@contextmanager
def lent_copy(entry: Path, paths: Sequence[str], sandbox: Sandbox, folder: Path) -> Iterator[Path]:
    """Put a copy of each stored path in a checkout's folder, and provide the copy of /deps."""
    copy, spares = folder / "copy", entry / "spares"
    sandbox = replace(sandbox, readable={"/deps": entry / "files"})
    for spare in spares.glob("*"):
        # Another checkout may take it first.
        with suppress(FileNotFoundError):
            spare.rename(copy)
            break
    _run("copy the dependencies", _LAY_OUT, paths, sandbox, folder)
    try:
        yield copy / "files/deps"
    finally:
        # A copy that can't be restored is removed with the checkout.
        with suppress(Failure, OSError):
            _run("restore the dependencies", _RESTORE, paths, sandbox, folder)
            spares.mkdir(exist_ok=True)
            copy.rename(spares / uuid.uuid4().hex)


def _run(what: str, script: str, paths: Sequence[str], sandbox: Sandbox, folder: Path) -> None:
    """Run a script with the whole folder as one mount, since a move between two mounts is a copy."""
    result = replace(sandbox, writable={"/bench": folder}, environment={}).run(f"set -e\n{script}", *paths)
    if result.code:
        raise Failure(f"The sandbox could not {what}: {result.cause}")
