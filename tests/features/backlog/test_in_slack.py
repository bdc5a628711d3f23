"""The running bot."""

from contextlib import closing

from sqlalchemy import func, select

from bot.store.database import Database
from bot.store.tables import IssueRow
from tests.support.settings import connected


def test_the_bot_fills_the_index_by_itself_and_status_says_so_where_there_are_no_guests(
    slack, start, settings, site
):
    site.seed([("Export invoices", ""), ("Rotate keys", "")])
    staff = slack.workspace.add_channel("staff", members=[slack.ana])
    ready = connected(settings, {"app": {"channels": [staff.id, slack.channel.id], "jira": "TASK"}}, site)
    start(**{name: getattr(ready, name) for name in ("config", "jira_url", "jira_email", "jira_token")})
    with closing(Database(settings.bot_database)) as database:

        def is_filled():
            with database.read() as session:
                return session.scalar(select(func.count(IssueRow.vector))) == 2

        slack.wait(is_filled)
    slack.ana.command(staff, "/countersign status")
    slack.told(slack.ana, "The index of TASK has 2 open or recently closed issues.")
    slack.bo.command(slack.channel, "/countersign status")
    assert "TASK" not in slack.told(slack.bo, "No meetings yet").words
