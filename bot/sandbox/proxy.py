"""The HTTP proxy that is set-up's only network. It connects to the allowed addresses and refuses the rest."""

import asyncio
import os
import ssl
from base64 import b64encode
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import asynccontextmanager, closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import unquote, urlsplit

import h11

from bot.sandbox import tunnel as tunnel_program
from bot.sandbox.allowlist import Address, Allowlist
from bot.sandbox.base import TunnelEnd
from bot.sandbox.tunnel import CHUNK, PROXY, Connection, Tunnel, until_one_ends

CONNECTIONS = 256
CONNECT_SECONDS = 10
"""Less than pip waits, so that a silent host is known to be down before pip gives up."""
REFUSALS_KEPT = 8

_BUSY = (429, 500, 502, 503, 504)
_HOP_BY_HOP = (b"connection", b"keep-alive", b"proxy-connection", b"proxy-authorization", b"upgrade")
_TLS_HANDSHAKE = b"\x16"

Headers = list[tuple[bytes, bytes]]


class _Declined(Exception):
    def __init__(self, status: int, reason: str) -> None:
        # pip and Go show only the status line.
        self.response = (
            f"HTTP/1.1 {status} {reason}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n".encode()
        )


@dataclass(frozen=True)
class _Upstream:
    """A connection to an allowed address, or to the host's own proxy on the way there."""

    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter
    proxy_headers: Headers | None

    async def read(self) -> bytes:
        return await self.reader.read(CHUNK)

    async def write(self, data: bytes) -> None:
        self.writer.write(data)
        await self.writer.drain()


