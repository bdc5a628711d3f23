"""From a meeting to a comment on an existing issue, a person's pull request, why, and a removed test."""

import pytest

from tests.features.builds.merging import BUILT, PATH, CheckerScript
from tests.support import repos
from tests.support.meeting import TIMELY
from tests.support.settings import connected
from tests.support.slack.driver import in_order

pytestmark = pytest.mark.long


@pytest.fixture
def script():
    script = CheckerScript()
    script.first["MatchReply"] = [{"same": 1}]
    return script


def test_what_was_said_lands_on_an_existing_issue_and_goes_on_guarding_the_code(
    slack, start, settings, site, calc_hub, coder
):
    site.users["sam"] = "Sam"
    theirs = site.add_issue("TASK-240", "Make exports fast", status="In Progress", fields={"assignee": "sam"})
    source = {"github": "acme/calc", "review_pull_requests": True}
    project = {"channels": [slack.channel.id], "jira": "TASK", "repositories": {"calc": source}}
    ready = connected(settings, {"app": project}, site, calc_hub, poll_seconds=0.5)
    slack.guest.leave(slack.channel)
    names = ("config", "jira_url", "jira_email", "jira_token", "github_api_url", "github_token")
    start(**{name: getattr(ready, name) for name in names})

    meeting = slack.meeting()
    meeting.click(slack.ana, "Approve", TIMELY)
    in_order(
        meeting.card("TKT-001", "Looks like"),
        *("Make exports fast", "Looks like TASK-240, In Progress, Sam", "Link", "Comment", "File anyway"),
    )
    meeting.click(slack.bo, "Comment with the quote", "TKT-001")
    meeting.card("TKT-001", "📍 TASK-240")
    ((_, comment),) = theirs.comments
    assert f"“{TIMELY}” — Ana Ruiz" in comment and list(site.issues) == ["TASK-240"]

    built = coder.opens("TASK-240: faster exports", files=BUILT)
    calc_hub.merge(built.number)
    repos.git(coder.clone, "fetch", "--quiet", calc_hub.repo.path, "trunk:trunk")

    def why():
        before = len(slack.bo.ephemerals)
        slack.bo.command(slack.channel, "/countersign why TASK-240")
        words = slack.wait(lambda: slack.bo.ephemerals[before:])[0].words
        return "merged" in words and words

    in_order(slack.wait(why), f"“{TIMELY}” — Ana Ruiz", "TASK-240", f"acme/calc#{built.number}")

    tidy = coder.opens("Tidy", files={PATH: None})
    (review,) = slack.wait(lambda: tidy.comments)
    in_order(review["body"], "Deleted", "REQ-001", "asked for by Ana Ruiz", "approved by Ana Ruiz")
    assert not site.sent("edit")
