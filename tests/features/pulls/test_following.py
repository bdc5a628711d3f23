"""People's pull requests are followed in a repository that has no reviews, and count for what they name."""

import time

import pytest
from sqlalchemy import select

from agents.records.bulletin import Span
from agents.records.task import Task
from bot.features.pulls.following import follow_all
from bot.queries.counts import tally
from bot.queries.reports import ProjectReports
from bot.store.backup import back_up
from bot.store.tables import AuthorRow, PullNameRow, TeamPullRow
from bot.store.transfer import copy_to
from tests.support.databases import stored
from tests.support.history import History
from tests.support.standins.github import Pull
from tests.support.team_pulls import link

DAY = 86_400


@pytest.fixture
def team(team_with, site):
    return team_with({"review_pull_requests": False}, site)


@pytest.fixture
def past(team):
    return History(team.engine.database, "C1")


@pytest.fixture
def opens(calc_hub):
    """Add a pull request that has no commits, which spares the stand-in git."""

    def opens(title="Stream it", body=None, head="topic", days_ago=0, **changes):
        number = len(calc_hub.issues) + 1
        fields = {
            "base": "trunk",
            "draft": False,
            "head_repo": "bo/calc",
            "last_sha": "a" * 40,
            "author": "bo",
        }
        fields |= {"head": head, "updated": time.time() - days_ago * DAY} | changes
        fields.setdefault("ended", fields["updated"] if days_ago else None)
        calc_hub.issues[number] = Pull(calc_hub.repo, number, title, body, **fields)
        return calc_hub.issues[number]

    return opens


def reported(team, name):
    follow_all(team.engine)
    return ProjectReports(team.engine, "C1").listed(name)


@pytest.mark.both_databases
def test_the_reports_follow_a_pull_request_from_draft_to_merge(team, past, coder, calc_hub):
    past.ticket(past.requirement(past.meeting()), "TASK-240", "In Progress")
    assert reported(team, "gaps").counts == {"no pull request": 1}
    pull = coder.opens("Stream it", draft=True)
    assert reported(team, "gaps").counts == {"no pull request": 1}
    pull.title = "TASK-240: stream it"
    assert reported(team, "gaps").counts == {}
    assert "In review · TASK-240 (In Progress) · acme/calc#1 (draft)" in reported(team, "breakdown").first[0]
    assert team.select(select(TeamPullRow.merge_commit)) == [None]
    calc_hub.merge(pull.number)
    assert reported(team, "gaps").counts == {"merged with the ticket open": 1}
    assert "Pull request: acme/calc#1 (merged)" in reported(team, "matrix").first[0]
    assert team.select(select(TeamPullRow.merge_commit)) == [calc_hub.repo.tip("trunk")]


def test_the_gap_opens_again_when_it_is_closed_or_names_something_else(team, past, opens, calc_hub):
    past.ticket(past.requirement(past.meeting()), "TASK-1")
    renamed, closed = opens("TASK-1"), opens(body="For req-1.")
    assert reported(team, "gaps").total == 0
    renamed.title = "TASK-2"
    assert reported(team, "gaps").total == 0
    calc_hub.close(closed.number)
    assert reported(team, "gaps").counts == {"no pull request": 1}


def test_an_issue_that_is_linked_later_brings_its_pull_requests_to_every_record(team, past, opens):
    opens("TASK-240", state="merged", days_ago=30)
    follow_all(team.engine)
    for text in ("Exports are quick.", "Exports are streamed."):
        link(past, past.requirement(past.meeting(), text), "TASK-240", "Done", done=True)
    assert (reported(team, "gaps").total, reported(team, "breakdown").counts) == (0, {"done": 2})
    chain = team.service().trace("TKT-002")
    assert {one.id for one in chain.entries} == {"REQ-001", "TKT-001", "REQ-002", "TKT-002"}


def test_an_issue_that_was_shipped_before_it_was_linked_has_that_pull_request(team, past, opens):
    branch = "countersign/task-240-stream-1a2b3c"
    past.add(
        past.meeting(), Task(title="Stream", source="TASK-240", repository="calc", branch=branch), "ship"
    )
    opens(head=branch, head_repo="acme/calc")
    linked = link(past, past.requirement(past.meeting()), "TASK-240")
    assert "In review · TASK-240 (To Do) · acme/calc#1 (open)" in reported(team, "breakdown").first[0]
    past.ship(linked, 1, repository="calc")
    assert reported(team, "breakdown").first[0].count("acme/calc#1") == 1


