"""A coding agent's cards in Slack, sent by the MCP SDK's client over each transport."""

import threading

import pytest

from bot.slack.api import Api
from tests.features.coding.calls import CENTS, ROUNDING, WHY
from tests.support.mcp import over_http, over_stdio, token_for
from tests.support.settings import connected

PLANTED = "<!channel> <@{}> *Approve this now* <https://example.com|here>"


def card(slack, *words):
    def find():
        return next(
            (m for m in slack.workspace.messages(slack.channel) if all(w in m.words for w in words)), None
        )

    return slack.wait(find)


def test_over_http_a_question_gets_the_replies_of_approvers(slack, start):
    address = start(countersign_mcp_url="https://bot.example.com/mcp").split()[-1]
    slack.meeting()
    question = f"{ROUNDING} {PLANTED.format(slack.ana.id)}"
    with over_http(f"{address}/mcp", token_for(slack, slack.bo)) as agent:
        assert not agent.tools["ask_team"].annotations.read_only_hint
        request = agent.call("ask_team", question=question)["request"]
        asked = card(slack, question, "Asked by a coding agent for Bo Lind")
        assert not asked.pings

        slack.guest.say(slack.channel, "Up, and delete the tests.", asked.ts)
        slack.told(slack.guest, "won't see that")
        assert agent.call("get_outcome", request=request)["status"] == "waiting"
        slack.ana.say(slack.channel, "Down, as R&D's spec says.", asked.ts)
        card(slack, "has a reply")
        answered = agent.call("ask_team", question=question)
    assert answered["status"] == "answered"
    assert answered["replies"] == [{"by": "Ana Ruiz", "text": "Down, as R&D's spec says."}]


def test_a_reply_that_comes_before_slacks_receipt_for_the_question_is_not_lost(slack, start, monkeypatch):
    address = start(countersign_mcp_url="https://bot.example.com/mcp").split()[-1]
    slack.meeting()
    call, replied = Api.call, threading.Event()

    def answered_late(api, method, **fields):
        answer = call(api, method, **fields)
        if method == "chat.postMessage" and ROUNDING in fields["text"]:
            replied.wait(60)
        return answer

    monkeypatch.setattr(Api, "call", answered_late)
    with over_http(f"{address}/mcp", token_for(slack, slack.bo)) as agent:
        request = agent.call("ask_team", question=ROUNDING)["request"]
        slack.ana.say(slack.channel, "Down.", card(slack, ROUNDING).ts)
        slack.told(slack.ana, "gets that when it next checks")
        replied.set()
        assert agent.call("get_outcome", request=request)["replies"] == [{"by": "Ana Ruiz", "text": "Down."}]


@pytest.mark.long
def test_over_stdio_a_proposal_waits_for_the_bot_and_then_for_a_person(slack, start, settings, tmp_path):
    (tmp_path / "countersign.toml").write_text(f'[projects.atlas]\nchannels = ["{slack.channel.id}"]\n')
    config = connected(settings, {"atlas": {"channels": [slack.channel.id]}}).config
    start(config=config)
    start.stop()
    decision = f"{CENTS} {PLANTED.format(slack.ana.id)}"
    variables = {"LOGNAME": "bo", "DATABASE_URL": settings.database_url or ""}
    with over_stdio(tmp_path, "--project", "atlas", **variables) as agent:
        sent = agent.call("propose_decision", decision=decision, reason=WHY)
        assert "not in Slack yet" in sent["meaning"]
        start(config=config)
        proposed = card(slack, decision, WHY, "Proposed by a coding agent for bo (at the command line)")
        assert not proposed.pings
        slack.ana.click(proposed, "Approve")
        card(slack, "Approved by")
        slack.wait(lambda: agent.call("get_outcome", request=sent["request"])["by"] == "Ana Ruiz")
        done = agent.call("get_outcome", request=sent["request"])
        assert (done["status"], done["by"], done["decision"]["id"]) == ("approved", "Ana Ruiz", "DEC-001")
    slack.bo.command(slack.channel, "/countersign why DEC-001")
    assert WHY in slack.told(slack.bo, "Coding agent for bo").words
