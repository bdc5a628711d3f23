"""A stand-in for Anthropic's Messages API on loopback, which refuses what the real one refuses.

    with MessagesApi(lambda request: {"items": []}) as api:
        claude = Claude("any-key", api.url, DEFAULT_MODELS)

A token is four characters. Replies are streamed, and begin with a thinking block.
"""

import hashlib
import json
import math
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import chain
from typing import Any, Self

from pydantic import BaseModel

Json = dict[str, Any]

CONTEXT_WINDOWS = {
    **dict.fromkeys(("claude-opus-5-6", "claude-opus-5-5", "claude-opus-5", "claude-opus-4-6"), 1_000_000),
    **dict.fromkeys(("claude-sonnet-5-6", "claude-sonnet-5-5", "claude-sonnet-5"), 1_000_000),
    **dict.fromkeys(("claude-sonnet-4-6", "claude-fable-5-2", "claude-haiku-5-5"), 1_000_000),
    "claude-haiku-4-5": 200_000,
}
FIELDS = {"model", "messages", "max_tokens", "system", "stream", "output_config", "tools", "tool_choice"}
FIELDS |= {"cache_control", "metadata", "stop_sequences", "thinking"}
UNSUPPORTED_KEYWORDS = {"oneOf", "not", "minimum", "maximum", "minLength", "maxLength", "maxItems"}
ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    429: "rate_limit_error",
    504: "timeout_error",
    529: "overloaded_error",
}
THINKING = "Reading the material."
CHARACTERS_A_DELTA = 200


@dataclass(frozen=True)
class Request:
    body: Json
    headers: Mapping[str, str]
    """By lower-case name."""

    @property
    def model(self) -> str:
        return str(self.body.get("model"))

    @property
    def system(self) -> str:
        return _text(self.body.get("system", ""))

    @property
    def user(self) -> str:
        """Every user turn, so that a repair still shows the material."""
        return "\n\n".join(_text(turn["content"]) for turn in self.body["messages"] if turn["role"] == "user")

    @property
    def schema(self) -> Json:
        """Empty if the request has none."""
        return dict(self.body.get("output_config", {}).get("format", {}).get("schema", {}))

    @property
    def title(self) -> str:
        """The name of the reply's class, which tells one agent's request from another's."""
        return str(self.schema.get("title", ""))

    @property
    def input_tokens(self) -> int:
        turns = "".join(_text(turn["content"]) for turn in self.body["messages"])
        return _tokens(self.system + turns + (json.dumps(self.schema) if self.schema else ""))


@dataclass(frozen=True)
class Stop:
    """A reply that ends for this reason."""

    reason: str
    text: str = ""


@dataclass
class HttpError(Exception):
    status: int
    headers: Mapping[str, str] = field(default_factory=dict)
    message: str = "The stand-in was told to fail."
    code: str | None = None


@dataclass(frozen=True)
class StreamError:
    """An error event, after the reply has begun."""

    type: str = "overloaded_error"


@dataclass(frozen=True)
class Drop:
    """The connection closes, before any response or in the middle of the stream."""

    midway: bool = False
    cleanly: bool = False
    """Midway, the HTTP body is ended properly, as a proxy would end it."""


Answer = Mapping[str, object] | BaseModel | str | Stop | HttpError | StreamError | Drop


