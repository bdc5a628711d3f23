"""Gets one message from the API: reserve, stream, settle, and back off if that did not work."""

import json
import re
from typing import TypedDict

import anthropic
import httpx2
from anthropic.types import Message, MessageParam, OutputConfigParam, TextBlockParam

from agents.base import Failure
from agents.model.backoff import Backoff
from agents.model.meter import UNBILLED, Meter, Usage
from agents.model.prices import greatest_cost, priced
from agents.model.setbacks import Setback, broken_off, setback_from

PREAMBLE_TOKENS = 2_000
"""Room for the instructions that the API adds, and bills, when a request has a schema."""


class Request(TypedDict):
    model: str
    max_tokens: int
    system: list[TextBlockParam]
    messages: list[MessageParam]
    output_config: OutputConfigParam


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

    def send(self, request: Request, meter: Meter, sealed_tokens: int = 0) -> Message:
        """`sealed_tokens` bounds earlier turns' thinking, which is billed in full but sent as a summary."""
        # No token is shorter than a byte.
        size = len(json.dumps(request, ensure_ascii=False).encode()) + PREAMBLE_TOKENS + sealed_tokens
        usd = greatest_cost(request["model"], size, request["max_tokens"])
        attempt = 1
        while True:
            try:
                return self._attempt(request, meter, usd)
            except Setback as setback:
                worth_waiting = setback.passing and setback.retry_after <= self._backoff.longest_retry_after
                if not worth_waiting or attempt >= self._backoff.attempts:
                    raise Failure(str(setback)) from setback.__cause__
                self._backoff.wait(attempt, setback.retry_after)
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

    def _attempt(self, request: Request, meter: Meter, usd: float) -> Message:
        reservation = meter.reserve(request["model"], usd)
        usage: Usage | None = None
        try:
            message = self._stream(request)
            used = message.usage
            cached = used.cache_read_input_tokens or 0, used.cache_creation_input_tokens or 0
            usage = priced(request["model"], used.input_tokens, used.output_tokens, *cached)
            return message
        except Setback as setback:
            usage = None if setback.maybe_billed else UNBILLED
            raise
        finally:
            meter.settle(reservation, usage)

    def _stream(self, request: Request) -> Message:
        try:
            with self._client.messages.stream(**request) as stream:
                # The SDK's own `get_final_message` takes a stream that ends early for a whole one.
                finished = [event.message for event in stream if event.type == "message_stop"]
        except (anthropic.APIConnectionError, anthropic.APIStatusError) as error:
            raise setback_from(error, request["model"]) from error
        except json.JSONDecodeError:
            raise broken_off() from None
        if not finished:
            raise broken_off()
        return finished[0]
