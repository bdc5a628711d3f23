"""Reads the reports of Jest, Vitest, Mocha, AVA and Bun."""

import re
from collections.abc import Iterator

from agents.code.runners.report import Report, count, numbers, tally

_JEST_TOTALS = re.compile(r"^ *Tests: +(.*\d+ total)$", re.M)
_JEST_RECAP = re.compile(r"^Summary of all failing tests$.*?^(?=Test Suites:)", re.M | re.S)
_JEST_UNLOADED = "Test suite failed to run"

_VITEST_TOTALS = re.compile(r"^ +Tests +(no tests|\d+ [a-z].*\(\d+\))$", re.M)
_VITEST_COUNTS = re.compile(r"^ +(?:Tests|Test Files) +(\d+ [a-z].*) \((\d+)\)$", re.M)
_VITEST_FAILURE = re.compile(r"^ FAIL +(\S.*? [>\[] .+)$", re.M)

_MOCHA_TOTALS = re.compile(r"^ +\d+ (?:passing \(.*\)|failing|pending)$", re.M)
# Each suite has a line, further indented than the last, and the test's own ends in a colon.
_MOCHA_FAILURE = re.compile(r"^  \d+\) ((?:.+\n {5,}(?=\S))*?.+):$", re.M)

_AVA_TOTALS = re.compile(
    r"^  (\d+) (?:tests? (passed|failed|skipped|todo)"
    r"|(known failure|uncaught exception|hook))s?(?: failed)?$",
    re.M,
)
_AVA_FAILURE = re.compile(
    r"^  [✘✖] (?:\[fail\]: )?(.+?)(?: Error thrown in test| Rejected promise returned by test)?$", re.M
)

_BUN_TOTALS = re.compile(r"^ +\d+ (?:pass|fail|skip|todo|errors?)$", re.M)


def jest(text: str) -> Report | None:
    if not (totals := _JEST_TOTALS.findall(text)):
        return None
    told, names = numbers(" ".join(totals)), list(_jest_failures(_JEST_RECAP.sub("", text)))
    return tally(
        "jest",
        told["passed"],
        told["failed"],
        told["skipped"] + told["todo"],
        names,
        unloaded=sum(name.endswith(_JEST_UNLOADED) for name in names),
        cut_short=any(
            int(reached) + numbers(before)["skipped"] < int(files)
            for before, reached, files in re.findall(r"^Test Suites: (.*?)(\d+) of (\d+) total$", text, re.M)
        ),
    )


def _jest_failures(text: str) -> Iterator[str]:
    path = None
    for line in text.splitlines():
        if suite := re.match(r" ?(?:FAIL|PASS) +(.+?)(?: \([\d.]+ ?m?s.*\))?$", line):
            path = suite[1]
        elif path and (test := re.match(r"  ● (?!Console$)(.+)", line)):
            yield f"{path}: {test[1]}"


def vitest(text: str) -> Report | None:
    if not (totals := _VITEST_TOTALS.findall(text)):
        return None
    told, names = numbers(" ".join(totals)), _VITEST_FAILURE.findall(text)
    names += ["an unhandled error"] * numbers(" ".join(re.findall(r"^ +Errors +(\d+ error)", text, re.M)))[
        "error"
    ]
    return tally(
        "vitest",
        told["passed"],
        told["failed"],
        told["skipped"] + told["todo"] + told["expected"],
        names,
        unloaded=sum(map(int, re.findall(r"⎯ Failed Suites (\d+) ⎯", text))),
        cut_short=any(numbers(done).total() < int(total) for done, total in _VITEST_COUNTS.findall(text)),
    )


def mocha(text: str) -> Report | None:
    told = numbers(" ".join(_MOCHA_TOTALS.findall(text)))
    if "passing" not in told:
        return None
    details = re.split(r"(?m)^ +\d+ failing$", text, maxsplit=1)[1:]
    names = [" ".join(name.split()) for name in _MOCHA_FAILURE.findall("".join(details))]
    hooks = sum(bool(re.search(r'"before (?:all|each)" hook', name)) for name in names)
    return tally(
        "mocha", told["passing"], max(told["failing"] - hooks, 0), told["pending"], names, unloaded=hooks
    )


def ava(text: str) -> Report | None:
    if not (totals := _AVA_TOTALS.findall(text)):
        return None
    told = numbers(" ".join(f"{number} {word or other}" for number, word, other in totals))
    return tally(
        "ava",
        told["passed"] or count(r"^  ✔ ", text),  # Once a test has failed, its totals leave these out.
        told["failed"],
        told["skipped"] + told["todo"] + told["known"],
        _AVA_FAILURE.findall(text),
        unloaded=told["uncaught"] + told["hook"],
        cut_short="`--fail-fast` is on" in text,
    )


def bun(text: str) -> Report | None:
    if not count(r"^Ran \d+ tests? across \d+ files?\.", text):
        return None
    names = list(_bun_failures(text))
    if count(r"^Bailed out after ", text):
        return tally("bun", count(r"^\(pass\) ", text), len(names), 0, names, cut_short=True)
    told = numbers(" ".join(_BUN_TOTALS.findall(text)))
    errors = told["error"] + told["errors"]
    failed = max(told["fail"] - errors, 0)
    return tally("bun", told["pass"], failed, told["skip"] + told["todo"], names, unloaded=errors)


def _bun_failures(text: str) -> Iterator[str]:
    path = None
    for line in text.splitlines():
        if file := re.match(r"(?:::group::)?(\S+\.[cm]?[jt]sx?):$", line):
            path = file[1]
        elif re.match(r"\d+ tests? (?:failed|skipped|todo):$", line):
            path = None  # What follows repeats what came before.
        elif path and (
            test := re.match(r"(?:\(fail\)|✗) (.+?)(?: \[[\d.]+m?s\])?$|# (Unhandled error)", line)
        ):
            yield f"{path}: {test[1] or test[2]}"
