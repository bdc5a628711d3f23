"""Reads a streamed reply, counts what it has cost, and stops as soon as its step is no longer wanted."""

import socket
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from contextvars import copy_context
from dataclasses import replace
from typing import TypeVar

import httpx2
from anthropic.lib.streaming import ParsedMessageStreamEvent
from anthropic.types import Message
from anthropic.types import Usage as Counts

from agents.base import Alive, require_alive
from agents.model.meter import UNBILLED, Usage, priced

Value = TypeVar("Value")
POLL_SECONDS = 0.2


def while_alive(work: Callable[[], Value], alive: Alive) -> Value:
    """Do the work, and raise as soon as the step is stopped.

    The work has a thread of its own, because a read of a silent connection blocks.
    """
    outcome: Future[Value] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=copy_context().run, args=(run,), daemon=True).start()
    while not wait([outcome], POLL_SECONDS).done:
        require_alive(alive)
    return outcome.result()


class Connection:
    """Lets one thread end a response that another is reading, or has yet to receive."""

    def __init__(self) -> None:
        self._response: httpx2.Response | None = None
        self._hung_up = False

    def hold(self, response: httpx2.Response) -> None:
        self._response = response
        if self._hung_up:
            self.hang_up()

    def hang_up(self) -> None:
        self._hung_up = True
        if self._response and not self._response.is_closed:
            # Closing a socket neither wakes its reader nor tells the other end, until the read returns.
            with suppress(OSError):
                self._response.extensions["network_stream"].get_extra_info("socket").shutdown(
                    socket.SHUT_RDWR
                )


CHARACTERS_A_TOKEN = 3
"""A low estimate, since thinking is billed in full and streamed as a summary."""


class StreamedReply:
    """What has arrived of a reply. One thread adds the events, and another may read at any time."""

    def __init__(self, model: str) -> None:
        self._model = model
        self._counts: Counts | None = None
        self._characters = 0
        self.message: Message | None = None
        """The reply, once it is whole.

        The SDK's `get_final_message` also accepts a stream that ends early.
        """

    def add(self, event: "ParsedMessageStreamEvent[None]") -> None:
        match event.type:
            case "message_start":
                self._counts = event.message.usage
            case "thinking":
                self._characters += len(event.thinking)
            case "input_json":
                self._characters += len(event.partial_json)
            case "text":
                self._characters += len(event.text)
            case "message_stop":
                self.message = event.message

    @property
    def begun(self) -> bool:
        return self._counts is not None

    def usage(self) -> Usage:
        """Return the input, and the output so far, counted or estimated.

        Before `message_start` there is none.
        """
        if message := self.message:
            counts, written = message.usage, message.usage.output_tokens
        elif self._counts:
            counts = self._counts
            written = max(counts.output_tokens, self._characters // CHARACTERS_A_TOKEN)
        else:
            return UNBILLED
        cached = counts.cache_read_input_tokens or 0, counts.cache_creation_input_tokens or 0
        return replace(priced(self._model, counts.input_tokens, written, *cached), whole=bool(message))
