import os

import pytest
from typer.testing import CliRunner

from bot.cli.commands import cli
from bot.store.database import Database
from tests.support.stored_databases import STORED


@pytest.fixture
def countersign(tmp_path, monkeypatch):
    """The command, in this process, with the test's folder as its data folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, **variables):
        variables = {"COUNTERSIGN_HOME": os.fspath(tmp_path), **variables}
        return CliRunner().invoke(cli, list(map(str, arguments)), env=variables, catch_exceptions=False)

    def refusal(*arguments, **variables):
        done = run(*arguments, **variables)
        assert (done.exit_code, done.stdout, done.stderr.count("\n")) == (1, "", 1)
        return done.stderr

    run.refusal = refusal
    return run


@pytest.fixture
def install(tmp_path):
    """The bot's database, with rows in every table."""
    Database(f"sqlite:///{STORED[-1].unpack(tmp_path / 'bot.db')}").close()
    return tmp_path / "bot.db"
