"""Other web sites get nothing. Every request here goes to the test's own server; only its headers lie."""

import httpx2
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

FOREIGN = [
    {"Host": "rebound.example"},
    {"Host": "127.0.0.1.rebound.example"},
    {"Origin": "http://site.example"},
    {"Origin": "http://127.0.0.1:1"},
    {"Origin": "null"},
    {"Sec-Fetch-Site": "cross-site"},
    {"Sec-Fetch-Site": "same-site"},
]


@pytest.fixture
def http(server):
    with httpx2.Client(base_url=server.url) as http:
        yield http


def test_every_kind_of_route_refuses_another_site(workspace, http, channel, ana):
    words = {"channel": channel.id, "text": "forged"}
    for headers in FOREIGN:
        for path in ("/", "/static/main.js", "/api/auth.test", "/files/F1/a", "/archives/C1/p1"):
            assert http.get(path, headers=headers).status_code == 403, (path, headers)
        for path in (f"/as/{ana.id}/say", "/respond/key"):
            assert http.post(path, json=words, headers=headers).status_code == 403, (path, headers)
    assert workspace.messages(channel) == []
    http.post(f"/as/{ana.id}/say", json=words)
    assert len(workspace.messages(channel)) == 1


@pytest.mark.parametrize("path", ["live", "link?ticket=xapp-1-A0LOCAL-local"])
def test_sockets_refuse_another_origin(server, path):
    address = server.url.replace("http", "ws") + path
    with connect(address, origin=server.url.rstrip("/")) as welcome:
        assert welcome.recv().startswith("{")
    with pytest.raises(InvalidStatus, match="403"), connect(address, origin="http://site.example"):
        pass


def test_another_site_may_link_to_the_page_but_not_frame_it(http):
    link = http.get("/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"})
    assert link.status_code == 200
    assert "default-src 'none'" in link.headers["content-security-policy"]
    assert (
        http.get("/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"}).status_code == 403
    )


def test_a_click_on_a_button_that_has_since_changed_is_not_passed_on(client, http, bolt_app, channel, ana):
    button = {
        "type": "button",
        "text": {"type": "plain_text", "text": "Go"},
        "action_id": "go",
        "value": "new",
    }
    blocks = [{"type": "actions", "block_id": "row", "elements": [button]}]
    ts = client.chat_postMessage(channel=channel.id, text="-", blocks=blocks)["ts"]
    for value in ("old", "new"):
        http.post(f"/as/{ana.id}/operate", json={"on": ts, "block": "row", "action": "go", "value": value})
    assert [body["actions"][0]["value"] for body in bolt_app.received("block_actions")] == ["new"]


def test_delivery_is_to_loopback_only(workspace):
    with pytest.raises(ValueError, match="only"):
        workspace.deliver_to("http://bot.example/slack/events")
