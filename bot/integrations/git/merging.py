"""Merges a base into a branch, leaving each conflict in a form that can be resolved by editing files."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from agents.base import Failure
from agents.code.diffs import Base, Conflict
from agents.interfaces.repository import MergeResult
from agents.records.merge import BaseMoved
from bot.integrations.git.mirror import Entry, Mirror
from bot.sandbox.work_tree import path_text

_LOCK = re.compile(
    r"(.*/)?([^/]+\.lockb?|[^/]+-lock\.(json|yaml)|npm-shrinkwrap\.json|pylock\.toml|go\.(work\.)?sum)"
)
_OURS, _THEIRS = "2", "3"


@dataclass(frozen=True)
class _Unmerged:
    """What git says of a path that it could not merge."""

    blobs: Mapping[str, str]
    """By git's stage. A side that has no such file is missing."""
    messages: str


def merge_latest(mirror: Mirror, base: Base, head: str, pushed_to: str) -> MergeResult:
    """Implements `Repository.merge`."""
    latest = mirror.latest(base.branch)
    if not (pushed := mirror.remote_head(pushed_to)):
        raise Failure(f"{pushed_to} has been deleted, so there is nothing to bring up to date.")
    if why := _obstacle(mirror, base, latest, mirror.tip(pushed_to, pushed)):
        raise Failure(why)
    if latest == base:
        raise Failure(f"The branch already has all of {base.branch}.")
    commit, unmerged = _merged(mirror, head, latest.commit)
    entries, locks = mirror.entries_at(commit, unmerged), set(filter(_LOCK.fullmatch, unmerged))
    texts, theirs = mirror.texts(entries.values()), mirror.entries_at(latest.commit, locks)
    rewritten: dict[str, str | Entry | None] = {}
    conflicts = []
    for path, about in unmerged.items():
        cause = about.messages.replace(f" {head}", " this branch").replace(
            f" {latest.commit}", f" {base.branch}"
        )
        conflicts.append(Conflict(path=path, cause=cause, lock=path in locks))
        if path in locks:
            rewritten[path] = theirs.get(path)
        elif f"<<< {head}" not in texts.get(entries[path], ""):
            rewritten[path] = _placeholder(about.blobs, head, latest.commit)
    marked = mirror.commit_files(commit, rewritten, "Mark the conflicts") if rewritten else commit
    return MergeResult(latest, mirror.patch(latest.commit, marked), tuple(conflicts))


def behind(mirror: Mirror, base: Base, latest: Base, branch: str, head: str) -> BaseMoved | None:
    """Try merging `latest` into a branch that was seen at `head`. None if either has all of the other."""
    head = mirror.tip(branch, head)
    if mirror.contains(head, latest.commit) or mirror.contains(latest.commit, head):
        return None
    conflicts = tuple(_merged(mirror, head, latest.commit)[1])
    return BaseMoved(base=latest.branch, conflicts=conflicts, obstacle=_obstacle(mirror, base, latest, head))


def _obstacle(mirror: Mirror, base: Base, latest: Base, pushed: str) -> str:
    """Return why the bot must not bring a pushed branch from `base` up to `latest`, if it must not."""
    if not mirror.contains(latest.commit, base.commit):
        return (
            f"The history of {base.branch} has been rewritten, and a merge would bring back what was taken "
            "out of it. Rebase the branch yourself."
        )
    if not mirror.is_all_ours(pushed, latest):
        return (
            "Someone else has pushed to the branch, and their work is never overwritten. "
            f"Merge {base.branch} into it yourself."
        )
    return ""


def _merged(mirror: Mirror, ours: str, theirs: str) -> tuple[str, dict[str, _Unmerged]]:
    """Return a commit of git's own result, and those of its files that are in conflict."""
    commit, report = mirror.merge(ours, theirs)
    stages, _, notes = report.partition(b"\0\0")
    blobs: dict[str, dict[str, str]] = defaultdict(dict)
    for row in filter(None, stages.split(b"\0")):
        about, path = row.split(b"\t", 1)
        _, blob, stage = about.decode().split()
        blobs[path_text(path)][stage] = blob
    messages = _conflict_messages(notes)
    # The old name of a file that both sides renamed is listed too, though it is gone.
    present = mirror.entries_at(commit, blobs)
    return commit, {path: _Unmerged(blobs[path], " ".join(messages[path])) for path in present}


def _conflict_messages(notes: bytes) -> dict[str, list[str]]:
    """Return git's messages by path. Each note is a count, that many paths, a type and a message."""
    found, fields = defaultdict(list), iter(notes.split(b"\0")[:-1])
    for count in fields:
        *paths, kind, message = [path_text(next(fields)) for _ in range(int(count) + 2)]
        for path in paths if kind.startswith("CONFLICT") else ():
            found[path].append(message.strip())
    return found


def _placeholder(blobs: Mapping[str, str], ours: str, theirs: str) -> str:
    """Return markers for a conflict that is not between lines, so that it can't be kept by doing nothing."""

    def side(stage: str) -> str:
        blob = blobs.get(stage)
        return (
            f"This side's file is printed by: git cat-file blob {blob}"
            if blob
            else "This side has no such file."
        )

    return f"{'<' * 7} {ours}\n{side(_OURS)}\n{'=' * 7}\n{side(_THEIRS)}\n{'>' * 7} {theirs}\n"
