"""Carries set-up's connections to the bot's proxy, over the sandbox's standard input and output.

The bot imports `Tunnel`. The sandbox runs this file's text with its own Python, so it may use only the
standard library of Python 3.8. Pipes cross into an engine's virtual machine, which a unix socket does not.
"""

from __future__ import annotations

import asyncio
import os
import struct
import sys
from collections.abc import AsyncIterator, Coroutine
from contextlib import closing, suppress
from functools import partial
from typing import Any

CHUNK = 2**16 - 1
PROXY = "proxy"
"""The target of a connection that will say in HTTP where it wants to go."""

_HEADER = struct.Struct("!IH")
"""A connection's number, and how many bytes follow.

Its first frame names its target, and an empty one closes it.
"""
_PROXY_VARIABLES = (
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "http_proxy",
    "https_proxy",
    "YARN_HTTP_PROXY",
    "YARN_HTTPS_PROXY",
)


class Connection:
    def __init__(self, tunnel: Tunnel, number: int, target: str) -> None:
        self._tunnel, self._number, self.target = tunnel, number, target
        self.received: asyncio.Queue[bytes] = asyncio.Queue(tunnel.backlog)
        tunnel.connections[number] = self

    async def read(self) -> bytes:
        """Return the next chunk, which is empty at the end."""
        return await self.received.get()

    async def write(self, data: bytes) -> None:
        if self._number not in self._tunnel.connections:
            raise ConnectionResetError
        for start in range(0, len(data), CHUNK):
            await self._tunnel.send(self._number, data[start : start + CHUNK])

    async def close(self) -> None:
        # The tunnel may be waiting for room in the queue.
        while not self.received.empty():
            self.received.get_nowait()
        if self._tunnel.connections.pop(self._number, None):
            await self._tunnel.send(self._number, b"")

    async def copy_from(self, reader: asyncio.StreamReader) -> None:
        while data := await reader.read(CHUNK):
            await self.write(data)

    async def copy_to(self, writer: asyncio.StreamWriter) -> None:
        while data := await self.read():
            writer.write(data)
            await writer.drain()


class Tunnel:
    """Many numbered connections over one pair of pipes. Only the sandbox's end opens them."""

    def __init__(self, backlog: int) -> None:
        self.backlog = backlog
        """How many chunks one connection may leave unread before it holds up the others."""
        self.connections: dict[int, Connection] = {}
        self._newest = 0
        self._reader, self._sending = asyncio.StreamReader(limit=4 * CHUNK), asyncio.Lock()

    async def attach(self, source: int, sink: int) -> None:
        loop = asyncio.get_running_loop()
        incoming, outgoing = os.fdopen(os.dup(source), "rb"), os.fdopen(os.dup(sink), "wb")
        self._source, _ = await loop.connect_read_pipe(
            partial(asyncio.StreamReaderProtocol, self._reader), incoming
        )
        self._sink, protocol = await loop.connect_write_pipe(
            partial(asyncio.StreamReaderProtocol, asyncio.StreamReader()), outgoing
        )
        self._writer = asyncio.StreamWriter(self._sink, protocol, None, loop)

    def detach(self) -> None:
        self._source.close()
        self._sink.abort()

    async def open(self, target: str) -> Connection:
        self._newest += 1
        connection = Connection(self, self._newest, target)
        await connection.write(target.encode())
        return connection

    async def send(self, number: int, data: bytes) -> None:
        async with self._sending:
            self._writer.write(_HEADER.pack(number, len(data)) + data)
            await self._writer.drain()

    async def receive(self) -> AsyncIterator[Connection]:
        """Hand each chunk to its connection, and yield the connections that the other end opens."""
        with suppress(asyncio.IncompleteReadError):
            while True:
                number, size = _HEADER.unpack(await self._reader.readexactly(_HEADER.size))
                data = await self._reader.readexactly(size)
                if number > self._newest:
                    self._newest = number
                    yield Connection(self, number, data.decode(errors="replace"))
                elif connection := self.connections.get(number):
                    await connection.received.put(data)


async def until_one_ends(*jobs: Coroutine[Any, Any, object]) -> None:
    tasks = [asyncio.ensure_future(job) for job in jobs]
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def _carry(
    tunnel: Tunnel, target: str, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    with suppress(OSError), closing(writer):
        connection = await tunnel.open(target)
        await until_one_ends(connection.copy_from(reader), connection.copy_to(writer))
        await connection.close()


async def _deliver(tunnel: Tunnel) -> None:
    async for _ in tunnel.receive():
        pass


async def _main(loopback: str, *command: str) -> None:
    """Run the command with its output on standard error, and end as it does.

    `loopback` lists the allowed addresses on the host's loopback. Each is also served at the same address
    here, because Go and others use no proxy for one. A port below 1024 is left to the proxy.
    """
    tunnel = Tunnel(backlog=1024)
    await tunnel.attach(0, 1)
    servers = []
    for address in loopback.split():
        host, _, port = address.rpartition(":")
        with suppress(OSError):
            carry = partial(_carry, tunnel, address)
            servers.append(await asyncio.start_server(carry, host.strip("[]"), int(port)))
    proxy = await asyncio.start_server(partial(_carry, tunnel, PROXY), "127.0.0.1", 0, backlog=1024)
    url = f"http://127.0.0.1:{proxy.sockets[0].getsockname()[1]}"
    environment = {**os.environ, **dict.fromkeys(_PROXY_VARIABLES, url)}
    child = await asyncio.create_subprocess_exec(
        *command, stdin=asyncio.subprocess.DEVNULL, stdout=sys.stderr, env=environment
    )
    await until_one_ends(child.wait(), _deliver(tunnel))
    code = 1 if child.returncode is None else child.returncode
    os._exit(code if code >= 0 else 128 - code)


if __name__ == "__main__":
    asyncio.run(_main(*sys.argv[1:]))
