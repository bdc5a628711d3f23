"""Each worker has a record folder of its own, whichever of them publishes."""

import datetime as dt
import shutil
from dataclasses import replace

from bot.features.publishing import rebuild
from tests.support.publishing import files, hold_meeting
from tests.support.repos import git


def contents(engine):
    folder = engine.settings.home / "records" / "channel-C1"
    assert git(folder, "status", "--porcelain") == ""
    return {path: (folder / path).read_text() for path in files(folder)}


def test_a_folder_follows_what_another_worker_publishes_moves_and_forgets(team_with, tmp_path):
    team = team_with()
    here = team.engine
    there = replace(here, settings=here.settings.model_copy(update={"home": tmp_path / "there"}))
    sync = rebuild.FolderSync(there)

    def followed():
        team.settle()
        sync.run()
        assert contents(there) == contents(here)
        return str(contents(there))

    meeting = hold_meeting(team)
    sync.run()
    assert not (tmp_path / "there" / "records").exists()
    team.reject("REQ-002", "REQ-003", "REQ-004", "DEC-001")
    team.approve("MIN-001", "REQ-001", "ACT-001")
    assert all(words in followed() for words in ("REQ-001.md", "03-04-MIN-001.md", "how exports work"))

    shutil.rmtree(tmp_path / "there" / "records")
    assert "REQ-001.md" in followed(), "A lost folder is written again, though no run has changed."

    meeting.set_date(dt.date(2026, 3, 3))
    team.reject("REQ-001")
    assert [words for words in ("REQ-001.md", "03-04-MIN-001.md") if words in followed()] == []

    meeting.forget()
    sync.run()
    assert "how exports work" not in str(contents(there))
    assert "Forgotten meeting" in followed()