class Proxy:
    def __init__(self, allowlist: Allowlist) -> None:
        self._allowlist = allowlist
        self.refused: list[str] = []
        self.down: dict[str, None] = {}
        """The allowed hosts whose last answer to the last command was none, or an error that should pass."""
        self.faults: dict[str, None] = {}
        """What is wrong with the host's own proxy and will not pass, as sentences."""

    @contextmanager
    def serving(self) -> Iterator[TunnelEnd]:
        """Serve one command. No port is opened, and the connections end with the command."""
        self.down.clear()
        loopback = " ".join(address.authority for address in self._allowlist.addresses if address.is_loopback)
        command = ["python3", "-IS", "-c", Path(tunnel_program.__file__).read_text("utf-8"), loopback]
        (source, stdout), (stdin, sink) = os.pipe(), os.pipe()
        finished: Future[None] = Future()
        try:
            with ThreadPoolExecutor(1, "set-up-proxy") as thread:
                served = thread.submit(asyncio.run, self._serve(source, sink, finished))
                try:
                    yield TunnelEnd(command, stdin, stdout)
                finally:
                    finished.set_result(None)
                served.result()
        finally:
            for pipe in (source, stdout, stdin, sink):
                os.close(pipe)

    async def _serve(self, source: int, sink: int, finished: Future[None]) -> None:
        tunnel = Tunnel(backlog=4)
        await tunnel.attach(source, sink)
        accepting = asyncio.create_task(self._accept(tunnel))
        await asyncio.wrap_future(finished)
        accepting.cancel()
        await asyncio.wait([accepting])
        tunnel.detach()

    async def _accept(self, tunnel: Tunnel) -> None:
        async with asyncio.TaskGroup() as tasks:
            async for connection in tunnel.receive():
                if len(tunnel.connections) > CONNECTIONS:
                    await connection.close()
                else:
                    tasks.create_task(self._answer(connection))

    async def _answer(self, connection: Connection) -> None:
        with suppress(OSError, ValueError, h11.ProtocolError):
            try:
                if connection.target == PROXY:
                    await self._answer_request(connection)
                else:
                    await self._join(connection, Address.of(f"//{connection.target}"))
            except _Declined as declined:
                await connection.write(declined.response)
        await connection.close()

    async def _answer_request(self, connection: Connection) -> None:
        client = h11.Connection(h11.SERVER)
        if not isinstance(request := await _next_event(client, connection.read), h11.Request):
            return
        if request.method == b"CONNECT":
            address = Address.of(f"//{request.target.decode()}")
            await self._join(connection, address, b"HTTP/1.1 200 Connected\r\n\r\n", client.trailing_data[0])
        elif request.target.startswith((b"http://", b"https://")):
            await self._forward(connection, client, request)
        else:
            raise _Declined(400, "This is a proxy, so give it a whole URL")

    async def _join(
        self, connection: Connection, address: Address, greeting: bytes = b"", early: bytes = b""
    ) -> None:
        """Pass bytes both ways, until either side closes."""

        async def send(upstream: _Upstream) -> None:
            opening, name = await _tls_name(connection, early or await connection.read())
            # One address often serves many sites, and picks one by this name.
            self._require_allowed(Address.of(f"//{name}:{address.port}") if name else address)
            await upstream.write(opening)
            await connection.copy_to(upstream.writer)

        async with self._connected(address, "https", tls=False) as upstream:
            if upstream.proxy_headers is not None:
                await self._ask_for_tunnel(upstream, address)
            await connection.write(greeting)
            await until_one_ends(send(upstream), connection.copy_from(upstream.reader))

    async def _ask_for_tunnel(self, upstream: _Upstream, address: Address) -> None:
        headers = [(b"Host", address.authority.encode()), *(upstream.proxy_headers or ())]
        server = h11.Connection(h11.CLIENT)
        await upstream.write(
            server.send(h11.Request(method="CONNECT", target=headers[0][1], headers=headers))
        )
        # A byte at a time, as what follows the answer belongs to the client.
        status = (await self._response(server, partial(upstream.reader.read, 1), address)).status_code
        if status >= 300:
            if status not in _BUSY:
                self.faults[f"This machine's proxy answered {status} for {address}."] = None
            raise _Declined(502, f"The proxy of the host answered {status}")

    async def _forward(self, connection: Connection, client: h11.Connection, request: h11.Request) -> None:
        """Forward one request, written anew so that nothing in it or after it can name another host."""
        url = urlsplit(request.target.decode())
        address = Address.of(url.geturl())
        host = address.authority.removesuffix(":443" if url.scheme == "https" else ":80")
        target = (url.path or "/") + (f"?{url.query}" if url.query else "")
        headers = [(b"Host", host.encode()), *_end_to_end(request.headers, b"host", b"expect")]
        server = h11.Connection(h11.CLIENT)
        async with self._connected(address, url.scheme, tls=url.scheme == "https") as upstream:
            if upstream.proxy_headers is not None:
                target, headers = f"{url.scheme}://{host}{target}", headers + upstream.proxy_headers
            await upstream.write(
                server.send(h11.Request(method=request.method, target=target, headers=headers))
            )
            await _copy_body(client, connection.read, server, upstream.write)
            response = await self._response(server, upstream.read, address)
            status, headers = response.status_code, _end_to_end(response.headers)
            await connection.write(
                client.send(h11.Response(status_code=status, reason=response.reason, headers=headers))
            )
            await _copy_body(server, upstream.read, client, connection.write)

    async def _response(
        self, server: h11.Connection, read: Callable[[], Awaitable[bytes]], address: Address
    ) -> h11.Response:
        event = None
        with suppress(OSError, h11.RemoteProtocolError):
            while isinstance(event := await _next_event(server, read), h11.InformationalResponse):
                pass
        if not isinstance(event, h11.Response) or event.status_code in _BUSY:
            self.down[str(address)] = None
        if not isinstance(event, h11.Response):
            raise _Declined(502, f"{address} did not answer")
        return event

    @asynccontextmanager
    async def _connected(self, address: Address, scheme: str, tls: bool) -> AsyncIterator[_Upstream]:
        self._require_allowed(address)
        first, headers = address, None
        if proxy := self._allowlist.proxy_for(address, scheme):
            first, tls, headers = *self._proxy_address(proxy), _proxy_login(proxy)
        try:
            async with asyncio.timeout(CONNECT_SECONDS):
                reader, writer = await asyncio.open_connection(
                    first.host, first.port, ssl=tls or None, happy_eyeballs_delay=0.25
                )
        except ssl.SSLCertVerificationError:
            self.faults[f"The certificate of {first} is not trusted."] = None
            raise _Declined(502, f"The certificate of {first} is not trusted") from None
        except OSError:
            self.down[str(address)] = None
            raise _Declined(502, f"{first} could not be reached") from None
        self.down.pop(str(address), None)
        with closing(writer):
            yield _Upstream(reader, writer, headers)

    def _proxy_address(self, proxy: str) -> tuple[Address, bool]:
        """Return the address of the host's own proxy, and whether it speaks TLS."""
        with suppress(ValueError):
            if (scheme := urlsplit(proxy).scheme) in ("http", "https"):
                return Address.of(proxy), scheme == "https"
        self.faults["This machine's proxy must be an http:// or https:// address."] = None
        raise _Declined(502, "The proxy of the host is not an HTTP proxy")

    def _require_allowed(self, address: Address) -> None:
        if address not in self._allowlist.addresses:
            if str(address) not in self.refused and len(self.refused) < REFUSALS_KEPT:
                self.refused.append(str(address))
            raise _Declined(403, f"{address} is not a package index or in setup_hosts")


