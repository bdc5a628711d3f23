"""Serves the owners of tokens over HTTP. It keeps no session, so any worker can take any request."""

from contextlib import AbstractAsyncContextManager
from urllib.parse import urlsplit

from anyio import CapacityLimiter, to_thread
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

from bot.features.tokens import tokens
from bot.mcp.server import Context, server_for
from bot.service import Service
from bot.settings import LOOPBACK
from bot.slack.private_replies import error_message
from bot.slack.services import SlackServices
from bot.store.tables import TokenRow

LARGEST_REQUEST = 256 * 1024
CHECKS_AT_ONCE = 4
OWNER_FRESH = 30
"""Seconds. Slack's events report a change to an account sooner; this covers one that was lost."""


class Endpoint:
    """The ASGI application at /mcp. It answers only within `running`."""

    def __init__(self, services: SlackServices, url: str) -> None:
        self._services, self._threads = services, CapacityLimiter(CHECKS_AT_ONCE)
        self._manager = StreamableHTTPSessionManager(
            server_for(self._service_of),
            json_response=True,
            stateless=True,
            security_settings=_allowed(url),
            max_request_body_size=LARGEST_REQUEST,
        )

    def running(self) -> AbstractAsyncContextManager[None]:
        return self._manager.run()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        try:
            header = request.headers.get("authorization", "")
            request.state.token = await to_thread.run_sync(self._token_in, header, limiter=self._threads)
        except tokens.BadToken as why:
            refusal = JSONResponse({"error": str(why)}, 401, {"WWW-Authenticate": "Bearer"})
        except Exception as error:
            # A client that got 401 for a passing fault would give its token up.
            refusal = JSONResponse({"error": error_message(error)}, 503, {"Retry-After": "60"})
        else:
            return await self._manager.handle_request(scope, receive, send)
        return await refusal(scope, receive, send)

    def _token_in(self, header: str) -> TokenRow:
        scheme, _, secret = header.partition(" ")
        if scheme.lower() != "bearer":
            raise tokens.BadToken("Send the header Authorization: Bearer TOKEN.")
        token = tokens.find(self._services.engine.database, secret.strip())
        users = self._services.members.users
        if not users.known(token.user, OWNER_FRESH):
            users.drop(token.user)
        if not users.get(token.user).person:
            raise tokens.BadToken("That token's owner is no longer in the workspace.")
        return token

    def _service_of(self, context: Context) -> Service:
        assert context.request
        token: TokenRow = context.request.state.token
        tokens.count_call(self._services.engine.database, token)
        return self._services.service(token.user, None)


def _allowed(url: str) -> TransportSecuritySettings:
    """Allow the public name, and this machine's own, which a proxy on it may send instead."""
    public = urlsplit(url)
    names = [f"[{name}]" if ":" in name else name for name in (public.hostname or "", *LOOPBACK)]
    return TransportSecuritySettings(
        allowed_hosts=[*names, *(f"{name}:*" for name in names)],
        allowed_origins=[f"{public.scheme}://{public.netloc}"],
    )
