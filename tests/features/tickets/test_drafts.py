import datetime as dt

import pytest

from agents.base import Capabilities
from agents.project.ticket_writer import ticket_writer
from agents.records import Option
from agents.records.ticket_fields import Form, priority_for, type_for
from bot.engine.card_views import OFFLINE
from bot.slack.forms import Invalid
from tests.support.meeting import ENCRYPTED, TIMELY
from tests.support.standins.jira_screens import Field
from tests.support.tickets import SAID, THREAD, action, approve_item, file_ticket, requirement

both = pytest.mark.parametrize("site", ["cloud", "data center"], indirect=True)

TEAM = Field("customfield_1", "Team", "option", ("Billing", "Search"), required=True)
POINTS = Field("customfield_2", "Story points", "number", required=True)


def options(names):
    return [Option(id=str(n), name=name) for n, name in enumerate(names.split(", "))]


def test_only_work_that_can_be_built_and_has_somewhere_to_go_gets_a_ticket():
    items = [requirement(type=one) for one in ("functional", "non-functional", "constraint", "goal")]
    taken = [ticket_writer.takes(one, Capabilities(False, tracker=True)) for one in (*items, action())]
    assert taken == [True, True, False, False, True]
    assert not ticket_writer.takes(action(), Capabilities(True, tracker=False))


@both
def test_a_requirement_is_filed_with_its_criteria_quote_thread_and_priority(team, site):
    case = approve_item(team, requirement(ENCRYPTED))
    assert (case.draft.card.labels, case.draft.warnings) == (("Story", "Highest"), ())
    assert (case.draft.record.evidence, site.issues) == ((SAID,), {})
    case.file()
    issue = site.issues["TASK-1"]
    assert (issue.summary, issue.type, issue.fields["priority"]) == (f"Do: {ENCRYPTED}", "Story", "Highest")
    for part in ("*REQ-001*", f"* {ENCRYPTED}", f"“{SAID.quote}” — Ana Ruiz, 3:05", f"|{THREAD}]"):
        assert part in issue.description
    assert (case.place.key, case.place.url) == ("TASK-1", f"{site.url}/browse/TASK-1")


@pytest.mark.parametrize(
    ("offered", "mapped"),
    [
        ("Highest, High, Medium, Low, Lowest", "Highest, Medium, Low"),
        ("Blocker, Highest, High, Medium, Low, Lowest, Minor", "Highest, Medium, Low"),
        ("Blocker, Critical, Major, Minor, Trivial", "Blocker, Major, Minor"),
        ("P0 - Now, P1 - Next, P2 - Later, P3, P4", "P0 - Now, P1 - Next, P2 - Later"),
        ("P1, P2, P3, P4", "P1, P2, P3"),
        ("Höchste, Hoch, Mittel, Niedrig, Niedrigste", "Höchste, Mittel, Niedrig"),
        ("Urgent, Normal", "Urgent, Normal, Normal"),
        ("Normal", "Normal, Normal, Normal"),
    ],
)
def test_a_level_becomes_one_of_the_projects_own_priorities(offered, mapped):
    assert ", ".join(priority_for(level, options(offered)).name for level in ("P0", "P1", "P2")) == mapped


@pytest.mark.parametrize(("offered", "chosen"), [("Bug, Task", "Task"), ("Epic, Bug, Aufgabe", "Aufgabe")])
def test_a_project_without_stories_gets_its_nearest_type(offered, chosen):
    assert type_for("functional requirement", [Form(type=one) for one in options(offered)]).shown == chosen


def test_fields_that_a_project_lacks_are_not_sent(team, site):
    for id in ("priority", "labels", "duedate", "assignee"):
        site.remove_field(id)
    site.users["bo"] = "Bo Lind"
    file_ticket(team, requirement(priority="P0"))
    file_ticket(team, action(due=dt.date(2026, 3, 6)))
    assert [issue.fields for issue in site.issues.values()] == [{}, {}]


def test_a_number_that_nobody_said_is_a_warning_until_the_words_are_edited(team, script):
    script.ticket = {"title": "Export in\n60 seconds", "criteria": ["It holds for 10,000 rows.", " "]}
    case = approve_item(team, requirement("Exports are quick."))
    assert case.draft.card.text == "Export in 60 seconds"
    assert case.draft.warnings == ("Not said in REQ-001 or its quotes: 10,000.",)
    case.fill_in({"Acceptance criteria": "It is quick."})
    assert (case.draft.card.points, case.draft.warnings) == (("It is quick.",), ())


def test_a_figure_that_a_person_corrected_does_not_come_back_from_the_quote(team, script):
    script.ticket = {"title": "Speed up exports", "criteria": ["It takes 60 seconds at most."]}
    case = approve_item(team, requirement())
    case.revise(text="The export must finish within 30 seconds.")
    assert case.draft.warnings == ("Not said in REQ-001: 60.",)


