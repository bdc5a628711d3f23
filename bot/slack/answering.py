"""Whatever a person sends gets an answer, even if serving it goes wrong."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError
from slack_bolt import Ack, App
from slack_sdk.webhook import WebhookResponse

from agents.base import Failure
from bot.engine.run import Refused
from bot.slack import blocks as b
from bot.slack import forms
from bot.slack.blocks import Message
from bot.slack.forms import Values

log = logging.getLogger(__name__)

Tell = Callable[[str | Message], object]


@contextmanager
def answering(respond: Callable[..., object], thread: str | None = None) -> Iterator[Tell]:
    """Gives a way to tell one person something, and tells them of whatever goes wrong."""

    def tell(what: str | Message) -> object:
        message = b.notice(what) if isinstance(what, str) else what
        privately = {"response_type": "ephemeral", "replace_original": False, "thread_ts": thread}
        return respond(text=message.text, blocks=message.blocks, **privately)

    try:
        yield tell
    except Exception as error:
        sent = tell(explanation(error))
        if isinstance(sent, WebhookResponse) and sent.status_code != 200:
            raise  # With no acknowledgement, Slack itself tells them that it did not work.


def explanation(error: Exception) -> str:
    if isinstance(error, Refused | Failure):
        return str(error)
    log.error("Could not serve a request from Slack", exc_info=error)
    return "Something went wrong on my side. Try again; the bot's log has the details."


@dataclass(frozen=True)
class Submission:
    user: str
    view: str
    value: list[str]
    """What `modals.form` was given to carry."""
    values: Values


def on_submit(app: App, callback: str, handle: Callable[[Submission], None]) -> None:
    """A refusal keeps the modal open, so that nothing typed is lost."""

    @app.view(callback)
    def listener(ack: Ack, body: dict[str, Any], view: dict[str, Any]) -> None:
        values = forms.submitted(view)
        try:
            handle(Submission(body["user"]["id"], view["id"], view["private_metadata"].split(), values))
        except Exception as error:
            ack(response_action="errors", errors=_errors(error, values))
        else:
            ack()


def _errors(error: Exception, values: Values) -> dict[str, str]:
    """Slack shows an error only under a field."""
    usual = "text" if "text" in values else next(iter(values))
    if isinstance(error, ValidationError):
        named = {str(e["loc"][0]) if e["loc"] else usual: e["msg"] for e in error.errors()}
        return {name if name in values else usual: f"{text}." for name, text in named.items()}
    return {error.field if isinstance(error, forms.Invalid) else usual: explanation(error)}
