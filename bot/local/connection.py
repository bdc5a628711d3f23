"""Delivers events and interactions to the bot, by Socket Mode or signed HTTP, and waits for its answer."""

import asyncio
import hashlib
import hmac
import json
import time
import uuid
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any, TypeVar
from urllib.parse import urlencode

import httpx2
from fastapi import WebSocket, WebSocketDisconnect

from bot.local import payloads
from bot.local.installation import APP_ID, BOT_NAME, SIGNING_SECRET
from bot.local.models import Event, Json
from bot.local.team import Team

T = TypeVar("T")

ACK_SECONDS = 3
RETRY_SECONDS = (0, 60, 300)
"""The pause before each retry. After the last, the event is lost."""


class Unanswered(Exception):
    """The bot gave no usable answer. The message is shown to the person who was waiting."""


class NoBot(Unanswered):
    def __init__(self) -> None:
        super().__init__(f"{BOT_NAME} is not connected, so nothing happened. Try again once it is running.")


class NoAck(Unanswered):
    def __init__(self) -> None:
        super().__init__(f"{BOT_NAME} did not respond within {ACK_SECONDS} seconds. Please try again.")


@dataclass(frozen=True)
class Ack:
    """One delivery to the bot, and how long its acknowledgement took."""

    kind: str
    """The type of the event or the interaction, or "command"."""
    latency: float
    """In seconds. Infinite if none came in time."""
    payload: Json
    retry: int


