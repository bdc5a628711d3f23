"""Removes from a mirror the commits that the bot built there, and its copies of the bot's branches.

Whatever is still needed is built or fetched again.
"""

from collections.abc import Collection
from pathlib import Path

from bot.integrations.forge import OUR_BRANCHES
from bot.integrations.git.process import GitProcess
from bot.sandbox.folders import locked, remove

_OURS = "refs/fetched/" + f"refs/heads/{OUR_BRANCHES}".replace("/", "%") + "*"
_KEPT = "refs/kept/"
UNFINISHED_OBJECTS = ("objects/pack/tmp_*", "objects/pack/.tmp-*", "objects/pack/*.keep")
"""What a killed git leaves behind, and neither packing nor pruning removes."""


def prune(mirror: Path, keep: Collection[str], before: int) -> None:
    """Prune a mirror, except for the commits in `keep` and whatever was built since the time `before`."""
    git = GitProcess(mirror, lambda: True, None)
    with locked(mirror, lambda: True):
        if not (mirror / "ready").exists():
            return
        patterns = ("*.lock", "refs/**/*.lock", *UNFINISHED_OBJECTS)
        for stale in [path for pattern in patterns for path in mirror.glob(pattern)]:
            remove(stale)
        refs = git.text("for-each-ref", "--format=%(refname)", _OURS, _KEPT).split()
        unfinished = mirror / "pruning"
        # Only what is built here is loose, so another repository's mirror is not packed again for nothing.
        if not (refs or any(mirror.glob("objects/??/*")) or unfinished.exists()):
            return
        unfinished.touch()
        asked = "".join(f"{commit}\n" for commit in keep).encode()
        present = set(keep) & set(
            git.text("cat-file", "--batch-check=%(objectname)", stdin=asked).split("\n")
        )
        changes = dict.fromkeys(refs, "0" * 40) | {f"{_KEPT}{commit}": commit for commit in present}
        updates = "".join(f"update {ref} {commit}\n" for ref, commit in changes.items())
        git.output("update-ref", "--stdin", stdin=updates.encode())
        (mirror / "FETCH_HEAD").unlink(missing_ok=True)
        git.output("repack", "-a", "-d", "-q")
        git.output("prune", f"--expire=@{before} +0000")
        unfinished.unlink()
