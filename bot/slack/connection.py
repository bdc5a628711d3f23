"""How Slack reaches the listeners: Bolt's app, and the socket that feeds it."""

import logging
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from slack_bolt import App
from slack_bolt.adapter.socket_mode import SocketModeHandler
from slack_sdk.errors import SlackApiError
from slack_sdk.socket_mode import SocketModeClient

from agents.hurry import expect_hurry
from bot.settings import BadSettings, Settings
from bot.slack import asking, clicks, commands, events, experiments, prompts, reporting, rhythm, submissions
from bot.slack.desk import Desk
from bot.slack.standups import listeners as standups

LISTENERS = 32


def bolt_app(settings: Settings, desk: Desk) -> App:
    # Bolt would find these for itself: it warns of the first, and the second switches it to OAuth.
    for name in ("SLACK_BOT_TOKEN", "SLACK_CLIENT_ID"):
        os.environ.pop(name, None)
    secret = settings.slack_signing_secret
    bolt = App(
        name="countersign",  # Or Bolt inspects the stack for one, which can take half a second.
        client=desk.api.client,
        signing_secret=secret.get_secret_value() if secret else "",
        request_verification_enabled=not settings.slack_app_token,
        # By default Bolt acknowledges first, and a crash then loses the event.
        process_before_response=True,
        # It would hide from us that one of our messages was deleted.
        ignoring_self_events_enabled=False,
    )
    # Bolt tries each in turn, so what comes in bursts goes first. `events` ends with one for any event.
    first = (asking, events, clicks)
    for listeners in (*first, submissions, prompts, commands, rhythm, standups, experiments, reporting):
        listeners.listen(bolt, desk)
    return bolt


@contextmanager
def socket_mode(bolt: App, token: str) -> Iterator[SocketModeClient]:
    # The SDK reads 1 KB at a time by default, and recurses for each until a read ends with a message.
    handler = SocketModeHandler(bolt, token, concurrency=LISTENERS, receive_buffer_size=2**17)
    handler.client.on_message_listeners.append(_on_arrival)
    with closing(handler):
        try:
            handler.client.connect()
        except SlackApiError as error:
            code = error.response["error"]
            raise BadSettings(f"Slack refused SLACK_APP_TOKEN ({code}). Run countersign doctor.") from None
        try:
            yield handler.client
        finally:
            _wake(handler.client)


def _on_arrival(envelope: str) -> None:
    if '"block_actions"' in envelope:
        expect_hurry()


def _wake(client: SocketModeClient) -> None:
    """Closing would wait up to six seconds for the client's threads, which block while they listen."""
    client.logger = logging.Logger("closing", logging.CRITICAL)  # It takes its own closing for an error.
    client.closed = client.current_session_state.terminated = True
    client.message_queue.put("")
    with suppress(OSError):
        if client.current_session:
            client.current_session.ping("closing")
