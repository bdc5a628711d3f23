"""From a pull request back to its ticket and its requirement, and what of that may be said where."""

import pytest

from agents.records.pull import names_in
from agents.reports.chain import trace
from agents.reports.gaps import GapKind, gaps, utc_today
from agents.reports.lookup import named
from agents.reports.work import on_record
from bot.features.tickets import progress
from bot.store.tables import RecordRow, RevisionRow
from tests.features.pulls.pull_requests import finding, poll, review_runs, said
from tests.support.meeting import TIMELY
from tests.support.tickets import approve_item, file_ticket, requirement

SECRET = TIMELY.rstrip(".")


@pytest.fixture
def team(team_with, site):
    return team_with(site=site, anthropic_api_key=None)


@pytest.mark.parametrize(
    ("title", "branch", "description", "names"),
    [
        ("[task-12] Export", "", "", ["TASK-12"]),
        ("", "ana/TASK-12_export", "", ["TASK-12"]),
        ("", "12-export-invoices", "Like #3. Fixes: #4", ["#4", "#12", "#3"]),
        ("", "release/2026-03-04", "For REQ-007 and acme/api#9.", ["REQ-7", "acme/api#9"]),
        (
            "",
            "",
            "https://github.com/acme/api/issues/5 https://j.example/browse/TASK-2",
            ["acme/api#5", "TASK-2"],
        ),
        ("", "", "<!-- e.g. TASK-1 -->\n```\n#2\n```\n&#39; https://x.example/a#3", []),
    ],
)
def test_names_are_found_the_likeliest_first(title, branch, description, names):
    assert names_in(title, branch, description) == names


def test_the_chain_reaches_the_meeting_and_counts_in_why_and_the_gaps(team, coder, calc_hub):
    case = file_ticket(team)
    key, memory = case.place.key, team.memory("C2")

    def lacks():
        return [
            gap.kind
            for gap in gaps(on_record(memory.find()), team.engine.settings.project("C1").has, utc_today())
        ]

    assert lacks() == [GapKind.NO_PULL]
    pull = coder.opens("Use UTF-8", branch=f"{key.lower()}-export")
    poll(team)
    assert f"MTG-001 → REQ-001 → {key} → calc" in said(pull)
    assert (SECRET in said(pull), "Gap" in said(pull), lacks()) == (True, False, [])
    for words in ("#1", "REQ-001", "PUL-001"):
        (asked,) = named(team.memory(), words, ["acme/calc"])
        chain = trace(memory, asked)
        assert [one.id for one in chain.entries][:2] == ["REQ-001", "TKT-001"]
        assert [one.key for one in chain.work.pulls(chain.entries[0])] == ["acme/calc#1"]
    calc_hub.merge(pull.number)
    poll(team)
    progress.catch_up(team.engine)
    assert lacks() == [GapKind.LEFT_OPEN]


def test_a_requirement_that_is_withdrawn_and_then_forgotten_leaves_the_comment(team, coder):
    case = approve_item(team, requirement())
    pull = coder.opens(body="Implements req-1.")
    poll(team)
    assert SECRET in said(pull)
    case.decide("REQ-001", "rejected")
    poll(team)
    assert "REQ-001 has been withdrawn or revised since this review" in said(pull)
    case.forget()
    bodies = [str(row.body) for table in (RecordRow, RevisionRow) for row in case.rows(table)]
    assert not any(SECRET in words for words in (*bodies, said(pull)))


@pytest.mark.long
def test_each_gap_is_named(team, coder, site):
    site.add_issue("HR-1", "Salaries")
    changed, withdrawn = file_ticket(team), file_ticket(team, requirement("Exports are logged."))
    changed.revise(text="Exports take a second.")
    withdrawn.decide(withdrawn.source, "rejected")
    site.add_issue("TASK-70", "Somebody's own ticket")
    expected = {
        changed.place.key: f"REQ-001 has changed since {changed.place.key} was written",
        withdrawn.place.key: "REQ-002 has been withdrawn",
        "TASK-70": "TASK-70 leads to no approved requirement",
        "TASK-99": "It names TASK-99, which is no ticket",
        "HR-1": "It names no ticket",
    }
    for title, gap in expected.items():
        pull = coder.opens(title)
        poll(team)
        assert gap in said(pull) and "Salaries" not in said(pull)


