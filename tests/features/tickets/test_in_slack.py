"""The real routes, cards and forms."""

from tests.support.meeting import AUDITED, MIGRATION, TIMELY
from tests.support.settings import connected
from tests.support.standins.jira_screens import Field


def test_tickets_are_edited_and_filed_from_the_thread(slack, start, settings, site):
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
