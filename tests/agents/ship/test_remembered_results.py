"""How often the checks run, in the real sandbox."""

import logging
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from agents.base import Stopped
from agents.ship.base_report import check_base
from agents.ship.tester import tester
from bot.features.publishing.erasing import Eraser
from bot.integrations.git.repository import drop_unused
from bot.settings import Limits
from tests.support import repos
from tests.support.ship.model import scripted_ship
from tests.support.ship.partial_run import partial_run
from tests.support.ship.plans import FILES, TOTAL, UNITTEST

SOUND = {"invoice.py": FILES["invoice.py"] + TOTAL}
NEEDS_A_BUILD = f"test -e built && {UNITTEST}"


@pytest.fixture
def suite_runs(caplog):
    """A function that says where the whole suite has run since it was last asked."""
    caplog.set_level(logging.INFO, "agents.ship.check_runner")

    def since():
        lines = [line for line in caplog.messages if line.startswith("Running the whole suite")]
        caplog.clear()
        return ["branch" if "branch" in line else "base" for line in lines]

    return since


@pytest.fixture
def check(tmp_path):
    """A function that checks the base commit as a worker that has just started would."""
    app = repos.make_repo(tmp_path / "app", FILES)

    def run(afresh=False, checks=(UNITTEST,), **how):
        repository = repos.repository(app, tmp_path / "home", checks=checks, **how)
        return check_base(repository, repository.latest(), afresh=afresh)

    return run


@pytest.mark.parametrize(
    ("extra", "line", "on_base"),
    [
        ({}, UNITTEST, 1),
        pytest.param(
            {"test_a.py": FILES["test_count.py"].replace("2)", "3)")},
            f"{UNITTEST} -f",
            2,
            marks=pytest.mark.long,
        ),
    ],
    ids=["a sound base", "an old failure that stops the runner"],
)
def test_a_ship_of_one_task_runs_the_whole_suite_once(
    settings, claude, tmp_path, suite_runs, extra, line, on_base
):
    with scripted_ship(settings, claude, tmp_path / "app", extra, [line]) as (ship, _):
        run = ship()
        run.decide("PLAN-001", "approved")
    assert suite_runs() == [*["base"] * on_base, "branch"]
    assert repos.git(tmp_path / "app", "branch", "--list", "countersign/*")


@pytest.mark.long
def test_forgetting_a_run_erases_what_its_tests_printed(settings, claude, tmp_path):
    with scripted_ship(settings, claude, tmp_path / "app") as (ship, _):
        run = ship()
        assert list(settings.home.glob("repositories/*/results/*/*"))
        run.cancel()
        run.forget()
        Eraser(run.engine).catch_up()
        assert not list(settings.home.glob("repositories/*/results/*/*"))


def test_workers_share_one_run_of_the_base_and_then_open_no_checkout(check, suite_runs, tmp_path):
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(lambda _: check(), range(2))
    assert (first, first.tests_run, suite_runs()) == (second, 1, ["base"])
    repos.commit(tmp_path / "app", {}, "The same files")
    untouched = (tmp_path / "home/benches").stat().st_mtime_ns
    assert (check(), suite_runs()) == (first, [])
    assert (tmp_path / "home/benches").stat().st_mtime_ns == untouched


def test_other_files_or_another_set_up_are_checked_again(check, suite_runs, tmp_path):
    checks = [f'test -z "$BREAK" && {UNITTEST}']
    assert check(checks=checks).verdict == "passed"
    assert check(checks=checks, env={"BREAK": "1"}).verdict == "failed"
    repos.commit(tmp_path / "app", {"invoice.py": "def count(prices):\n    return 0\n"})
    assert check(checks=checks).verdict == "failed"


def test_a_fresh_run_renews_what_is_remembered(check):
    checks = ["cat /proc/sys/kernel/random/uuid; false"]
    first, renewed = check(checks=checks).output, check(True, checks).output
    assert first != renewed == check(checks=checks).output


@pytest.mark.long
def test_a_run_that_was_stopped_is_not_remembered(check, suite_runs):
    for _ in range(2):
        report = check(checks=["sleep 60"], limits=Limits(command_seconds=1))
        assert (report.verdict, "ran for over 1 s" in report.cause, suite_runs()) == (
            "could not run",
            True,
            ["base"],
        )


def test_cancelling_is_no_verdict(check, caplog, suite_runs):
    with pytest.raises(Stopped):
        check(alive=lambda: "whole suite" not in caplog.text)


def test_a_damaged_or_old_result_is_run_again(check, suite_runs, tmp_path):
    check()
    (file,) = (tmp_path / "home").glob("repositories/*/results/*/*")
    file.write_bytes(file.read_bytes()[:-9])
    assert (check().verdict, suite_runs()) == ("passed", ["base", "base"])
    os.utime(file.parent, (0, 0))
    assert (drop_unused(tmp_path / "home"), file.exists()) == (1, False)


def test_a_branchs_pass_is_kept_until_a_retry_and_its_failure_never(tmp_path, suite_runs):
    run = partial_run(tmp_path, FILES, checks=[UNITTEST]).commit(SOUND)
    assert (run.run(tester), suite_runs()) == (run.run(tester), ["base", "branch"])
    run.afresh = True
    assert (run.run(tester).state, suite_runs()) == ("passed", ["base", "branch"])
    run.afresh = False
    run.commit({"invoice.py": ""})
    assert (run.run(tester).blocks, run.run(tester).blocks, suite_runs()) == (True, True, ["branch"] * 2)


def test_a_remembered_build_is_run_again_for_a_test_that_needs_it(tmp_path, suite_runs):
    run = partial_run(tmp_path, FILES, checks=["touch built", NEEDS_A_BUILD])
    base = run.branch.base
    check_base(run.home, base)
    run.home.results(base, base.commit).drop(NEEDS_A_BUILD)
    suite_runs()
    assert (check_base(run.home, base).verdict, suite_runs()) == ("passed", ["base"])


def test_a_pass_that_came_after_other_commands_does_not_count_without_them(check):
    assert check(checks=["touch built", NEEDS_A_BUILD]).verdict == "passed"
    assert check(checks=[NEEDS_A_BUILD]).verdict != "passed"
