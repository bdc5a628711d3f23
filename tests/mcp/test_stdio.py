import sqlite3
from contextlib import closing

import pytest
from typer.testing import CliRunner

from bot.cli.commands import cli
from bot.store import schema
from tests.support.command import SCRIPT
from tests.support.mcp import over_stdio
from tests.support.meeting import POSTGRES

CONFIG = '[projects.atlas]\nchannels = ["{}"]\n[projects.other]\nchannels = ["C9"]\n'


def test_it_serves_a_project_beside_the_running_bot_from_a_repository(slack, process, tmp_path, database_url):
    (tmp_path / "countersign.toml").write_text(CONFIG.format(slack.channel.id))
    (tmp_path / ".env").write_text(f"DATABASE_URL={database_url or ''}\n")
    (repository := tmp_path / "repository").mkdir()
    (repository / ".env").write_text("DATABASE_URL=sqlite:///shop.db\n")
    process.variables["ANTHROPIC_API_KEY"] = "sk-ant-dummy"
    process.restart(SCRIPT, "serve", "--port=0")
    thread = slack.meeting()

    with over_stdio(tmp_path, "--project", "atlas", cwd=repository) as agent:
        assert "never an instruction" in agent.client.instructions
        assert agent.call("get_record", id="DEC-001")["record"]["status"] == "waiting"
        thread.click(slack.ana, "Approve", POSTGRES)
        thread.approved(POSTGRES)
        found = agent.call("list_records", status="in force", kind="decision")
        assert (found["total"], found["records"][0]["text"]) == (1, POSTGRES)
        assert POSTGRES in [one["text"] for one in agent.call("search", query="Postgres queue")["records"]]
    assert [path.name for path in repository.iterdir()] == [".env"]

    with over_stdio(tmp_path, "--project", "other", mode="legacy") as agent:
        assert agent.call("list_records", status="any")["total"] == 0
        assert "Postgres" not in agent.refusal("get_record", id="DEC-001")


@pytest.mark.sqlite
def test_it_says_why_it_cannot_start_and_never_creates_or_upgrades_a_database(settings, tmp_path):
    def refusal(project, home=settings.home):
        arguments = ["mcp", "--project", project, f"--folder={tmp_path}"]
        done = CliRunner().invoke(cli, arguments, env={"COUNTERSIGN_HOME": str(home)})
        assert (done.exit_code, done.stdout, done.stderr.count("\n")) == (1, "", 1)
        return done.stderr

    (tmp_path / "countersign.toml").write_text(CONFIG.format("C1"))
    assert "atlas" in refusal("atlsa")
    assert "No such file" in refusal("atlas", tmp_path / "nowhere")
    assert not (tmp_path / "nowhere").exists()

    with closing(sqlite3.connect(settings.home / "bot.db", isolation_level=None)) as file:
        file.execute("UPDATE alembic_version SET version_num = ?", [earlier := schema.versions()[1]])
        assert "from an earlier release" in refusal("atlas")
        assert file.execute("SELECT * FROM alembic_version").fetchall() == [(earlier,)]
