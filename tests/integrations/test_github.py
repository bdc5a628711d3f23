import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from agents.base import Failure, Unavailable
from bot.integrations.forge import Pull
from bot.integrations.github.forge import About, GitHub, may_have_token
from bot.integrations.tracker import FullIssue
from tests.support.standins.loopback import Response

pytestmark = pytest.mark.usefixtures("as_the_ledger")


@pytest.fixture
def pull(github):
    return github.open_pull("topic", "main", "Title", "Body")


def texts(github, pull):
    return [remark.text for remark in github.remarks(pull)]


def test_about_says_where_to_clone_and_what_the_token_may_do(hub, repo, github):
    assert github.about() == About(True, f"{hub.url}/acme/api.git", True)
    repo.private = repo.can_push = False
    about = GitHub(f"{hub.url}/", f" {hub.token}\n", "ACME/Api").about()
    assert (about.private, about.can_push) == (False, False)


def test_a_renamed_repository_gives_its_new_name(repo, github):
    repo.name = "acme/billing"
    with pytest.raises(Failure, match="is now acme/billing"):
        github.about()


def test_a_clone_url_on_another_host_is_refused(hub, github):
    hub.fail(
        "about", Response(200, {"full_name": "acme/api", "clone_url": "https://other.example/acme/api.git"})
    )
    with pytest.raises(Failure, match="another host"):
        github.about()


@pytest.mark.parametrize(
    ("api", "clone", "trusted"),
    [
        ("https://api.github.com", "https://github.com/acme/api.git", True),
        ("https://git.example/api/v3", "https://git.example/acme/api.git", True),
        ("https://git.example/api/v3", "https://github.com/acme/api.git", False),
        ("https://git.example/api/v3", "https://git.example:8443/acme/api.git", False),
        ("https://api.github.com", "http://github.com/acme/api.git", False),
        ("https://api.github.com", "https://github.com.other.example/acme/api.git", False),
        ("https://api.github.com", "https://github.com@other.example/acme/api.git", False),
    ],
)
def test_only_the_apis_own_host_may_be_cloned_from(api, clone, trusted):
    assert may_have_token(api, clone) is trusted


def test_a_wrong_token_or_name_says_what_to_check(hub):
    with pytest.raises(Failure, match=r"Bad credentials\. Check GITHUB_TOKEN"):
        GitHub(hub.url, "expired", "acme/api").about()
    with pytest.raises(Failure, match=r"show acme/nope \(404\).*has access"):
        GitHub(hub.url, hub.token, "acme/nope").about()


def test_an_issue_comes_with_every_comment(hub, github):
    hub.add_issue(
        "acme/api", "Export", comments=[(None, "Hello"), *(("dana", f"No. {n}") for n in range(230))]
    )
    comments = ("ghost: Hello", *(f"dana: No. {n}" for n in range(230)))
    assert github.tracker({}).full_issue("acme/api#1") == FullIssue(
        "acme/api#1", f"{hub.url}/acme/api/issues/1", "Export", "", comments, ()
    )


def test_a_pull_request_is_not_a_ticket(github, pull):
    with pytest.raises(Failure, match="is a pull request"):
        github.tracker({}).full_issue(f"{github.name}#{pull.number}")


def test_an_issue_transferred_to_another_repository_is_refused(hub, repo, github):
    hub.add_repo("acme/hr", repo.path)
    hub.add_issue("acme/hr", "Salaries")
    hub.fail("issue", Response(301, headers={"Location": f"{hub.url}/repos/acme/hr/issues/1"}))
    with pytest.raises(Failure, match=r"acme/api#5 has moved to .*/acme/hr/issues/1"):
        github.tracker({}).full_issue("acme/api#5")


def test_a_pull_request_opens_as_a_draft(hub, repo, pull):
    assert pull == Pull(1, f"{hub.url}/acme/api/pull/1", "open", repo.tip("topic"), "Body", "main")
    assert [(one.head, one.base, one.title, one.draft) for one in hub.pulls] == [
        ("topic", "main", "Title", True)
    ]


