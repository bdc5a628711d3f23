"""Serves a workspace on loopback, from a thread of its own."""

import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import uvicorn
from fastapi import FastAPI, Request, Response
from starlette.requests import ClientDisconnect

from bot.local import api_routes, page_routes
from bot.local.errors import Impossible
from bot.local.same_origin import same_origin_only
from bot.local.workspace import Workspace

HOST = "127.0.0.1"


@dataclass(frozen=True)
class Server:
    url: str

    @property
    def api_url(self) -> str:
        return f"{self.url}api/"


@contextmanager
def serve(workspace: Workspace, port: int = 0) -> Iterator[Server]:
    """Raises OSError if the port is taken."""

    def hang_up(request: Request) -> None:
        for connection in list(web.server_state.connections):
            if connection.transport.get_extra_info("peername") == request.client:
                connection.transport.abort()

    app = FastAPI(openapi_url=None, lifespan=lambda _: workspace.courier.running())
    # The bot was killed in the middle of a request.
    app.add_exception_handler(ClientDisconnect, lambda *_: Response(status_code=400))
    app.include_router(api_routes.routes(workspace, hang_up))
    app.include_router(page_routes.routes(workspace))
    app.add_exception_handler(Impossible, page_routes.impossible_response)
    config = uvicorn.Config(
        same_origin_only(app),
        log_config=None,
        access_log=False,
        proxy_headers=False,
        ws_ping_interval=None,
        timeout_graceful_shutdown=1,
    )
    web = uvicorn.Server(config)
    with socket.create_server((HOST, port), backlog=1024) as listener:
        # Connections inherit this. Without it, a small write can wait 40 ms for the last one's receipt.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        workspace.team.url = f"http://{HOST}:{listener.getsockname()[1]}/"
        thread = threading.Thread(target=web.run, args=([listener],), name="local workspace", daemon=True)
        thread.start()
        try:
            while not web.started:
                if not thread.is_alive():
                    raise RuntimeError("The local workspace did not start. Its log says why.")
                time.sleep(0.005)
            yield Server(workspace.team.url)
        finally:
            web.should_exit = True
            thread.join()
