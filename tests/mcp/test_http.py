import pytest
from pydantic import ValidationError

from agents.interfaces.lookup import TOOLS
from bot.features.tokens import tokens
from bot.mcp import http as endpoint
from bot.settings import Settings
from tests.support.mcp import over_http, token_for
from tests.support.meeting import POSTGRES
from tests.support.monitored_worker import http
from tests.support.settings import connected

PUBLIC = "https://bot.example.com/mcp"


@pytest.fixture
def serve(start):
    return lambda **changes: f"{start(countersign_mcp_url=PUBLIC, **changes).split()[-1]}/mcp"


def listing(url, token, **headers):
    """Ask for the tools with no handshake, as if another worker had had it."""
    headers |= {"Accept": "application/json, text/event-stream"}
    headers |= {"Authorization": f"Bearer {token}"} if token else {}
    return http.post(url, json={"jsonrpc": "2.0", "id": 1, "method": "tools/list"}, headers=headers)


def decisions(agent):
    return [one["text"] for one in agent.call("list_records", kind="decision", status="approved")["records"]]


def test_a_token_reads_what_its_owner_sees_now(slack, serve, settings):
    workspace, ana, bo = slack.workspace, slack.ana, slack.bo
    team = workspace.add_channel("team", members=[ana, bo])
    leads = workspace.add_channel("leads", private=True, members=[ana, bo])
    url = serve(config=connected(settings, {"atlas": {"channels": [team.id, leads.id]}}).config)
    thread = slack.meeting(channel=leads)
    thread.click(ana, "Approve", POSTGRES)
    thread.approved(POSTGRES)
    guests, bos = token_for(slack, slack.guest), token_for(slack, bo)

    with over_http(url, guests) as outside, over_http(url, bos) as agent:
        assert all(agent.tools[tool.name].annotations.read_only_hint for tool in TOOLS)
        record = agent.call("get_record", id="DEC-001")["record"]
        assert (record["status"], record["approved_by"]["name"]) == ("in force", "Ana Ruiz")
        assert (decisions(agent), decisions(outside)) == ([POSTGRES], [])

        workspace.lose_events()
        bo.leave(leads)
        assert decisions(agent) == []
        assert "Postgres" not in str(agent.call("search", query="Which database is the queue in?"))
        hidden, absent = (agent.refusal("get_record", id=name) for name in ("DEC-001", "DEC-999"))
        assert hidden == absent.replace("999", "001")


def test_an_owner_who_becomes_a_guest_loses_the_other_channels_records(slack, serve, settings, monkeypatch):
    workspace, cy = slack.workspace, slack.workspace.add_user("Cy Moss")
    team = workspace.add_channel("team", members=[slack.ana, cy])
    url = serve(config=connected(settings, {"atlas": {"channels": [slack.channel.id, team.id]}}).config)
    thread = slack.meeting()
    thread.click(slack.ana, "Approve", POSTGRES)
    thread.approved(POSTGRES)

    with over_http(url, token_for(slack, cy)) as agent:
        assert decisions(agent) == [POSTGRES]
        workspace.team.users.put(workspace.team.users[cy.id], guest=True)
        monkeypatch.setattr(endpoint, "OWNER_FRESH", 0)
        assert decisions(agent) == []


def test_a_request_needs_a_valid_token_a_present_owner_and_the_right_host(slack, serve, monkeypatch):
    url = serve()
    anas, bos = token_for(slack, slack.ana), token_for(slack, slack.bo)
    for host in ("bot.example.com", "bot.example.com:443", "localhost:3000"):
        answer = listing(url, anas, Host=host)
        assert answer.json()["result"]["tools"]
        assert "mcp-session-id" not in answer.headers
    assert listing(url, anas, Host="other.example.com").status_code == 421
    assert listing(url, anas, Origin="https://other.example.com").status_code == 403
    assert http.get(url).status_code == 405
    for wrong in (None, anas[:-1]):
        answer = listing(url, wrong)
        assert (answer.status_code, answer.headers["www-authenticate"]) == (401, "Bearer")
        assert "/countersign token" in answer.json()["error"]

    slack.ana.command(slack.channel, "/countersign token revoke all")
    assert listing(url, anas).status_code == 401

    monkeypatch.setattr(endpoint, "OWNER_FRESH", 0)
    slack.workspace.take_api_down()
    assert listing(url, bos).status_code == 503
    slack.workspace.recover()
    assert listing(url, bos).status_code == 200
    slack.workspace.lose_events()
    slack.workspace.deactivate(slack.bo)
    assert listing(url, bos).status_code == 401


def test_an_older_client_is_told_of_its_mistakes_and_of_the_limit(slack, serve, monkeypatch):
    monkeypatch.setattr(tokens, "CALLS_A_MINUTE", 4)
    url = serve()
    with over_http(url, token_for(slack, slack.ana), mode="legacy") as agent:
        assert agent.call("list_records", owner=None)["total"] == 0
        assert "There is no tool approve" in agent.refusal("approve", id="DEC-001")
        assert "priority: Input should be" in agent.refusal("list_records", priority="urgent")
        assert "id: Field required" in agent.refusal("get_record")
        assert "4 calls a minute" in agent.refusal("list_records")
    slack.ana.command(slack.channel, "/countersign token list")
    assert "last used" in slack.ana.ephemerals[-1].words


def test_it_is_off_until_it_is_turned_on(slack, start):
    assert listing(f"{start().split()[-1]}/mcp", None).status_code == 404
    slack.ana.command(slack.channel, "/countersign token")
    assert "COUNTERSIGN_MCP_URL" in slack.ana.ephemerals[-1].words


@pytest.mark.parametrize(
    ("given", "taken"),
    [
        ("https://bot.example.com", PUBLIC),
        ("https://bot.example.com/mcp/", PUBLIC),
        ("https://example.com/bot", "https://example.com/bot/mcp"),
        ("http://[::1]:3000/mcp", "http://[::1]:3000/mcp"),
        ("http://bot.example.com/mcp", None),
        ("https://ana:word@bot.example.com", None),
        ("true", None),
    ],
)
def test_the_address_must_keep_tokens_off_the_open_network(given, taken):
    def address():
        return Settings(home="", slack_api_url="", anthropic_base_url="", countersign_mcp_url=given)

    if taken:
        assert address().countersign_mcp_url == taken
    else:
        with pytest.raises(ValidationError, match="give an address"):
            address()
