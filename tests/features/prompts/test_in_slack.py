"""In Slack, and at the command line beside the running bot."""

import json
import re

import pytest
from typer.testing import CliRunner

from bot.cli.commands import cli
from bot.settings import Settings
from tests.support.prompts import AGENT, PATH, worded, write


@pytest.fixture
def prompts(slack, settings, folder, tmp_path, monkeypatch):
    project = f'[projects.shop]\nchannels = ["{slack.channel.id}"]\nprompts = "{folder}"\n'
    (tmp_path / "countersign.toml").write_text(f"poll_seconds = 0.4\n{project}")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COUNTERSIGN_HOME", str(settings.home))
    return lambda *words: CliRunner().invoke(cli, ["prompts", *words])


def test_a_prompt_is_edited_approved_and_rolled_back(slack, start, folder, prompts):
    def messages():
        return slack.workspace.messages(slack.channel)

    def says(*words):
        return slack.wait(lambda: next((m for m in messages() if all(w in m.words for w in words)), None))

    def save(text):
        write(folder, ".saving", text)
        (folder / ".saving").replace(folder / PATH)

    def source():
        (project,) = json.loads(prompts("list", "--json").stdout)
        return next(one["source"] for one in project["in_force"] if one["agent"] == AGENT)

    write(folder, PATH, worded("{{ oops }} <!channel>"))
    start(config=Settings.load().config, anthropic_api_key=None)
    says("Fix this project's prompts", "there is no variable oops")

    save(worded("Be terse, <!channel>.\n" + "And more.\n" * 300))
    first = says("PRM-001", "+Be terse, <!channel>.", "the diff only")
    slack.wait(lambda: slack.workspace.thread(first.channel, first.ts))
    slack.guest.click(first, "Approve")
    slack.told(slack.guest, "Only full members")
    slack.ana.click(first, "Approve")
    says("PRM-001", "Approved by")
    assert source() == "override"

    save(worded("Be kind."))
    says("PRM-002")
    old = re.search(r"approve PRM-002 (\w+)", prompts("diff", AGENT).stdout)[1]
    save(worded("Be kinder."))
    waiting = says("PRM-003")
    says("outdated by a later change")
    refused = prompts("approve", AGENT, old)
    assert refused.exit_code == 1 and "not the version that waits" in refused.stderr
    slack.bo.command(slack.channel, "/countersign prompts")
    slack.told(slack.bo, "waits as PRM-003")
    shown = prompts("diff", "prm-003").stdout
    assert "+Be kinder." in shown
    assert prompts(*shown.split()[-3:]).exit_code == 0
    says("PRM-003", "(at the command line)")
    slack.bo.click(waiting, "Reject")
    slack.told(slack.bo, "(at the command line) just before your click")

    slack.guest.command(slack.channel, "/countersign prompts")
    slack.wait(lambda: len(slack.guest.ephemerals) == 2)
    assert "Only full members" in slack.guest.ephemerals[-1].words
    slack.ana.command(slack.channel, "/countersign prompts")
    slack.ana.click(slack.told(slack.ana, "Approved as PRM-003"), "Roll back")
    assert "Approved as PRM-001" in slack.told(slack.ana, "PRM-003 is rolled back").words
    says("PRM-003", "Rejected by")

    save(worded("Be odd."))
    says("PRM-004")
    start.stop()
    assert "is rejected" in prompts("reject", AGENT, "--project", "shop").stdout
    assert "PRM-001 is withdrawn" in prompts("rollback", AGENT).stdout and source() == "packaged"
    assert "none to roll back" in prompts("rollback", AGENT).stderr
    assert "Did you mean minutes?" in prompts("rollback", "minuts").stderr
    assert "no project called mall" in prompts("list", "--project", "mall").stderr
    start(config=Settings.load().config, anthropic_api_key=None)
    says("PRM-001", "Rejected by")
    says("PRM-004", "Rejected by")
    assert len(messages()) == 5
