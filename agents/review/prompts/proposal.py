"""Builds the card for a change to prompts from their old and new texts."""

from collections.abc import Iterator, Sequence
from difflib import unified_diff

from agents.interfaces.prompt_versions import VersionPair
from agents.records import short_hash
from agents.records.prompt_change import PromptChange, version_of


def change_card(pairs: Sequence[VersionPair], cause: str) -> PromptChange:
    changes = tuple(pair.change for pair in pairs)
    # Prompts that include the same file have the same diff of it.
    diff = "\n".join(dict.fromkeys(piece for pair in pairs for piece in diffs(pair)))
    return PromptChange(key=short_hash(version_of(changes)), changes=changes, cause=cause, diff=diff)


def changed_files(pair: VersionPair) -> list[str]:
    old, new = pair.old.files, pair.new.files
    return [path for path in {**new, **old} if old.get(path) != new.get(path)]


def diffs(pair: VersionPair) -> Iterator[str]:
    for path in changed_files(pair):
        old, new = (
            side.files[path].split("\n") if path in side.files else [] for side in (pair.old, pair.new)
        )
        yield "\n".join(unified_diff(old, new, f"old/{path}", f"new/{path}", n=1, lineterm=""))
