"""An edit that is rejected publishes nothing, and one that is merged in git brings in no credential."""

from bot.store.tables import RevisionRow
from tests.features.publishing.test_merged_edits import meeting, merge, returned  # noqa: F401
from tests.support.credentials import GITHUB, leaked
from tests.support.meeting import TIMELY
from tests.support.publishing import REQ1, poll_merges


def test_reject_goes_back_to_what_was_merged_in_git_and_offers_nothing(local, repository, meeting):  # noqa: F811
    repository.edit(REQ1, "60 seconds.", "45 seconds.")
    poll_merges(local)
    meeting.edit("REQ-001", text="Whenever.")
    local.reject("REQ-001")
    entry = local.entry("REQ-001")
    assert (entry.record.text, entry.approval.by) == (TIMELY.replace("60", "45"), "git:Owner")
    assert (entry.state, entry.edited, repository.branches) == ("approved", False, [])


def test_two_rival_edits_are_rejected_and_the_record_stays(local, repository, meeting):  # noqa: F811
    meeting.edit("REQ-001", text="Whenever.")
    repository.edit(REQ1, "60 seconds.", "45 seconds.")
    poll_merges(local)
    (from_git,) = returned(meeting)
    local.reject(from_git.row.name)
    local.reject("REQ-001")
    assert (local.entry("REQ-001").record.text, meeting.card("REQ-001").row.state) == (
        TIMELY,
        "approved",
    )


def test_a_credential_in_a_merged_edit_is_not_stored(local, repository, meeting):  # noqa: F811
    repository.edit(REQ1, "60 seconds.", f"60 seconds, with {GITHUB}.")
    poll_merges(local)
    assert local.entry("REQ-001").record.text.endswith("with [secret].")
    assert not leaked([revision.body for revision in meeting.rows(RevisionRow)])
