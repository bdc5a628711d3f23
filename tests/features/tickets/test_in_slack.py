"""The real routes, cards and forms."""

from tests.support.meeting import AUDITED, MIGRATION, TIMELY
from tests.support.settings import connected
from tests.support.slack.driver import in_order
from tests.support.standins.jira_screens import Field


def test_tickets_are_edited_and_filed_from_the_thread(slack, start, settings, site):
    slack.guest.leave(slack.channel)
    site.users["bo"] = "Bo Lind"
    site.add_field(Field("customfield_1", "Story points", "number", required=True), ["Story"])
    ready = connected(settings, {"app": {"channels": [slack.channel.id], "jira": "TASK"}}, site)
    start(**{name: getattr(ready, name) for name in ("config", "jira_url", "jira_email", "jira_token")})
    thread = slack.meeting()
    thread.click(slack.ana, "rest", "Approve 2 with no warning")
    thread.click(slack.ana, "Approve", MIGRATION)
    thread.card(MIGRATION, "✅")
    thread.click(slack.ana, "Make ticket", MIGRATION)
    thread.card(f"Do: {AUDITED}", "TASK requires: Story points")
    thread.card(f"Do: {MIGRATION}", "Assignee: Bo Lind")
    thread.card(f"Do: {TIMELY}", "File creates an issue in TASK")

    thread.click(slack.ana, "Edit", f"Do: {AUDITED}")
    assert "Story points must be a number" in str(slack.ana.submit({"Story points": "many"}))
    assert slack.ana.submit({"Story points": "3"}) == {}
    site.limit("create", 0, times=2)
    thread.click(slack.ana, "rest", "File 2 with no warning")
    thread.click(slack.ana, "File", f"Do: {MIGRATION}")
    for text in (AUDITED, MIGRATION, TIMELY):
        thread.card(f"Do: {text}", "📍 TASK-")
    assert len(site.issues) == 3
    assert all("[The thread in Slack|http" in issue.description for issue in site.issues.values())


def test_edit_offers_people_and_the_epics_that_the_channel_may_see(slack, start, settings, site):
    site.users["557058:1"] = "Bo Lind"
    site.add_issue("TASK-1", "Billing revamp", type="Epic")
    site.add_issue("TASK-2", "Salaries", type="Epic", security="Managers")
    site.add_issue("TASK-3", "Shipped long ago", type="Epic", status="Done")
    slack.guest.leave(slack.channel)
    ready = connected(settings, {"app": {"channels": [slack.channel.id], "jira": "TASK"}}, site)
    start(**{name: getattr(ready, name) for name in ("config", "jira_url", "jira_email", "jira_token")})
    thread = slack.meeting()
    thread.click(slack.ana, "Approve", TIMELY)
    thread.card(f"Do: {TIMELY}", "creates an issue in TASK")

    def parents():
        if slack.ana.modal:
            slack.ana.close_modal()
        thread.click(slack.ana, "Edit", f"Do: {TIMELY}")
        (field,) = [one for one in slack.ana.modal.blocks if one.get("block_id") == "fields.parent"]
        return [one["text"]["text"] for one in field["element"].get("options", ())]

    assert slack.wait(parents) == ["Not set", "TASK-1 Billing revamp"]
    assert slack.ana.submit({"Assignee": "Bo Lind", "Parent": "TASK-1 Billing revamp", "Labels": "q1"}) == {}
    in_order(thread.card(f"Do: {TIMELY}", "Labels: q1"), "Assignee: Bo Lind", "Parent: TASK-1")
    thread.card(f"Do: {TIMELY}", "creates an issue in TASK")
    thread.click(slack.ana, "File", f"Do: {TIMELY}")
    thread.card(f"Do: {TIMELY}", "📍 TASK-4")
    assert [site.issues["TASK-4"].fields[id] for id in ("assignee", "parent")] == ["557058:1", "TASK-1"]

    slack.guest.join(slack.channel)
    slack.wait(lambda: not parents())
