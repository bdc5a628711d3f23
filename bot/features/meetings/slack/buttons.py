"""A meeting's own buttons: its date, its kind, adding a missed item, and the recap's Reject."""

import datetime as dt

from agents.records.item import MAX_STATEMENT
from agents.text import day
from bot.engine.editable import addable
from bot.engine.run import Refused
from bot.features.meetings.recaps import meeting_of
from bot.features.meetings.slack import glossary, rejecting, speakers
from bot.service import NotSaid, Permission
from bot.slack import modals
from bot.slack.blocks import Block
from bot.slack.forms import Invalid, field, menu, text_box
from bot.slack.interactions import (
    Button,
    ChannelForm,
    Form,
    ModalButton,
    RunButton,
    RunClick,
    RunForm,
    RunSubmission,
)


def _set_date(click: RunClick) -> None:
    """Take the day that was picked, or the one that a button confirms."""
    click.service.set_date(click.run, _confirmed_day(click) if click.value else _picked_day(click))


def _confirmed_day(click: RunClick) -> dt.date:
    with click.service.view(click.run) as run:
        held = meeting_of(run).date
    if str(held) != click.value[0]:
        raise Refused(f"Its date has since been set to {day(held)}, so I have kept that.")
    return held


def _picked_day(click: RunClick) -> dt.date:
    if not (picked := click.body["actions"][0]["selected_date"]):
        raise Refused("A meeting needs a date, so I have kept the one it had.")
    return dt.date.fromisoformat(picked)


def _set_type(click: RunClick) -> None:
    if not (picked := click.body["actions"][0]["selected_option"]):
        raise Refused("A meeting needs a kind, so I have kept the one it had.")
    click.service.set_type(click.run, picked["value"])


def _add_form(click: RunClick) -> Block:
    with click.service.view(click.run) as run:
        kinds = {known.kind: known.kind.capitalize() for known in addable(run)}
    hint = "A few words, exactly as the transcript has them. They become the card's quote."
    blocks = [
        field("kind", "Kind", menu(kinds, click.value[0] if click.value else None)),
        field("text", "Statement", text_box(multiline=True, limit=MAX_STATEMENT)),
        field("said", "Words that were said", text_box(limit=300), optional=True, hint=hint),
    ]
    return modals.form("Add a missed item", "Add", "add", (click.run.id,), blocks)


def _add(form: RunSubmission) -> None:
    kind, text, said = (form.values[name] or "" for name in ("kind", "text", "said"))
    try:
        form.service.add(form.run, kind, text, said)
    except NotSaid as why:
        raise Invalid("said", str(why)) from None


BUTTONS: dict[str, Button] = {
    "date": RunButton(Permission.APPROVE, _set_date),
    "type": RunButton(Permission.APPROVE, _set_type),
    "add": ModalButton(Permission.APPROVE, _add_form),
    speakers.ACTION: ModalButton(Permission.APPROVE, speakers.form),
    glossary.ACTION: ModalButton(Permission.VIEW, glossary.form),
    "wrong": ModalButton(Permission.APPROVE, rejecting.form),
}
FORMS: dict[str, Form] = {
    "add": RunForm(Permission.APPROVE, _add),
    speakers.ACTION: RunForm(Permission.APPROVE, speakers.save),
    glossary.ACTION: RunForm(Permission.APPROVE, glossary.save),
    glossary.CHANNEL_FORM: ChannelForm(Permission.APPROVE, glossary.save_channel_form),
    "wrong": RunForm(Permission.APPROVE, rejecting.save),
}
