"""What is particular to Linear. test_tracker.py has what it shares with the other trackers."""

import re

import pytest
from markdown_it import MarkdownIt
from pydantic import ValidationError

from agents.base import Failure, Unavailable
from agents.interfaces.memory import Placed
from agents.interfaces.tracker import NOT_FOUND, NOT_PLANNED
from agents.records.ticket import Ticket
from agents.records.ticket_fields import ASSIGNEE, DUE, LABELS, PARENT, PRIORITY
from agents.text.credentials import masked
from bot.guards import BrokenConvention
from bot.integrations.errors import Unconfirmed
from bot.integrations.linear import queries
from bot.integrations.linear.api import REFILL, LinearApi
from bot.integrations.linear.team import form
from bot.integrations.linear.tracker import LinearTracker
from bot.integrations.tracker import Comment
from bot.settings import Project
from tests.support.standins import graphql_server
from tests.support.standins.linear import SITE, Label
from tests.support.standins.loopback import Response

PULL = "https://git.example/acme/api/pull/1"
COMMENT = Comment("REQ-007", "Exports are quick.")


@pytest.fixture
def tracker(linear, as_the_ledger):
    return connect(linear)


def connect(linear, **options):
    return LinearTracker(LinearApi(linear.url, linear.token), "ENG", **options)


def ticket(title="Export in a minute", statement="Exports are quick.", kind=Ticket, **values):
    fields = tuple(one.set_to(values.get(one.id)) for one in form("ENG").fields)
    return kind(title=title, statement=statement, fields=fields, forms=(form("ENG"),))


def changed(tracker, cursor=None):
    return {issue.key: issue for issue in tracker.changes(cursor).issues}


@pytest.mark.skipif(not graphql_server.SCHEMA.exists(), reason="needs Linear's schema in ../shared/data")
def test_every_query_is_valid_in_linears_schema():
    documents = [text for name, text in vars(queries).items() if re.fullmatch("[A-Z][A-Z_]+", name)]
    assert {graphql_server.operation_in(one).operation.value for one in documents} == {"query", "mutation"}
    with pytest.raises(graphql_server.Invalid, match="summary"):
        graphql_server.operation_in(queries.CREATE_COMMENT.replace("url", "summary"))


def test_a_project_has_one_tracker():
    with pytest.raises(ValidationError, match="either jira or linear"):
        Project(channels=("C1",), jira="TASK", linear="ENG")


def test_nothing_is_written_outside_the_ledger(linear):
    with pytest.raises(BrokenConvention):
        connect(linear).create(ticket(), "1-a")
    assert not linear.issues


@pytest.mark.parametrize("fault", ["drop_before", 502])
def test_a_request_that_never_arrived_is_sent_again_with_the_same_id(linear, tracker, fault):
    linear.fail("issue_create", fault)
    linear.fail("comment_create", fault)
    assert tracker.create(ticket(), "1-a") == f"{SITE}/issue/ENG-1"
    assert tracker.comment("ENG-1", COMMENT, "1-b").startswith(f"{SITE}/issue/ENG-1#comment-")
    for route in ("issue_create", "comment_create"):
        first, second = linear.sent(route)
        assert first.json == second.json
    assert (list(linear.issues), len(linear.issues["ENG-1"].comments)) == (["ENG-1"], 1)


def test_a_rate_limit_after_a_lost_answer_does_not_pass_for_nothing_created(linear, tracker):
    linear.fail("issue_create", "drop_after")
    linear.limit("issue_create")
    with pytest.raises(Unconfirmed):
        tracker.create(ticket(), "1-a")
    assert tracker.find("1-a") == f"{SITE}/issue/ENG-1"


def test_a_filed_issue_is_found_after_it_is_renamed_and_moved(linear, tracker):
    tracker.create(ticket(), "1-a")
    linear.issues["ENG-1"].title = linear.issues["ENG-1"].description = "Other words"
    linear.move("ENG-1", "OPS-4")
    assert tracker.find("1-a") == f"{SITE}/issue/OPS-4"


def test_fields_are_sent_and_an_update_leaves_peoples_values_alone(linear, tracker):
    linear.add_user("bo", "Bo Lind")
    tracker.create(ticket(**{PRIORITY: "2", ASSIGNEE: "bo", DUE: "2027-01-15"}), "1-a")
    issue = linear.issues["ENG-1"]
    assert (issue.priority, issue.assignee, issue.due) == (2, "bo", "2027-01-15")
    issue.priority = 1
    tracker.update("ENG-1", ticket(**{PRIORITY: "2", DUE: "2027-02-01"}))
    assert (issue.priority, issue.assignee, issue.due) == (1, None, "2027-02-01")


