from pathlib import Path

import pytest

from bot.settings import BadSettings, Settings


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_nothing_needs_configuring():
    settings = Settings.load()
    assert (settings.config.budgets.run_usd, settings.config.budgets.day_usd) == (5, 50)
    assert settings.project("C9").channels == ("C9",)


def test_files_saved_by_notepad_are_read_and_the_environment_wins(monkeypatch):
    Path(".env").write_bytes(
        b'\xef\xbb\xbfSLACK_BOT_TOKEN="xoxb-1"\r\nSLACK_APP_TOKEN=xapp-1\r\nANTHROPIC_API_KEY=\r\n'
    )
    Path("countersign.toml").write_bytes(b"\xef\xbb\xbf[budgets]\r\nrun_usd = 2\r\n")
    monkeypatch.setenv("SLACK_APP_TOKEN", "xapp-2")
    settings = Settings.load()
    assert settings.slack_bot_token.get_secret_value() == "xoxb-1"
    assert settings.slack_app_token.get_secret_value() == "xapp-2"
    assert (settings.anthropic_api_key, settings.config.budgets.run_usd) == (None, 2)
    assert "xoxb" not in repr(settings)


@pytest.mark.parametrize(
    ("toml", "cause"),
    [
        ("[budget]\nrun_usd = 1", "budget: unknown key"),
        ("[projects.a]\nchannels = ['C1']\naprovers = ['U1']", "projects.a.aprovers: unknown key"),
        ("[projects.a]\nchannels = ['#general']", "'#general' is not a Slack id"),
        ("[projects.a]\nchannels = ['C1']\n[projects.b]\nchannels = ['C1']", "C1 is in two projects"),
        ("[models]\nquick = 'claude-nonesuch'", "no price is known"),
        ("[models]\nfast = 'claude-haiku-5-5'", "models.fast"),
        ("[budgets]\nday_usd = 0", "budgets.day_usd"),
        ("[budgets]\nday_usd = nan", "budgets.day_usd"),
        ("[budgets", "not valid TOML"),
    ],
)
def test_a_mistake_in_the_configuration_is_named(toml, cause):
    Path("countersign.toml").write_text(toml)
    with pytest.raises(BadSettings, match=cause):
        Settings.load()


def test_a_database_that_would_vanish_is_refused(monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "sqlite:///:memory:")
    with pytest.raises(BadSettings, match="must name an SQLite file"):
        _ = Settings.load().bot_database
