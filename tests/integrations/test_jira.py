import pytest

from agents.base import Failure
from bot.integrations.jira.api import JiraApi
from bot.integrations.jira.tracker import JiraTracker
from bot.integrations.tracker import FullIssue

PULL = "https://github.example/acme/api/pull/7"


def test_a_bare_ticket_takes_two_requests(site, jira):
    assert jira.full_issue("task-1") == FullIssue(
        "TASK-1", f"{site.url}/browse/TASK-1", "Export invoices", "", (), ()
    )
    assert len(site.requests) == 2


@pytest.mark.parametrize("total", [1, 50, 51, 130])
def test_every_comment_comes_oldest_first(site, jira, total):
    site.add_issue("TASK-2", "Talk", "Ünïcode {code}", [("Dana", f"No. {n}") for n in range(total)])
    ticket = jira.full_issue("TASK-2")
    assert ticket.description == "Ünïcode {code}"
    assert ticket.comments == tuple(f"Dana: No. {n}" for n in range(total))


def test_a_restricted_issue_is_not_read(site, jira):
    site.add_issue("TASK-2", "Salaries", "They go up.", security="Managers")
    with pytest.raises(Failure, match="Only some people may see TASK-2"):
        jira.full_issue("TASK-2")


def test_a_restricted_comment_is_left_out_and_an_anonymous_one_is_kept(site, jira):
    site.add_issue("TASK-2", "Talk", comments=[("Dana", "Salaries", "Administrators"), (None, "Hello")])
    assert jira.full_issue("TASK-2").comments == (
        "Dana: (a restricted comment, left out)",
        "Anonymous: Hello",
    )


def test_linked_issues_are_described_but_another_projects_only_named(site, jira):
    site.add_issue("TASK-9", "Rounding", status="Done")
    site.add_issue("TASKS-3", "Confidential")
    links = [("parent", "TASK-1"), ("subtask", "TASK-9"), ("blocks", "TASK-9"), ("is blocked by", "TASKS-3")]
    site.add_issue("TASK-2", "Totals", links=links)
    assert jira.full_issue("TASK-2").linked == (
        "has parent TASK-1 (To Do): Export invoices",
        "has subtask TASK-9 (Done): Rounding",
        "blocks TASK-9 (Done): Rounding",
        "is blocked by TASKS-3",
    )


def test_an_issue_moved_to_another_project_is_neither_read_nor_written(site, jira):
    site.move("TASK-1", "HR-4")
    for use in (
        jira.full_issue,
        lambda key: jira.link_pull(key, PULL, "PR"),
        lambda key: jira.transition(key, "In Review"),
    ):
        with pytest.raises(Failure, match="moved to another Jira project") as refusal:
            use("TASK-1")
        assert "Export invoices" not in str(refusal.value)
    assert {request.method for request in site.requests} == {"GET"}


def test_a_missing_issue_gives_jiras_reason(jira):
    with pytest.raises(Failure, match=r"show TASK-5 \(404\): Issue does not exist.*Check the key"):
        jira.full_issue("TASK-5")


def test_what_is_not_a_key_is_never_put_in_a_path(site, jira):
    with pytest.raises(Failure, match="not a Jira key"):
        jira.full_issue("TASK-1/comment")
    assert not site.requests


def test_a_wrong_token_is_named_even_where_jira_says_not_found(site):
    with pytest.raises(Failure, match="Check JIRA_TOKEN") as refusal:
        JiraTracker(JiraApi(site.url, site.email, "expired"), "TASK").full_issue("TASK-1")
    assert "<html>" not in str(refusal.value)


def test_the_other_deployments_way_of_signing_in_is_explained(site):
    with pytest.raises(Failure, match="JIRA_EMAIL"):
        JiraTracker(JiraApi(site.url, None if site.cloud else "bot@example.com", site.token), "TASK").check()


def test_pasted_settings_work(site):
    email = f" {site.email} " if site.email else ""
    assert (
        JiraTracker(JiraApi(f" {site.url}/ ", email, f"{site.token}\n"), "TASK").full_issue("TASK-1").key
        == "TASK-1"
    )


@pytest.mark.usefixtures("as_the_ledger")
def test_linking_twice_makes_one_link_with_the_later_title(site, jira):
    jira.link_pull("TASK-1", PULL, "First")
    jira.link_pull("TASK-1", PULL, "x" * 300)
    assert site.issues["TASK-1"].remote_links == [
        {"globalId": PULL, "object": {"url": PULL, "title": "x" * 255}}
    ]


@pytest.mark.parametrize("name", ["Send to review", "SEND TO REVIEW", "in review", " In Review "])
@pytest.mark.usefixtures("as_the_ledger")
def test_a_transition_is_found_by_its_name_or_its_status(site, jira, name):
    jira.transition("TASK-1", name)
    assert site.issues["TASK-1"].status == "In Review"


@pytest.mark.parametrize("name", ["to do", "Reset"])
def test_an_issue_that_is_already_there_is_left_alone(site, jira, name):
    jira.transition("TASK-1", name)
    assert not site.sent("transition")


def test_an_unknown_transition_lists_the_offered_ones(jira):
    with pytest.raises(Failure, match=r"Start work \(to In Progress\), Send to review \(to In Review\)"):
        jira.transition("TASK-1", "Done")


@pytest.mark.usefixtures("as_the_ledger")
def test_a_transition_that_needs_a_field_says_which(site, jira):
    site.issues["TASK-1"].status = "In Review"
    with pytest.raises(Failure, match="Resolution is required"):
        jira.transition("TASK-1", "Done")


def test_the_check_names_the_account_and_what_it_lacks(site, jira):
    assert jira.check() == "Countersign in TASK (Task)"
    site.permissions.remove("TRANSITION_ISSUES")
    assert jira.check().endswith("may not transition issues")
    site.permissions.remove("EDIT_ISSUES")
    assert jira.check().endswith("may not edit or transition issues")
    site.permissions.remove("LINK_ISSUES")
    with pytest.raises(Failure, match="lacks the Link Issues permission"):
        jira.check()
    site.permissions ^= {"LINK_ISSUES", "CREATE_ISSUES"}
    with pytest.raises(Failure, match="lacks the Create Issues permission"):
        jira.check()
    with pytest.raises(Failure, match="No project could be found"):
        JiraTracker(JiraApi(site.url, site.email, site.token), "NOPE").check()


@pytest.mark.parametrize(
    ("text", "key"),
    [
        (" task-12 ", "TASK-12"),
        ("https://jira.example/jira/browse/TASK-12", "TASK-12"),
        ("https://JIRA.example/jira/browse/task-12/?focusedCommentId=3#c", "TASK-12"),
        ("https://jira.example/jira/secure/RapidBoard.jspa?rapidView=1&selectedIssue=TASK-12", "TASK-12"),
        ("https://jira.example/jira/browse/TASK", None),
        ("https://jira.example/jira/browse/TASK-12x", None),
        ("https://jira.example/jira2/browse/TASK-12", None),
        ("https://jira.example.other.example/jira/browse/TASK-12", None),
        ("https://jira.example@other.example/jira/browse/TASK-12", None),
        ("https://jira.example:8443/jira/browse/TASK-12", None),
        ("https://other.example/?selectedIssue=TASK-12", None),
        ("https://[", None),
        ("Support UTF-8", None),
    ],
)
def test_a_key_is_found_only_alone_or_in_a_link_to_this_site(text, key):
    assert JiraTracker(JiraApi("https://jira.example/jira", None, "dummy"), "TASK").key_in(text) == key
