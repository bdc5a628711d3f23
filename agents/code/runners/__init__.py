"""Reads a test runner's own report: how many tests ran, which failed, and whether all had their turn."""

from collections.abc import Mapping

from agents.code.runner_output import plain
from agents.code.runners import cargo, go, java, javascript, python, tap
from agents.code.runners.report import Report

REPORT_FILES = (*python.REPORT_FILES, *java.REPORT_FILES)
"""Patterns for the files that runners write unasked, and which say more than their output."""


def read(output: str, files: Mapping[str, str]) -> Report:
    """Return the sum of the reports in a command's output, and in the `REPORT_FILES` that it left."""
    text = plain(output)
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
