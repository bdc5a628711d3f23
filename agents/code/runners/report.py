"""What a test runner reports of one run, whichever runner it is."""

import re
from collections import Counter
from dataclasses import dataclass


@dataclass(frozen=True)
class Report:
    runners: frozenset[str] = frozenset()
    """Who reported. Empty if the output is no known runner's."""
    passed: int = 0
    failed: int = 0
    skipped: int = 0
    counted: bool = False
    """Whether the runner gave those numbers."""
    started: bool = False
    """Whether any test got as far as its own code."""
    failures: tuple[str, ...] = ()
    """The names of the failing tests, and of the files and classes that did not load."""
    unnamed: bool = False
    """Whether it has more failures than names for them."""
    unloaded: int = 0
    """How many files or classes did not load, so that their tests never ran."""
    cut_short: bool = False
    """Whether it says that it ended before every test had had its turn."""
    listed: tuple[str, ...] = ()
    """Each test's own name, without its file, class or parameters. Empty unless it lists them all."""

    def __add__(self, other: "Report") -> "Report":
        return Report(
            self.runners | other.runners,
            self.passed + other.passed,
            self.failed + other.failed,
            self.skipped + other.skipped,
            self.counted or other.counted,
            self.started or other.started,
            self.failures + other.failures,
            self.unnamed or other.unnamed,
            self.unloaded + other.unloaded,
            self.cut_short or other.cut_short,
            self.listed + other.listed,
        )

    @property
    def total(self) -> int:
        return self.passed + self.failed + self.skipped


def tally(
    runner: str,
    passed: int,
    failed: int,
    skipped: int,
    failures: list[str],
    *,
    unloaded: int = 0,
    cut_short: bool = False,
    listed: list[str] | None = None,
) -> Report:
    """Return the report of a runner that counts. `failed` leaves out what did not load."""
    return Report(
        frozenset({runner}),
        passed,
        failed,
        skipped,
        counted=True,
        started=passed + failed > 0,
        failures=tuple(failures),
        unnamed=len(failures) < failed + unloaded,
        unloaded=unloaded,
        cut_short=cut_short,
        listed=tuple(listed or ()),
    )


def numbers(text: str) -> Counter[str]:
    """Return the sum of the numbers that come before each word, as in "2 passed, 1 failed"."""
    found: Counter[str] = Counter()
    for number, word in re.findall(r"\b(\d{1,9}) ([a-z]+)", text):
        found[word] += int(number)
    return found


def count(pattern: str, text: str) -> int:
    return len(re.findall(pattern, text, re.M))
