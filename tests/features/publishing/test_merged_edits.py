import pytest

from agents.knowledge.page_reader import parse
from bot.integrations.git.process import GitProcess
from bot.store.tables import CaseRow, RevisionRow, RunRow
from tests.support.credentials import GITHUB, leaked
from tests.support.meeting import AUDITED, POSTGRES, TIMELY, sentences
from tests.support.publishing import ADR1, DEC1, MIN1, REQ1, REQ2, hold_meeting, poll_merges, publication
from tests.support.repos import git


@pytest.fixture
def merge(local, repository):
    def merge():
        for branch in repository.branches:
            repository.merge(branch)
            git(repository.path, "branch", "-D", branch)
        poll_merges(local)

    return merge


@pytest.fixture
def meeting(local, merge):
    """With REQ-001 on the default branch."""
    meeting = hold_meeting(local, [TIMELY, AUDITED])
    local.approve("REQ-001")
    merge()
    return meeting


def offered(repository):
    """Return the records' files that wait to be merged. An edit in git may leave the index to be updated."""
    return [path for branch in repository.branches for path in repository.changes(branch)]


def returned(meeting):
    return [view for view in meeting.cards if view.row.author == "git:Owner" and view.row.state == "open"]


def test_edits_in_the_pull_request_and_after_it_become_approved_revisions(local, repository, merge):
    meeting = hold_meeting(local, [TIMELY])
    local.approve("REQ-001")
    repository.edit(REQ1, "60 seconds.", "45 seconds.", repository.branches[0])
    merge()
    entry = local.entry("REQ-001")
    assert (entry.record.text, entry.approval.by, entry.edited) == (
        TIMELY.replace("60", "45"),
        "git:Owner",
        False,
    )
    assert meeting.card("REQ-001").card.labels == ("functional", "P1")
    (case,) = [row for row in meeting.rows(CaseRow) if row.stands]
    assert (case.outcome, case.by, case.drafted["text"]) == ("edited", "git:Owner", TIMELY)
    assert case.kept["text"] == entry.record.text
    for old, new in (("45 seconds.", "60 seconds."), ("priority: P1", "priority: P2")):
        repository.edit(REQ1, old, new)
        poll_merges(local)
    assert (meeting.card("REQ-001").card.text, meeting.card("REQ-001").card.labels) == (
        TIMELY,
        ("functional", "P2"),
    )
    assert (offered(repository), returned(meeting), publication(meeting).warnings) == ([], [], ())


def test_a_decision_edited_in_git_makes_its_adr_stale_and_drafts_it_again(local, repository, merge):
    meeting = hold_meeting(local, [], [POSTGRES])
    local.approve("DEC-001", "ARC-001")
    merge()
    repository.edit(DEC1, "\nUse Postgres", "\nUse Postgres 16")
    poll_merges(local)
    assert (local.entry("ARC-001").stale, offered(repository)) == ("DEC-001", [])
    assert "Postgres 16" in meeting.card("ARC-001").record.outcome


def test_our_own_merge_and_a_formatters_make_no_revision(local, repository, merge, script):
    script.minutes["summary"] = [*sentences("Exports are timed."), *sentences("They are logged.", lines=[5])]
    meeting = hold_meeting(local, [TIMELY, AUDITED])
    local.reject("REQ-002")
    local.approve("REQ-001", "MIN-001")
    merge()
    saved = {path: "\ufeff" + repository.show(path).replace("\n", "\r\n") for path in (REQ1, MIN1)}
    repository.push(saved)
    poll_merges(local)
    assert ([row for row in meeting.rows(RevisionRow) if row.author], repository.branches) == ([], [])
    repository.edit(MIN1, "are timed", "are quick")
    poll_merges(local)
    assert (local.entry("MIN-001").record.summary, repository.branches) == ("Exports are quick.", [])


