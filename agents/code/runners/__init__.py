"""Reads a test runner's own report: how many tests ran, which failed, and whether all had their turn."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from agents.code.runner_output import plain
from agents.code.runners import cargo, go, java, javascript, python, tap
from agents.code.runners.report import Report

REPORT_FILES = (*python.REPORT_FILES, *java.REPORT_FILES)
"""Patterns for the files that runners write unasked, and which say more than their output."""

# What pnpm, Bun, Turborepo and Yarn put before each line that one of a workspace's packages prints.
_PACKAGE = re.compile(r"(?:([\w@/.-]+)[ :]test(?:[:-][\w:-]+)?|\[([\w@/.-]+)\]):(?: |$)")


def read(output: str, files: Mapping[str, str]) -> Report:
    """Return the sum of the reports in a command's output, and in the `REPORT_FILES` that it left."""
    lines: defaultdict[str, list[str]] = defaultdict(list)
    for line in plain(output).split("\n"):
        prefix = _PACKAGE.match(line)
        lines[(prefix[1] or prefix[2]) if prefix else ""].append(line[prefix.end() if prefix else 0 :])
    total = _read("\n".join(lines.pop("", [])), files)
    for package, own in sorted(lines.items()):
        report = _read("\n".join([*own, ""]), {})
        total += replace(report, failures=tuple(f"{package}: {name}" for name in report.failures))
    return total


def _read(text: str, files: Mapping[str, str]) -> Report:
    reports = (
        python.pytest(text, files),
        python.unittest(text),
        javascript.jest(text),
        javascript.vitest(text),
        javascript.mocha(text),
        javascript.ava(text),
        javascript.bun(text),
        tap.node(text) or tap.tap(text),
        go.go(text),
        cargo.cargo(text),
        java.from_files(files) or java.maven(text) or java.gradle(text),
    )
    return sum(filter(None, reports), Report())
