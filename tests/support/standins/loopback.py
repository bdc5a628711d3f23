"""The HTTP server under the stand-ins: routes, a record of requests, and faults."""

import json
import re
import threading
from collections import defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: Message
    body: bytes
    route: str | None = None
    status: int | None = None
    """None if it got no answer."""

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Response(Exception):
    """Returned or raised. A body that is not bytes is sent as JSON."""

    status: int
    body: object = b""
    headers: dict = field(default_factory=dict)


def route(method, pattern):
    """The route takes its method's name, less the underscore, and gets the pattern's groups."""

    def mark(handler):
        handler.route = (method, pattern)
        return handler

    return mark


class Loopback:
    """A subclass has `@route` methods, `_admit(request)` and `_error(status, message)`."""

    def __init__(self, prefix=""):
        self.requests = []
        self._prefix = prefix
        self._routes = {
            name.lstrip("_"): getattr(self, name)
            for name, one in vars(type(self)).items()
            if hasattr(one, "route")
        }
        self._faults = defaultdict(deque)
        self._lock = threading.RLock()
        self._closing = threading.Event()

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.answer = self._answer
        self.origin = f"http://127.0.0.1:{self._server.server_port}"
        self.url = self.origin + self._prefix
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def fail(self, route, how, times=1):
        """`how` is a status, a Response, "drop_before" or "drop_after" doing the work, or "hang"."""
        assert route in self._routes, f"the routes are {', '.join(self._routes)}"
        assert not isinstance(how, str) or how in ("drop_before", "drop_after", "hang")
        self._faults[route].extend([how] * times)

    def recover(self):
        """Drops the faults that are still to come."""
        self._faults.clear()

    def interpose(self, injector):
        """Let `injector(request, answer)` return each response, or None. `answer()` does the work."""
        self._server.answer = lambda request: injector(request, lambda: self._answer(request))

    def sent(self, route):
        assert route in self._routes, f"the routes are {', '.join(self._routes)}"
        return [request for request in self.requests if request.route == route]

    def _answer(self, request):
        with self._lock:
            request.route, arguments = self._match(request)
            self.requests.append(request)
            faults = self._faults[request.route]
            fault = faults.popleft() if faults else None
            response = self._work(request, arguments) if fault in (None, "drop_after") else None
        if fault == "hang":
            self._closing.wait()
        if isinstance(fault, str):
            return None
        if isinstance(fault, int):
            return self._error(fault, "The stand-in was told to fail.")
        return fault or response

    def _match(self, request):
        for name, handler in self._routes.items():
            method, pattern = handler.route
            found = re.fullmatch(re.escape(self._prefix) + pattern, request.path)
            if found and request.method in method.split():
                return name, found.groups()
        return None, ()

    def _work(self, request, arguments):
        try:
            if request.route is None:
                raise self._error(404, "Not Found")
            self._admit(request)
            result = self._routes[request.route](request, *arguments)
        except Response as refusal:
            return refusal
        return self._finish(request, result if isinstance(result, Response) else Response(200, result))

    def _finish(self, request, response):
        return response


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        url = urlsplit(self.path)
        request = Request(
            self.command, unquote(url.path), dict(parse_qsl(url.query)), self.headers, self._body()
        )
        if (response := self.server.answer(request)) is None:
            return
        request.status = response.status
        body, headers = response.body, response.headers
        if not isinstance(body, bytes):
            body, headers = json.dumps(body).encode(), {"Content-Type": "application/json", **headers}
        with suppress(ConnectionError):
            self.send_response(response.status)
            for name, value in {**headers, "Content-Length": len(body)}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    do_GET = do_POST = do_PATCH = do_PUT = do_DELETE = _serve

    def _body(self):
        if self.headers["Transfer-Encoding"] != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size))
            self.rfile.readline()
        self.rfile.readline()
        return b"".join(chunks)

    def log_message(self, *_):
        pass
