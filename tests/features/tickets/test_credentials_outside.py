"""Credentials are masked on their way to and from Jira and GitHub, and people's text there is left alone."""

import pytest

from agents.records.ticket import Ticket
from agents.text.markdown import literal
from bot.integrations.forge import PullText
from bot.integrations.git.mirror import Mirror, Remote
from bot.integrations.github.forge import BEGIN, END, GitHub
from bot.integrations.jira.api import JiraApi
from bot.integrations.jira.tracker import JiraTracker
from tests.support.tickets import SAID, file_ticket

pytestmark = pytest.mark.usefixtures("as_the_ledger")

KEY, TOKEN, PASSWORD = "AKIA" + "Q7ZX" * 4, "ghp_" + "a1B2" * 9, "Tr0ub4dor*_x"
WORDS = f"Use {KEY} and {TOKEN}, with postgres://app:{PASSWORD}@db.example/app today."
MASKED = "Use [secret] and [secret], with postgres://app:[secret]@db.example/app today."


def as_read(text):
    return text.replace("\\", "").replace("\u200b", "")


@pytest.fixture
def github(hub):
    return GitHub(hub.url, hub.token, "acme/api")


def test_a_jira_ticket_comes_in_masked(site):
    site.add_issue("TASK-2", WORDS)
    site.add_issue("TASK-1", WORDS, WORDS, [("Dana", WORDS)], [("blocks", "TASK-2")])
    assert (
        str(JiraTracker(JiraApi(site.url, site.email, site.token), "TASK").full_issue("TASK-1")).count(MASKED)
        == 4
    )


def test_issues_pull_requests_and_comments_come_in_masked_also_when_not_modified(hub, github):
    hub.add_issue("acme/api", WORDS, WORDS, [("dana", WORDS)])
    pull = github.open_pull("topic", "main", "Title", "")
    hub.issues[2].title = hub.issues[2].body = WORDS
    hub.review(2, WORDS)
    hub.review_comment(2, WORDS, "a.py", 1)
    for _ in range(2):
        assert github.pull(2).body == WORDS
        read = (
            github.tracker({}).full_issue("acme/api#1"),
            github.tracker({}).issue("acme/api#1"),
            github.pull_details(2),
            github.open_pulls(),
            github.remarks(pull),
        )
        assert str(read).count(MASKED) == 11


@pytest.mark.parametrize("where", ["team", "on_github"])
def test_a_stored_ticket_goes_out_masked_and_an_update_leaves_peoples_words(where, request, site, hub):
    team = request.getfixturevalue(where)
    case = file_ticket(team)
    stored = {"title": WORDS, "statement": WORDS, "evidence": (SAID.model_copy(update={"quote": WORDS}),)}
    ticket = Ticket.model_construct(**dict(case.draft.record) | stored)
    tracker = team.engine.integrations("C1").default_tracker()
    tracker.create(ticket, "1-a")
    first, second = (site if where == "team" else hub).issues.values()
    title, text = ("summary", "description") if where == "team" else ("title", "body")
    setattr(first, text, f"Mine: {WORDS}\n\n{getattr(first, text)}\n\nAlso mine: {WORDS}")
    tracker.update(case.place.key, ticket)
    for issue in (first, second):
        assert as_read(getattr(issue, title)) == MASKED
        assert as_read(getattr(issue, text)).count(MASKED) == 2
        assert "\\[secret\\]" in getattr(issue, text)
    assert getattr(first, text).startswith(f"Mine: {WORDS}\n") and getattr(first, text).endswith(WORDS)
    assert tracker.find("1-a")


def test_a_pull_request_and_a_comment_go_out_masked_and_peoples_words_stay(hub, github):
    part = f"{BEGIN}\n{literal(WORDS)}\n{END}"
    github.open_pull("topic", "main", WORDS, part)
    github.comment(1, literal(WORDS))
    (pull,) = hub.pulls
    assert as_read(f"{pull.title} {pull.body} {pull.comments[0]['body']}").count(MASKED) == 3
    pull.body = f"{WORDS}\n{pull.body}"
    github.propose("topic", "main", PullText("", literal(WORDS)), github.pull(1))
    assert not hub.sent("edit_pull")
    github.propose("topic", "main", PullText("", literal(WORDS).replace("today", "tomorrow")), github.pull(1))
    assert as_read(pull.body) == f"{WORDS}\n{BEGIN}\n{MASKED.replace('today', 'tomorrow')}\n{END}"


def test_a_commit_message_goes_out_masked(hub, tmp_path):
    mirror = Mirror(tmp_path / "mirror.git", Remote(f"{hub.url}/acme/api.git", hub.token))
    base = mirror.latest()
    mirror.push(mirror.commit_files(base.commit, {"a.txt": "a"}, WORDS), "new", base)
    assert hub.repos["acme/api"].git("log", "-1", "--format=%s", "new") == MASKED
