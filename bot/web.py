"""The HTTP side of the bot, for workspaces that can't use Socket Mode."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from slack_bolt import App
from slack_bolt.adapter.starlette.handler import to_bolt_request, to_starlette_response


@contextmanager
def listening(bolt: App, path: str, host: str, port: int) -> Iterator[str]:
    """Gives the address that it listens on."""
    web = FastAPI(openapi_url=None)

    @web.post(path)
    async def from_slack(request: Request) -> Response:
        # Bolt's own adapter would run our listeners on the event loop, one at a time.
        answer = await run_in_threadpool(bolt.dispatch, to_bolt_request(request, await request.body()))
        response: Response = to_starlette_response(answer)
        return response

    with socket.create_server((host, port)) as listener:
        server = uvicorn.Server(uvicorn.Config(web, log_config=None, access_log=False))
        thread = threading.Thread(target=server.run, args=([listener],), name="web")
        thread.start()
        try:
            yield f"http://{host}:{listener.getsockname()[1]}{path}"
        finally:
            server.should_exit = True
            thread.join()
