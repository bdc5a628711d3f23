"""How issues are found: by meaning, by term, by key and by person."""

import pytest

from agents.interfaces.tracker import NOT_PLANNED, Issue
from agents.records import Option
from agents.text.issue_keys import keys_in
from bot.settings import Config
from tests.support.backlog import backlog_in, issue, put_in_backlog


@pytest.mark.usefixtures("model_folder")
def test_an_issue_is_found_by_other_words_or_by_a_rare_term_deep_in_its_text(team_with):
    team = team_with(jira="TASK", model=Config().similarity_model)
    put_in_backlog(
        team.engine,
        issue("TASK-1", "Export invoices as CSV"),
        issue("TASK-2", "Nightly job stops", "It ran for a while. " * 40 + "Then came ERR_4711."),
        issue("TASK-3", "Nightly job is slow"),
    )
    found = backlog_in(team.engine).similar(["Download bills to a spreadsheet", "ERR_4711 at night"], 1)
    assert [one.key for (one,) in found] == ["TASK-1", "TASK-2"]


def test_a_search_for_one_home_leaves_out_another_that_is_public(team_with, hub):
    hub.repos["acme/api"].private = False
    team = team_with(hub, repositories={"api": {"github": "acme/api"}, "web": {"github": "Acme/Web"}})
    put_in_backlog(team.engine, issue("acme/api#1", "Slow login"), issue("Acme/Web#1", "Slow page"))
    backlog = backlog_in(team.engine)
    assert [one.key for one in backlog.similar(["Slow login"], 5)[0]] == ["acme/api#1", "Acme/Web#1"]
    assert [one.key for one in backlog.similar(["Slow login"], 5, "acme/web")[0]] == ["Acme/Web#1"]


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("See TASK-240, then task-7.", [240, 7]),
        ("https://acme.atlassian.net/browse/TASK-12", [12]),
        ("That's task two forty, I think", [240]),
        ("task two hundred and forty", [240]),
        ("Task two oh five", [205]),
        ("task twelve thirty-four", [1234]),
        ("T A S K 240 or T.A.S.K. dash nine", [240, 9]),
        ("task 240 two weeks ago", [240]),
        ("issue 12, ticket number nineteen, and issue #3", [12, 19, 3]),
        ("SUBTASK-4, MY-TASK-5, REQ-007 and a tissue 3", []),
        ("the task first, then task 2.5, and the issue is 4", []),
    ],
)
def test_keys_are_found_as_they_are_typed_or_spoken(text, numbers):
    assert keys_in(text, ["TASK"]) == [f"TASK-{n}" for n in numbers]


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("#12", ["acme/api#12", "acme/web#12"]),
        ("issue twelve", ["acme/api#12", "acme/web#12"]),
        ("web#3 and acme/api#4", ["acme/web#3", "acme/api#4"]),
        ("https://github.com/acme/api/issues/5", ["acme/api#5"]),
        ("other/api#6, issue other/web#7 and page#8", []),
    ],
)
def test_a_bare_number_could_be_any_repositorys(text, keys):
    assert keys_in(text, ["acme/api", "acme/web"]) == keys


def test_a_persons_issues_go_by_their_account_or_by_a_name_that_is_certain(team_with):
    team = team_with(jira="TASK", accounts={"UBO": "BO", "UDI": "di"})
    team.frontend.names = {"UAL": "al  Núñez", "UCY": "Cy Twin", "UD2": "Di Taken", "UED": "Ed Twice"}
    team.frontend.user_named = lambda channel, name: {
        "al  Núñez": "UAL",
        "Cy Twin": "UCY",
        "Di Taken": "UD2",
    }.get(name)
    names = ["Bo Lind", "Al Nunez", "Bo Lind", "Cy Twin", "Di Taken", "Ed Twice"]
    put_in_backlog(
        team.engine,
        *(issue(f"TASK-{n}", "Work", assignee=name, updated_at=n) for n, name in enumerate(names, 1)),
        Issue("TASK-9", "", "Work", "", assignee=Option(id="cy2", name="Cy Twin")),
    )
    users = ("UBO", "UAL", "UCY", "UD2", "UED")
    found = [[one.key for one in backlog_in(team.engine).assigned_to(user)] for user in users]
    assert found == [["TASK-3", "TASK-1"], ["TASK-2"], [], [], []]


def test_only_open_epics_are_offered_as_parents(team):
    put_in_backlog(
        team.engine,
        issue("TASK-1", "Billing", is_parent=True, updated_at=1),
        issue("TASK-2", "Search", is_parent=True, updated_at=2),
        issue("TASK-3", "Launch", is_parent=True, done=True),
        issue("TASK-4", "Dropped", is_parent=True, status=NOT_PLANNED),
        issue("TASK-5", "A task"),
    )
    assert [one.title for one in backlog_in(team.engine).parents()] == ["Search", "Billing"]
