"""Reads the report of `go test`, which counts its tests only with -v or -json."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from agents.code.runner_output import has_gap, normalised
from agents.code.runners.report import Report, count

_TEST = re.compile(r"^--- (PASS|FAIL|SKIP): (\S+)", re.M)


def go(text: str) -> Report | None:
    text = re.sub(r'(?m)^\{"(?:Time|Action|ImportPath)":.*\n?', _printed, text)
    if not count(r"^(?:ok +|FAIL|\? +)\t", text):
        return None
    tests = _TEST.findall(text) if count(r"^=== RUN ", text) and not has_gap(text) else []
    endings = Counter(ending for ending, _ in tests)
    ran = count(r"^ok +\t(?!.*\[no tests to run\])|^\s*--- FAIL: ", text)
    return Report(
        frozenset({"go"}),
        endings["PASS"],
        endings["FAIL"],
        endings["SKIP"],
        counted=bool(tests),
        started=bool(endings["PASS"] + endings["FAIL"] if tests else ran),
        failures=tuple(_failures(text)),
        unnamed=has_gap(text),
        unloaded=count(r"^FAIL\t\S+ \[(?:build|setup) failed\]", text),
        cut_short=bool(count(r"^(?:panic|fatal error): ", text)),
        listed=tuple(name for _, name in tests),
    )


def _printed(event: re.Match[str]) -> str:
    with suppress(ValueError):
        return str(json.loads(event[0]).get("Output", ""))
    return event[0]


def _failures(text: str) -> Iterator[str]:
    """Yield the failures. The output names a package only after that package's tests."""
    found: list[str] = []
    for line in text.splitlines():
        if test := re.match(r"\s*--- FAIL: (\S+)|(panic: .*|fatal error: .*)", line):
            found.append(test[1] or normalised(test[2]))
        elif package := re.match(r"FAIL\t(\S+)( \[.*\])?", line):
            yield from [f"{package[1]}: {name}" for name in found] or [f"{package[1]}{package[2] or ''}"]
            found = []