def _proxy_login(proxy: str) -> Headers:
    if (url := urlsplit(proxy)).username is None:
        return []
    login = f"{unquote(url.username or '')}:{unquote(url.password or '')}"
    return [(b"Proxy-Authorization", b"Basic " + b64encode(login.encode()))]


def _end_to_end(headers: Iterable[tuple[bytes, bytes]], *others: bytes) -> Headers:
    """Return the headers to forward.

    Given both a length and chunks, a message could be read as two, so only the chunks are kept.
    """
    chunked = any(name == b"transfer-encoding" for name, _ in headers)
    dropped = {*_HOP_BY_HOP, *others, *([b"content-length"] if chunked else [])}
    return [*((name, value) for name, value in headers if name not in dropped), (b"Connection", b"close")]


async def _next_event(parser: h11.Connection, read: Callable[[], Awaitable[bytes]]) -> object:
    while (event := parser.next_event()) is h11.NEED_DATA:
        parser.receive_data(await read())
    return event


async def _copy_body(
    source: h11.Connection,
    read: Callable[[], Awaitable[bytes]],
    sink: h11.Connection,
    write: Callable[[bytes], Awaitable[None]],
) -> None:
    while isinstance(event := await _next_event(source, read), h11.Data):
        await write(sink.send(event) or b"")
    await write(sink.send(h11.EndOfMessage()) or b"")


async def _tls_name(connection: Connection, opening: bytes) -> tuple[bytes, str | None]:
    """Read the rest of a TLS client's first message. Return all of it, and the server that it names."""
    if not opening:
        raise ConnectionResetError
    if not opening.startswith(_TLS_HANDSHAKE):
        return opening, None
    names: list[str | None] = []
    context, incoming = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), ssl.MemoryBIO()
    context.sni_callback = lambda _socket, name, _context: names.append(name)
    tls, data = context.wrap_bio(incoming, ssl.MemoryBIO(), server_side=True), opening
    while data and len(opening) <= CHUNK:
        incoming.write(data)
        # With no certificate the handshake fails, but only after it has read the name.
        try:
            tls.do_handshake()
        except ssl.SSLWantReadError:
            if not names:
                opening += (data := await connection.read())
                continue
        except ssl.SSLError:
            pass
        break
    if not names:
        raise ConnectionResetError
    return opening, names[0]
