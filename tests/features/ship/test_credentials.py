"""Credentials in what `/ship` reads from Jira, GitHub and its thread."""

import pytest

from agents.records.task import ROTATE
from tests.support.ship.implementer import finish
from tests.support.ship.jobs import approve_plan, fix, ship, status

IN_TITLE, IN_TICKET, IN_COMMENT, IN_REPLY, IN_REVIEW = ("ghp_" + f"q7zp{n}" * 7 + "x" for n in range(5))


@pytest.mark.long
def test_none_reaches_the_model_slack_github_or_the_disk(
    slack, connect, calc_hub, jira, ship_model, claude, settings
):
    jira.add_issue(
        "TASK-8", f"{IN_TITLE} doubles", f"Use {IN_TICKET}.", comments=[("Bo", f"Or {IN_COMMENT}")]
    )
    connect()
    thread = ship(slack, "TASK-8")
    status(thread, ROTATE)
    thread.says("Spent so far")
    slack.bo.say(slack.channel, f"Mind {IN_REPLY}", thread.ts)
    slack.told(slack.bo, "will see that")
    ship_model.will("implementer", [finish("calc.py", "tests/test_double.py")])
    approve_plan(thread)
    thread.says("is ready for a person to review")
    (pull,) = calc_hub.pulls
    calc_hub.comment(pull.number, f"It fails with {IN_REVIEW}")
    thread.card("It fails with [secret]", ROTATE)
    ship_model.will("implementer", fix(1))
    thread.click(slack.ana, "Fix these", "It fails with")
    thread.says("PR-002 is ready")

    stored = [path.read_bytes() for path in settings.home.glob("*.db*")]
    posted = [call for call in slack.workspace.calls if "chat." in repr(call)]
    stored.append(calc_hub.repo.git("branch", "--list"))
    seen = repr([[request.body for request in claude.requests], posted, pull.title, pull.body, stored])
    assert stored[1:] and posted and "Mind [secret" in seen
    assert [n for n in range(5) if f"q7zp{n}q7zp" in seen] == []
