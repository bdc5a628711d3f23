"""The HTTP side of the bot: health, metrics, webhooks, MCP, and Slack's requests where there is no socket."""

import errno
import hmac
import logging
import re
import socket
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import NamedTuple

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from slack_bolt import App
from slack_bolt.adapter.starlette.handler import to_bolt_request, to_starlette_response
from slack_sdk.signature import SignatureVerifier
from starlette.requests import ClientDisconnect
from starlette.routing import Route

from bot.engine.run import Refused
from bot.features.arrivals.webhook import LARGEST as LARGEST_MEETING
from bot.features.experiments.readers.files import MAX_BYTES, TOO_LARGE
from bot.settings import MCP_PATH, BadSettings, Settings
from bot.slack.services import SlackServices
from bot.web.health import Health, Report
from bot.web.metrics import Metrics

log = logging.getLogger(__name__)

PORT = 3000
LARGEST_WEBHOOK = 25 * 1024 * 1024
LARGEST_FROM_SLACK = 2 * 1024 * 1024
SHUTDOWN_SECONDS = 2
"""Seconds for which a stop waits for requests in progress."""

Endpoint = Callable[[Request], Awaitable[Response]]
TakeResults = Callable[[bytes], list[str] | None]
"""Stores a body, and returns the decisions that it went to, or None if it has come before."""
TakeMeeting = Callable[[bytes], bool]
"""Stores a body, or returns False if its meeting has come before."""


class _Rejected(Exception):
    def __init__(self, status: int, why: str) -> None:
        self.answer = JSONResponse({"error": why}, status)


class _Signed(NamedTuple):
    """Where a sender puts a webhook's signature."""

    header: str
    prefix: str = "sha256="

    def require(self, request: Request, signature: hmac.HMAC) -> None:
        given = request.headers.get(self.header, "")
        if not hmac.compare_digest(given.encode(), f"{self.prefix}{signature.hexdigest()}".encode()):
            parts = " and ".join(filter(None, (self.prefix, "the body's HMAC-SHA256")))
            raise _Rejected(401, f"{self.header.title()} must be {parts}, in lower-case hex.")


_AS_GITHUB = _Signed("x-hub-signature-256")


def site(
    settings: Settings,
    health: Health,
    metrics: Metrics,
    bolt: App,
    slack_path: str,
    poll_now: Callable[[], None],
    take_results: TakeResults,
    take_meeting: TakeMeeting,
) -> FastAPI:
    web = _with_health(health.report)

    @web.get("/metrics")
    def scrape() -> Response:
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    if not settings.slack_app_token and (secret := settings.slack_signing_secret):
        web.post(slack_path)(_guarded(health, _slack_endpoint(bolt, secret.get_secret_value())))
    for path, (signed, key) in _poll_hooks(settings).items():
        web.post(path)(_guarded(health, _poll_endpoint(signed, key, poll_now)))
    if secret := settings.results_webhook_secret:
        web.post("/results")(_guarded(health, _results_endpoint(secret.get_secret_value(), take_results)))
    if secret := settings.meetings_webhook_secret:
        web.post("/meetings")(_guarded(health, _meetings_endpoint(secret.get_secret_value(), take_meeting)))
    return web


def add_mcp(web: FastAPI, services: SlackServices) -> None:
    """Serve MCP too, if it has been turned on."""
    if url := services.engine.settings.countersign_mcp_url:
        from bot.mcp.http import Endpoint

        endpoint = Endpoint(services, url)
        web.router.routes.append(Route(MCP_PATH, endpoint, methods=["POST"]))
        web.router.lifespan_context = lambda _: endpoint.running()


def _poll_hooks(settings: Settings) -> dict[str, tuple[_Signed, str]]:
    """Return how each webhook that starts a poll is signed, and with what, by its path."""
    hooks = (
        ("/github/events", _AS_GITHUB, settings.github_webhook_secret),
        ("/jira/events", _Signed("x-hub-signature"), settings.jira_webhook_secret),
        ("/linear/events", _Signed("linear-signature", prefix=""), settings.linear_webhook_secret),
    )
    return {path: (signed, secret.get_secret_value()) for path, signed, secret in hooks if secret}


def _with_health(report: Callable[[], Report]) -> FastAPI:
    web = FastAPI(openapi_url=None)

    @web.get("/healthz")
    def healthz() -> Response:
        """Answer 503 only for the worker's own troubles, since a supervisor restarts it on that."""
        found = report()
        troubles = [*found.own, *found.outside]
        return JSONResponse({"ok": not troubles, "troubles": troubles}, 503 if found.own else 200)

    return web


def waiting(listener: socket.socket, cause: str) -> AbstractContextManager[str]:
    """Serve /healthz alone, while the start waits for another service."""
    return listening(_with_health(lambda: Report(outside=[cause])), listener.dup())


