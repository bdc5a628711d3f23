"""Refuses requests from other web sites. The workspace has no password, so this is its only defence."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

LOOPBACK = ("127.0.0.1", "localhost")
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def same_origin_only(app: ASGIApp) -> ASGIApp:
    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        handler = app
        if scope["type"] != "lifespan" and not _is_allowed(scope):
            refusal = PlainTextResponse("The local workspace answers only its own page.", 403)
            handler = refusal if scope["type"] == "http" else WebSocketClose()
        await handler(scope, receive, send_with_headers)

    return guard


def _is_allowed(scope: Scope) -> bool:
    headers = Headers(scope=scope)
    host = headers.get("host", "")
    # Another name that resolves to this machine is DNS rebinding. Slack's SDK sends no port for its socket.
    ours = host.partition(":")[0] in LOOPBACK and headers.get("origin", f"http://{host}") == f"http://{host}"
    # A browser sends no Origin when it follows a link or loads an image. A link to the page is harmless.
    opening = scope["path"] == "/" and headers.get("sec-fetch-dest") == "document"
    return ours and (opening or headers.get("sec-fetch-site", "none") in ("none", "same-origin"))
