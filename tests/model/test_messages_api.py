"""The stand-in is only worth testing against if it refuses what the API refuses."""

import json
import socket
import struct
import threading
import time

import anthropic
import httpx2
import pytest

from evals.messages_api import MessagesApi
from tests.model.door import GOOD, KEY, Door, Items, in_turn

HEADERS = {"authorization": f"Bearer {KEY}", "anthropic-version": "2026-10-21"}
HELLO = {"role": "user", "content": "Hello"}
BODY = {"model": "claude-sonnet-5-6", "max_tokens": 100, "stream": True, "messages": [HELLO]}


@pytest.fixture(scope="module")
def http():
    with httpx2.Client() as client:
        yield client


def shaped(properties, **more):
    schema = {"type": "object", "properties": properties, "additionalProperties": False, **more}
    return {"output_config": {"format": {"type": "json_schema", "schema": schema}}}


def streamed(api, **changes):
    with anthropic.Anthropic(api_key=KEY, base_url=api.url, max_retries=0) as client:
        request = {"model": "claude-sonnet-5-6", "max_tokens": 1000, "messages": [HELLO]} | changes
        with client.messages.stream(**request) as stream:
            return stream.get_final_message()


@pytest.mark.parametrize(
    ("change", "status", "said"),
    [
        ({"temperature": 0}, 400, "temperature"),
        ({"tool_choice": {"type": "any"}}, 400, "forced"),
        ({"tool_choice": {"type": "tool", "name": "save"}}, 400, "forced"),
        ({"model": "claude-sonnet-4-5"}, 404, "model"),
        ({"max_tokens": None}, 400, "max_tokens"),
        ({"messages": []}, 400, "at least one"),
        ({"messages": [{"role": "user"}]}, 400, "malformed"),
        ({"messages": [{"role": "user", "content": ""}]}, 400, "empty"),
        ({"messages": [{"role": "user", "content": [{"type": "text", "text": " "}]}]}, 400, "blank"),
        ({"model": "claude-haiku-4-5", "system": "word " * 170_000}, 400, "too long"),
        ({"output_config": {"effort": "some"}}, 400, "effort"),
        (shaped({}) | {"messages": [HELLO, {"role": "assistant", "content": "{"}]}, 400, "prefill"),
        (shaped({"a": {"type": "object"}}), 400, "additionalProperties"),
        (shaped({"a": {"oneOf": [{"type": "null"}]}}), 400, "oneOf"),
        (shaped({"a": {"type": "array", "items": {"not": {}}}}), 400, "not"),
        (shaped({"a": {"type": "array", "minItems": 2}}), 400, "minItems"),
        (
            shaped({"a": {"$ref": "#/$defs/A"}}, **{"$defs": {"A": {"items": {"$ref": "#/$defs/A"}}}}),
            400,
            "recursion",
        ),
        (shaped({str(n): {"type": "string"} for n in range(25)}), 400, "optional"),
        (shaped({str(n): {"type": ["string", "null"]} for n in range(17)}), 400, "union"),
    ],
)
def test_it_refuses(api, http, change, status, said):
    response = http.post(f"{api.url}/v1/messages", json=BODY | change, headers=HEADERS)
    assert response.status_code == status
    assert said in response.json()["error"]["message"]


def test_it_needs_a_key(api, http):
    url = f"{api.url}/v1/messages"
    assert http.post(url, json=BODY, headers=HEADERS).status_code == 200
    assert http.post(url, json=BODY, headers={"anthropic-version": "2026-10-21"}).status_code == 401


def test_it_refuses_an_edited_history(api):
    reply = {"role": "assistant", "content": streamed(api).content}
    assert streamed(api, messages=[HELLO, reply, HELLO]).stop_reason == "end_turn"
    with pytest.raises(anthropic.BadRequestError, match="edited"):
        streamed(api, messages=[{"role": "user", "content": "Goodbye"}, reply, HELLO])


def test_it_thinks_first_and_counts_four_characters_to_a_token(api):
    api.answer = in_turn("word" * 100)
    message = streamed(api, system="x" * 395)
    thinking, text = message.content
    assert text.text == "word" * 100
    assert message.usage.input_tokens == 100
    assert message.usage.output_tokens == pytest.approx(100 + len(thinking.thinking) / 4, abs=1)


def test_it_cuts_a_reply_off_at_max_tokens(api):
    api.answer = in_turn("word" * 100)
    message = streamed(api, max_tokens=50)
    assert (message.stop_reason, message.usage.output_tokens) == ("max_tokens", 50)


def test_it_takes_the_time_it_is_told_to(http):
    with MessagesApi(in_turn("word" * 90), first_token_seconds=0.1, tokens_per_second=900) as api:
        began = time.monotonic()
        http.post(f"{api.url}/v1/messages", json=BODY, headers=HEADERS)
        assert time.monotonic() - began >= 0.2


def test_a_fault_in_the_answer_is_raised_in_the_test(http):
    with pytest.raises(KeyError, match="title"), MessagesApi(lambda request: request.schema["title"]) as api:
        http.post(f"{api.url}/v1/messages", json=BODY, headers=HEADERS)


@pytest.mark.parametrize("share_sent", [0.1, 0.9, 1])
@pytest.mark.parametrize("reset", [False, True])
def test_a_client_that_dies_in_mid_request_leaves_no_trace(api, capfd, share_sent, reset):
    api.first_token_seconds = 0.02
    body = json.dumps(BODY)
    headers = "".join(f"{name}: {value}\r\n" for name, value in HEADERS.items())
    request = f"POST /v1/messages HTTP/1.1\r\n{headers}content-length: {len(body)}\r\n\r\n{body}".encode()
    before = set(threading.enumerate())
    with socket.create_connection(("127.0.0.1", httpx2.URL(api.url).port)) as client:
        client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", reset, 0))
        client.sendall(request[: int(len(request) * share_sent)])
    assert Door(api.url).ask() == Items(**GOOD)
    for handler in set(threading.enumerate()) - before:
        handler.join(5)
    assert capfd.readouterr().err == ""
