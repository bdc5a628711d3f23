import os
import stat
import tomllib
from pathlib import Path

import pytest
from dotenv import dotenv_values
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from bot.cli.init import files
from bot.settings import BadSettings, Settings

ENV, TOML = Path(".env"), Path("countersign.toml")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text("aé \n\"'\\#${}:-=", min_size=1))
@example("${HOME}")
@example("a\\")
def test_any_secret_is_read_back_as_it_was_given(secret):
    files.save_variables({"jira_token": secret, "jira_email": "a@example.com"})
    assert dotenv_values(ENV) == {"JIRA_TOKEN": secret, "JIRA_EMAIL": "a@example.com"}


def test_the_rest_of_the_variables_file_is_kept():
    ENV.write_bytes(
        b"# Ours\r\nOTHER='a\nJIRA_URL=b' # why\n\nexport jira_token=old\nJIRA_TOKEN=\nnot a line"
    )
    files.save_variables({"jira_token": "new", "jira_url": "https://a.example"})
    assert ENV.read_bytes() == (
        b"# Ours\r\nOTHER='a\nJIRA_URL=b' # why\n\nexport JIRA_TOKEN=new\nJIRA_TOKEN=new\nnot a line\n"
        b"JIRA_URL=https://a.example\n"
    )


@pytest.mark.parametrize(("before", "after"), [(None, 0o600), (0o644, 0o600), (0o640, 0o640)])
def test_tokens_are_never_left_open_to_everyone(before, after):
    if before:
        ENV.touch()
        ENV.chmod(before)
    files.save_variables({"jira_token": "new"})
    assert mode(ENV) == after


def test_a_link_to_the_file_stays_a_link():
    ENV.symlink_to("kept")
    files.save_variables({"jira_token": "new"})
    assert ENV.is_symlink() and Path("kept").read_text() == "JIRA_TOKEN=new\n"


def test_an_interrupted_write_leaves_the_old_file_and_no_other(monkeypatch):
    def interrupt(descriptor):
        assert stat.S_IMODE(os.fstat(descriptor).st_mode) == 0o600
        raise KeyboardInterrupt

    ENV.write_text("JIRA_TOKEN=old\n")
    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        files.save_variables({"jira_token": "new"})
    assert [(path, path.read_text()) for path in Path().iterdir()] == [(ENV, "JIRA_TOKEN=old\n")]


@pytest.mark.parametrize(
    "written",
    [
        '[projects.atlas]\nchannels = ["C1"]',
        '[projects.atlas]\nchannels = [\n  "C1",\n]\nrepositories.api = { github = "acme/api" }\n[budgets]\n',
        '[projects.atlas]\nchannels = ["C1"]\n[budgets]\n[projects.atlas.repositories.api]\ngithub = "a/b"\n',
        '[projects.atlas]\nchannels = ["C1"]\nrepositories.a.github = "a/a"\nrepositories.b.github = "a/b"\n',
        '[projects.atlas]\nchannels = ["C1"]\n[projects.atlas.glossary]\nKestrel = "exports"\n',
        '[projects.atlas]\nchannels = ["C1"]\n[[meetings]]\nid = 81234567891\nchannel = "C1"\n[limits]\n',
        'meetings = []\n[projects]\natlas = { channels = ["C1"] }\n',
        'projects.atlas.channels = ["C1"]\nslots = 3\n',
    ],
)
def test_a_config_is_added_to_however_it_was_written(written):
    TOML.write_text(f"poll_seconds = 5  # Ours\n{written}")
    files.add_to_project("atlas", channels=["C2"], jira="TASK")
    files.add_project("borealis", ["C3"])
    files.add_repository("atlas", "web.js", "acme/web.js")
    files.add_repository("atlas", "docs", "acme/docs")
    files.add_meeting({"id": "81234567890", "channel": "C3"})

    expected = tomllib.loads(f"poll_seconds = 5\n{written}")
    atlas = expected["projects"]["atlas"]
    atlas |= {"channels": ["C1", "C2"], "jira": "TASK"}
    atlas.setdefault("repositories", {}).update(
        {name: {"github": f"acme/{name}"} for name in ("web.js", "docs")}
    )
    expected["projects"]["borealis"] = {"channels": ["C3"]}
    expected.setdefault("meetings", []).append({"id": "81234567890", "channel": "C3"})
    assert tomllib.loads(TOML.read_text()) == expected
    assert TOML.read_text().startswith("poll_seconds = 5  # Ours\n")


def test_a_change_that_the_bot_would_refuse_is_not_saved():
    files.add_project("atlas", ["C1"])
    with pytest.raises(BadSettings, match="unchanged"):
        files.add_project("borealis", ["C1"])
    assert list(Settings.load().config.projects) == ["atlas"]
