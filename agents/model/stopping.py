"""Waiting that ends as soon as the step is no longer wanted."""

import socket
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from contextvars import copy_context
from typing import TypeVar

import httpx2

from agents.base import Alive, require_alive

Value = TypeVar("Value")
SECONDS_BETWEEN_LOOKS = 0.2


def while_alive(work: Callable[[], Value], alive: Alive) -> Value:
    """The work has a thread of its own, because a read of a silent connection cannot look up."""
    outcome: Future[Value] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=copy_context().run, args=(run,), daemon=True).start()
    while not wait([outcome], SECONDS_BETWEEN_LOOKS).done:
        require_alive(alive)
    return outcome.result()


class Line:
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
