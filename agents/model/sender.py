"""Gets one message from the API: reserve, stream, settle, and try once more after a passing fault."""

import json
import time
from collections.abc import Callable
from functools import partial
from typing import NotRequired, TypedDict

import anthropic
import httpx2
from anthropic.types import Message, MessageParam, OutputConfigParam, TextBlockParam, ToolParam
from pydantic import SecretStr

from agents.base import Alive, Failure, Unavailable, require_alive
from agents.model.access import Access
from agents.model.errors import ApiError, api_error, api_message, broken_off
from agents.model.meter import Meter, greatest_cost
from agents.model.providers import provider_for
from agents.model.streaming import Connection, StreamedReply, while_alive
from agents.records import short_hash
from agents.text import clipped
from agents.text.credentials import MASK, masked

CHECK_SECONDS = 30
LONGEST_PAUSE = 3600
"""The most seconds before a request that keeps being billed and then failing is sent again."""
FIRST_NOTE, BETWEEN_NOTES = 1, 15
"""The seconds before the meter is told what a call has cost so far. Each time is a write to the database."""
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


def _hello(model: str) -> Request:
    turn: MessageParam = {"role": "user", "content": "Hello"}
    return {"model": model, "max_tokens": 1, "system": [], "messages": [turn], "output_config": {}}


class Interrupted(Unavailable):
    """A call failed after its reply had begun, so its input was billed."""


class Sender:
    def __init__(self, access: Access, retry_pause: float, timeout: float) -> None:
        self._provider = provider_for(access)
        self._secrets = [one.get_secret_value().strip() for _, one in access if isinstance(one, SecretStr)]
        self._retry_pause, self._timeout = retry_pause, timeout
        self._interruptions: dict[str, int] = {}
        """How often each unanswered request, by its hash, was billed and then failed."""

    def send(
        self,
        request: Request,
        meter: Meter,
        size: int,
        alive: Alive = lambda: True,
    ) -> Message:
        """Send a request, and return the whole reply.

        `size` is the most tokens that the request can have. The step holds a slot meanwhile, so any longer
        wait is left to whoever catches Unavailable.
        """
        key = short_hash(request) if self._interruptions else None
        if key in self._interruptions:
            self._require_recovery(request["model"], meter, alive)
        try:
            message = self._try_twice(partial(self._attempt, request, meter, size, alive), alive)
        except Interrupted as fault:
            key = short_hash(request)
            times = self._interruptions[key] = self._interruptions.get(key, 0) + 1
            fault.retry_after = max(fault.retry_after, min(4 ** (times - 1), LONGEST_PAUSE))
            raise
        self._interruptions.pop(key or "", None)
        return message

    def _require_recovery(self, model: str, meter: Meter, alive: Alive) -> None:
        """Find out for one token whether an outage is over, as each try of a whole request is billed."""
        hello = _hello(model)
        try:
            self._attempt(hello, meter, most_tokens(hello), alive)
        except Unavailable:
            raise
        except Failure:
            pass  # The request itself will show whether that applies to it too.

    def _try_twice(self, attempt: Callable[[], Message], alive: Alive) -> Message:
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
        """Ask for one token, since counting tokens is free and may not meet a spend or retention rule."""
        try:
            self._stream(_hello(model), Connection(), StreamedReply(model), CHECK_SECONDS)
        except ApiError as problem:
            raise Failure(f"{problem}{self._quoted(problem.__cause__)}") from problem.__cause__

    def _quoted(self, error: BaseException | None) -> str:
        """Return the API's own message, which is safe to show for a request that holds only "Hello"."""
        if not (isinstance(error, anthropic.APIStatusError) and (said := api_message(error))):
            return ""
        for secret in filter(None, self._secrets):
            said = said.replace(secret, MASK)
        said = masked(said)
        return f" The API says: {clipped(''.join(filter(str.isprintable, ' '.join(said.split()))), 400)}"

    def _attempt(self, request: Request, meter: Meter, size: int, alive: Alive) -> Message:
        # Only a tool loop marks its requests for caching.
        usd = greatest_cost(request["model"], size, request["max_tokens"], caching="tools" in request)
        reservation = meter.reserve(request["model"], usd)
        connection, reply = Connection(), StreamedReply(request["model"])
        next_note = time.monotonic() + FIRST_NOTE

        def poll() -> bool:
            nonlocal next_note
            if reply.begun and time.monotonic() >= next_note:
                meter.note(reservation, reply.usage())
                next_note = time.monotonic() + BETWEEN_NOTES
            return alive()

        try:
            return while_alive(partial(self._stream, request, connection, reply, self._timeout), poll)
        except ApiError as problem:
            failure = problem.failure()
            if isinstance(failure, Unavailable) and reply.begun:
                failure = Interrupted(str(failure), failure.retry_after)
            raise failure from problem.__cause__
        finally:
            connection.hang_up()
            meter.settle(reservation, reply.usage())

    def _stream(
        self, request: Request, connection: Connection, reply: StreamedReply, seconds: float
    ) -> Message:
        provider, timeout = self._provider, httpx2.Timeout(seconds, connect=10)
        try:
            with provider.client.messages.stream(**provider.arguments(request), timeout=timeout) as stream:
                connection.hold(stream.response)
                for event in stream:
                    reply.add(event)
        except (anthropic.APIConnectionError, anthropic.APIStatusError) as error:
            raise api_error(error, request["model"], provider.advice) from error
        except Exception as error:
            if problem := provider.own_error(error):
                raise problem from None
            # A ValueError means that an event, or a call's arguments, was not JSON.
            if not isinstance(error, ValueError):
                raise
        if not reply.message:
            raise broken_off(provider.advice)
        return reply.message