class MessagesApi:
    """If `answer` raises, the client gets a 400, and the exception is raised on leaving the `with`."""

    def __init__(
        self,
        answer: Callable[[Request], Answer],
        *,
        first_token_seconds: float = 0,
        tokens_per_second: float = math.inf,
    ) -> None:
        self.answer = answer
        self.first_token_seconds = first_token_seconds
        self.tokens_per_second = tokens_per_second
        self.requests: list[Request] = []
        """Every request for a message, refused or not, in order of arrival."""
        self._faults: list[Exception] = []

    def __enter__(self) -> Self:
        self._server = _Server(self)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()
        if self._faults:
            raise self._faults[0]

    def _answer_to(self, request: Request) -> Stop | StreamError | Drop:
        try:
            answer = self.answer(request)
        except Exception as fault:
            self._faults.append(fault)
            raise HttpError(400, message=f"The stand-in's answer raised {fault!r}") from fault
        match answer:
            case HttpError():
                raise answer
            case Stop() | StreamError() | Drop():
                return answer
            case BaseModel():
                text = answer.model_dump_json()
            case str():
                text = answer
            case _:
                text = json.dumps(answer, ensure_ascii=False)
        room = max(0, request.body["max_tokens"] * 4 - len(THINKING))
        return Stop("end_turn" if len(text) <= room else "max_tokens", text[:room])


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, api: MessagesApi) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.api = api


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):
            self.handle_one_request()

    def log_message(self, format: str, *args: object) -> None:
        pass

    def do_POST(self) -> None:
        length = int(self.headers.get("content-length", 0))
        raw = self.rfile.read(length)
        if len(raw) < length:
            return
        try:
            self._serve(_parsed(raw, {name.lower(): value for name, value in self.headers.items()}))
        except HttpError as error:
            details = {"details": {"error_code": error.code}} if error.code else {}
            body = {"type": ERROR_TYPES.get(error.status, "api_error"), "message": error.message, **details}
            self._send_json(error.status, {"type": "error", "error": body}, error.headers)

    def _serve(self, request: Request) -> None:
        if self.path == "/v1/messages/count_tokens":
            _check(request, counting=True)
            self._send_json(200, {"input_tokens": request.input_tokens}, {})
            return
        if self.path != "/v1/messages":
            raise HttpError(404, message="Not found")
        self.server.api.requests.append(request)
        _check(request, counting=False)
        answer = self.server.api._answer_to(request)
        if isinstance(answer, Drop) and not answer.midway:
            return
        self._begin(200, {"content-type": "text/event-stream", "transfer-encoding": "chunked"})
        for event in self._events(request, answer):
            self._send_chunk(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())
        if not isinstance(answer, Drop) or answer.cleanly:
            self._send_chunk(b"")

    def _events(self, request: Request, answer: Stop | StreamError | Drop) -> Iterator[Json]:
        api = self.server.api
        first_token = time.monotonic() + api.first_token_seconds

        def deltas(kind: str, text: str, before: int) -> Iterator[Json]:
            for start in range(0, len(text), CHARACTERS_A_DELTA):
                piece = text[start : start + CHARACTERS_A_DELTA]
                due = first_token + (before + start + len(piece)) / 4 / api.tokens_per_second
                time.sleep(max(0, due - time.monotonic()))
                yield {"type": f"{kind}_delta", kind: piece}

        message: Json = {"id": "msg_standin", "type": "message", "role": "assistant", "model": request.model}
        usage = {"input_tokens": request.input_tokens, "output_tokens": 1}
        message |= {"content": [], "stop_reason": None, "stop_sequence": None, "usage": usage}
        yield {"type": "message_start", "message": message}
        yield {"type": "ping"}
        seal = {"type": "signature_delta", "signature": _signature(request, len(request.body["messages"]))}
        thinking = chain(deltas("thinking", THINKING, 0), [seal])
        yield from _block(0, {"type": "thinking", "thinking": "", "signature": ""}, thinking)
        if isinstance(answer, StreamError):
            yield {
                "type": "error",
                "error": {"type": answer.type, "message": "The stand-in was told to fail."},
            }
        if isinstance(answer, Stop):
            if answer.text:
                yield from _block(1, {"type": "text", "text": ""}, deltas("text", answer.text, len(THINKING)))
            yield {
                "type": "message_delta",
                "delta": {"stop_reason": answer.reason, "stop_sequence": None},
                "usage": {"output_tokens": _tokens(THINKING + answer.text)},
            }
            yield {"type": "message_stop"}

    def _begin(self, status: int, headers: Mapping[str, str]) -> None:
        self.send_response(status)
        for name, value in {"connection": "close", "request-id": "req_standin", **headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def _send_chunk(self, data: bytes) -> None:
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def _send_json(self, status: int, value: Json, headers: Mapping[str, str]) -> None:
        data = json.dumps(value).encode()
        self._begin(status, {"content-type": "application/json", "content-length": str(len(data)), **headers})
        self.wfile.write(data)


def _block(index: int, empty: Json, deltas: Iterator[Json]) -> Iterator[Json]:
    yield {"type": "content_block_start", "index": index, "content_block": empty}
    for delta in deltas:
        yield {"type": "content_block_delta", "index": index, "delta": delta}
    yield {"type": "content_block_stop", "index": index}


def _blocks(content: str | list[Json]) -> list[Json]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _text(content: str | list[Json]) -> str:
    return "\n".join(block["text"] for block in _blocks(content) if block["type"] == "text")


def _tokens(text: str) -> int:
    return math.ceil(len(text) / 4)


def _signature(request: Request, turn: int) -> str:
    """Ties a turn's thinking to all that came before it, so that an edited history shows."""
    earlier = [request.system, *(_text(message["content"]) for message in request.body["messages"][:turn])]
    return hashlib.sha256(json.dumps(earlier).encode()).hexdigest()


def _require(condition: object, message: str, status: int = 400) -> None:
    if not condition:
        raise HttpError(status, message=message)


def _parsed(raw: bytes, headers: Mapping[str, str]) -> Request:
    with suppress(ValueError):
        if isinstance(body := json.loads(raw), dict):
            return Request(body, headers)
    raise HttpError(400, message="The body is not a JSON object")


def _check(request: Request, *, counting: bool) -> None:
    body, headers = request.body, request.headers
    key = headers.get("authorization", "").removeprefix("Bearer").strip() or headers.get("x-api-key")
    _require(key, "An API key is required", 401)
    _require(headers.get("anthropic-version"), "anthropic-version: header is required")
    _require(body.keys() <= FIELDS, f"{', '.join(sorted(body.keys() - FIELDS))}: not permitted")
    _require(request.model in CONTEXT_WINDOWS, f"model: {request.model}", 404)
    try:
        _check_turns(request)
        _require(
            body.get("tool_choice", {}).get("type") not in ("any", "tool"), "tool_choice: cannot be forced"
        )
        _check_output(request)
    except (AttributeError, KeyError, TypeError) as error:
        raise HttpError(400, message=f"The request is malformed: {error!r}") from error
    if not counting:
        limit = body.get("max_tokens")
        _require(isinstance(limit, int) and limit > 0, "max_tokens: a positive integer is required")
        _require(body.get("stream"), "stream: the stand-in only streams")
        _require(request.input_tokens <= CONTEXT_WINDOWS[request.model], "prompt is too long")


def _check_turns(request: Request) -> None:
    turns = request.body["messages"]
    _require(turns, "messages: at least one is required")
    for block in _blocks(request.body.get("system") or []):
        _require(block["text"].strip(), "system: text must not be blank")
    for number, turn in enumerate(turns):
        where = f"messages.{number}"
        _require(turn["role"] in ("user", "assistant"), f"{where}: unknown role")
        _require(turn["content"], f"{where}: content must not be empty")
        for block in _blocks(turn["content"]):
            if block["type"] == "text":
                _require(block["text"].strip(), f"{where}: text must not be blank")
                extra = block.keys() - {"type", "text", "cache_control", "citations"}
                _require(not extra, f"{where}: {', '.join(extra)} not permitted")
            elif block["type"] == "thinking":
                intact = (block["thinking"], block["signature"]) == (THINKING, _signature(request, number))
                _require(intact, f"{where}: earlier turns were edited")


def _check_output(request: Request) -> None:
    output = request.body.get("output_config", {})
    if "effort" in output:
        _require(output["effort"] in ("low", "medium", "high", "xhigh", "max"), "effort: unknown level")
        _require(request.model != "claude-haiku-4-5", "effort: not supported by this model")
    if "format" not in output:
        return
    _require(
        output["format"]["type"] == "json_schema" and request.schema, "format: a JSON schema is required"
    )
    _require(request.body["messages"][-1]["role"] == "user", "A prefill cannot be used with a schema")
    parts = list(_schema_parts(request.schema, request.schema.get("$defs", {}), ()))
    for part in parts:
        _require(not part.keys() & UNSUPPORTED_KEYWORDS, f"schema: {part.keys() & UNSUPPORTED_KEYWORDS}")
        _require(part.get("minItems", 0) in (0, 1), "schema: minItems must be 0 or 1")
        if part.get("type") == "object":
            _require(part.get("additionalProperties") is False, "schema: additionalProperties must be false")
    optional = sum(len(part.get("properties", {}).keys() - part.get("required", [])) for part in parts)
    _require(optional <= 24, "schema: more than 24 optional fields")
    unions = sum("anyOf" in part or isinstance(part.get("type"), list) for part in parts)
    _require(unions <= 16, "schema: more than 16 union-typed fields")


def _schema_parts(schema: Json, definitions: Json, within: tuple[str, ...]) -> Iterator[Json]:
    yield schema
    if reference := schema.get("$ref"):
        _require(reference != "#" and reference not in within, "schema: recursion is not supported")
        yield from _schema_parts(definitions[reference.split("/")[-1]], definitions, (*within, reference))
    items = [schema["items"]] if "items" in schema else []
    for part in (
        *schema.get("properties", {}).values(),
        *schema.get("anyOf", ()),
        *schema.get("allOf", ()),
        *items,
    ):
        yield from _schema_parts(part, definitions, within)