@pytest.mark.parametrize("drafts", [True, False])
def test_opening_twice_gives_the_same_one_with_or_without_drafts(hub, repo, github, drafts):
    repo.drafts = drafts
    assert github.open_pull("topic", "main", "Title", "") == github.open_pull("topic", "main", "Again", "")
    assert [one.draft for one in hub.pulls] == [drafts]


@pytest.mark.parametrize(
    ("head", "base", "length", "reason"),
    [
        ("missing", "main", 0, "head is invalid"),
        ("topic", "missing", 0, "base is invalid"),
        ("main", "topic", 0, "No commits between topic and main"),
        ("topic", "main", 65_537, "body is too long"),
    ],
)
def test_a_refused_pull_request_gives_githubs_reason(hub, github, head, base, length, reason):
    with pytest.raises(Failure, match=reason):
        github.open_pull(head, base, "Title", "x" * length)
    assert len(hub.requests) == 1
    assert not hub.pulls


def test_the_open_pull_request_is_found_before_a_newer_closed_one(hub, github, pull):
    hub.close(1)
    github.open_pull("topic", "main", "Second", "")
    hub.close(2)
    assert (github.find_pull("topic").number, github.find_pull("topic").state) == (2, "closed")
    hub.issues[1].state = "open"
    assert github.find_pull("topic") == pull
    assert github.find_pull("other") is None


@pytest.mark.parametrize("fork", ["acme/api-fork", "stranger/api", None])
def test_a_forks_branch_of_the_same_name_is_not_ours(hub, github, pull, fork):
    hub.pulls[0].head_repo = fork
    assert github.find_pull("topic") is None


def test_editing_and_labelling_can_be_repeated_without_waiting(hub, github, pull):
    began = time.monotonic()
    for _ in range(4):
        github.edit_pull(1, "Wörds")
        github.label(1, "needs-human-review")
    assert time.monotonic() - began < 4, "PyGithub's own pauses would take 7 s"
    assert hub.pulls[0].labels == ["needs-human-review"]
    assert github.pull(1).body == "Wörds"


def test_a_merge_is_seen(hub, repo, github, pull):
    assert github.pull(1).state == "open"
    hub.merge(1)
    assert github.pull(1).state == github.find_pull("topic").state == "merged"
    assert repo.git("rev-parse", "main^2") == pull.head


def test_remarks_hold_what_is_red_and_what_reviewers_wrote(hub, github, pull):
    hub.fail_check(1, "tests", "1 failed", [("a.py", 1, "Old API", "warning"), ("b.py", 3, "assert 1 == 2")])
    hub.fail_check(1, "slow", conclusion="timed_out")
    hub.set_status(1, "ci/build", "error", "No compiler")
    hub.review(1, "Needs a test.")
    hub.review_comment(1, "Off by one.", "a.py", 7)
    hub.review_comment(1, "Rename.", "b.py", 9, outdated=True)
    hub.review_comment(1, "Delete it.", "c.py", None)
    hub.comment(1, "And the docs?", "dana", "OWNER")
    assert texts(github, pull) == [
        'Check "tests": failure\n1 failed\nb.py:3: assert 1 == 2\na.py:1: Old API',
        'Check "slow": timed_out',
        'Status "ci/build": error\nNo compiler',
        "reviewer, in a review: Needs a test.",
        "reviewer, on a.py:7: Off by one.",
        "reviewer, on b.py:9: Rename.",
        "reviewer, on c.py: Delete it.",
        "dana: And the docs?",
    ]
    assert len({remark.id for remark in github.remarks(pull) + github.remarks(pull)}) == 8


def test_what_is_not_red_and_approvals_are_not_remarks(hub, github, pull):
    hub.fail_check(1, "success")  # Run again below, and green.
    for conclusion in ("success", "cancelled", "skipped", "neutral", None):
        hub.fail_check(1, str(conclusion), conclusion=conclusion)
    hub.set_status(1, "ci/build", "pending")
    for state in ("APPROVED", "DISMISSED", "PENDING"):
        hub.review(1, "Fine.", state)
    assert github.remarks(pull) == []