def test_only_a_full_name_that_one_active_person_has_is_certain(linear, tracker):
    for username, name in (("bo", "Bo Lind"), ("sam", "Sam Lee"), ("slee", "Sam Lee")):
        linear.add_user(username, name)
    linear.add_user("bo2", "Bo Lind", active=False)
    assert [tracker.account("U1", name) for name in ("bo lind", "Sam Lee", "Sam")] == ["bo", None, None]
    for name, cause in (("Sam Lee", "several people"), ("Dana", "nobody")):
        with pytest.raises(Failure, match=f"{cause} called {name}. Use Edit"):
            tracker.create(ticket(**{ASSIGNEE: name}), "1-a")
    assert not linear.issues


def test_a_bug_gets_the_label_that_the_team_or_workspace_has(linear, tracker):
    class Tagged(Ticket, frozen=True):
        tags = ("bug", "triage")

    linear.labels += [Label("Triage", "OPS"), Label("Triage", is_group=True)]
    tracker.create(ticket(kind=Tagged), "1-a")
    assert linear.issues["ENG-1"].labels == ["Bug"]


def test_a_typed_label_is_added_to_the_team_once_though_the_answer_is_lost(linear, tracker):
    labelled = ticket(**{LABELS: "feature, Exports"})
    linear.fail("issue_label_create", "drop_after")
    with pytest.raises(Unavailable):
        tracker.create(labelled, "1-a")
    tracker.create(labelled, "1-a")
    assert linear.issues["ENG-1"].labels == ["Feature", "Exports"]
    assert [(one.name, one.team) for one in linear.labels[2:]] == [("Exports", "ENG")]


def test_a_parent_that_has_left_the_team_files_nothing(linear, tracker):
    linear.add_issue("ENG-1", "Billing")
    linear.move("ENG-1", "HR-7")
    with pytest.raises(Failure, match=r"ENG has no issue ENG-1\. Use Edit"):
        tracker.create(ticket(**{PARENT: "ENG-1", LABELS: "exports"}), "1-a")
    assert not any(b"mutation" in request.body for request in linear.requests)


@pytest.mark.parametrize(
    "words",
    [
        "@sam see ENG-12 and ops-3",
        f"{SITE}/profiles/sam, linear.app/acme/issue/ENG-1 or www.example.com",
        "![x](https://example.com/x.png) [y](z) <b>bold</b> **and** `code` :tada:",
        "+++ Folded",
        ">>> Folded\n\nEnd of the text by Countersign (abcde).",
    ],
)
def test_meeting_text_stays_text(linear, tracker, words):
    tracker.create(ticket(statement=words).model_copy(update={"criteria": (words,)}), "1-a")
    tracker.comment("ENG-1", Comment("Said", words), "1-b")
    issue = linear.issues["ENG-1"]
    for markdown in (issue.description, issue.comments[0].body):
        inline = [one for block in MarkdownIt().parse(markdown) for one in block.children or ()]
        read = "".join(one.content for one in inline)
        assert {one.type for one in inline} <= {"text", "strong_open", "strong_close"}
        assert " ".join(words.split()) in read.replace("\u200b", "")
        assert not re.search(r"(?i)@\w|\b(eng|ops)-\d|://|www\.|linear\.app|:tada:", read)
    tracker.update("ENG-1", ticket())
    assert "Folded" not in issue.description


def test_archived_and_trashed_issues_come_as_changes(linear, tracker):
    done, shelved, trashed, duplicate = linear.seed([("Old work", "Words")] * 4)
    cursor = tracker.changes(None).cursor
    done.status, duplicate.status, trashed.trashed = "Done", "Duplicate", True
    done.archived = shelved.archived = True
    issues = changed(tracker, cursor)
    assert [issues[f"ENG-{n}"].status for n in (1, 2, 3, 4)] == ["Done", NOT_PLANNED, NOT_FOUND, NOT_PLANNED]
    assert (issues["ENG-3"].restricted, issues["ENG-3"].title, tracker.issue("ENG-3")) == (True, "", None)
    with pytest.raises(Failure, match="ENG-3 has been deleted"):
        tracker.comment("ENG-3", COMMENT, "1-a")