@pytest.mark.long
def test_naming_a_ticket_afterwards_reviews_it_again_and_a_tracker_that_is_down_is_a_failure(
    team, coder, calc_hub
):
    issue, pull = calc_hub.add_issue("acme/calc", "Doubling"), coder.opens()
    poll(team)
    pull.body = f"Closes #{issue.number}"
    calc_hub.fail("issue", 500, times=20)
    poll(team)
    calc_hub.recover()
    assert "**Traceability:** failed." in said(pull) and "no ticket" not in said(pull)
    review_runs(team)[pull.number].again("traceability")
    assert "**Asks for:** Doubling" in said(pull)


def test_a_channel_with_guests_is_not_told_of_another_channels_meeting(team_with, site, coder, script):
    team = team_with(site=site)
    key = file_ticket(team, channel="C2").place.key
    team.frontend.with_guests |= {"C1", "C2"}
    pull = coder.opens(f"{key} and REQ-001")
    poll(team)
    assert not any(
        SECRET in words for words in (script.reviews[0].user, said(pull), str(review_runs(team)[1].messages))
    )


def test_in_public_nothing_written_after_reading_a_meeting_is_posted(
    team_with, site, coder, script, calc_hub
):
    team, calc_hub.repo.private = team_with(site=site), False
    key, issue = file_ticket(team).place.key, calc_hub.add_issue("acme/calc", "Doubling")
    script.findings, script.summary = [finding("It takes a zeppelin minute.")], "A zeppelin summary."
    told, untold = coder.opens(f"{key}: export"), coder.opens(body=f"Fixes #{issue.number}")
    poll(team)
    assert sorted(SECRET in review.user for review in script.reviews) == [False, True]
    assert "zeppelin minute" in said(untold) and "Doubling" in said(untold)
    assert SECRET in str(review_runs(team)[told.number].messages)

    for _ in ("while it names the ticket", "and ever after"):
        assert all(words in said(told) for words in ("1 blocker", "calc.py:6", "only in Slack"))
        assert not any(words in said(told) for words in ("zeppelin", SECRET, "It does."))
        told.title = "Export"
        poll(team)
    coder.pushes(told)
    poll(team_with({"meeting_text_in_public": True}, site))
    assert "zeppelin minute" in said(told)


def test_meeting_a_ticket_is_no_all_clear_once_its_requirement_has_moved_on(team_with, site, coder, script):
    team = team_with(site=site)
    case = file_ticket(team)
    key = case.place.key
    pull = coder.opens(key)
    poll(team)
    assert f"The approved requirement REQ-001: {TIMELY}" in script.reviews[0].user
    assert "✅ No blockers. It meets" in said(pull) and "It does." in said(pull)

    case.revise(text="Exports take a second.")
    run = review_runs(team)[1]
    run.decide("TRC-001", "rejected")
    assert "It meets" not in said(pull)
    run.decide("TRC-001", "reopened")
    run.again("traceability")
    assert f"Whether it meets {key} was not checked" in said(pull)
    run.again("reviewer")
    assert "Exports take a second." in script.reviews[-1].user and f"It meets {key}" in said(pull)

    case.decide("REQ-001", "rejected")
    coder.pushes(pull)
    poll(team)
    assert "REQ-001 has been withdrawn" in said(pull) and "✅" not in said(pull)


def test_a_restricted_issues_words_reach_no_review(team_with, site, coder, script):
    team = team_with(site=site)
    site.add_issue("TASK-70", "Salaries", "Salaries go up.", security="Managers")
    pull = coder.opens("TASK-70")
    poll(team)
    assert "It names TASK-70" in said(pull) and "Salaries" not in said(pull) + script.reviews[0].user
