"""Gets one message from the API: reserve, stream, settle, and back off if that did not work."""

import json
import re
from functools import partial
from typing import NotRequired, TypedDict

import anthropic
import httpx2
from anthropic.types import Message, MessageParam, OutputConfigParam, TextBlockParam, ToolParam

from agents.alive import Alive, require_alive
from agents.base import Failure
from agents.hurry import politely
from agents.model.backoff import Backoff
from agents.model.meter import UNBILLED, Meter, Usage
from agents.model.prices import greatest_cost, priced
from agents.model.setbacks import Setback, broken_off, setback_from
from agents.model.stopping import Line, Watch, while_alive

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
    def __init__(self, api_key: str, base_url: str, backoff: Backoff, timeout: float) -> None:
        if not re.fullmatch("[!-~]+", api_key.strip()):
            raise Failure("ANTHROPIC_API_KEY is empty or holds a character that no key has. Copy it again.")
        self._backoff = backoff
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
        """`size` is the most tokens that the request can have."""
        # Only a tool loop marks its requests for caching.
        usd = greatest_cost(request["model"], size, request["max_tokens"], caching="tools" in request)
        attempt = 1
        while True:
            try:
                return self._attempt(request, meter, usd, alive, watch)
            except Setback as setback:
                worth_waiting = setback.passing and setback.retry_after <= self._backoff.longest_retry_after
                if not worth_waiting or attempt >= self._backoff.attempts:
                    raise setback.failure(str(setback)) from setback.__cause__
                while_alive(partial(self._backoff.wait, attempt, setback.retry_after), alive)
                require_alive(alive)
                attempt += 1

    def check(self, model: str) -> None:
        """Counting tokens is free, and needs both a working key and a model that is in service."""
        try:
            count = self._client.messages.count_tokens(
                model=model, messages=[{"role": "user", "content": "Hello"}], timeout=20
            )
        except (anthropic.APIConnectionError, anthropic.APIStatusError) as error:
            raise Failure(str(setback_from(error, model))) from error
        if not getattr(count, "input_tokens", None):
            raise Failure("What answers at ANTHROPIC_BASE_URL is not Anthropic's API. Correct the address.")

    def _attempt(
        self, request: Request, meter: Meter, usd: float, alive: Alive, watch: Watch | None
    ) -> Message:
        reservation = meter.reserve(request["model"], usd)
        usage: Usage | None = None
        line = Line()

        def look() -> bool:
            if watch and line.text:
                watch(line.text)
            return alive()

        try:
            message = while_alive(partial(self._stream, request, line), look)
            used = message.usage
            cached = used.cache_read_input_tokens or 0, used.cache_creation_input_tokens or 0
            usage = priced(request["model"], used.input_tokens, used.output_tokens, *cached)
            return message
        except Setback as setback:
            usage = None if setback.maybe_billed else UNBILLED
            raise
        finally:
            line.hang_up()
            meter.settle(reservation, usage)

    def _stream(self, request: Request, line: Line) -> Message:
        try:
            with self._client.messages.stream(**request) as stream:
                line.hold(stream.response)
                # The SDK's own `get_final_message` takes a stream that ends early for a whole one.
                finished = []
                for event in politely(stream):
                    if event.type == "text":
                        line.text = event.snapshot
                    elif event.type == "message_stop":
                        finished.append(event.message)
        except (anthropic.APIConnectionError, anthropic.APIStatusError) as error:
            raise setback_from(error, request["model"]) from error
        except ValueError:
            # An event, or a call's arguments, was not JSON.
            raise broken_off() from None
        if not finished:
            raise broken_off()
        return finished[0]