@pytest.mark.parametrize("newer", ["approved", "waiting", "superseding"])
@pytest.mark.long
def test_an_edit_never_reverts_newer_work_and_comes_back_once(local, repository, meeting, newer):
    if newer == "superseding":
        hold_meeting(local, [("Take all night.", "supersedes", "REQ-001")])
        local.approve("REQ-003")
    else:
        meeting.edit("REQ-001", text="Within 90 seconds.")
        local.approve(*["REQ-001"] * (newer == "approved"))
    before = meeting.card("REQ-001").row
    repository.edit(REQ1, "60 seconds.", "45 seconds.")
    poll_merges(local)
    repository.push({"README.md": "Later.\n"})
    poll_merges(local)
    after, (draft,) = meeting.card("REQ-001").row, returned(meeting)
    assert (after.hash, after.state) == (before.hash, before.state)
    assert (draft.card.text, draft.relations[0].other) == (TIMELY.replace("60", "45"), "REQ-001")
    assert any("was edited in git" in warning for warning in draft.warnings)
    (branch,) = [one for one in repository.branches if "mtg-001" in one]
    assert repository.changes(branch) == {REQ1: "M"}
    assert parse(repository.show(REQ1, branch)).fields["text"] == local.entry("REQ-001").record.text

    repository.merge(branch)
    poll_merges(local)
    assert len(returned(meeting)) == 1
    local.approve(draft.row.name)
    assert local.entry("REQ-001").sources("revises") == [draft.row.name] * (newer != "superseding")


def test_publishing_leaves_a_merged_edit_that_has_not_been_taken_in(local, repository, meeting):
    repository.edit(REQ1, "60 seconds.", "45 seconds.")
    meeting.edit("REQ-001", type="goal")
    local.approve("REQ-001", "REQ-002")
    assert repository.changes(repository.branches[0]) == {REQ2: "A"}


def test_a_file_that_cannot_be_taken_in_changes_nothing_and_its_card_says_why(local, repository, meeting):
    hold_meeting(local, [AUDITED], channel="C2")
    local.approve("REQ-003")
    good = repository.show(REQ1)
    edited = good.replace("60 seconds.", "45 seconds.", 1)
    for text, cause in (
        (edited.replace("id: REQ-001", "id: REQ-003"), "its id is REQ-003, and not REQ-001"),
        (edited.replace("type: functional", "type: wish"), "its type is not valid"),
        (edited.encode("cp1252"), "it is not saved as UTF-8"),
    ):
        repository.push({REQ1: text, "docs/records/requirements/REQ-003.md": edited.replace("001", "003")})
        poll_merges(local)
        assert cause in publication(meeting).warnings[0]
    assert ([row for row in meeting.rows(RevisionRow) if row.author], repository.branches) == ([], [])
    repository.push({REQ1: edited})
    poll_merges(local)
    assert ("45" in local.entry("REQ-001").record.text, publication(meeting).warnings) == (True, ())


def test_an_adr_that_people_rename_is_followed(local, repository, merge):
    hold_meeting(local, [], [POSTGRES])
    local.approve("DEC-001", "ARC-001")
    (branch,) = repository.branches
    text = repository.show(ADR1, branch).replace("Not discussed.", "* One store\n* Low cost", 1)
    repository.push({ADR1: None, "docs/decisions/0012-queue.md": text}, branch)
    merge()
    adr = local.entry("ARC-001")
    assert (adr.record.drivers, adr.placed.key) == (("One store", "Low cost"), "ADR-0012")
    assert offered(repository) == []


