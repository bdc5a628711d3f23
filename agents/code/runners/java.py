"""Reads the reports of Maven and Gradle. Their files come first, as Gradle prints no count of a good run."""

import re
from collections import Counter
from collections.abc import Mapping
from xml.etree import ElementTree

from agents.code.runners.report import Report, numbers, tally

REPORT_FILES = ("surefire-reports/TEST-*.xml", "failsafe-reports/TEST-*.xml", "test-results/*/TEST-*.xml")

# A class's line goes on with its time, so this is a module's.
_MAVEN_TOTALS = re.compile(
    r"^(?:\[\w+\] )?Tests run: (\d+), Failures: (\d+), Errors: (\d+), Skipped: (\d+)(?:, Flakes: \d+)?$", re.M
)
_MAVEN_FAILURE = re.compile(r"^(?:\[ERROR\] )?(?!Tests run|\[)(\S.*?) +(?:-- )?Time elapsed: .*<<< ", re.M)
_GRADLE_TOTALS = re.compile(r"^(\d+) tests? completed(.*)", re.M)
_GRADLE_FAILURE = re.compile(r"^(\w.* > .+) FAILED$", re.M)


def from_files(files: Mapping[str, str]) -> Report | None:
    try:
        suites = [ElementTree.fromstring(text) for path, text in files.items() if path.endswith(".xml")]
    except ElementTree.ParseError:
        return None
    if not (cases := [case for suite in suites for case in suite.iter("testcase")]):
        return None
    failing = [case for case in cases if {"failure", "error"} & {child.tag for child in case}]
    names = [f"{case.get('classname')}.{case.get('name')}" for case in failing]
    # What fails before a class's first test has no test's name.
    unloaded = sum(case.get("name") in ("", "initializationError", case.get("classname")) for case in failing)
    skipped = sum(case.find("skipped") is not None for case in cases)
    return tally(
        "java",
        len(cases) - len(failing) - skipped,
        len(failing) - unloaded,
        skipped,
        names,
        unloaded=unloaded,
    )


def maven(text: str) -> Report | None:
    if not (totals := _MAVEN_TOTALS.findall(text)):
        return None
    ran, failures, errors, skipped = (sum(map(int, column)) for column in zip(*totals, strict=True))
    return tally(
        "java", ran - failures - errors - skipped, failures + errors, skipped, _MAVEN_FAILURE.findall(text)
    )


def gradle(text: str) -> Report | None:
    if not (totals := _GRADLE_TOTALS.findall(text)):
        return None
    told = sum((numbers(f"{ran} all {others}") for ran, others in totals), Counter[str]())
    passed = told["all"] - told["failed"] - told["skipped"]
    return tally("java", passed, told["failed"], told["skipped"], _GRADLE_FAILURE.findall(text))