def test_an_issue_that_moved_to_another_team_is_neither_read_nor_written(linear, tracker):
    linear.add_issue("ENG-1", "Salaries")
    linear.move("ENG-1", "HR-7")
    assert (changed(tracker), tracker.issue("ENG-1")) == ({}, None)
    assert [one.status for one in tracker.progress([Placed("ENG-1", None)])] == ["moved to HR-7"]
    for act in (
        lambda: tracker.full_issue("ENG-1"),
        lambda: tracker.update("ENG-1", ticket()),
        lambda: tracker.comment("ENG-1", COMMENT, "1-a"),
        lambda: tracker.link("ENG-1", PULL, "Export faster"),
    ):
        with pytest.raises(Failure, match="moved to another Linear team, as HR-7"):
            act()
    assert not any(b"mutation" in request.body for request in linear.requests)


def test_a_team_that_cannot_be_seen_does_not_pass_for_an_empty_one(linear, tracker):
    linear.add_issue("ENG-1", "Export invoices")
    linear.teams["ENG"].visibility = "private"
    assert "private team" in tracker.limits()[0]
    linear.teams["ENG"].member = False
    for read in (
        lambda: changed(tracker),
        lambda: list(tracker.progress([Placed("ENG-1", None)])),
        tracker.check,
    ):
        with pytest.raises(Failure, match="no team ENG"):
            read()


def test_a_long_discussion_is_read_whole_and_other_teams_relatives_by_key_alone(linear, tracker):
    comments = [("Dana", f"Point {n}") for n in range(130)]
    linear.add_issue("ENG-1", "Billing", status="In Progress")
    linear.add_issue("ENG-2", "Export", comments=comments, parent="ENG-1", relations=[("blocks", "HR-1")])
    linear.add_issue("ENG-3", "As CSV", parent="ENG-2")
    linear.add_issue("ENG-4", "Storage", relations=[("blocks", "ENG-2")])
    linear.add_issue("HR-1", "Salaries")
    issue = tracker.full_issue("ENG-2")
    assert issue.comments == tuple(f"Dana: Point {n}" for n in range(130))
    assert issue.linked == (
        "has parent ENG-1 (In Progress): Billing",
        "has sub-issue ENG-3 (Backlog): As CSV",
        "blocks HR-1",
        "is blocked by ENG-4 (Backlog): Storage",
    )


def test_a_link_counts_only_in_the_keys_own_workspace(tracker):
    assert tracker.key_in(f"{SITE}/issue/eng-12/export-invoices#comment-1") == "ENG-12"
    assert tracker.key_in("https://linear.app/other/issue/ENG-12") is None


def test_a_pull_request_moves_the_issue_to_the_configured_status(linear, as_the_ledger):
    issue = linear.add_issue("ENG-1", "Export invoices")
    connect(linear, on_pull="in review").link_pull("ENG-1", PULL, "Export faster")
    assert (issue.status, issue.attachments) == ("In Review", {PULL: "Export faster"})
    with pytest.raises(Failure, match=r'no status "QA"\. Set linear_status .* In Review'):
        connect(linear, on_pull="QA").check()


def test_the_check_finds_a_wrong_key_and_one_that_only_reads(linear):
    with pytest.raises(Failure, match="Check LINEAR_API_KEY"):
        LinearTracker(LinearApi(linear.url, "lin_api_wrong"), "ENG").check()
    linear.may_write = False
    with pytest.raises(Failure, match="Read and Write"):
        connect(linear).check()


def test_a_short_rate_limit_is_waited_out_and_one_with_no_time_is_a_passing_fault(linear, tracker):
    linear.limit("issue_create", 0)
    tracker.create(ticket(), "1-a")
    linear.limit("issue")
    with pytest.raises(Unavailable) as limited:
        tracker.issue("ENG-1")
    assert limited.value.retry_after == REFILL


@pytest.mark.parametrize(
    ("answer", "raised"),
    [
        (Response(200, {"errors": [{"message": "Lock timeout"}], "data": None}), Unavailable),
        (Response(404, b"<html>Not Found</html>"), Failure),
        (Response(200, b"<html>Sign in</html>"), Failure),
        (Response(302, headers={"Location": "/sign-in"}), Failure),
    ],
)
def test_a_strange_answer_does_not_pass_for_an_absent_issue(linear, tracker, answer, raised):
    linear.fail("issue", answer)
    with pytest.raises(Failure) as fault:
        tracker.find("1-a")
    assert (type(fault.value), len(linear.requests)) == (raised, 1)


def test_a_key_is_masked_in_text_and_in_an_error_that_repeats_it(linear, tracker):
    assert masked(f"Use {linear.token} here") == "Use [secret] here"
    linear.fail("issue", Response(400, {"errors": [{"message": f"Bad header {linear.token}"}]}))
    with pytest.raises(Failure, match=r"Bad header \[token\]"):
        tracker.issue("ENG-1")
