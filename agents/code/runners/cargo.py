"""Reads the report of `cargo test`."""

import re

from agents.code.runners.report import Report, count, numbers, tally

_TOTALS = re.compile(r"^test result: \w+\. (.*)", re.M)
_FAILURES = re.compile(r"^failures:\n((?:    \S.*\n)+)\ntest result: ", re.M)
_TEST = re.compile(r"^test (?:\S+::)?(\w+)(?: - should panic)? \.\.\. ", re.M)


def cargo(text: str) -> Report | None:
    if not (totals := _TOTALS.findall(text)):
        return None
    told = numbers(" ".join(totals))
    # A test in a comment is named by its line, which any edit above it moves.
    names = re.sub(r" \(line \d+\)", "", "".join(_FAILURES.findall(text))).splitlines()
    crashed = count(r"^running \d+ tests?$", text) > len(totals)
    gave_up = count(r"^error: (?:doc)?test failed", text) and not count(r"^error: \d+ targets? failed", text)
    return tally(
        "cargo",
        told["passed"],
        told["failed"],
        told["ignored"],
        [name.strip() for name in names],
        unloaded=count(r"^error: could not compile ", text),
        cut_short=crashed or bool(gave_up),
        listed=_TEST.findall(text),
    )
