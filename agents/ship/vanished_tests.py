"""Finds the tests that run on the base commit and not on a branch, though its diff does not remove them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from agents.code.diffs import FileDiff
from agents.code.runners.report import Report
from agents.ship.comparison import listed
from agents.ship.new_tests import added_and_dropped
from agents.text import counted


def lost(now: Report, before: Report, diff: Sequence[FileDiff], planned: bool) -> Iterator[str]:
    """Yield a clause for the tests that have vanished, and one for those that are newly skipped.

    A change can do either from afar, as by breaking an import that they guard. If the plan drops some tests,
    the totals can't tell those from others.
    """
    if now.listed and before.listed:
        gone = Counter(before.listed) - Counter(now.listed)
        if names := sorted(name for name in gone if not _removed(name, diff)):
            yield f"no longer finds {listed(names, 3)}, as it does on the base commit"
    elif now.counted and not planned and (fewer := before.total - now.total - added_and_dropped(diff)[1]) > 0:
        yield f"finds {counted(fewer, 'test')} fewer than on the base commit"
    if now.counted and before.counted and not planned and (more := now.skipped - before.skipped) > 0:
        yield f"skips {counted(more, 'test')} more than on the base commit"


def _removed(name: str, diff: Sequence[FileDiff]) -> bool:
    """Return whether the diff itself shows that a test has gone."""
    word = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
    return any(len(word.findall(file.before or "")) > len(word.findall(file.after or "")) for file in diff)
