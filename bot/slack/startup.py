"""Waits for Slack at the start. Exiting would have a supervisor restart the bot all through an outage."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager

from slack_sdk.socket_mode import SocketModeClient

from agents.base import Unavailable
from bot.repeat import every
from bot.slack.api import Api, Payload
from bot.slack.connection import introduce

log = logging.getLogger(__name__)

PAUSE = 2


def introduce_when_up(api: Api, meanwhile: Callable[[str], AbstractContextManager[object]]) -> Payload:
    """What Slack says of the bot, once it answers. `meanwhile` is given the cause, and held until then."""
    try:
        return introduce(api)
    except Unavailable as fault:
        log.warning("Waiting for Slack, and starting when it answers: %s", fault)
        cause = str(fault)
    with meanwhile(cause):
        while True:
            try:
                return introduce(api)
            except Unavailable as fault:
                time.sleep(max(PAUSE, fault.retry_after))


@contextmanager
def socket_when_up(
    opening: Callable[[], AbstractContextManager[SocketModeClient]],
) -> Iterator[Callable[[], bool]]:
    """Opens the socket now, or in the background once it can. Gives a way to ask whether it is connected."""
    clients: list[SocketModeClient] = []
    with ExitStack() as stack, ExitStack() as retries:

        def connect() -> None:
            if not clients:
                try:
                    clients.append(stack.enter_context(opening()))
                except Unavailable as fault:
                    log.warning("Waiting for Slack's socket: %s", fault)

        connect()
        if not clients:
            retries.enter_context(every(5 * PAUSE, connect))
        yield lambda: any(client.is_connected() for client in clients)