class BotConnection:
    def __init__(self, team: Team) -> None:
        self._team = team
        self.acks: list[Ack] = []
        self.events: list[Event] = []
        self.url: str | None = None
        self.refusing = False
        """Whether new sockets are turned away."""
        self._sockets: dict[WebSocket, dict[str, asyncio.Future[Json]]] = {}
        self._loop: asyncio.AbstractEventLoop | None = None
        self._tasks: set[asyncio.Task[None]] = set()

    @property
    def connected(self) -> bool:
        return bool(self.url or self._sockets)

    @property
    def sockets(self) -> int:
        return len(self._sockets)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        loop, self._retry_now = asyncio.get_running_loop(), asyncio.Event()
        limits = httpx2.Limits(max_connections=None, max_keepalive_connections=0)
        # Plain HTTP on loopback: no proxy applies, and no certificates need loading.
        async with httpx2.AsyncClient(trust_env=False, verify=False, limits=limits) as self._http:
            with self._team.lock:
                self._loop = loop
                self._team.dispatch = lambda event: loop.call_soon_threadsafe(self._start, event)
                for event in self._team.outbox:
                    self._start(event)
            try:
                yield
            finally:
                with self._team.lock:
                    self._loop = self._team.dispatch = None
                for task in self._tasks:
                    task.cancel()
                await asyncio.gather(*self._tasks, return_exceptions=True)

    def deliver_to(self, url: str | None) -> None:
        self.url = url
        self._team.storage.notify()

    def retry_events(self) -> None:
        async def end_pauses() -> None:
            self._retry_now.set()
            self._retry_now = asyncio.Event()

        self._wait_for(end_pauses())

    def drop_sockets(self) -> None:
        async def close() -> None:
            for socket in list(self._sockets):
                with suppress(WebSocketDisconnect, RuntimeError):
                    await socket.close()

        self.refusing = True
        self._wait_for(close())

    def lose_events(self) -> None:
        async def give_up() -> None:
            for task in (tasks := list(self._tasks)):
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

        owed = list(self._team.outbox)
        self._wait_for(give_up())
        for event in owed:
            self._team.outbox.drop(event.id)

    def send_interaction(self, kind: str, payload: Json) -> Json:
        """Send a command or an interaction once, and return the payload of its acknowledgement."""
        return self._wait_for(self._send(kind, payload))

    def redeliver(self, event: Event) -> None:
        self._wait_for(self._send("events_api", payloads.event(event), retry=1))

    async def serve_socket(self, socket: WebSocket) -> None:
        """Serve one Socket Mode connection until it ends."""
        await socket.accept()
        await socket.send_json({"type": "hello", "num_connections": 1, "connection_info": {"app_id": APP_ID}})
        waiting = self._sockets[socket] = {}
        self._team.storage.notify()
        try:
            async for ack in socket.iter_json():
                if (answer := waiting.get(ack.get("envelope_id"))) and not answer.done():
                    answer.set_result(ack.get("payload") or {})
        finally:
            del self._sockets[socket]
            self._team.storage.notify()
            for answer in waiting.values():
                if not answer.done():
                    answer.set_exception(NoAck())

    def _wait_for(self, sending: Coroutine[Any, Any, T]) -> T:
        if not self._loop:
            sending.close()
            raise NoBot
        return asyncio.run_coroutine_threadsafe(sending, self._loop).result()

    def _start(self, event: Event) -> None:
        self.events.append(event)
        task = asyncio.create_task(self._deliver_with_retries(event))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _deliver_with_retries(self, event: Event) -> None:
        """Deliver an event on Slack's schedule of retries, whether or not a bot is connected."""
        last_chance = time.time() + sum(RETRY_SECONDS) + len(RETRY_SECONDS) * ACK_SECONDS + 1
        # The wall clock counts too, so that a test can jump over the retries.
        while time.time() <= last_chance:
            retry_now, retry = self._retry_now, event.attempts
            with suppress(Unanswered):
                await self._send("events_api", payloads.event(event), retry)
                break
            if retry == len(RETRY_SECONDS):
                break
            event = self._team.outbox.put(event, attempts=retry + 1)
            with suppress(TimeoutError):
                await asyncio.wait_for(retry_now.wait(), RETRY_SECONDS[retry])
        self._team.outbox.drop(event.id)

    async def _send(self, kind: str, payload: Json, retry: int = 0) -> Json:
        name, began = payload.get("event", payload).get("type", "command"), time.monotonic()
        try:
            async with asyncio.timeout(ACK_SECONDS):
                if self.url:
                    answer = await self._by_http(self.url, kind, payload, retry)
                else:
                    answer = await self._by_socket(kind, payload, retry)
        except (TimeoutError, NoAck):
            self.acks.append(Ack(name, float("inf"), payload, retry))
            raise NoAck from None
        self.acks.append(Ack(name, time.monotonic() - began, payload, retry))
        return answer

    async def _by_socket(self, kind: str, payload: Json, retry: int) -> Json:
        if not self._sockets:
            raise NoBot
        # Slack may pick any. The next time, this one is last in line.
        socket = next(reversed(self._sockets))
        waiting = self._sockets[socket]
        self._sockets = {socket: waiting} | self._sockets
        key, is_event = str(uuid.uuid4()), kind == "events_api"
        envelope = {
            "envelope_id": key,
            "type": kind,
            "payload": payload,
            "accepts_response_payload": not is_event,
        }
        if is_event:
            envelope |= {"retry_attempt": retry, "retry_reason": "timeout" if retry else ""}
        waiting[key] = asyncio.get_running_loop().create_future()
        try:
            await socket.send_text(json.dumps(envelope))
            return await waiting[key]
        except (WebSocketDisconnect, RuntimeError):  # Starlette raises either for a socket that has closed.
            raise NoAck from None
        finally:
            del waiting[key]

    async def _by_http(self, url: str, kind: str, payload: Json, retry: int) -> Json:
        if kind == "events_api":
            body, form = json.dumps(payload), "json"
        else:
            fields = payload if kind == "slash_commands" else {"payload": json.dumps(payload)}
            body, form = urlencode(fields), "x-www-form-urlencoded"
        headers = {"Content-Type": f"application/{form}"} | _signature(body)
        if retry:
            headers |= {"X-Slack-Retry-Num": str(retry), "X-Slack-Retry-Reason": "http_timeout"}
        try:
            response = (await self._http.post(url, content=body, headers=headers)).raise_for_status()
        except httpx2.ConnectError:
            raise NoBot from None
        except httpx2.HTTPError:
            raise NoAck from None
        if response.headers.get("content-type", "").startswith("application/json"):
            return dict(response.json())
        return {"text": response.text} if response.text else {}


def _signature(body: str) -> dict[str, str]:
    now = str(int(time.time()))
    digest = hmac.new(SIGNING_SECRET.encode(), f"v0:{now}:{body}".encode(), hashlib.sha256).hexdigest()
    return {"X-Slack-Request-Timestamp": now, "X-Slack-Signature": f"v0={digest}"}
