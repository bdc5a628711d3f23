import datetime as dt
import re
from pathlib import Path

import pytest

from agents.interfaces.memory import Entry, Origin
from agents.knowledge import pages
from agents.knowledge.page_reader import parse
from agents.records import Ref
from agents.records.minutes import Action, Decision
from bot import transcripts
from bot.cli import report, terminal
from bot.cli.batch import existing_records
from bot.cli.batch.process import Batch
from evals.messages_api import Stop
from tests.cli.inbox.meetings import REDIS, SECOND, numbers
from tests.support.meeting import (
    AUDITED,
    ENCRYPTED,
    MIGRATION,
    POSTGRES,
    SPEECH,
    THEME,
    TIMELY,
    vtt,
    weighed,
)

EARLY, LATE = ("sync 2026-03-04.vtt", vtt()), ("sync 2026-03-11.vtt", vtt(SECOND))


class Folder:
    def __init__(self, settings, path):
        self.settings, self.path, self.said = settings, path, []

    def process(self, *files, only_new=False):
        named = [(name, transcripts.read(data)) for name, data in files]
        batch = Batch(self.settings, terminal.CHANNEL, self.path, self.said.append)
        return list(batch.process(named, "", only_new))

    @property
    def files(self):
        return {path: path.read_bytes() for path in self.path.rglob("*") if path.is_file()}

    def file_of(self, id):
        (path,) = self.path.rglob(f"*{id}.md")
        return path

    def page(self, id):
        return parse(self.file_of(id).read_text("utf-8"))


@pytest.fixture
def folder(settings, tmp_path, model_folder):
    return Folder(settings, tmp_path / "records")


def item(result, text):
    return next(one for one in result.items if one.text == text)


def compared(claude):
    return set(numbers("Record", [one for one in claude.requests if one.title == "ComparisonReply"][-1]))


def test_each_record_gets_a_file_that_waits_for_a_merge_and_what_was_set_aside_gets_none(folder):
    (result,) = folder.process(EARLY)
    assert set(map(Path, result.saved.files)) == set(folder.files)
    filed = [one for one in result.items if one.kind in ("requirement", "decision")]
    assert {folder.page(one.id).fields["text"] for one in filed} == {TIMELY, AUDITED, ENCRYPTED, POSTGRES}
    assert all(re.fullmatch(r"(REQ|DEC)-20260304-[0-9a-f]{8}-\d", one.id) for one in filed)
    texts = [data.decode() for data in folder.files.values()]
    assert [text.count("Merging this file is its approval") for text in texts] == [1] * 5
    assert not any(word in text for text in texts for word in ("kaleidoscope", "zeppelin", "approved_by"))
    assert THEME not in result.saved.checklist

    minutes = folder.file_of(result.overview[0].id).read_text()
    assert f"{item(result, MIGRATION).id}: {MIGRATION} Owner: Bo Lind." in minutes
    assert "Who pays for the storage?" in minutes
    urgent = item(result, ENCRYPTED)
    assert folder.page(urgent.id).front["priority"] == "P0"
    assert urgent.warnings[0] in folder.file_of(urgent.id).read_text()
    assert urgent.id in result.saved.checklist.split("##")[1], "what has a warning is listed first"


def test_offline_and_an_assumed_date_are_said(folder):
    folder.settings = folder.settings.model_copy(update={"anthropic_api_key": None})
    (result,) = folder.process(("sync.vtt", vtt()))
    assert {b"Offline: from plain rules" in data for data in folder.files.values()} == {True}
    assert "date is assumed" in folder.file_of(result.overview[0].id).read_text()
    assert "**offline" in result.saved.checklist


def test_text_stays_text_in_the_files_and_the_checklist(folder, script):
    words = "# See [this](http://x.test) <b>now</b> @ana closes #1"
    script.requirements = [weighed(words, 3, type="goal")]
    (result,) = folder.process(("<img> @bo 2026-03-04.vtt", vtt()))
    assert folder.page(item(result, words).id).fields["text"] == words
    for text in (result.saved.checklist, *(data.decode() for data in folder.files.values())):
        assert not re.search(r"(?<!\\)(\[this|<b>|<img|@ana|@bo|#1)", text)
    assert "@bo" not in result.saved.title


def test_the_same_words_again_change_nothing_whatever_the_file_is_called(folder, claude):
    first, copy = folder.process(EARLY, ("copy 2026-03-05.vtt", vtt().replace(b"\n", b"\r\n")))
    assert (copy.file, copy.items, copy.saved) == ("copy 2026-03-05.vtt", first.items, None)
    edited = folder.file_of(item(first, TIMELY).id)
    edited.write_text(edited.read_text().replace("60 seconds.\n", "90 seconds.\n"))
    folder.file_of(first.overview[0].id).unlink()
    as_left = folder.files

    asked = len(claude.requests)
    (again,) = folder.process(EARLY)
    assert (again.items, again.saved) == (first.items, None), "it is not compared with its own files"
    assert folder.process(("renamed.vtt", vtt()), only_new=True) == []
    assert (folder.files, len(claude.requests)) == (as_left, asked)


