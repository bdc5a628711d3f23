"""Takes unwanted words out of every commit of a folder of records, and then off the disk.

Every commit stays, with its date and its other files. Each part can be repeated, and the note of success is
written last, so the next attempt finishes one that was killed.
"""

import io
from collections.abc import Iterator

from bot.features.publishing.unwanted_words import UnwantedWords
from bot.features.publishing.work_tree import Manifest, WorkTree
from bot.integrations.git.pruning import UNFINISHED_OBJECTS
from bot.sandbox.folders import remove

BATCH = 2000
"""The number of files that one git process prints."""
_EXPORT = ("fast-export", "--all", "--no-data", "--signed-tags=strip", "--reencode=yes")
_LEFTOVERS = ("logs", "ORIG_HEAD", "COMMIT_EDITMSG", "fast_import_crash_*", "objects/info/commit-graph*")


def erase(tree: WorkTree, unwanted: UnwantedWords) -> None:
    """Rewrite the history if it holds unwanted words. The tree must be locked."""
    if not (unwanted.records or unwanted.quotes) or not (tree.path / ".git" / "HEAD").exists():
        return
    note = tree.path / ".git" / "countersign-erased"
    against, *examined = note.read_text().split() if note.exists() else [""]
    if (against, examined) == (unwanted.hash, _tips(tree)):
        return
    if against != unwanted.hash or not _is_clean_since(tree, examined, unwanted):
        note.unlink(missing_ok=True)
        _rewrite(tree, unwanted)
    tree.save(note, " ".join((unwanted.hash, *_tips(tree))))


def _is_clean_since(tree: WorkTree, commits: list[str], unwanted: UnwantedWords) -> bool:
    newer = tree.git(*_EXPORT, "--reference-excluded-parents", "--ignore-missing", "--not", *commits)
    return _filtered(tree, newer, unwanted) == newer


def _tips(tree: WorkTree) -> list[str]:
    return tree.git("rev-parse", "--all").decode().split()


def _rewrite(tree: WorkTree, unwanted: UnwantedWords) -> None:
    history, git = tree.git(*_EXPORT), tree.path / ".git"
    if (filtered := _filtered(tree, history, unwanted)) != history:
        # Without its last line, a stream that was cut short is refused.
        tree.git("fast-import", "--quiet", "--force", "--done", stdin=filtered + b"done\n")
    if history:
        tree.git("reset", "--quiet", "--hard")
    _drop_erased_paths(tree)
    for leftover in [path for pattern in (*_LEFTOVERS, *UNFINISHED_OBJECTS) for path in git.glob(pattern)]:
        remove(leftover)
    tree.git("repack", "-a", "-d", "-q")
    tree.git("prune", "--expire=now")


def _drop_erased_paths(tree: WorkTree) -> None:
    """Take erased files out of the manifests, as an ADR's path is made of its title."""
    for run, manifest in tree.manifests().items():
        ids = {path: name for path, name in manifest.ids.items() if (tree.path / path).exists()}
        if ids != manifest.ids:
            tree.save_manifest(run, Manifest("", ids))  # With no hash, the meeting is written again.


def _filtered(tree: WorkTree, history: bytes, unwanted: UnwantedWords) -> bytes:
    """Filter the output of fast-export, in which a version of a file is `M mode blob path`."""
    commands = list(_commands(history))
    files = (line.split(b" ", 3) for line, _ in commands if line.startswith(b"M 100"))
    blobs = _replacements(tree, list({blob: None for _, _, blob, _ in files}), unwanted)
    kept = []
    for line, data in commands:
        if data is not None:
            message = unwanted.filter_message(_text(data)).encode(errors="surrogateescape")
            kept.append(b"data %d\n%s" % (len(message), message))
        elif not line.startswith(b"M 100"):
            kept.append(line)
        elif blob := blobs[(was := line.split(b" ", 3)[2])]:
            kept.append(line.replace(was, blob, 1))
    return b"".join(kept)


def _commands(history: bytes) -> Iterator[tuple[bytes, bytes | None]]:
    stream = io.BytesIO(history)
    while line := stream.readline():
        yield line, stream.read(int(line[5:])) if line.startswith(b"data ") else None


def _replacements(tree: WorkTree, blobs: list[bytes], unwanted: UnwantedWords) -> dict[bytes, bytes | None]:
    """Return the blob that takes each one's place: mostly itself, and None if its file goes."""
    found: dict[bytes, bytes | None] = {}
    for start in range(0, len(blobs), BATCH):
        batch = blobs[start : start + BATCH]
        stream = io.BytesIO(tree.git("cat-file", "--batch=%(objectsize)", stdin=b"\n".join(batch) + b"\n"))
        for blob in batch:
            text = _text(stream.read(int(stream.readline()) + 1)[:-1])
            if (kept := unwanted.filter_file(text)) is None or kept == text:
                found[blob] = None if kept is None else blob
            else:
                data = kept.encode(errors="surrogateescape")
                found[blob] = tree.git("hash-object", "-w", "--stdin", stdin=data).strip()
    return found


def _text(data: bytes) -> str:
    return data.decode(errors="surrogateescape")
