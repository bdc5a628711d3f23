"""Serves one project on standard input and output, to whoever has the data folder."""

import anyio
from mcp.server.stdio import stdio_server

from bot.engine.core import Engine
from bot.mcp.server import server_for
from bot.service import project_service


def serve(engine: Engine, project: str) -> None:
    """Serve until the client leaves. Raises Refused at once if there is no such project."""
    project_service(engine, project)
    # A Service remembers what it has read, so each call gets its own.
    server = server_for(lambda _: project_service(engine, project))

    async def run() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(run)