def receives(settings: Settings) -> bool:
    """Return whether anything outside has been given this worker's port to send requests to."""
    webhooks = _poll_hooks(settings), settings.results_webhook_secret, settings.meetings_webhook_secret
    return not settings.slack_app_token or any((*webhooks, settings.countersign_mcp_url))


def event_paths(web: FastAPI) -> list[str]:
    return [one.path for one in web.routes if isinstance(one, Route) and one.methods == {"POST"}]


def _guarded(health: Health, endpoint: Endpoint) -> Endpoint:
    async def guarded(request: Request) -> Response:
        try:
            if health.stopping.is_set() or not health.started:
                raise _Rejected(503, "This worker is starting or stopping. Send it again.")
            return await endpoint(request)
        except _Rejected as refusal:
            return refusal.answer
        except Refused as why:
            return JSONResponse({"error": str(why)}, 422)
        except ClientDisconnect:
            return Response(status_code=400)

    return guarded


def _slack_endpoint(bolt: App, secret: str) -> Endpoint:
    verifier = SignatureVerifier(secret)

    async def from_slack(request: Request) -> Response:
        body = b"".join([chunk async for chunk in _chunks(request, LARGEST_FROM_SLACK)])
        sent, given = (
            request.headers.get(f"x-slack-{one}", "") for one in ("request-timestamp", "signature")
        )
        # Bolt checks it too, but only after it has parsed the body.
        if not (re.fullmatch(r"\d{1,12}", sent) and given.isascii() and verifier.is_valid(body, sent, given)):
            raise _Rejected(401, "It is not signed with SLACK_SIGNING_SECRET, or is over five minutes old.")
        # Bolt's own adapter would run our listeners on the event loop, one at a time.
        answer = await run_in_threadpool(bolt.dispatch, to_bolt_request(request, body))
        response: Response = to_starlette_response(answer)
        return response

    return from_slack


def _poll_endpoint(signed: _Signed, secret: str, poll_now: Callable[[], None]) -> Endpoint:
    async def receive(request: Request) -> Response:
        """Bring the poll forward. The body is never trusted or kept, since the poll asks for itself."""
        signature = hmac.new(secret.encode(), digestmod="sha256")
        async for chunk in _chunks(request, LARGEST_WEBHOOK):
            signature.update(chunk)
        signed.require(request, signature)
        await run_in_threadpool(poll_now)
        return Response(status_code=202)

    return receive


def _results_endpoint(secret: str, take: TakeResults) -> Endpoint:
    async def receive(request: Request) -> Response:
        decisions = await run_in_threadpool(take, await _signed_body(request, secret, MAX_BYTES, TOO_LARGE))
        return JSONResponse({"attached_to": decisions}, 202) if decisions else JSONResponse({"repeat": True})

    return receive


def _meetings_endpoint(secret: str, take: TakeMeeting) -> Endpoint:
    async def receive(request: Request) -> Response:
        too_large = f"It is over {LARGEST_MEETING // 2**20} MB. Send the transcript, and not the recording."
        is_new = await run_in_threadpool(
            take, await _signed_body(request, secret, LARGEST_MEETING, too_large)
        )
        return JSONResponse({"accepted": True}, 202) if is_new else JSONResponse({"repeat": True})

    return receive


async def _signed_body(request: Request, secret: str, limit: int, too_large: str) -> bytes:
    body = b"".join([chunk async for chunk in _chunks(request, limit, too_large)])
    _AS_GITHUB.require(request, hmac.new(secret.encode(), body, "sha256"))
    return body


async def _chunks(request: Request, limit: int, why: str = "It is too large.") -> AsyncIterator[bytes]:
    if int(request.headers.get("content-length", 0)) > limit:
        raise _Rejected(413, why)
    size = 0
    async for chunk in request.stream():
        if (size := size + len(chunk)) > limit:
            raise _Rejected(413, why)
        yield chunk


def bound(host: str, port: int | None, needed: bool) -> socket.socket:
    """Return a listening socket. With no `port` it is the usual one, or any if that is not `needed`."""
    wanted, family = PORT if port is None else port, socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, wanted), family=family)
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            cause = str(error.strerror).partition(" (while")[0]
            raise BadSettings(f"Can't listen on {host}, port {wanted}: {cause}.") from None
    if needed or port is not None:
        raise BadSettings(f"Port {wanted} is taken on {host}. Give this worker another with --port.")
    log.warning("Port %s is taken, so health and metrics are on another. Choose one with --port.", wanted)
    return bound(host, 0, needed)


@contextmanager
def listening(web: FastAPI, listener: socket.socket) -> Iterator[str]:
    """Serve in a thread, and yield the address."""
    host, port = listener.getsockname()[:2]
    config = uvicorn.Config(
        web, log_config=None, access_log=False, timeout_graceful_shutdown=SHUTDOWN_SECONDS
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), name="web")
    thread.start()
    try:
        yield f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    finally:
        server.should_exit = True
        thread.join()
