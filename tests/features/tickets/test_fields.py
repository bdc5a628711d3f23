"""The assignee, parent and labels that people give a ticket under Edit."""

import pytest

from bot.engine.walk import WRITE
from bot.slack.forms import Invalid
from tests.support.standins.jira_screens import EPIC_LINK, Field
from tests.support.tickets import action, approve_item, file_ticket, requirement

TOKEN = "ghp_" + "a1B2" * 9


def test_what_was_chosen_is_on_the_card_and_outlasts_a_change_of_the_requirement(team, site):
    site.users = {"557058:1": "Bo Lind"}
    site.add_issue("TASK-1", "Billing", type="Epic")
    first = approve_item(team, requirement())
    first.fill_in({"Assignee": "@bo  lind", "Parent": "TASK-1", "Labels": "exports, q1"})
    chosen = (("Assignee", "Bo Lind"), ("Parent", "TASK-1"), ("Labels", "exports, q1"))
    assert first.draft.card.facts[1:] == chosen
    first.file()
    filed = dict(site.issues["TASK-2"].fields)
    assert (filed["assignee"], filed["parent"], filed["labels"][1:]) == (
        "557058:1",
        "TASK-1",
        ["exports", "q1"],
    )
    second = file_ticket(team, requirement("At once."), revising=[first])
    assert (second.draft.card.facts[1:], site.issues["TASK-2"].fields) == (chosen, filed)


def test_an_actions_owner_can_be_changed_for_someone_else_or_nobody(team, site):
    site.users = {"bo": "Bo Lind", "ana": "Ana Ruiz"}
    case = approve_item(team, action())
    case.fill_in({})
    assert not case.draft.row.author
    case.fill_in({"Assignee, if not listed": "Ana Ruiz"})
    case.file()
    assert site.issues["TASK-1"].fields["assignee"] == "ana"
    case.fill_in({"Assignee": "Not set"})
    case.file()
    assert site.issues["TASK-1"].fields["assignee"] is None


def test_namesakes_are_told_apart_and_neither_is_guessed(team, site):
    site.users = {"bo": "Bo Lind", "namesake": "Bo Lind"}
    case = approve_item(team, requirement())
    assert [one.name for one in case.draft.record.people] == ["Bo Lind (bo)", "Bo Lind (namesake)"]
    case.fill_in({"Assignee": "Bo Lind"})
    case.file()
    assert "Assignee: That user cannot be assigned" in case.sending.says and not site.issues


def test_among_too_many_people_to_list_a_typed_name_is_looked_up(team, site):
    site.users = {f"id{n}": f"Person {n}" for n in range(150)}
    case = approve_item(team, requirement())
    case.fill_in({"Assignee": "person 149"})
    case.file()
    assert (case.draft.record.people, site.issues["TASK-1"].fields["assignee"]) == ((), "id149")


@pytest.mark.parametrize(
    ("entry", "advice"),
    [({"Parent": "Billing"}, "such as TASK-12"), ({"Labels": "tech debt"}, "no space")],
)
def test_a_value_that_jira_would_refuse_is_refused_under_its_field(team, entry, advice):
    with pytest.raises(Invalid, match=advice) as refusal:
        approve_item(team, requirement()).fill_in(entry)
    assert refusal.value.field == f"fields.{next(iter(entry)).lower()}"


def test_a_credential_typed_as_a_label_is_not_kept(team):
    case = approve_item(team, requirement())
    case.fill_in({"Labels": TOKEN})
    assert case.draft.record.labels == ("[secret]",)


def test_an_epic_is_given_no_parent(team, site):
    case = approve_item(team, requirement())
    case.fill_in({"Type": "Epic", "Parent": "TASK-7", "Labels": "q1"})
    assert case.draft.card.facts[1:] == (("Labels", "q1"),)


@pytest.mark.parametrize("site", ["data center"], indirect=True)
def test_a_required_epic_link_is_asked_for_and_refused_by_its_own_name(team, site):
    site.add_field(Field(EPIC_LINK, "Epic Link", "any", required=True))
    case = approve_item(team, requirement())
    assert case.draft.warnings == ("Use Edit to fill in what TASK requires: Epic Link.",)
    case.fill_in({"Epic Link": "TASK-7"})
    case.file()
    assert "Epic Link: Given parent" in case.sending.says


def test_a_github_parent_that_is_no_issue_stops_the_filing(on_github, hub):
    case = approve_item(on_github, requirement())
    case.fill_in({"Parent": "#7"})
    case.file()
    assert "Choose another parent with Edit" in case.sending.says and not hub.issues


def test_an_older_github_gets_the_parent_afterwards_and_a_fault_there_files_nothing_twice(on_github, hub):
    hub.takes_parent_id = False
    epic = hub.add_issue("acme/api", "Billing")
    for text in ("Timed.", "Logged."):
        case = approve_item(on_github, requirement(text))
        case.fill_in({"Parent": "#1"})
        case.file()
        assert case.step(WRITE).state == "done"
        hub.fail("add_sub_issue", 503)
    assert (epic.sub_issues, len(hub.issues)) == ([2], 3)


def test_another_assignee_on_github_replaces_only_ours(on_github, hub):
    hub.repos["acme/api"].assignable = ("bolind", "ana", "dana")
    case = file_ticket(on_github, action())
    hub.issues[1].assignees += ["dana"]
    case.fill_in({"Assignee, if not listed": "@ana"})
    case.file()
    assert hub.issues[1].assignees == ["ana", "dana"]