def test_files_are_compared_in_date_order_and_answered_in_the_order_given(folder):
    late, early = folder.process(LATE, EARLY)
    new, old = item(late, REDIS), item(early, POSTGRES)
    assert (late.file, old.relations) == (LATE[0], [])
    assert [(one.relation, one.id, one.text) for one in new.relations] == [("supersedes", old.id, POSTGRES)]
    assert f"This takes the place of {old.id}." in new.warnings
    assert folder.page(new.id).front["supersedes"] == [old.id]
    both = f"Supersedes {old.id}, of Wed 4 Mar 2026: “{POSTGRES}”"
    assert both in report.as_text(late)
    assert both in late.saved.checklist
    assert both in folder.file_of(new.id).read_text()


def test_a_later_run_builds_on_the_files_as_people_left_them(folder, claude):
    (early,) = folder.process(EARLY)
    old, action = item(early, POSTGRES), item(early, MIGRATION)
    path = folder.file_of(old.id)
    path.write_text(
        path.read_text().replace(POSTGRES, "Use MySQL for the queue."), "utf-8-sig", newline="\r\n"
    )
    folder.file_of(item(early, AUDITED).id).unlink()
    before = folder.files

    (late,) = folder.process(LATE)
    assert compared(claude) == {TIMELY, ENCRYPTED, "Use MySQL for the queue."}
    assert [one.id for one in item(late, REDIS).relations] == [old.id]
    assert f"{action.id}: Done. It is merged." in folder.file_of(late.overview[0].id).read_text()
    assert before.items() <= folder.files.items()

    merged = {entry.id: entry for entry in existing_records.read(folder.path, pytest.fail)}
    assert (merged[old.id].current, merged[action.id].closed) == (False, True)
    assert isinstance(merged[action.id].record, Action)
    assert merged[action.id].record.owner.name == "Bo Lind"
    folder.file_of(item(late, REDIS).id).unlink()
    assert next(
        entry for entry in existing_records.read(folder.path, pytest.fail) if entry.id == old.id
    ).current


def test_an_old_meeting_does_not_replace_a_later_one_that_was_merged_first(folder):
    (late,) = folder.process(LATE)
    (early,) = folder.process(EARLY)
    assert folder.page(item(early, POSTGRES).id).front["superseded_by"] == [item(late, REDIS).id]
    current = [
        one.record.text
        for one in existing_records.read(folder.path, pytest.fail)
        if one.current and "DEC" in one.id
    ]
    assert current == [REDIS]


def test_the_bots_files_are_compared_too_and_broken_ones_are_named(folder, claude):
    origin = Origin("MTG-001", "Sync", dt.date(2026, 3, 4), 1)
    (folder.path / "decisions").mkdir(parents=True)
    for id, state, text in (("DEC-001", "approved", POSTGRES), ("DEC-002", "withdrawn", "Use Kafka.")):
        entry = Entry(Ref(id=id, hash="1"), Decision(text=text), state, origin)
        (folder.path / pages.path_of(entry)).write_text(pages.render(entry))
    whole = folder.file_of("DEC-001").read_text()
    broken = {
        "notes": "Our own notes.",
        "empty": whole.replace(POSTGRES, ""),
        "day": whole.replace("-03-", "-13-"),
    }
    for name, text in broken.items():
        (folder.path / "decisions" / f"{name}.md").write_text(text)

    (late,) = folder.process(LATE)
    assert compared(claude) == {POSTGRES}
    assert folder.page(item(late, REDIS).id).front["supersedes"] == ["DEC-001"]
    assert {Path(line.split()[0]).stem for line in folder.said if "left out" in line} == set(broken)


def test_a_failed_meeting_leaves_no_file_and_nothing_points_at_it(folder, script):
    script.first["RequirementsReply"] = [Stop("refusal")]
    early, late = folder.process(EARLY, LATE)
    assert (len(early.failures), early.saved) == (1, None)
    assert set(folder.files) == set(map(Path, late.saved.files))
    assert item(late, REDIS).relations == []


def test_a_write_that_fails_half_way_leaves_no_file(folder):
    folder.path.mkdir()
    (folder.path / "requirements").touch()
    with pytest.raises(FileExistsError):
        folder.process(EARLY)
    assert list(folder.files) == [folder.path / "requirements"]


def test_a_long_checklist_fits_a_pull_request(folder, script):
    speech = [*SPEECH, *(("Ana Ruiz", f"Field {n} must be exported.") for n in range(150))]
    script.requirements = [weighed(f"Field {n} {'*' * 200}", 12 + n, type="functional") for n in range(150)]
    (result,) = folder.process(("long 2026-03-04.vtt", vtt(speech)))
    assert len(result.saved.checklist) < 65_536
    assert result.saved.checklist.endswith("The rest is in the files.\n")


def test_minor_points_are_folded_in_the_report_and_merging_approves_none(folder, script):
    script.minutes["decisions"] = [weighed(POSTGRES, 7, weight="minor", architectural=True)]
    script.minutes["actions"] = [weighed(MIGRATION, 8, weight="minor", owner="Bo Lind", due="")]
    (result,) = folder.process(EARLY)
    files = b"".join(folder.files.values()).decode()
    assert (TIMELY in files, POSTGRES in files, MIGRATION in files) == (True, False, False)
    for text, heading in ((result.saved.checklist, "## Smaller points"), (report.as_text(result), "SMALLER")):
        key, minor = text.split(heading)
        assert (TIMELY in key, POSTGRES in key, POSTGRES in minor) == (True, False, True)
        assert "I will write" not in text and "Bo Lind" in minor