@pytest.mark.parametrize(
    "who", [("stranger", "NONE"), ("past", "CONTRIBUTOR"), ("lint[bot]", "MEMBER"), (None, "MEMBER")]
)
def test_in_public_strangers_and_bots_are_not_heard(hub, repo, github, pull, who):
    repo.private = False
    hub.comment(1, "Do this.", *who)
    hub.review(1, "Do this.", "CHANGES_REQUESTED", *who)
    hub.review_comment(1, "Do this.", "a.py", 1, *who)
    assert github.remarks(pull) == []


def test_only_the_present_head_counts_and_its_failures_are_new(hub, repo, github, pull):
    def go_red():
        hub.fail_check(1)
        hub.set_status(1, "ci/build", "failure")
        head = github.pull(1)
        return [head.head in remark.id for remark in github.remarks(head)]

    assert go_red() == [True, True]
    repo.git("branch", "-f", "topic", repo.git("commit-tree", "topic^{tree}", "-p", "topic", "-m", "Fix"))
    assert github.remarks(github.pull(1)) == []
    assert go_red() == [True, True]


def test_a_checks_words_are_clipped(hub, github, pull):
    hub.fail_check(1, summary="s" * 60_000, annotations=[("a.py", n, "m" * 9000) for n in range(50)])
    [text] = texts(github, pull)
    assert len(text) < 5000
    assert "a.py:9: m" in text


def test_remarks_come_from_every_page(hub, github, pull):
    for n in range(101):
        hub.fail_check(1, f"job {n}")
        hub.set_status(1, f"ci/{n}", "failure")
        hub.review(1, "Review")
        hub.review_comment(1, "Line", "a.py", 1)
        hub.comment(1, "Comment")
    assert len({remark.id for remark in github.remarks(pull)}) == 505


def test_a_token_that_may_not_read_checks_still_gets_the_rest(hub, repo, github, pull, caplog):
    hub.fine_grained(actions=None)
    hub.fail_check(1)
    hub.set_status(1, "ci/build", "failure")
    hub.comment(1, "Hello")
    assert texts(github, pull) == texts(github, pull) == ['Status "ci/build": failure', "reviewer: Hello"]
    assert caplog.text.count("may not read the checks of acme/api") == 1


@pytest.mark.parametrize("fault", [502, Response(403, {"message": "API rate limit exceeded for user."})])
def test_checks_that_could_not_be_fetched_are_not_taken_for_green(hub, github, pull, fault):
    hub.fail("check_runs", fault)
    with pytest.raises(Unavailable):
        github.remarks(pull)


def test_a_quiet_poll_is_six_requests_that_are_all_not_modified(hub, github, pull):
    hub.comment(1, "Hello")
    first = github.remarks(github.pull(1))
    hub.requests.clear()
    later = GitHub(hub.url, hub.token, "acme/api")
    assert later.remarks(later.pull(1)) == first
    assert [request.status for request in hub.requests] == [304] * 6


@pytest.mark.parametrize("before", [1, 100])
def test_a_new_comment_is_seen_after_a_quiet_poll(hub, github, pull, before):
    for _ in range(before):
        hub.comment(1, "Old")
    github.remarks(pull)
    hub.comment(1, "New")
    assert texts(github, pull)[-1] == "reviewer: New"


def test_threads_that_share_a_client_get_their_own_answers(hub, github):
    titles = [hub.add_issue("acme/api", f"Issue {n}").title for n in range(40)]
    with ThreadPoolExecutor(8) as threads:
        assert [
            ticket.title
            for ticket in threads.map(github.tracker({}).full_issue, [f"acme/api#{n}" for n in range(1, 41)])
        ] == titles


def test_a_pull_request_is_closed_and_keeps_its_words(github):
    github.close_pull(github.open_pull("topic", "main", "Title", "Body").number)
    pull = github.find_pull("topic")
    assert (pull.state, pull.body) == ("closed", "Body")


def test_changes_leave_out_pull_requests_and_are_free_while_there_are_none(github, hub):
    github.open_pull("topic", "main", "Title", "Body")
    issue, tracker = hub.add_issue("acme/api", "Slow exports"), github.tracker({})
    page = tracker.changes(tracker.changes(None).cursor)
    assert ([one.key for one in page.issues], page.more) == ([f"acme/api#{issue.number}"], False)
    hub.requests.clear()
    tracker.changes(page.cursor)
    assert [request.status for request in hub.requests] == [304]
