"""Each runner's report. The files are real output, without stack traces, for model-written tests."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from agents.code import runners
from agents.interfaces.repository import CommandResult
from agents.ship import totals
from tests.support.tools import need

SAMPLES = Path(__file__).with_name("runner_output")


def counts(report):
    return report.passed, report.failed, report.skipped, report.unloaded


@pytest.mark.parametrize(
    ("sample", "numbers", "failure"),
    [
        ("jest", (2, 1, 1, 1), "./a.test.js: cart › old"),
        ("vitest", (2, 1, 1, 1), "a.test.js > cart > old"),
        ("mocha", (2, 1, 1, 0), "cart old"),
        ("ava", (2, 2, 1, 1), "a › throws"),
        ("bun", (2, 1, 1, 1), "a.test.js: cart > old"),
        ("tap", (2, 1, 1, 1), "old: should be equal"),
        ("tape", (2, 1, 0, 0), "old: should be strictly equal"),
        ("node-spec", (2, 1, 1, 1), "old"),
        ("node-tap", (2, 1, 1, 1), "old"),
        ("cargo-no-fail-fast", (2, 2, 1, 0), "src/lib.rs - a"),
    ],
)
def test_a_runners_tests_are_counted_and_each_failure_is_named_once(sample, numbers, failure):
    report = runners.read((SAMPLES / f"{sample}.txt").read_text(), {})
    assert (counts(report), len(report.runners), report.unnamed, report.cut_short) == (
        numbers,
        1,
        False,
        False,
    )
    assert report.failures.count(failure) == 1


@pytest.mark.parametrize("sample", ["jest-bail", "bun-bail", "cargo"])
def test_a_runner_that_gave_up_is_known_to_have(sample):
    assert runners.read((SAMPLES / f"{sample}.txt").read_text(), {}).cut_short


def test_a_hook_of_mochas_that_fails_is_not_a_test():
    output = (
        '\n  1 passing (13ms)\n  1 pending\n  1 failing\n\n  1) cart\n       "before all" hook for "z":\n'
    )
    assert counts(runners.read(output, {})) == (1, 0, 1, 1)


def test_maven_and_gradle_are_read_from_their_files_or_else_their_output():
    """Model-written, in the documented forms."""
    maven = (
        "[ERROR] Tests run: 4, Failures: 1, Errors: 0, Skipped: 1, Time elapsed: 0.1 s <<< FAILURE!\n"
        "[ERROR] Cart.old -- Time elapsed: 0.01 s <<< FAILURE!\n"
        "[ERROR] Tests run: 4, Failures: 1, Errors: 0, Skipped: 1\n"
    )
    gradle = "> Task :test FAILED\n\nCart > old() FAILED\n\n4 tests completed, 1 failed, 1 skipped\n"
    case = '<testcase classname="Cart" name="{}">{}</testcase>'.format
    cases = case("adds", "") + case("sums", "") + case("old", "<failure/>") + case("off", "<skipped/>")
    files = {"build/test-results/test/TEST-Cart.xml": f"<testsuite>{cases}</testsuite>"}
    reports = [runners.read(maven, {}), runners.read(gradle, {}), runners.read(maven, files)]
    assert [counts(report) for report in reports] == [(2, 1, 1, 0)] * 3
    assert [report.failures for report in reports] == [("Cart.old",), ("Cart > old()",), ("Cart.old",)]


def run(folder, files, *command):
    for name, text in files.items():
        (folder / name).write_text(text)
    env = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": ""}
    done = subprocess.run(
        command, cwd=folder, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    return CommandResult(done.returncode, done.stdout)


CASES = """import unittest
class Cart(unittest.TestCase):
    def test_adds(self): pass
    def test_sums(self): pass
    def test_old(self): self.assertEqual(1, 2)
    @unittest.skip("")
    def test_off(self): pass
"""


@pytest.mark.parametrize(
    "options", ["pytest -qq", "pytest -q --color=yes", "pytest -v -p xdist -n1", "unittest", "unittest -v"]
)
def test_pythons_runners_are_counted_however_they_print(tmp_path, options):
    ran = run(tmp_path, {"test_a.py": CASES}, sys.executable, "-m", *options.split())
    (name,) = totals.failing_tests(ran)
    assert (totals.tests_run(ran), totals.tests_passed(ran), "test_old" in name) == (3, 2, True)


def test_unittest_counts_neither_subtests_nor_a_module_that_does_not_load(tmp_path):
    rows = (
        "    def test_rows(self):\n        for n in (1, 2):\n            with self.subTest(n): self.fail()\n"
    )
    ran = run(
        tmp_path, {"test_a.py": CASES + rows, "test_b.py": "import absent"}, sys.executable, "-m", "unittest"
    )
    assert counts(totals.report(ran)) == (2, 2, 1, 1)


def test_a_run_that_a_failing_test_made_is_not_counted(tmp_path):
    test = (
        "def test_a(pytester):\n    pytester.makepyfile('def test_x(): 1/0')\n"
        "    assert not pytester.runpytest().ret\n"
    )
    ran = run(tmp_path, {"test_a.py": test}, sys.executable, "-m", "pytest", "-p", "pytester")
    assert (totals.tests_run(ran), totals.failing_tests(ran)) == (1, ["test_a.py::test_a"])


@pytest.mark.parametrize(("option", "count"), [("-v", 2), ("-json", 2), ("-count=1", None)])
def test_go_is_counted_only_if_it_lists_its_tests(tmp_path, option, count):
    tests = "func TestAdds(t *testing.T) {}\nfunc TestOld(t *testing.T) { t.Fail() }\n"
    files = {"go.mod": "module cart\n", "a_test.go": f'package cart\nimport "testing"\n{tests}'}
    ran = run(tmp_path, files, need("go", "golang-go"), "test", option, "./...")
    assert (totals.tests_run(ran), totals.failing_tests(ran)) == (count, ["cart: TestOld"])


def test_an_unknown_runner_has_no_count():
    assert totals.tests_run(CommandResult(0, "All 12 checks are fine.\n")) is None


@pytest.mark.parametrize("prefix", ["packages/{} test: ", "@shop/{}:test: ", "[{}]: "])
def test_the_mingled_lines_of_a_workspaces_packages_are_read_apart(prefix):
    lines = (SAMPLES / "mocha.txt").read_text().splitlines()
    report = runners.read("\n".join(prefix.format(name) + line for line in lines for name in "ab"), {})
    assert (counts(report), len(set(report.failures))) == ((4, 2, 2, 0), 2)
