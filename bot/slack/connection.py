"""Connects to Slack: the token's check, Bolt's app, and the socket that feeds it.

If Slack is down at the start, the bot waits, or a supervisor would restart it all through the outage.
"""

import json
import logging
import os
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from functools import partial
from http.client import HTTPException

from slack_bolt import App
from slack_bolt.adapter.socket_mode import SocketModeHandler
from slack_bolt.authorization import AuthorizeResult
from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError
from slack_sdk.socket_mode import SocketModeClient

from agents.base import Unavailable
from bot.repeat import every
from bot.settings import BadSettings, Settings
from bot.slack import (
    clicks,
    commands,
    credentials,
    events,
    menus,
    shortcuts,
    slow_requests,
    submissions,
    thread_replies,
)
from bot.slack.api import TIMEOUT, Api, Payload, SlackRefusal, refusal_in
from bot.slack.services import SlackServices
from bot.slack.slow_requests import AcknowledgingApp

log = logging.getLogger(__name__)

LISTENERS = 32
RETRY_SECONDS = 2
FAILING = "Slack is failing."
HANDLERS = (*events.HANDLERS, thread_replies.HANDLER, credentials.HANDLER, slow_requests.HANDLER)
"""For the events that the shared listeners store."""


def api_for(settings: Settings) -> Api:
    if not settings.slack_bot_token:
        raise BadSettings(
            "SLACK_BOT_TOKEN is not set. Run countersign init. With no Slack, try countersign demo."
        )
    if not (settings.slack_app_token or settings.slack_signing_secret):
        raise BadSettings("Set SLACK_APP_TOKEN for Socket Mode, or SLACK_SIGNING_SECRET for HTTP.")
    return Api(settings.slack_bot_token.get_secret_value(), settings.slack_api_url)


def identify_when_up(api: Api, meanwhile: Callable[[str], AbstractContextManager[object]]) -> Payload:
    """Return who the bot is, once Slack answers. `meanwhile` is given the cause, and held until then."""
    try:
        return _identify(api)
    except Unavailable as fault:
        log.warning("Waiting for Slack, and starting when it answers: %s", fault)
        cause = str(fault)
    with meanwhile(cause):
        while True:
            try:
                return _identify(api)
            except Unavailable as fault:
                time.sleep(max(RETRY_SECONDS, fault.retry_after))


def _identify(api: Api) -> Payload:
    """Return what Slack says of the bot and its workspace."""
    try:
        return api.call("auth.test")
    except SlackRefusal as refusal:
        raise BadSettings(
            f"Slack refused SLACK_BOT_TOKEN ({refusal.code}). Run countersign doctor."
        ) from None
    except (OSError, HTTPException) as error:
        raise Unavailable(f"Can't reach Slack at {api.client.base_url}: {error}") from None
    except SlackApiError:
        raise Unavailable(FAILING) from None


def bolt_app(settings: Settings, services: SlackServices, me: Payload) -> App:
    """Return the app with its listeners. Without `me`, Bolt would take any failure to ask for a bad token."""
    # Bolt would find these for itself: it warns of the first, and the second switches it to OAuth.
    for name in ("SLACK_BOT_TOKEN", "SLACK_CLIENT_ID"):
        os.environ.pop(name, None)
    secret = settings.slack_signing_secret
    bot = AuthorizeResult(
        enterprise_id=me.get("enterprise_id"), team_id=me["team_id"], bot_user_id=me["user_id"]
    )
    bolt = AcknowledgingApp(
        name="countersign",  # Or Bolt inspects the stack for one, which can take half a second.
        # With no token, as all else goes through the Api. It only opens the socket.
        client=WebClient(base_url=settings.slack_api_url, timeout=TIMEOUT, retry_handlers=[]),
        authorize=lambda: bot,
        signing_secret=secret.get_secret_value() if secret else "",
        request_verification_enabled=not settings.slack_app_token,
        # By default Bolt acknowledges first, and a crash then loses the event.
        process_before_response=True,
        # It would hide from us that one of our messages was deleted.
        ignoring_self_events_enabled=False,
    )
    bolt.when_late = partial(slow_requests.track, services)
    # Bolt tries each in turn, so what comes in bursts goes first. `events` ends with one for any event.
    for listeners in (menus, credentials, events, clicks, submissions, commands, shortcuts):
        listeners.listen(bolt, services)
    return bolt


@contextmanager
def socket_when_up(bolt: App, token: str, on_connect: Callable[[], object]) -> Iterator[Callable[[], bool]]:
    """Open the socket now, or in the background once Slack is up. Yield a check that it is connected."""
    clients: list[SocketModeClient] = []
    with ExitStack() as stack, ExitStack() as retries:

        def connect() -> None:
            if not clients:
                try:
                    clients.append(stack.enter_context(socket_mode(bolt, token, on_connect)))
                except Unavailable as fault:
                    log.warning("Waiting for Slack's socket: %s", fault)

        connect()
        if not clients:
            retries.enter_context(every(5 * RETRY_SECONDS, connect))
        yield lambda: any(client.is_connected() for client in clients)


@contextmanager
def socket_mode(
    bolt: App, token: str, on_connect: Callable[[], object] = lambda: None
) -> Iterator[SocketModeClient]:
    """Open the socket. `on_connect` is called at each of Slack's greetings, so after a reconnection too."""

    def on_arrival(envelope: str) -> None:
        if '"hello"' in envelope and json.loads(envelope).get("type") == "hello":
            on_connect()

    # The SDK reads 1 KB at a time by default, and recurses for each until a read ends with a message.
    handler = SocketModeHandler(bolt, token, concurrency=LISTENERS, receive_buffer_size=2**17)
    handler.client.on_message_listeners.append(on_arrival)
    with closing(handler):
        try:
            handler.client.connect()
        except (OSError, HTTPException) as error:
            raise Unavailable(f"Can't reach Slack's socket: {error}") from None
        except SlackApiError as error:
            if not (code := refusal_in(error.response)):
                raise Unavailable(FAILING) from None
            raise BadSettings(f"Slack refused SLACK_APP_TOKEN ({code}). Run countersign doctor.") from None
        try:
            yield handler.client
        finally:
            _wake(handler.client)


def _wake(client: SocketModeClient) -> None:
    """Wake the client's threads, which block while they listen, so that closing does not take six seconds.

    The SDK documents no way round that. If a release drops these attributes, closing is only slower.
    """
    client.logger = logging.Logger("closing", logging.CRITICAL)  # It takes its own closing for an error.
    with suppress(AttributeError, OSError):
        client.closed = client.current_session_state.terminated = True
        client.enqueue_message("")
        if client.current_session:
            client.current_session.ping("closing")
