"""A meeting's own buttons: its date, its kind, and adding a missed item."""

import datetime as dt

from bot.engine.run import Refused
from bot.features.meetings.slack.layout import add_form
from bot.service import NotSaid, Permission
from bot.slack.blocks import Block
from bot.slack.forms import Invalid
from bot.slack.interactions import Button, Form, ModalButton, RunButton, RunClick, RunForm, RunSubmission


def _set_date(click: RunClick) -> None:
    if not (picked := click.body["actions"][0]["selected_date"]):
        raise Refused("A meeting needs a date, so I have kept the one it had.")
    click.service.set_date(click.run, dt.date.fromisoformat(picked))


def _set_type(click: RunClick) -> None:
    if not (picked := click.body["actions"][0]["selected_option"]):
        raise Refused("A meeting needs a kind, so I have kept the one it had.")
    click.service.set_type(click.run, picked["value"])


def _add_form(click: RunClick) -> Block:
    with click.service.view(click.run) as run:
        return add_form(run, click.value[0] if click.value else None)


def _add(form: RunSubmission) -> None:
    kind, text, said = (form.values[field] or "" for field in ("kind", "text", "said"))
    try:
        form.service.add(form.run, kind, text, said)
    except NotSaid as why:
        raise Invalid("said", str(why)) from None


BUTTONS: dict[str, Button] = {
    "date": RunButton(Permission.APPROVE, _set_date),
    "type": RunButton(Permission.APPROVE, _set_type),
    "add": ModalButton(Permission.APPROVE, _add_form),
}
FORMS: dict[str, Form] = {"add": RunForm(Permission.APPROVE, _add)}
