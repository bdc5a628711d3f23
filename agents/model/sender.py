"""Gets one message from the API: reserve, stream, settle, and try once more after a passing fault."""

import json
import re
import time
from functools import partial
from typing import NotRequired, TypedDict

import anthropic
import httpx2
from anthropic.types import Message, MessageParam, OutputConfigParam, TextBlockParam, ToolParam

from agents.alive import Alive, require_alive
from agents.base import Failure, Unavailable
from agents.credentials import MASK, masked
from agents.hurry import politely
from agents.model.meter import Meter
from agents.model.prices import greatest_cost
from agents.model.reception import Reception
from agents.model.setbacks import Setback, broken_off, setback_from
from agents.model.stopping import Line, Watch, while_alive
from agents.text import clipped

CHECK_SECONDS = 30
FIRST_NOTE, BETWEEN_NOTES = 1, 15
"""Seconds, for telling the meter what a call has cost so far. Each time is a write to the database."""
PREAMBLE_TOKENS = 2_000
"""Room for the instructions that the API adds, and bills, when a request has a schema or tools."""


class Request(TypedDict):
    model: str
    max_tokens: int
    system: list[TextBlockParam]
    messages: list[MessageParam]
    output_config: OutputConfigParam
    tools: NotRequired[list[ToolParam]]


def most_tokens(part_of_request: object) -> int:
    # No token is shorter than a byte.
    return len(json.dumps(part_of_request, ensure_ascii=False).encode()) + PREAMBLE_TOKENS


class Sender:
    def __init__(
        self, api_key: str, base_url: str, workspace_id: str | None, retry_pause: float, timeout: float
    ) -> None:
        if not re.fullmatch("[!-~]+", api_key.strip()):
            raise Failure("ANTHROPIC_API_KEY is empty or holds a character that no key has. Copy it again.")
        workspace_id = (workspace_id or "").strip()
        if not re.fullmatch("[!-~]*", workspace_id):
            raise Failure("ANTHROPIC_WORKSPACE_ID holds a character that no id has. Copy it again.")
        self._workspace = workspace_id or anthropic.omit
        self._retry_pause = retry_pause
        try:
            self._client = anthropic.Anthropic(
                api_key=api_key.strip(),
                base_url=base_url,
                timeout=httpx2.Timeout(timeout, connect=10),
                open_telemetry=False,
                # A retry or a redirect inside the SDK would be a send that nothing was reserved for.
                max_retries=0,
                http_client=anthropic.DefaultHttpxClient(follow_redirects=False),
            )
        except httpx2.InvalidURL:
            raise Failure("ANTHROPIC_BASE_URL is not a URL. Correct it, or leave it unset.") from None
        # The SDK has no switch for ANTHROPIC_CUSTOM_HEADERS, which can replace the key and the host.
        self._client._custom_headers = {}

    def send(
        self,
        request: Request,
        meter: Meter,
        size: int,
        alive: Alive = lambda: True,
        watch: Watch | None = None,
    ) -> Message:
        """`size` is the most tokens that the request can have.

        The step holds a slot meanwhile, so any longer wait is left to whoever catches Unavailable.
        """
        # Only a tool loop marks its requests for caching.
        usd = greatest_cost(request["model"], size, request["max_tokens"], caching="tools" in request)
        attempt = partial(self._attempt, request, meter, usd, alive, watch)
        try:
            return attempt()
        except Unavailable as fault:
            if fault.retry_after > self._retry_pause or isinstance(
                fault.__cause__, anthropic.APITimeoutError
            ):
                raise
        time.sleep(self._retry_pause)
        require_alive(alive)
        return attempt()

    def check(self, model: str) -> None:
        """Asks for one token, since counting tokens is free and may not meet a spend or retention rule."""
        hello: Request = {
            "model": model,
            "max_tokens": 1,
            "system": [],
            "messages": [{"role": "user", "content": "Hello"}],
            "output_config": {},
        }
        try:
            self._stream(self._client.with_options(timeout=CHECK_SECONDS), hello, Line(), Reception(model))
        except Setback as setback:
            raise Failure(f"{setback}{self._quoted(setback.__cause__)}") from setback.__cause__

    def _quoted(self, error: BaseException | None) -> str:
        """The API's own message, which is safe to show for a request that holds only "Hello"."""
        if not (isinstance(error, anthropic.APIStatusError) and error.api_message):
            return ""
        said = masked(str(error.api_message).replace(str(self._client.api_key), MASK))
        return f" The API says: {clipped(''.join(filter(str.isprintable, ' '.join(said.split()))), 400)}"

    def _attempt(
        self, request: Request, meter: Meter, usd: float, alive: Alive, watch: Watch | None
    ) -> Message:
        reservation = meter.reserve(request["model"], usd)
        line, reception = Line(), Reception(request["model"])
        next_note = time.monotonic() + FIRST_NOTE

        def look() -> bool:
            nonlocal next_note
            if reception.begun and time.monotonic() >= next_note:
                meter.note(reservation, reception.usage())
                next_note = time.monotonic() + BETWEEN_NOTES
            if watch and reception.text:
                watch(reception.text)
            return alive()

        try:
            return while_alive(partial(self._stream, self._client, request, line, reception), look)
        except Setback as setback:
            raise setback.failure() from setback.__cause__
        finally:
            line.hang_up()
            meter.settle(reservation, reception.usage())

    def _stream(
        self, client: anthropic.Anthropic, request: Request, line: Line, reception: Reception
    ) -> Message:
        try:
            with client.messages.stream(**request, workspace_id=self._workspace) as stream:
                line.hold(stream.response)
                for event in politely(stream):
                    reception.add(event)
        except (anthropic.APIConnectionError, anthropic.APIStatusError) as error:
            raise setback_from(error, request["model"]) from error
        except ValueError:
            # An event, or a call's arguments, was not JSON.
            raise broken_off() from None
        if not reception.message:
            raise broken_off()
        return reception.message
