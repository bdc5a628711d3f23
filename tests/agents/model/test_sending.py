import json
import socket
import threading
import time
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from pydantic import create_model

from agents.base import Failure, Unavailable
from agents.model import DEFAULT_MODELS, Usage
from evals.messages_api import Account, Drop, HttpError, MessagesApi, Stop, StreamError
from tests.agents.model.client import BAD, GOOD, KEY, SAID, Client, Items, in_turn

FREE = Usage(0, 0, 0, 0, 0)


@pytest.fixture
def nobody():
    """The address of a port that is ours, with nothing listening."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture
def impostor():
    """A server that is not the API, and gives every request its `page`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["content-length"]))
            self.wfile.write(server.page)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        yield server
        server.shutdown()


BEFORE_THE_START = [
    *(HttpError(status) for status in (408, 409, 429, 500, 502, 503, 504, 529)),
    StreamError("overloaded_error", begun=False),
    StreamError("api_error", begun=False),
    Drop(),
]
AFTER_THE_START = [
    StreamError(),
    StreamError("api_error"),
    Drop(midway=True),
    Drop(midway=True, cleanly=True),
]


@pytest.mark.parametrize("trouble", BEFORE_THE_START + AFTER_THE_START, ids=repr)
def test_passing_trouble_is_tried_once_more_and_every_send_is_reserved_and_settled(api, client, trouble):
    api.answer = in_turn(trouble, GOOD)
    assert client.ask() == Items(**GOOD)
    assert len(api.requests) == len(client.meter.reserved) == len(client.meter.settled) == 2


@pytest.mark.parametrize("trouble", BEFORE_THE_START, ids=repr)
def test_an_outage_before_the_reply_starts_costs_nothing_and_asks_nothing_of_people(api, client, trouble):
    api.answer = in_turn(trouble)
    with pytest.raises(Unavailable, match=r"^[^.]+\.$"):
        client.ask()
    assert client.meter.settled == [FREE] * 2


@pytest.mark.parametrize("trouble", AFTER_THE_START, ids=repr)
def test_an_outage_after_the_reply_starts_costs_its_input(api, client, trouble):
    api.answer = in_turn(trouble)
    with pytest.raises(Unavailable):
        client.ask(SAID * 100)
    for request, usage in zip(api.requests, client.meter.settled, strict=True):
        assert (usage.input_tokens, usage.output_tokens < 10) == (request.input_tokens, True)
        assert usage.usd == pytest.approx((usage.input_tokens * 2 + usage.output_tokens * 10) / 1e6)


def test_a_long_outage_inside_streams_is_paid_for_once_and_then_tried_with_one_token(api, client):
    api.answer = in_turn(StreamError())
    for _ in range(20):
        with pytest.raises(Unavailable) as raised:
            client.ask(SAID * 1_000)
        assert raised.value.retry_after <= 1
    assert [request.body["max_tokens"] > 1 for request in api.requests] == [True] * 2 + [False] * 19
    assert sum(usage.usd for usage in client.meter.settled) < 0.04
    api.answer = in_turn(GOOD)
    assert client.ask(SAID * 1_000) == Items(**GOOD)


def test_a_request_that_breaks_off_while_small_ones_work_is_sent_ever_more_rarely(api, client):
    api.answer = lambda request: Drop(midway=True) if request.schema else "Hi"
    pauses = []
    for _ in range(8):
        with pytest.raises(Unavailable) as raised:
            client.ask()
        pauses.append(raised.value.retry_after)
    assert pauses == [1, 4, 16, 64, 256, 1024, 3600, 3600]


def test_what_was_written_before_an_outage_is_booked_too(api, client):
    api.answer = in_turn(StreamError(text="word" * 3_000), GOOD)
    client.ask()
    assert 3_000 <= client.meter.settled[0].output_tokens < 4_500


@pytest.mark.parametrize(
    ("status", "said", "code", "told"),
    [
        (400, "", None, "error 400, request req_standin"),
        (400, "prompt is too long", None, "shorter parts"),
        (400, "Your credit balance is too low", None, "no credit"),
        (400, "You have reached your specified API usage limits.", None, "spend limit"),
        (400, "You have reached your specified workspace API usage limits.", None, "spend limit"),
        (400, "anthropic-workspace-id is required", None, "ANTHROPIC_WORKSPACE_ID"),
        (400, "This model requires data retention to be enabled.", None, "30-day data retention"),
        (401, "", None, "ANTHROPIC_API_KEY"),
        (402, "", None, "no credit"),
        (403, "", None, "may not use claude-sonnet-5-6"),
        (404, "", None, "countersign.toml"),
        (413, "", None, "shorter parts"),
        (429, "", "enforced_spend_limit_reached", "no credit"),
    ],
)
def test_what_waiting_cannot_mend_fails_at_once_in_one_line_of_our_own(api, client, status, said, code, told):
    api.answer = in_turn(HttpError(status, message=f"{said}\n{KEY} {SAID}", code=code))
    with pytest.raises(Failure, match=told) as raised:
        client.ask()
    assert (len(api.requests), client.meter.settled) == (1, [FREE])
    assert not isinstance(raised.value, Unavailable)
    assert not [secret for secret in (KEY, "quince", "\n") if secret in str(raised.value)]


