"""Requirements and tickets that fill a message."""

import pytest

from bot.local import validation, visible_text
from tests.support.meeting import weighed


@pytest.fixture
def meeting_with(start_team, script, site):
    def upload(count, minor=()):
        rules = [f"Rule {n} is agreed." for n in range(1, count + 1)]
        script.minutes |= {"decisions": [], "actions": [], "questions": []}
        script.requirements = [
            weighed(rule, n, type="functional") | {"weight": "minor" if n in minor else "key"}
            for n, rule in enumerate(rules, 1)
        ]
        team = start_team(projects={"app": {"channels": ["C1"], "jira": "TASK"}}, site=site)
        return team.uploads(speech=[("Ana Ruiz", rule) for rule in rules]), rules

    return upload


def words(run, name):
    blocks = list(run.parts[name].message.blocks)
    assert validation.content({"blocks": blocks})
    return visible_text.words(blocks, str)


def test_seven_requirements_are_approved_with_one_click_and_their_tickets_unfold_as_others_are_filed(
    meeting_with,
):
    run, rules = meeting_with(7)
    assert "Approve 7 with no warning" in words(run, "requirements")
    for rule in rules:
        run.decide(rule, "approved")
    assert "File 5 with no warning" in words(run, "requirements")
    for number in range(3, 8):
        run.decide(f"TKT-00{number}", "approved")
    assert "File 2 with no warning" in words(run, "requirements")


def test_a_ticket_is_not_hidden_behind_the_requirements_that_have_no_room(meeting_with):
    run, rules = meeting_with(9, minor=[9])
    assert "3 more  ·  3 to decide" in words(run, "requirements") and "tickets" not in run.parts
    run.decide(rules[-1], "approved")
    assert f"For REQ-009: {rules[-1]}" in words(run, "tickets")