def test_a_merge_is_no_progress_on_a_later_wording_or_a_later_record(team, past, opens):
    old = past.requirement(past.meeting())
    opens("TASK-1", state="merged", days_ago=1)
    past.ticket(past.requirement(past.meeting(), "In a second.", supersedes=old), "TASK-1")
    assert "Ticketed · TASK-1 (To Do) · acme/calc#1 (merged, stale)" in reported(team, "breakdown").first[0]
    opens("REQ-003 of our own document", state="merged", ended=1_700_000_000)
    past.requirement(past.meeting(), "Exports are logged.")
    assert reported(team, "breakdown").counts == {"ticketed": 1, "not started": 1}


@pytest.mark.parametrize(
    ("pull", "names"),
    [
        ({"body": "For TASK-1 and #4, in UTF-8. See HR-1 and other/repo#2."}, {"task-1", "acme/calc#4"}),
        (
            {"title": "TASK-1", "body": "As ADR-7 and DEC-2 say. TASK-2 is next."},
            {"task-1", "adr-0007", "dec-002"},
        ),
        ({"head": "bo/task-3_x", "body": "Fixes REQ-7, unlike TASK-2."}, {"task-3", "req-007"}),
        ({"author": "dependabot[bot]", "body": "Its change log has #4."}, set()),
        ({"head": "countersign/records-mtg-001", "head_repo": "acme/calc", "title": "REQ-001"}, set()),
    ],
)
def test_a_pull_request_counts_for_what_it_says_it_is_for(team, opens, pull, names):
    opens(**pull)
    follow_all(team.engine)
    assert set(team.select(select(PullNameRow.name))) == names


def test_a_strangers_counts_for_nothing_until_it_is_merged(team, past, opens, calc_hub):
    calc_hub.repo.private, calc_hub.names["mallory"] = False, "Bo Lind"
    past.ticket(past.requirement(past.meeting()), "TASK-1")
    pull = opens("TASK-1", author="mallory", association="NONE")
    assert reported(team, "gaps").counts == {"no pull request": 1}
    work = team.service().team_work
    assert (work.named("#1"), work.pulls_moved(Span(0, time.time()))) == ([], [])
    pull.state = "merged"
    assert reported(team, "gaps").counts == {"merged with the ticket open": 1}
    assert ([one.author for one in work.named("#1")], team.select(select(AuthorRow))) == (["mallory"], [])


def test_neither_a_credential_nor_the_words_of_the_bots_own_are_stored(team, opens):
    secret = "ghp_" + "a1B2" * 9
    opens(f"Rotate {secret}", f"It was {secret}.")
    opens("Zeppelin sync", "Zeppelin words.", "countersign/zeppelin", head_repo="acme/calc")
    follow_all(team.engine)
    everything = str(stored(team.engine.database))
    assert "Rotate" in everything and secret not in everything and "zeppelin" not in everything.lower()


def test_the_first_poll_reads_what_is_open_or_recent_and_later_ones_only_changes(team, opens, calc_hub):
    calc_hub.names["bo"] = "Bo Lind"
    for number in range(330):
        opens(state="open" if number < 5 else "merged", days_ago=400 if number < 210 else 80 - number / 10)
    follow_all(team.engine)
    assert (len(team.select(select(TeamPullRow))), team.select(select(AuthorRow.name))) == (125, ["Bo Lind"])
    assert [one.route for one in calc_hub.requests] == [*["list_pulls"] * 3, "user"]
    began, work = time.time() - 5, team.service().team_work
    assert work.pulls_moved(Span(time.time() - DAY, time.time())) == []

    calc_hub.close(1)
    calc_hub.comment(100, "A late word on an old one.")
    opens()
    follow_all(team.engine)
    assert {one.key for one in work.pulls_moved(Span(began, time.time()))} == {"acme/calc#1", "acme/calc#331"}
    calc_hub.requests.clear()
    follow_all(team.engine)
    assert [(one.route, one.status) for one in calc_hub.requests] == [("list_pulls", 304)]