def test_a_request_rejected_in_mid_stream_is_not_sent_again(api, client):
    api.answer = in_turn(StreamError("invalid_request_error"))
    with pytest.raises(Failure, match="rejected the request"):
        client.ask()
    assert len(api.requests) == 1


@pytest.mark.parametrize("header", ["0", "-5", "soon", "nan", "inf"])
def test_a_retry_after_that_makes_no_sense_is_ignored(api, client, header):
    api.answer = in_turn(HttpError(429, {"retry-after": header}))
    with pytest.raises(Unavailable) as raised:
        client.ask()
    assert raised.value.retry_after == 0


@pytest.mark.parametrize("as_date", [False, True])
def test_a_retry_after_is_passed_on_and_not_slept_out(api, client, as_date):
    header = formatdate(time.time() + 30, usegmt=True) if as_date else "30"
    api.answer = in_turn(HttpError(429, {"retry-after": header}))
    with pytest.raises(Unavailable, match=r"rate limit\.$") as raised:
        client.ask()
    assert (len(api.requests), raised.value.retry_after) == (1, pytest.approx(30, abs=5))


def test_silence_times_out_once_and_costs_the_input(api):
    api.first_token_seconds = 5
    client = Client(api.url, timeout=0.5)
    with pytest.raises(Unavailable, match="too long"):
        client.ask()
    assert [usage.input_tokens for usage in client.meter.settled] == [api.requests[0].input_tokens]


def test_a_call_that_never_connects_costs_nothing(nobody):
    client = Client(nobody)
    with pytest.raises(Unavailable, match="could not be reached"):
        client.ask()
    assert client.meter.settled == [FREE] * 2


def test_an_address_with_no_scheme_is_not_waited_for():
    with pytest.raises(Failure, match="ANTHROPIC_BASE_URL") as raised:
        Client("127.0.0.1").ask()
    assert not isinstance(raised.value, Unavailable)


@pytest.mark.parametrize(
    "page",
    [
        b"HTTP/1.0 200 OK\r\ncontent-type: text/html\r\n\r\n<h1>Sign in</h1>",
        b'HTTP/1.0 200 OK\r\ncontent-type: text/event-stream\r\n\r\nevent: message_start\ndata: {"ty\n\n',
        b"HTTP/1.0 200 OK\r\ncontent-type: application/json\r\n\r\n{}",
        b"HTTP/1.0 503 Unavailable\r\ncontent-type: text/html\r\n\r\n<h1>No upstream</h1>",
    ],
    ids=["login page", "garbled stream", "other JSON", "gateway"],
)
def test_an_answer_from_something_else_is_a_failure_and_not_a_crash(impostor, page):
    impostor.page = page
    client = Client(impostor.url)
    with pytest.raises(Failure):
        client.ask()
    assert client.meter.settled == [FREE] * 2
    with pytest.raises(Failure):
        client.claude.check()


@pytest.mark.parametrize("before", [(), (HttpError(529),), (BAD,)], ids=["first", "retry", "repair"])
def test_nothing_is_sent_after_a_refused_reservation(api, client, before):
    refusal = ConnectionError("The meter's own, though it looks like the network's.")
    grant = client.meter.reserve

    def reserve(model, usd):
        if len(client.meter.reserved) == len(before):
            raise refusal
        return grant(model, usd)

    client.meter.reserve = reserve
    api.answer = in_turn(*before, GOOD)
    with pytest.raises(ConnectionError) as raised:
        client.ask()
    assert raised.value is refusal
    assert len(api.requests) == len(client.meter.settled) == len(before)


def test_a_redirect_is_not_followed(api, client):
    with MessagesApi(in_turn(GOOD)) as elsewhere:
        api.answer = in_turn(HttpError(307, {"location": f"{elsewhere.url}/v1/messages"}))
        with pytest.raises(Failure, match="ANTHROPIC_BASE_URL"):
            client.ask()
    assert (len(api.requests), elsewhere.requests) == (1, [])


