"""Follows each test through a change: where it is afterwards, and whether it checks less than it did."""

import keyword
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from posixpath import basename
from typing import NamedTuple

from agents.code.diffs import FileDiff
from agents.code.test_parsing import Case, is_test_file, keeps_tests_inline
from agents.code.weakening import ParsedTests, added_tests, take_successor, weakened

FEWER = "fewer checks"
ALTERED, REWRITTEN, EDITED = DOUBTFUL = "assertions changed", "renamed and rewritten", "lines changed"
"""The harms of which code can't tell whether they leave a test weaker."""

_TOKEN = re.compile(r"""(["'`])((?:\\.|(?!\1).)*)\1|\.?\w+!?(?!=)|[^\s,;]""")
_SKIP = re.compile("skip|disabled|ignore", re.IGNORECASE)
_KEYWORDS = {*keyword.kwlist, "true", "false", "nil", "null", "undefined"}


class NamedTest(NamedTuple):
    path: str
    name: str
    """Empty for a whole file, in a language whose tests can't be told apart."""

    def __str__(self) -> str:
        return f"{self.path}::{self.name}" if self.name else self.path


@dataclass(frozen=True)
class Fate:
    now: NamedTest | None
    """None if it is gone."""
    harm: str | None = None
    """How it checks less, or may."""
    line: int = 1
    """Where it is now, or else where it was."""


@dataclass(frozen=True)
class FollowedTests:
    fates: dict[NamedTest, Fate]
    """Of every test that the changed files had."""
    written: list[NamedTest]
    """The tests that the change adds or edits. One that it only moves or renames is not among them."""


def follow_tests(files: Sequence[ParsedTests]) -> FollowedTests:
    added, fates, edited = added_tests(files), {}, []
    pairs = [
        (old, after.get(old.name) or take_successor(old, added))
        for _, before, after in files
        if after is not None
        for old in (before or {}).values()
    ]
    for old, same in pairs:
        new = same or _take_lookalike(old, added)
        harm = _harm(old, new) or (REWRITTEN if new and not (same or _is_kept(old, new)) else None)
        fates[_name(old)] = Fate(_name(new) if new else None, harm, (new or old).line)
        edited += [new] if new and new.body != old.body else []
    written = [_name(case) for case in (*edited, *added) if _is_run(case.path)]
    unparsed = [one for one in files if one.after is None and is_test_file(one.file.path)]
    for _, before, _ in unparsed:
        fates |= {_name(old): Fate(_name(old), "can't be parsed") for old in (before or {}).values()}
    whole = _follow_files([one.file for one in unparsed if one.before is None])
    return FollowedTests(fates | whole.fates, [*written, *whole.written])


def _follow_files(files: Sequence[FileDiff]) -> FollowedTests:
    """Follow the files whose tests can't be told apart."""
    fates, old_texts = {}, {file.before for file in files}
    added = [file for file in files if file.before is None]
    for old in (file for file in files if file.before):
        moved = (new for new in added if new.after == old.before or basename(new.path) == basename(old.path))
        new = old if old.after is not None else next(moved, None)
        harm = _harm_to_file(old.before or "", new.after or "") if new else "deleted"
        fates[NamedTest(old.path, "")] = Fate(NamedTest(new.path, "") if new else None, harm)
    written = [NamedTest(file.path, "") for file in files if file.after and file.after not in old_texts]
    return FollowedTests(fates, written)


def _harm_to_file(before: str, after: str) -> str | None:
    if not after.strip():
        return "emptied"
    old, new = (Counter(filter(None, map(str.strip, text.splitlines()))) for text in (before, after))
    return EDITED if old - new or any(map(_SKIP.search, new - old)) else None


def _is_kept(old: Case, new: Case) -> bool:
    """Return whether a lookalike is surely the old test: it has all its shape, and most of its names."""
    before, after = (set(re.findall(r"\b[^\W\d]\w*", case.body)) - _KEYWORDS for case in (old, new))
    return Counter(_shape(old.body)) <= Counter(_shape(new.body)) and 2 * len(before & after) > len(before)


def _take_lookalike(old: Case, added: list[Case]) -> Case | None:
    """Remove from `added` the test that the old one may have become by being both renamed and edited."""
    shape = _shape(old.body)
    for case in added:
        if _shape(case.body) == shape or (old.checks and {*old.checks} <= {*case.checks}):
            added.remove(case)
            return case
    return None


def _harm(old: Case, new: Case | None) -> str | None:
    if (how := weakened(old, new)) or not new or new.body == old.body:
        return how
    before, after = (Counter(map(_shape, case.checks)) for case in (old, new))
    if not before - after:
        return None
    return ALTERED if after - before else FEWER


def _shape(code: str) -> tuple[str, ...]:
    """Return the code without its layout, its style of quotes, and the names of variables and functions."""
    return tuple(
        f"'{token[2]}"
        if token[1]
        else "_"
        if token[0].isidentifier() and token[0] not in _KEYWORDS
        else token[0]
        for token in _TOKEN.finditer(code)
    )


def _is_run(path: str) -> bool:
    return is_test_file(path) or keeps_tests_inline(path)


def _name(case: Case) -> NamedTest:
    return NamedTest(case.path, case.name)
