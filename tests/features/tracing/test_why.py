"""`/countersign why`, typed in the local workspace."""

import pytest

from agents.records.backlog import IssueComment, KnownIssue
from bot.slack import blocks as b
from tests.support.backlog import issue, put_in_backlog
from tests.support.history import GITHUB, JIRA, History, configured
from tests.support.meeting import TIMELY
from tests.support.slack.driver import Thread, in_order
from tests.support.team_pulls import add_pull, link


@pytest.fixture
def team(slack):
    """A channel of the same project as #product, with no guest."""
    return slack.workspace.add_channel("team", members=[slack.ana, slack.bo])


@pytest.fixture
def past(database, slack, team):
    return History(database, team.id, slack.bo.id)


def answer_to(slack, words, channel, person):
    before = len(person.ephemerals)
    assert person.command(channel, f"/countersign {words}") is None
    (answer,) = slack.wait(lambda: person.ephemerals[before:])
    return answer


@pytest.fixture
def ask(slack, team, start):
    start(http=True, config=configured(slack.channel.id, team.id))

    def ask(words, channel=team, person=slack.ana):
        return answer_to(slack, words, channel, person)

    return ask


def test_why_shows_the_chain_with_who_approved_and_what_drafted_each(slack, past, ask):
    old = past.requirement(past.meeting(day=2), "Exports are slow.")
    new = past.requirement(past.meeting(), "Tell <!channel> *now*.", offline=True, supersedes=old)
    past.requirement(past.meeting("Retro", day=11), "Once more.", repeats=new)
    past.ship(past.ticket(new, "TASK-12", "In Progress"), 7, "merged")
    answer = ask("why task-12")
    in_order(
        answer.words,
        "Why TASK-12\nREQ-002  ·  requirement\nTell <!channel> *now*.",
        "— Ana Ruiz, 3:05\nIn MTG-002 Export sync, Wed 4 Mar 2026.",
        "requirement_extractor (offline rules).\n✅ Approved by @Bo Lind on ",
        "Supersedes REQ-001 (Mon 2 Mar 2026): Exports are slow.",
        "REQ-003  ·  said again",
        "“Well, Once more.”",
        "👉 TKT-001  ·  ticket  ·  TASK-12 (In Progress)",
        "ticket_writer (prompt 5eed1234, claude-sonnet)",
        "SHIP-001",
        "PLAN-001",
        "acme/api#7 (merged)",
        "pr_writer (plain code).\nNobody has approved it in Slack.",
        "TASK-12 is still open, although acme/api#7 is merged.",
    )
    assert {f"{JIRA}/TASK-12", f"{GITHUB}/acme/api/pull/7"} <= set(answer.links)
    assert answer.pings == ["@Bo Lind"]
    for words in (f"<{JIRA}/TASK-12|TASK-12>", "`TASK-12`?", f"{JIRA}/../board?selectedIssue=TASK-12"):
        assert ask(f"WHY  {words}").words == answer.words
    assert "👉 PR-001" in ask(f"why <{GITHUB}/acme/api/pull/7/files>").words
    assert "⚠️ Superseded by REQ-002" in ask("why req 1").words
    assert "approved → TASK-12 (In Progress) → acme/api#7 (merged)" in ask("why mtg-2").words

    past.edit(new, "Reworded.")
    words = ask("why #7").words
    in_order(words, "An edit waits for approval", "TKT-001", "Stale, as REQ-002 is no longer as it was")
    assert "Reworded" not in words
    past.review(new, "approved")
    in_order(ask("why #7").words, "Reworded.", "Edited by @Bo Lind")
    past.review(new, "rejected")
    assert "Withdrawn. It had been approved by @Bo Lind" in ask("why #7").words


def test_what_a_channel_may_not_see_is_answered_as_if_it_did_not_exist(slack, past, ask):
    ours = past.meeting(channel=slack.channel.id)
    past.requirement(past.meeting("Zeppelins"), "Zeppelins.", supersedes=past.requirement(ours))
    past.requirement(ours, state="open")
    other = slack.workspace.add_channel("other", members=[slack.ana])
    unknown = ask("why REQ-009").words
    assert "no record of “REQ-009”" in unknown
    assert ask("why REQ-003").words == unknown.replace("9", "3", 1)
    for channel in (slack.channel, other):
        assert ask("why REQ-002", channel).words == unknown.replace("9", "2", 1)
    words = ask("why REQ-001", slack.channel, slack.guest).words
    assert ("It has been replaced" in words, "REQ-002" in words, "Zeppelins" in words) == (True, False, False)
    absent = slack.workspace.add_channel("absent", members=[slack.ana], bot=False)
    assert "/invite" in ask("why REQ-001", absent).words


