"""`countersign demo` in real Chromium."""

import socket
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

from bot.local import Workspace, sample_repository
from evals.messages_api import Account
from tests.support.command import SCRIPT, environment
from tests.support.ship.model import ScriptedModel
from tests.support.ship.plans import plan, runs, task, writes
from tests.support.tools import need

ACCENTS = """from datetime import date
from decimal import Decimal

from invoices.export import export
from invoices.invoice import Invoice


def test_accents_survive():
    data = export([Invoice("A-1", "João", date(2030, 3, 1), Decimal(1))])
    assert "João" in data.decode("utf-8-sig")
"""


@pytest.fixture
def restart(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    running = []

    def kill():
        for process in running:
            process.kill()
            process.communicate()
        running.clear()

    def restart(**more):
        kill()
        # It must use neither of these.
        variables = environment(
            tmp_path, SLACK_BOT_TOKEN="xoxb-other", DATABASE_URL="sqlite:///other.db", **more
        )
        command = [SCRIPT, "demo", "--port", str(port)]
        running.append(
            subprocess.Popen(command, cwd=tmp_path, env=variables, stdout=subprocess.PIPE, text=True)
        )
        return running[0].stdout.readline().split()[1]

    yield restart
    kill()
    assert not (tmp_path / "other.db").exists()


@pytest.mark.parametrize("source", ["the sample", pytest.param("a Zoom export", marks=pytest.mark.long)])
def test_a_review_goes_on_after_the_demo_is_killed(restart, chromium, source, request):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        expect.set_options(timeout=30_000)
        thread = page.locator("#thread")

        def press(name, within=thread):
            within.get_by_role("button", name=name, exact=True).last.click()

        if source == "the sample":
            page.goto(restart())
            press("Drop the sample meeting", page)
        else:
            export = request.getfixturevalue("corpus") / "transcripts/zoom-vtt/eth-rpc-standards-028.vtt"
            page.goto(restart())
            expect(page.locator("#title")).to_have_text("# product")
            page.get_by_role("region", name="Channel").locator("input[type=file]").set_input_files(export)
            page.get_by_label("Message #product", exact=True).press("Enter")
        expect(thread).to_contain_text("QST-001" if source != "the sample" else "REQ-001")

        expect(page.locator("#ship")).to_be_hidden()

        expect(thread.get_by_role("heading", name="Checks")).to_be_visible()
        press("More options")
        thread.get_by_role("menuitem", name="Edit", exact=True).click()
        page.get_by_role("dialog").get_by_label("Statement").fill("Reworded <b>by hand</b>.")
        press("Save", page)
        expect(thread).to_contain_text("Reworded <b>by hand</b>.")
        press("Approve")
        expect(thread.get_by_text("Approved by")).to_have_count(1)
        press("Reject")
        expect(thread.get_by_text("Rejected by")).to_have_count(1)

        restart()
        page.reload()
        press("Approve")
        expect(thread.get_by_text("Approved by")).to_have_count(2)


@pytest.mark.long
def test_with_a_key_it_starts_again_after_someone_has_opened_the_apps_tab(restart, chromium, claude):
    claude.account = Account(key_spans_workspaces=True)
    key = {"ANTHROPIC_API_KEY": "sk-ant-dummy", "ANTHROPIC_BASE_URL": claude.url}
    key["ANTHROPIC_WORKSPACE_ID"] = claude.account.workspace
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        expect.set_options(timeout=30_000)
        address = restart(**key)
        page.goto(address)
        page.locator("#places").get_by_role("link", name="Countersign").click()
        expect(page.locator("#home")).to_contain_text("transcript")

        assert restart(**key) == address
        page.goto("about:blank")
        page.goto(address)
        page.get_by_role("button", name="Drop the sample meeting", exact=True).last.click()
        expect(page.locator("#thread")).to_contain_text("REQ-001")
    assert claude.requests


def test_the_sample_repository_is_made_once_and_its_tests_pass(tmp_path):
    folder = tmp_path / "invoices"

    def run(*command):
        options = {"cwd": folder, "env": environment(tmp_path), "capture_output": True, "text": True}
        return subprocess.run(command, check=True, **options).stdout

    (tmp_path / "invoices.draft/left by a crash").mkdir(parents=True)
    sample_repository.create(folder)
    assert "4 passed" in run(sys.executable, "-m", "pytest")
    assert run("git", "status", "--short", "--branch") == "## main\n"
    assert {"AGENTS.md", ".gitignore", "invoices/export.py"} <= set(run("git", "ls-files").split())
    run("git", "branch", "shipped")
    sample_repository.create(folder)
    assert "shipped" in run("git", "branch")


def script_the_sample_change(claude):
    test, code, command = (
        "tests/test_accents.py",
        "invoices/export.py",
        "python -m pytest tests/test_accents.py",
    )
    old, new = 'encode("ascii", "replace")', 'encode("utf-8-sig")'
    steps = [
        writes(test, ACCENTS),
        runs("fail", command),
        writes(code, new, old),
        runs("pass", command),
    ]
    change = task(
        title="Write UTF-8",
        steps=steps,
        commit="fix(export): keep accents",
    )
    claude.answer = ship_model = ScriptedModel()
    ship_model.will(
        "planner",
        [
            (
                "submit_plan",
                plan(change, goal="Accents survive.", architecture="One call changes.", stack="Python."),
            )
        ],
    )


@pytest.mark.long
def test_the_sample_change_becomes_a_branch_of_the_sample_repository(restart, chromium, claude, tmp_path):
    need("bwrap", "bubblewrap")
    script_the_sample_change(claude)
    # The user's own project is ignored, even if it names the demo's channel.
    channel = Workspace.seeded(tmp_path / "home/demo/workspace").channel("product").id
    (tmp_path / "countersign.toml").write_text(
        f'[projects.mine]\nchannels = ["{channel}"]\nrepositories.app.path = "mine"\n'
    )
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        expect.set_options(timeout=60_000)
        page.goto(restart(ANTHROPIC_API_KEY="sk-ant-dummy", ANTHROPIC_BASE_URL=claude.url))
        page.get_by_role("button", name="Ship a sample change").click()
        page.keyboard.press("Enter")
        thread = page.locator("#thread")
        with page.expect_popup() as opened:
            thread.get_by_role("link", name="PLAN-001.md").click()
        expect(opened.value.locator("body")).to_contain_text("def test_accents_survive")
        thread.get_by_role("button", name="Approve", exact=True).last.click()
        expect(thread).to_contain_text("is ready for a person to review")
    log = ["git", "log", "--format=%s", "--branches=countersign/*", "^main"]
    shipped = subprocess.check_output(log, cwd=tmp_path / "home/demo/invoices", text=True)
    assert shipped == "fix(export): keep accents\n"
