"""Hands each submitted form to its handler, and answers within Slack's three seconds however long that takes.

A refusal keeps the modal open, so that nothing that was typed is lost.
"""

import logging
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextvars import copy_context
from functools import partial

from pydantic import ValidationError
from slack_bolt import Ack, App

from bot.slack import blocks as b
from bot.slack import forms, listing_updates, modals, run_actions, trials
from bot.slack.api import Api, Payload
from bot.slack.blocks import Block
from bot.slack.forms import Values
from bot.slack.home import tab as home
from bot.slack.home.layout import MARK, Outcome
from bot.slack.interactions import ChannelForm, Form, RunSubmission, Submission
from bot.slack.listings import Position
from bot.slack.private_replies import error_message
from bot.slack.services import SlackServices

log = logging.getLogger(__name__)

PATIENCE = 2
"""Seconds for the handler. After that the form stays open, and is updated when the handler ends."""
STILL_SAVING = "Saving is slow just now. The outcome will show at the top of this form."
ERROR_BLOCK = "not saved"
FORM_PARTS = ("type", "title", "submit", "close", "callback_id", "private_metadata")

Errors = dict[str, str]
"""What is wrong with a form, by field."""


def listen(app: App, services: SlackServices) -> None:
    declared = {callback: form for feature in services.features for callback, form in feature.forms.items()}
    for callback, form in (run_actions.FORMS | trials.FORMS | declared).items():
        _listen_for(app, services.api, callback, partial(_save, services, form))


def _save(services: SlackServices, form: Form, user: str, view: Payload, values: Values) -> None:
    carried = view["private_metadata"].split()
    at_home, position = carried[0] == MARK, Position.read(carried[0])
    target, *value = carried[1:] if at_home or position else carried
    if isinstance(form, ChannelForm):
        service = services.service(user, None if at_home else target)
        service.require(form.needs, target)
        form.save(Submission(services, service, view["id"], value, values))
        return
    run = services.run(int(target))
    service = services.service(user, None if at_home else run.channel)
    service.require(form.needs, run.channel)
    form.save(RunSubmission(services, service, view["id"], value, values, run))
    services.message_sync.redraw_now(run.id)
    if at_home:
        home.show(services, user, Outcome(b.notice(form.outcome).blocks))
    elif position:
        listing_updates.redraw(services, user, view["previous_view_id"], position)


def _listen_for(app: App, api: Api, callback: str, save: Callable[[str, Payload, Values], None]) -> None:
    slow: set[str] = set()  # The ids of the views that are being saved, so that a second press does nothing.

    def try_saving(user: str, view: Payload, values: Values) -> Errors:
        try:
            forms.require_plausible_dates(view)
            save(user, view, values)
        except ValidationError as error:
            return forms.explained(error, values, _main_field(values))
        except Exception as error:
            field = error.field if isinstance(error, forms.Invalid) else _main_field(values)
            return {field: error_message(error)}
        return {}

    def show_outcome(view: Payload, saving: Future[Errors]) -> None:
        slow.discard(view["id"])
        try:
            api.call("views.update", view_id=view["id"], view=_with_outcome(view, saving.result()))
        except Exception as error:
            log.warning("Could not show how a slow form ended: %r", error)

    @app.view(callback)
    def on_submit(ack: Ack, body: Payload, view: Payload) -> None:
        values = forms.submitted(view)
        errors = {_main_field(values): STILL_SAVING}
        if view["id"] not in slow:
            thread = ThreadPoolExecutor(1, "form")
            saving = thread.submit(copy_context().run, try_saving, body["user"]["id"], view, values)
            if wait([saving], PATIENCE).done:
                errors = saving.result()
            else:
                slow.add(view["id"])
                thread.submit(show_outcome, view, saving)
            thread.shutdown(wait=False)
        if errors:
            ack(response_action="errors", errors=errors)
        else:
            ack()


def _main_field(values: Values) -> str:
    """Return the field for an error that belongs to none, since Slack shows errors only under fields."""
    return "text" if "text" in values else next(iter(values))


def _with_outcome(view: Payload, errors: Errors) -> Block:
    """Return the modal that follows a slow save. Slack keeps what was typed in fields that keep their ids."""
    if not errors:
        return modals.modal(view["title"]["text"], b.notice("✅ Saved.").blocks)
    blocks = [block for block in view["blocks"] if block.get("block_id") != ERROR_BLOCK]
    labels = {block["block_id"]: block["label"]["text"] for block in blocks if block["type"] == "input"}
    why = " ".join(f"{labels[name]}: {said}" if name in labels else said for name, said in errors.items())
    error = b.notice(f"❌ Not saved. {why}").blocks[0] | {"block_id": ERROR_BLOCK}
    return {part: view[part] for part in FORM_PARTS} | {"blocks": [error, *blocks]}