def test_a_long_chain_fits_a_message_and_keeps_what_was_asked_for(past, ask):
    meeting, text = past.meeting("T" * 120), "Long words. " * 80
    past.ship(past.ticket(past.requirement(meeting, text), "TASK-12"), 7)
    for _ in range(45):
        past.requirement(meeting, text, repeats="REQ-001")
        past.requirement(meeting, text)
    for words, expected in (
        ("REQ-090", ("👉 REQ-090", "acme/api#7")),
        ("MTG-001", ("REQ-002", "And 37 more")),
    ):
        answer = ask(f"why {words}")
        in_order(answer.words, "REQ-001", *expected)
        assert "No room for these" in answer.words
        assert b.size(answer.blocks) < 13_000


def test_why_alone_counts_the_gaps_and_links_to_the_one_board(slack, team, past, ask):
    meeting = past.meeting()
    for n in range(9):
        past.requirement(meeting, f"Number {n}.")
    told = ask("why", slack.channel, slack.guest)
    assert ("0 gaps" in told.words, told.links, slack.workspace.messages(team)) == (True, [], [])
    answers = [ask(words) for words in ("why", "run traceability", "run Stale_Detector some text")]
    (head,) = slack.workspace.messages(team)
    for answer in answers:
        assert "no ticket: 9" in answer.words
        assert head.ts.replace(".", "") in answer.links[0]
    reports = Thread(slack, team.id, head.ts)
    reports.says("0 of 9 done")
    reports.click(slack.ana, "Read it all", "9 of 9 have a gap")
    assert "Number 8" in slack.wait(lambda: slack.ana.modal).words
    assert "BRD" not in ask("status").words + ask("forget").words + slack.ana.open_home().words
    assert "has no meeting BRD-001" in ask("forget BRD-001").words


def test_why_links_a_real_meetings_record_to_its_thread(slack, start):
    start(http=True)
    thread = slack.meeting()
    thread.click(slack.ana, "Approve", TIMELY)
    thread.card(TIMELY, "Approved by")
    slack.bo.command(slack.channel, "/countersign why req-1")
    answer = slack.told(slack.bo, "Why REQ-001")
    in_order(answer.words, f"“{TIMELY}” — Ana Ruiz, 3:00", "(prompt ", ", claude-", "Approved by @Ana Ruiz")
    assert thread.messages[0].ts.replace(".", "") in answer.links[0]


def test_why_shows_peoples_own_issues_and_pull_requests(slack, start, engine, team, database, past):
    theirs = issue("TASK-9", "Tell <!channel>", status="In Review", assignee="Sam Lee")
    put_in_backlog(engine, theirs, issue("TASK-240", "Their words", status="In Progress", assignee="Sam"))
    start(http=True, config=configured(slack.channel.id, team.id))
    link(past, past.requirement(past.meeting()), "TASK-240", "In Progress")
    past.ticket(past.requirement(past.meeting(channel=slack.channel.id), "Guests export."), "TASK-241")
    add_pull(database, 12, "TASK-240", "TASK-241", state="merged", title="Stream <!here>")
    add_pull(database, 13, "TASK-9", title="Tell them")
    add_pull(database, 14, "TASK-240", state="closed")
    add_pull(database, 15, "TASK-240", repo="acme/other")

    for words in ("REQ-001", "task 240", "#12", f"{GITHUB}/acme/api/pull/12"):
        answer = answer_to(slack, f"why {words}", team, slack.ana)
        in_order(
            answer.words,
            "REQ-001  ·  requirement",
            "linked issue  ·  TASK-240 (In Progress)\nTheir words\nAssigned to Sam.",
            "acme/api#12  ·  pull request  ·  merged\nStream <!here>\nOpened by bo.",
            "TASK-240 is still open, although acme/api#12 is merged.",
        )
        assert "#14" not in answer.words and "#15" not in answer.words and set(answer.pings) == {"@Bo Lind"}
    in_order(answer.words, "Why acme/api#12", "Guests export.", "👉 acme/api#12")
    for words in ("TASK-9", "api#13"):
        in_order(
            answer_to(slack, f"why {words}", team, slack.ana).words,
            "TASK-9  ·  issue  ·  In Review  ·  Sam Lee\nTell <!channel>",
            "acme/api#13  ·  pull request  ·  open\nTell them",
            "It is linked to no requirement",
        )
    decision = past.decision(past.meeting(), "Nobody is told.", architectural=False)
    comment = IssueComment(
        issue=KnownIssue(key=theirs.key, url=theirs.url, title=theirs.title, summary=theirs.summary),
        effect="cancels",
        source=decision,
        statement="",
        built_on=past.on(decision),
    )
    past.place(past.add(decision, comment, "issue_commenter"), "TASK-9", theirs.url)
    in_order(answer_to(slack, "why TASK-9", team, slack.ana).words, "Nobody is told.", "CMT-001", "api#13")
    assert "DEC-001 cancels TASK-9" in answer_to(slack, "why DEC-001", team, slack.ana).words

    with_guests = answer_to(slack, "why REQ-002", slack.channel, slack.ana).words
    assert "acme/api#12  ·  pull request  ·  merged" in with_guests and "Stream" not in with_guests
    for words in ("TASK-9", "#12"):
        assert "has no record of" in answer_to(slack, f"why {words}", slack.channel, slack.ana).words