def test_a_quiet_poll_is_cheap_and_a_revert_is_offered_again(local, repository, meeting, merge, monkeypatch):
    assert local.entry("PUB-001").placed.status == "merged"
    versions, ran, run = [row.version for row in meeting.rows(RunRow)], [], GitProcess.run
    monkeypatch.setattr(GitProcess, "run", lambda *given, **more: ran.append(given[1]) or run(*given, **more))
    poll_merges(local)
    assert (ran, [row.version for row in meeting.rows(RunRow)]) == (["ls-remote"], versions)

    earlier = repository.show(REQ1)
    meeting.edit("REQ-001", text="Within 90 seconds.")
    local.approve("REQ-001")
    merge()
    repository.push({REQ1: earlier})
    poll_merges(local)
    assert (local.entry("REQ-001").record.text, returned(meeting)) == ("Within 90 seconds.", [])
    assert repository.changes(repository.branches[0]) == {REQ1: "M"}


def test_an_adr_is_deprecated_once_its_decision_is_no_longer_architectural(local, repository, merge):
    meeting = hold_meeting(local, [], [POSTGRES])
    local.approve("DEC-001", "ARC-001")
    merge()
    meeting.edit("DEC-001", architectural=False)
    assert repository.branches == []
    local.approve("DEC-001")
    assert parse(repository.show(ADR1, repository.branches[0])).status == "deprecated"


@pytest.mark.long
def test_approving_an_outdated_edit_to_the_minutes_leaves_one_file_of_them(local, repository, merge):
    meeting = hold_meeting(local, [TIMELY])
    local.approve("REQ-001", "MIN-001")
    merge()
    meeting.edit("MIN-001", summary="Newer summary.")
    repository.edit(MIN1, "settled how", "agreed how")
    poll_merges(local)
    local.approve("MIN-002")
    (branch,), second = repository.branches, MIN1.replace("001", "002")
    assert repository.changes(branch) == {MIN1: "D", second: "A"}
    assert "agreed how" in repository.show(second, branch)
    assert "MIN-001.md" not in repository.show(second, branch)
    local.reject("MIN-002")
    assert repository.changes(branch) == {MIN1: "M"}


@pytest.mark.long
def test_a_rewritten_file_keeps_the_keys_and_the_markup_that_people_added(local, repository, meeting):
    keys, typed = "owner: dana\nsprint: 7\ntags: [api, '2']\n", "**60** seconds. See [it](https://x.example)."
    repository.edit(REQ1, "status:", f"{keys}status:")
    repository.edit(REQ1, "60 seconds.", typed)
    poll_merges(local)
    meeting.edit("REQ-001", type="goal")
    local.approve("REQ-001")
    (branch,) = repository.branches
    assert all(part in repository.show(REQ1, branch) for part in (keys, typed, "type: goal"))

    repository.edit(REQ1, "owner: dana", "owner: eve\nteam: ops")
    poll_merges(local)
    meeting.edit("REQ-001", text="Within 90 seconds.")
    local.approve("REQ-001")
    page = parse(repository.show(REQ1, branch))
    assert (page.front["owner"], page.front["team"], page.front["sprint"]) == ("eve", "ops", "7")
    assert (page.fields["text"], repository.changes(branch)) == ("Within 90 seconds.", {REQ1: "M"})


def test_reject_goes_back_to_what_was_merged_in_git_and_offers_nothing(local, repository, meeting):
    repository.edit(REQ1, "60 seconds.", "45 seconds.")
    poll_merges(local)
    meeting.edit("REQ-001", text="Whenever.")
    local.reject("REQ-001")
    entry = local.entry("REQ-001")
    assert (entry.record.text, entry.approval.by) == (TIMELY.replace("60", "45"), "git:Owner")
    assert (entry.state, entry.edited, offered(repository)) == ("approved", False, [])


def test_two_rival_edits_are_rejected_and_the_record_stays(local, repository, meeting):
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


def test_a_credential_in_a_merged_edit_is_not_stored(local, repository, meeting):
    repository.edit(REQ1, "60 seconds.", f"60 seconds, with {GITHUB}.")
    poll_merges(local)
    assert local.entry("REQ-001").record.text.endswith("with [secret].")
    assert not leaked([revision.body for revision in meeting.rows(RevisionRow)])