def test_with_no_key_the_statement_is_the_ticket(team_with, site, claude):
    view = approve_item(team_with({"jira": "TASK"}, site, anthropic_api_key=None), requirement()).draft
    assert (view.card.text, view.card.points, view.warnings) == (TIMELY[:-1], (TIMELY,), (OFFLINE,))
    assert not claude.requests


@both
def test_an_action_is_assigned_to_the_one_user_of_that_name_and_has_its_date(team, site):
    site.users = {"bo": "Bo Lind", "other": "Bo Lindqvist"}
    case = file_ticket(team, action(due=dt.date(2026, 3, 6)))
    assert ("Assignee", "Bo Lind") in case.draft.card.facts
    issue = site.issues["TASK-1"]
    assert (issue.type, issue.fields["assignee"], issue.fields["duedate"]) == ("Task", "bo", "2026-03-06")


def test_nobody_is_assigned_on_a_guess(team, site):
    site.users = {"bo": "Bo Lind", "spoken": "Bo"}
    file_ticket(team, action(user=None))
    site.users["namesake"] = "Bo Lind"
    file_ticket(team, action())
    site.users = {"bo": "Bo Lind"}
    site.permissions.remove("BROWSE_USERS")
    file_ticket(team, action())
    assert [issue.fields.get("assignee") for issue in site.issues.values()] == [None] * 3


def test_the_settings_say_which_of_two_namesakes_is_meant(team_with, site):
    site.users = {"bo": "Bo Lind", "namesake": "Bo Lind"}
    file_ticket(team_with({"jira": "TASK", "accounts": {"UBO": "namesake"}}, site), action())
    assert site.issues["TASK-1"].fields["assignee"] == "namesake"


@both
def test_required_fields_are_never_guessed_and_are_filled_in_with_edit(team, site):
    site.users["ana"] = "Ana Ruiz"
    for field in (
        TEAM,
        POINTS,
        Field("components", "Components", "component", ("API",), required=True, many=True),
        Field("customfield_3", "Reviewer", "user", required=True),
        Field("customfield_4", "Start", "date", required=True),
        Field("customfield_5", "Customer", "option", tuple(f"Firm {n}" for n in range(150)), required=True),
        Field("customfield_6", "Origin", required=True, default="Meeting"),
    ):
        site.add_field(field)
    case = approve_item(team, requirement())
    case.fill_in({})
    assert not case.draft.row.author
    assert case.draft.warnings == (
        "Use Edit to fill in what TASK requires: Team, Story points, Components, Reviewer, Start, Customer.",
    )
    case.fill_in({"Team": "Search", "Story points": "2.5", "Components": "API", "Priority": "Low"})
    assert case.draft.warnings == ("Use Edit to fill in what TASK requires: Reviewer, Start, Customer.",)
    case.fill_in({"Reviewer": "Ana Ruiz", "Start": "2026-04-01", "Customer": "firm 149"})
    assert not case.draft.warnings
    case.file()
    filed = site.issues["TASK-1"].fields
    assert [filed[f"customfield_{n}"] for n in range(1, 6)] == [
        "Search",
        2.5,
        "ana",
        "2026-04-01",
        "Firm 149",
    ]
    assert (filed["components"], filed["priority"]) == (["API"], "Low")


def test_a_value_that_a_field_cannot_hold_is_refused_by_name(team, site):
    site.add_field(POINTS)
    with pytest.raises(Invalid, match="Story points must be a number"):
        approve_item(team, requirement()).fill_in({"Story points": "a few"})


def test_another_type_brings_its_own_required_fields_and_keeps_what_was_chosen(team, site):
    site.add_field(TEAM)
    site.add_field(POINTS, ["Story"])
    site.add_field(Field("customfield_3", "Steps", required=True), ["Bug"])
    case = approve_item(team, requirement())
    case.fill_in({"Type": "Bug", "Team": "Billing", "Story points": "3"})
    assert case.draft.warnings == ("Use Edit to fill in what TASK requires: Steps.",)
    case.fill_in({"Steps": "Export twice."})
    case.file()
    assert (site.issues["TASK-1"].type, site.issues["TASK-1"].fields[TEAM.id]) == ("Bug", "Billing")


def test_what_a_person_chose_outlasts_an_edit_of_the_requirement(team, site):
    site.add_field(TEAM)
    case = approve_item(team, requirement())
    case.fill_in({"Type": "Bug", "Team": "Billing", "Priority": "High"})
    case.revise(text="The export must finish within 30 seconds.")
    card = case.draft.card
    assert (card.labels, card.facts[1:], case.draft.warnings) == (("Bug", "High"), (("Team", "Billing"),), ())
    assert "30 seconds" in card.text
    case.fill_in({"Title": "Hurry the export"})
    case.revise(priority="P2")
    assert (case.draft.card.text, case.draft.card.labels) == ("Hurry the export", ("Bug", "Low"))


def test_an_account_that_may_not_create_issues_is_told_so(team, site):
    site.permissions.remove("CREATE_ISSUES")
    step = approve_item(team, requirement()).step("ticket_writer")
    assert step.state == "failed" and "Create Issues" in step.says
