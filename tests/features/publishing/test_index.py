"""The index of what is in force."""

import shutil

from agents.repositories.architecture_documents import record_in
from bot.features.publishing.checkout_index import write_index
from bot.features.publishing.rebuild import rebuild
from tests.support.meeting import AUDITED, POSTGRES, TIMELY
from tests.support.publishing import REQ1, hold_meeting, poll_merges, publication
from tests.support.repos import git

FIRST, SECOND = (f"docs/records/index/MTG-00{n}.md" for n in (1, 2))


def index_in(folder):
    return {file.name: file.read_text() for file in (folder / "index").glob("*")}


def merge(team, repository):
    for branch in repository.branches:
        repository.merge(branch)  # It raises on a conflict.
        git(repository.path, "branch", "-D", branch)
    poll_merges(team)


def test_it_has_the_words_of_what_is_in_force_and_nothing_else(team_with, settings):
    team, folder = team_with(), settings.home / "records" / "channel-C1"
    hold_meeting(team, [TIMELY, "See [this](http://x.example)\n<b>now</b>.", "Only a draft."], [POSTGRES])
    team.approve("REQ-001", "REQ-002", "DEC-001", "ARC-001")
    assert index_in(folder)["MTG-001.md"].splitlines() == [
        "# In force from MTG-001, Wed 4 Mar 2026",
        "",
        f"- [DEC-001](../decisions/DEC-001.md): {POSTGRES}",
        "- [ADR-0001](../docs/decisions/0001-use-postgres-for-the-queue.md): Use Postgres for the queue",
        f"- [REQ-001](../requirements/REQ-001.md): {TIMELY} (P1)",
        r"- [REQ-002](../requirements/REQ-002.md): See \[this\](http\://x.example) \<b\>now\</b\>. (P1)",
    ]
    assert record_in(index_in(folder)["MTG-001.md"]), "It must not be read as one of the team's documents."

    hold_meeting(team, [("Take an hour.", "supersedes", "REQ-001")])
    team.approve("REQ-004")
    team.reject("REQ-002", "DEC-001")
    now = index_in(folder)
    assert list(now) == ["MTG-002.md"] and "Take an hour." in now["MTG-002.md"]

    git(folder, "rm", "-rq", "index")
    rebuild(team.engine)
    assert (index_in(folder), git(folder, "status", "--porcelain")) == (now, "")


def test_meetings_pull_requests_do_not_conflict_and_an_edit_in_git_reaches_it(local, repository):
    first, _ = hold_meeting(local, [TIMELY]), hold_meeting(local, [AUDITED])
    local.approve("REQ-001", "REQ-002")
    assert len(repository.branches) == 2
    merge(local, repository)
    assert TIMELY in repository.show(FIRST) and AUDITED in repository.show(SECOND)
    assert repository.branches == []

    repository.edit(REQ1, "60 seconds.", "45 seconds.")
    poll_merges(local)
    (branch,) = repository.branches
    assert git(repository.path, "diff", "--name-only", "trunk", branch) == FIRST
    assert publication(first).card.points == ("Update the index",)
    merge(local, repository)
    assert "45 seconds." in repository.show(FIRST)
    assert (repository.branches, publication(first).card.points) == ([], ())

    hold_meeting(local, [("Log nothing.", "supersedes", "REQ-002")])
    local.approve("REQ-003")
    merge(local, repository)
    listed = git(repository.path, "grep", "-ho", r"^- \[REQ-[0-9]*", "trunk", "--", "docs/records/index")
    assert listed.splitlines() == ["- [REQ-001", "- [REQ-003"]


def test_a_declined_update_is_not_offered_again(local, repository):
    meeting = hold_meeting(local, [TIMELY])
    local.approve("REQ-001")
    merge(local, repository)
    repository.edit(REQ1, "60 seconds.", "45 seconds.")
    poll_merges(local)
    git(repository.path, "branch", "-D", *repository.branches)
    repository.push({"README.md": "Changed.\n"})
    poll_merges(local)
    assert (repository.branches, publication(meeting).card.points) == ([], ())


def test_the_command_writes_in_a_checkout_what_the_bot_would_have(local, repository):
    hold_meeting(local, [TIMELY], [POSTGRES])
    local.approve("REQ-001", "DEC-001", "ARC-001")
    merge(local, repository)
    git(repository.clone, "pull", "--quiet", str(repository.path), "trunk")
    index = repository.clone / "docs/records/index"
    shutil.rmtree(index)
    index.mkdir()
    (index / "MTG-009.md").write_text("# In force from MTG-009\n\n- Gone.\n")
    (index / "notes.md").write_text("Ours.\n")
    assert write_index(repository.clone, "docs/records") == 1
    assert git(repository.clone, "status", "--porcelain") == "?? docs/records/index/notes.md"
