import datetime as dt

from bot.engine.walk import WRITE
from tests.support.meeting import TIMELY
from tests.support.standins.jira_screens import Field
from tests.support.tickets import action, approve_item, file_ticket, poll_tracker, requirement

SOONER = "The export must finish within 30 seconds."


def test_an_update_keeps_what_people_wrote_and_set(team, site):
    case = file_ticket(team)
    issue = site.issues["TASK-1"]
    issue.description = f"Before.\n{issue.description}\nAfter.".replace("\n", "\r\n")
    issue.type = "Bug"
    issue.fields |= {"priority": "Lowest", "assignee": "dana", "labels": ["theirs"]}
    theirs = dict(issue.fields)
    case.revise(text=SOONER)
    assert TIMELY in issue.description
    case.file()
    assert (list(site.issues), issue.summary, issue.type, issue.fields) == (
        ["TASK-1"],
        f"Do: {SOONER}",
        "Bug",
        theirs,
    )
    assert issue.description.startswith("Before.\r\n_") and issue.description.endswith("_\r\nAfter.")
    assert SOONER in issue.description and TIMELY not in issue.description
    case.revise(priority="P0")
    case.file()
    assert issue.fields == theirs | {"priority": "Highest"}


def test_a_change_that_jira_refused_is_still_made_by_a_later_update(team, site):
    case = file_ticket(team)
    site.fail("edit", 403)
    case.fill_in({"Priority": "High"})
    case.file()
    case.fill_in({"Title": "Hurry"})
    case.file()
    assert site.issues["TASK-1"].fields["priority"] == "High"


def test_an_action_that_loses_its_owner_and_date_loses_them_in_jira(team, site):
    site.users["bo"] = "Bo Lind"
    case = file_ticket(team, action(due=dt.date(2026, 3, 6)))
    case.edit(case.source, owner=None, due=None)
    case.file()
    assert [site.issues["TASK-1"].fields[id] for id in ("assignee", "duedate")] == [None, None]


def test_an_unanswered_update_offers_retry(team, site):
    case = approve_item(team, requirement(SOONER), revising=[file_ticket(team)])
    site.fail("edit", "drop_after")
    case.file()
    assert case.sending.state == "failed" and "No usable answer" in case.sending.says
    case.again(WRITE)
    assert (case.place.key, site.issues["TASK-1"].description.count("Acceptance")) == ("TASK-1", 1)


def test_a_chain_of_revisions_keeps_updating_the_one_issue(team, site):
    site.add_field(Field("customfield_1", "Team", "option", ("Billing",), required=True))
    first = approve_item(team, requirement())
    first.fill_in({"Team": "Billing"})
    first.file()
    second = file_ticket(team, requirement(SOONER), revising=[first])
    never_filed = approve_item(team, requirement("At once."), revising=[second])
    site.fail("edit", 403)
    refused = file_ticket(team, requirement("Before it is asked for."), revising=[never_filed])
    last = approve_item(team, requirement("Overnight."), revising=[refused])
    assert (last.draft.card.button, last.draft.card.does) == ("Update TASK-1", "updates TASK-1")
    assert last.draft.warnings == ("This takes the place of TKT-004.",)
    last.file()
    last.revise(text="By noon.")
    last.file()
    assert [issue.summary for issue in site.issues.values()] == ["Do: By noon."]
    assert last.sending.says == first.sending.says
    assert [team.entry(f"TKT-00{n}").current for n in (1, 2, 4, 5)] == [False, False, False, True]


def test_a_change_to_what_is_done_or_deleted_gets_a_new_ticket(team, site):
    done, deleted = file_ticket(team), file_ticket(team, requirement("Logged."))
    site.issues["TASK-1"].status = "Done"
    del site.issues["TASK-2"]
    poll_tracker(team)
    cases = [file_ticket(team, requirement(SOONER), revising=[earlier]) for earlier in (done, deleted)]
    assert [case.place.key for case in cases] == ["TASK-3", "TASK-4"]
    assert not site.sent("edit")


def test_replacing_two_requirements_updates_one_issue_and_names_the_other(team, site):
    both = [file_ticket(team), file_ticket(team, requirement("Logged."))]
    draft = approve_item(team, requirement(SOONER), revising=both).draft
    assert draft.record.updates == "TASK-1"
    assert "TASK-2, for REQ-002, stays open and is not changed." in draft.warnings


def test_an_issue_in_another_project_now_is_not_written_to(team, site):
    case = file_ticket(team)
    site.move("TASK-1", "HR-4")
    case.fill_in({"Title": "Hurry"})
    case.file()
    assert "has moved" in case.sending.says and not site.sent("edit")


def test_a_github_issue_is_updated_in_the_same_way(on_github, hub):
    first = file_ticket(on_github)
    issue = hub.issues[1]
    issue.body, issue.assignees = f"Before.\r\n{issue.body}\r\nAfter.", ["dana"]
    file_ticket(on_github, requirement(SOONER), revising=[first])
    assert (len(hub.issues), issue.title, issue.assignees) == (1, f"Do: {SOONER}", ["dana"])
    assert issue.body.startswith("Before.") and issue.body.endswith("After.")
    assert "REQ-002" in issue.body and TIMELY not in issue.body
