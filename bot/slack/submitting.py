"""Answers a submitted form within Slack's three seconds, however long its handler takes."""

import logging
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextvars import copy_context
from dataclasses import dataclass

from pydantic import ValidationError
from slack_bolt import Ack, App

from bot.slack import blocks as b
from bot.slack import forms, modals
from bot.slack.api import Api, Payload
from bot.slack.blocks import Block
from bot.slack.forms import Values
from bot.slack.private_replies import error_message

log = logging.getLogger(__name__)

PATIENCE = 2
"""Seconds for the handler. After that the form stays open, and is updated when the handler ends."""
STILL_SAVING = "Saving is slow just now. The outcome will show at the top of this form."
FAULT = "not saved"
"""The id of the block that says why."""
FORM_PARTS = ("type", "title", "submit", "close", "callback_id", "private_metadata")


@dataclass(frozen=True)
class Submission:
    user: str
    view: str
    value: list[str]
    """What `modals.form` was given to carry."""
    values: Values


def on_submit(app: App, api: Api, callback: str, handle: Callable[[Submission], None]) -> None:
    """A refusal keeps the modal open, so that nothing typed is lost."""
    slow: set[str] = set()  # Their views' ids, so that a second press saves nothing twice.

    def errors_of(view: Payload, form: Submission) -> dict[str, str]:
        try:
            forms.require_plausible_dates(view)
            handle(form)
        except ValidationError as error:
            return forms.explained(error, form.values, _usual(form))
        except Exception as error:
            return {error.field if isinstance(error, forms.Invalid) else _usual(form): error_message(error)}
        return {}

    def show_outcome(view: Payload, saving: Future[dict[str, str]]) -> None:
        slow.discard(view["id"])
        try:
            api.call("views.update", view_id=view["id"], view=_outcome(view, saving.result()))
        except Exception as error:
            log.warning("Could not show how a slow form ended: %r", error)

    @app.view(callback)
    def listener(ack: Ack, body: Payload, view: Payload) -> None:
        carried = view["private_metadata"].split()
        form = Submission(body["user"]["id"], view["id"], carried, forms.submitted(view))
        errors = {_usual(form): STILL_SAVING}
        if form.view not in slow:
            thread = ThreadPoolExecutor(1, "form")
            saving = thread.submit(copy_context().run, errors_of, view, form)
            if wait([saving], PATIENCE).done:
                errors = saving.result()
            else:
                slow.add(form.view)
                thread.submit(show_outcome, view, saving)
            thread.shutdown(wait=False)
        if errors:
            ack(response_action="errors", errors=errors)
        else:
            ack()


def _usual(form: Submission) -> str:
    """The field for an error that belongs to none, as Slack shows one only under a field."""
    return "text" if "text" in form.values else next(iter(form.values))


def _outcome(view: Payload, errors: dict[str, str]) -> Block:
    """Slack keeps what was typed into the fields whose ids an update leaves alone."""
    if not errors:
        return modals.modal(view["title"]["text"], b.notice("✅ Saved.").blocks)
    blocks = [block for block in view["blocks"] if block.get("block_id") != FAULT]
    labels = {block["block_id"]: block["label"]["text"] for block in blocks if block["type"] == "input"}
    why = " ".join(f"{labels[name]}: {said}" if name in labels else said for name, said in errors.items())
    fault = b.notice(f"❌ Not saved. {why}").blocks[0] | {"block_id": FAULT}
    return {part: view[part] for part in FORM_PARTS} | {"blocks": [fault, *blocks]}