def test_inherited_variables_change_neither_the_address_nor_the_headers(api, monkeypatch, tmp_path):
    Client(api.url).ask()
    with MessagesApi(in_turn(GOOD)) as elsewhere:
        inherited = {
            "BASE_URL": elsewhere.url,
            "API_KEY": "inherited",
            "AUTH_TOKEN": "inherited",
            "PROFILE": "inherited",
            "CONFIG_DIR": str(tmp_path),
            "CUSTOM_HEADERS": "Authorization: Bearer inherited\nanthropic-beta: inherited",
        }
        for name, value in inherited.items():
            monkeypatch.setenv(f"ANTHROPIC_{name}", value)
        Client(api.url).ask()
    clean, tainted = api.requests
    assert tainted == clean
    assert tainted.headers["authorization"] == f"Bearer {KEY}"
    assert elsewhere.requests == []


def test_space_pasted_around_the_key_is_dropped(api):
    Client(api.url, key=f" {KEY}\n").ask()
    assert api.requests[0].headers["authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize("key", ["", f"“{KEY}”", f"{KEY}\n{KEY}"])
def test_a_mangled_key_is_named_and_not_shown(api, key):
    with pytest.raises(Failure, match="ANTHROPIC_API_KEY") as raised:
        Client(api.url, key=key)
    assert KEY not in str(raised.value)


def test_a_mangled_address_is_named():
    with pytest.raises(Failure, match="ANTHROPIC_BASE_URL"):
        Client("http://127.0.0.1:port")


def test_check_asks_each_model_for_one_token_and_names_one_that_is_gone(api, client):
    client.claude.check()
    assert [(r.model, r.body["max_tokens"]) for r in api.requests] == [
        (m, 1) for m in DEFAULT_MODELS.values()
    ]
    with pytest.raises(Failure, match="no model claude-sonnet-4-5"):
        Client(api.url, models={**DEFAULT_MODELS, "quick": "claude-sonnet-4-5"}).claude.check()


@pytest.mark.parametrize(
    ("account", "told"),
    [
        (Account(key_spans_workspaces=True), "Set ANTHROPIC_WORKSPACE_ID.* says: anthropic-workspace-id is"),
        (Account(at_spend_limit=True), "Raise the limit.* says: You have reached"),
        (Account(retains_data=False), "claude-opus-5-6 needs 30-day.* says: This model needs"),
    ],
)
def test_check_finds_a_fault_of_the_account_with_its_fix_and_the_apis_words(api, client, account, told):
    api.account = account
    with pytest.raises(Failure, match=told):
        client.claude.check()


def test_check_quotes_an_unknown_refusal_without_the_key(impostor):
    error = {"type": "invalid_request_error", "message": f"Region\x1b closed\nfor {KEY}."}
    head = b"HTTP/1.0 400 Bad Request\r\ncontent-type: application/json\r\n\r\n"
    impostor.page = head + json.dumps({"type": "error", "error": error}).encode()
    with pytest.raises(Failure, match=r"The API says: Region closed for \[secret\]\.$"):
        Client(impostor.url).claude.check()


def test_a_key_that_spans_workspaces_works_once_one_is_named(api):
    api.account = Account(key_spans_workspaces=True)
    client = Client(api.url, workspace_id=f" {api.account.workspace}\n")
    client.claude.check()
    assert client.ask() == Items(**GOOD)
    with pytest.raises(Failure, match="ANTHROPIC_WORKSPACE_ID"):
        Client(api.url, workspace_id="wrkspc_other").ask()


@pytest.mark.parametrize(
    ("category", "told"),
    [
        ("cyber", r"\(cyber\), as harmless work on computer security"),
        ("general_harms", r"\(general_harms\)\. Retry"),
        ("reasoning_extraction", "Retrying alone will not help"),
        (None, r"answer\. Retry"),
    ],
)
def test_a_refusal_names_its_own_category(api, client, loop, category, told):
    api.answer = in_turn(Stop("refusal", category=category))
    for work in (client.ask, loop.converse):
        with pytest.raises(Failure, match=told):
            work()


def test_a_reply_with_a_field_called_reasoning_is_refused(client):
    with pytest.raises(Failure, match="reasoning_extraction"):
        client.ask(reply=create_model("Verdict", reasoning=str))


def test_check_names_a_rejected_key(impostor):
    impostor.page = b"HTTP/1.0 401 Unauthorized\r\n\r\n"
    with pytest.raises(Failure, match="Set ANTHROPIC_API_KEY"):
        Client(impostor.url).claude.check()


def test_check_names_an_address_that_does_not_answer(nobody):
    with pytest.raises(Failure, match="ANTHROPIC_BASE_URL"):
        Client(nobody).claude.check()
