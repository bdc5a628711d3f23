"""Words a merge's conflicts as blockers, and checks that they have been resolved."""

import re
from collections import Counter

from agents.code.diffs import Conflict
from agents.repositories.branch import Branch
from agents.text import clipped
from agents.tools import Misuse

_MARKER = re.compile(r"(?m)^(?:[<|>]{7,}(?: .*?)?|={7})(?=\r?$)")


def as_blockers(branch: Branch) -> list[str]:
    return [_in_words(conflict, branch.base.branch) for conflict in branch.conflicts]


def require_resolved(before: Branch, after: Branch) -> None:
    """Raise Misuse if a commit that resolves conflicts has a marker that neither side of the merge had."""
    if not before.conflicts:
        return
    repository = before.repository
    ours = repository.build(before.plan.base, before.changes[:-1])
    conflicting = {conflict.path for conflict in before.conflicts}
    marked = []
    for file in after.diff():
        sides = _markers(file.before) + _markers(repository.read(ours, file.path))
        new = _markers(file.after) - sides
        # Alone and elsewhere, a row of equals signs underlines a heading.
        if any(file.path in conflicting or not line.startswith("=") for line in new):
            marked.append(file.path)
    if marked:
        raise Misuse(
            f"These still have conflict markers, or are not among `files`: {clipped(', '.join(marked), 600)}."
        )


def lost_lock_changes(before: Branch, after: Branch) -> tuple[str, ...]:
    """Return a warning for each conflicting lock that nothing has regenerated."""
    changed = {file.path for file in after.diff()} if before.conflicts else set()
    return tuple(
        f"{conflict.path} conflicted, and is as it is on {after.base.branch}, without the branch's changes."
        for conflict in before.conflicts
        if conflict.lock and conflict.path not in changed
    )


def _markers(text: str | None) -> Counter[str]:
    return Counter(_MARKER.findall(text or ""))


def _in_words(conflict: Conflict, base: str) -> str:
    opening = f"Merging {base} into this branch left a conflict in {conflict.path}. {conflict.cause}"
    if conflict.lock:
        return f"{opening}\nIt is a lock file, so it is as {base} has it, for `finish` to regenerate."
    return f"{opening}\nBetween its markers, this branch's side is first and {base}'s is last."
