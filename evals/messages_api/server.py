"""The stand-in's HTTP server."""

import json
import math
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Self

from pydantic import SecretStr

from agents.model import Access
from evals.messages_api.answers import Answer, Calls, Drop, HttpError, Stop, StreamError
from evals.messages_api.cache import Cache
from evals.messages_api.request import Json, Request
from evals.messages_api.rules import Account, asks_for_reasoning, check, parsed
from evals.messages_api.stream import Stream, as_json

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


class MessagesApi:
    """Serves the Messages API on loopback, with the replies that `answer` gives.

    If `answer` raises, the client gets a 400, and the exception is raised on leaving the `with`.
    """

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
        self.account = Account()
        self.requests: list[Request] = []
        """Every request for a message, refused or not, in order of arrival."""
        self._cache = Cache()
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

    @property
    def access(self) -> Access:
        return Access(anthropic_api_key=SecretStr("any-key"), anthropic_base_url=self.url)

    def _answer_to(self, request: Request) -> Calls | Stop | StreamError | Drop:
        if asks_for_reasoning(request):
            return Stop("refusal", category="reasoning_extraction")
        try:
            answer = self.answer(request)
        except Exception as fault:
            if request.body["max_tokens"] == 1:
                return Stop("max_tokens")  # Thinking takes the one token, so it needs no answer.
            self._faults.append(fault)
            raise HttpError(400, message=f"The stand-in's answer raised {fault!r}") from fault
        match answer:
            case HttpError():
                raise answer
            case Calls() | Stop() | StreamError() | Drop():
                return answer
            case _:
                return Stop("end_turn", answer if isinstance(answer, str) else as_json(answer))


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
            self._serve(parsed(raw, {name.lower(): value for name, value in self.headers.items()}))
        except HttpError as error:
            details = {"details": {"error_code": error.code}} if error.code else {}
            body = {"type": ERROR_TYPES.get(error.status, "api_error"), "message": error.message, **details}
            self._send_json(error.status, {"type": "error", "error": body}, error.headers)

    def _serve(self, request: Request) -> None:
        if self.path != "/v1/messages":
            raise HttpError(404, message="Not found")
        api = self.server.api
        api.requests.append(request)
        check(request)
        api.account.check(request)
        answer = api._answer_to(request)
        if isinstance(answer, Drop) and not answer.midway:
            return
        self._begin(200, {"content-type": "text/event-stream", "transfer-encoding": "chunked"})
        stream = Stream(request, api.first_token_seconds, api.tokens_per_second)
        for event in stream.events(answer, api._cache.usage(request)):
            self._send_chunk(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())
        if not isinstance(answer, Drop) or answer.cleanly:
            self._send_chunk(b"")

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