def test_nothing_is_lost_in_an_outage(team, opens, calc_hub):
    follow_all(team.engine)
    opens("TASK-1", days_ago=2)
    calc_hub.fail("user", 500)
    follow_all(team.engine)
    calc_hub.recover()
    opens("TASK-2")
    follow_all(team.engine)
    assert set(team.select(select(PullNameRow.name))) == {"task-1", "task-2"}


@pytest.mark.both_databases
def test_the_copy_follows_the_configuration(team_with, start_team, site, opens):
    opens("TASK-1")
    for tracker, names in ((None, []), (site, ["task-1"])):
        team = team_with({"review_pull_requests": False}, tracker)
        follow_all(team.engine)
        assert team.select(select(PullNameRow.name)) == names
    follow_all(start_team().engine)
    assert [team.select(select(table)) for table in (TeamPullRow, PullNameRow, AuthorRow)] == [[], [], []]


@pytest.mark.sqlite
def test_the_copy_survives_a_backup_and_a_move_to_postgresql(team, opens, tmp_path, bare_postgres_url):
    opens("TASK-1")
    follow_all(team.engine)
    back_up(team.engine.database.url, tmp_path / "backup.db")
    counts = copy_to(tmp_path / "backup.db", bare_postgres_url)
    assert [counts[table] for table in ("followed", "team_pulls", "pull_names", "authors")] == [1] * 4


REVERTS = [
    {"title": 'Revert "TASK-1: stream it"', "body": "Reverts acme/calc#1", "head": "revert-1-task-1"},
    {"title": "TASK-1 broke the export", "body": "Reverts #1, which ran out of memory."},
    {"title": 'Revert "TASK-1: stream it (#1)"'},
    {"title": "revert: TASK-1: stream it"},
]


@pytest.mark.parametrize("revert", REVERTS)
def test_neither_a_revert_nor_what_it_undoes_is_the_work_merged(team, past, opens, revert):
    past.ticket(past.requirement(past.meeting()), "TASK-1")
    opens("TASK-1: stream it", state="merged")
    undoing = opens(**revert)
    assert reported(team, "breakdown").counts == {"merged": 1}
    undoing.state = "merged"
    assert reported(team, "breakdown").counts == {"ticketed": 1}
    assert [(one.key, one.status) for one in team.entry("TKT-001").pulls] == [("acme/calc#1", "reverted")]
    opens('Revert "Revert "TASK-1: stream it""', "Reverts acme/calc#2", "revert-2-topic", state="merged")
    assert "Merged · TASK-1 (To Do) · acme/calc#3 (merged)" in reported(team, "breakdown").first[0]


def test_a_revert_is_the_work_that_it_says_it_fixes(team, opens):
    opens('Revert "TASK-1: stream it"', "Fixes TASK-2.")
    opens("TASK-3: revert to three retries")
    follow_all(team.engine)
    assert set(team.select(select(PullNameRow.name))) == {"task-2", "task-3"}


def test_a_merge_into_another_branch_is_not_the_work_merged(team, past, opens):
    past.ticket(past.requirement(past.meeting()), "TASK-1", "Done", done=True)
    opens("TASK-1", state="merged", base="big-feature")
    assert reported(team, "gaps").counts == {"done with nothing merged": 1}
    assert team.service().team_work.pull("acme/calc#1").status == "merged into another branch"
    opens("TASK-1", state="merged")
    opens('Revert "TASK-1"', "Reverts #2", state="merged", base="release/1.4")
    assert reported(team, "gaps").counts == {}


@pytest.mark.both_databases
@pytest.mark.parametrize(("named", "stage"), [("release/1.4", "merged"), (None, "planned")])
def test_the_bots_own_counts_in_the_branch_that_ship_was_given_until_it_is_reverted(
    team, past, opens, named, stage
):
    branch = "countersign/stream-1a2b3c"
    task = past.ship(past.ticket(past.requirement(past.meeting()), "TASK-1"), 1, "merged", "calc")
    past.add(task, Task(title="Stream", repository="calc", branch=branch, base=named), "ship")
    opens(head=branch, head_repo="acme/calc", state="merged", base="release/1.4")
    assert reported(team, "breakdown").counts == {stage: 1}
    opens('Revert "Stream it"', "Reverts acme/calc#1", state="merged", base="release/1.4")
    assert reported(team, "breakdown").counts == {"planned": 1}
    with team.engine.database.read() as session:
        assert tally(session, ["C1"], ["C1"])["Pull requests"] == {"reverted": 1}
