"""A coding agent's cards in Slack, sent by the MCP SDK's client over HTTP."""

from tests.features.coding.calls import ROUNDING
from tests.support.mcp import over_http, token_for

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
