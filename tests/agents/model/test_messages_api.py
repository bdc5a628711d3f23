"""The stand-in is only worth testing against if it refuses what the API refuses."""

import itertools
import json
import socket
import struct
import threading
import time

import anthropic
import httpx2
import pytest

from evals.messages_api import Calls, MessagesApi
from tests.agents.model.client import GOOD, KEY, Client, Items, in_turn

HEADERS = {"authorization": f"Bearer {KEY}", "anthropic-version": "2026-10-21"}
HELLO = {"role": "user", "content": "Hello"}
BODY = {"model": "claude-sonnet-5-6", "max_tokens": 100, "stream": True, "messages": [HELLO]}
TOOL = {"name": "read", "input_schema": {"type": "object", "additionalProperties": False}}
CALL = {"type": "tool_use", "id": "toolu_1", "name": "read", "input": {}}
RESULT = {"type": "tool_result", "tool_use_id": "toolu_1", "content": "alpha"}
TEXT = {"type": "text", "text": "Hello"}


@pytest.fixture(scope="module")
def http():
    with httpx2.Client() as client:
        yield client


def shaped(properties, **more):
    schema = {"type": "object", "properties": properties, "additionalProperties": False, **more}
    return {"output_config": {"format": {"type": "json_schema", "schema": schema}}}


def talk(*turns):
    roles = itertools.cycle(["assistant", "user"])
    return {"tools": [TOOL], "messages": [HELLO, *({"role": next(roles), "content": turn} for turn in turns)]}


def strict(count, properties):
    schema = TOOL["input_schema"] | {"properties": properties}
    return {"tools": [{"name": f"tool{n}", "input_schema": schema, "strict": True} for n in range(count)]}


def marked(text):
    return {"type": "text", "text": text, "cache_control": {"type": "ephemeral"}}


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
        (talk([CALL]), 400, "no tool_result"),
        (talk([CALL], [TEXT]), 400, "no tool_result"),
        (talk([CALL], [TEXT, RESULT]), 400, "must come first"),
        (talk([TEXT], [RESULT]), 400, "unknown id"),
        (talk([CALL], [RESULT, RESULT]), 400, "single result"),
        (talk([CALL], [RESULT], [CALL], [RESULT]), 400, "unique"),
        (talk([CALL], [RESULT | {"content": "", "is_error": True}]), 400, "cannot be empty"),
        (talk([CALL | {"input": "{}"}], [RESULT]), 400, "must be an object"),
        (talk([TEXT], [CALL]), 400, "wrong role"),
        ({"tools": [TOOL, TOOL]}, 400, "unique"),
        ({"tools": [TOOL | {"name": "read file"}]}, 400, "name"),
        ({"tools": [TOOL | {"parameters": {}}]}, 400, "parameters"),
        ({"tools": [TOOL | {"input_schema": {"type": "array"}}]}, 400, "must be an object"),
        (strict(21, {}), 400, "more than 20"),
        (strict(1, {"a": {"type": "integer", "minimum": 1}}), 400, "minimum"),
        (strict(5, {str(n): {"type": "string"} for n in range(5)}), 400, "optional"),
        ({"system": [marked("Hello")] * 5}, 400, "at most 4"),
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


def test_it_refuses_a_history_whose_tools_or_results_were_edited(api):
    api.answer = in_turn(Calls(("read", {})))
    call = streamed(api, tools=[TOOL]).content
    result = RESULT | {"tool_use_id": call[-1].id}
    again = streamed(api, **talk(call, [result])).content
    last = [RESULT | {"tool_use_id": again[-1].id}]
    assert streamed(api, **talk(call, [result], again, last)).stop_reason == "tool_use"
    with pytest.raises(anthropic.BadRequestError, match="edited"):
        streamed(api, **talk(call, [result | {"content": "(removed)"}], again, last))
    with pytest.raises(anthropic.BadRequestError, match="edited"):
        streamed(api, **talk(call, [result]) | {"tools": [TOOL | {"description": "New"}]})


@pytest.mark.parametrize(
    ("change", "read", "written"),
    [
        ({}, 1_000, 0),
        ({"system": [{"type": "text", "text": "word" * 1_000}, marked("more")]}, 1_000, 1),
        ({"system": [{"type": "text", "text": "word" * 1_000}]}, 0, 0),
        (
            {
                "system": [{"type": "text", "text": text} for text in ["word" * 1_000, *["more"] * 20]]
                + [marked("more")]
            },
            0,
            1_021,
        ),
        ({"system": [marked("Word" + "word" * 999)]}, 0, 1_000),
        ({"system": [marked("word" * 500)]}, 0, 0),
        ({"model": "claude-opus-5-6"}, 0, 1_000),
        ({"model": "claude-haiku-4-5"}, 0, 0),
    ],
    ids=["same", "longer", "unmarked", "too far back", "edited", "too short", "other model", "its minimum"],
)
def test_it_caches_an_exact_marked_prefix(api, change, read, written):
    first = {"system": [marked("word" * 1_000)]}
    streamed(api, **first)
    usage = streamed(api, **first | change).usage
    assert (usage.cache_read_input_tokens, usage.cache_creation_input_tokens) == (read, written)
    assert usage.input_tokens + read + written == api.requests[-1].input_tokens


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
    assert Client(api.url).ask() == Items(**GOOD)
    for handler in set(threading.enumerate()) - before:
        handler.join(5)
    assert capfd.readouterr().err == ""
