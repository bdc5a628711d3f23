"""Records that an earlier release stored may hold credentials. Their files don't."""

import shutil

from sqlalchemy import select

from agents.knowledge.page_reader import parse
from agents.records.publication import Publication
from bot.engine.run import kind_of
from bot.features.publishing.rebuild import rebuild
from bot.store import records
from bot.store.tables import RecordRow
from tests.support.disk import found_under
from tests.support.meeting import TIMELY
from tests.support.publishing import REQ1, hold_meeting, poll_merges, publication

KEY, PASSWORD = "AKIA" + "IOSFODNN7EXAMPLE", "s3cr3t-Pa55"
SAID = f"Use {KEY} and postgres://app:{PASSWORD}@db.example.com/app for it."


def store(team, name, change):
    """Past the masking of what comes in."""
    with team.engine.database.write() as session:
        row = session.scalars(select(RecordRow).filter_by(name=name)).unique().one()
        record = kind_of(team.engine.routing, row).model_validate(row.body)
        records.revise(session, row, record.model_copy(update=change(record)), None)


def test_a_file_is_masked_and_merging_it_is_no_edit(local, repository):
    meeting = hold_meeting(local, [TIMELY])

    def quoted(record):
        return {"text": SAID, "evidence": (record.evidence[0].model_copy(update={"quote": SAID}),)}

    store(local, "REQ-001", quoted)
    local.approve("REQ-001")
    stored = local.entry("REQ-001")
    assert (KEY in stored.record.text, found_under(repository.path, KEY, PASSWORD)) == (True, [])

    repository.merge(*(branches := repository.branches))
    poll_merges(local)
    assert (local.entry("REQ-001"), repository.branches) == (stored, branches)
    assert (publication(meeting).warnings, publication(meeting).record.comparison.to_merge) == ((), ())

    repository.edit(REQ1, "for it.", "for exports.")
    poll_merges(local)
    text = local.entry("REQ-001").record.text
    assert text == "Use [secret] and postgres://app:[secret]@db.example.com/app for exports."


def test_files_that_it_rendered_are_masked_when_they_are_written_again(team_with, settings):
    team = team_with()
    meeting = hold_meeting(team, [TIMELY])
    team.approve("REQ-001")

    def as_it_rendered(record: Publication):
        (file,) = record.files
        text = file.text.replace(TIMELY, SAID.replace("://", r"\://").replace("@", r"\@"), 1)
        return {"files": (file.model_copy(update={"text": text}),), "is_masked": False}

    store(team, publication(meeting).row.name, as_it_rendered)
    shutil.rmtree(settings.home / "records")
    (folder,) = rebuild(team.engine)
    page = parse((folder / "requirements/REQ-001.md").read_text())
    assert (found_under(folder, KEY, PASSWORD), page.wording) == ([], page.checksum)
