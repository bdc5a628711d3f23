"""What an action's own buttons do, and the form that hands one on."""

import datetime as dt

from agents.records import Ref
from bot.features.actions import done, responding
from bot.features.actions.slack import switch
from bot.service import Permission, SeenCard
from bot.slack import blocks as b
from bot.slack import modals
from bot.slack.blocks import Block
from bot.slack.forms import field
from bot.slack.interactions import (
    Button,
    Form,
    ModalButton,
    PersonalButton,
    RunButton,
    RunClick,
    RunForm,
    RunSubmission,
)

READ, VIEW = Permission.READ, Permission.VIEW


def _accept(click: RunClick) -> None:
    responding.accept(click.service, click.run, click.seen)


def _decline_form(click: RunClick) -> Block:
    statement = click.service.get(click.run, click.seen.name).card.text
    hint = "Someone in the meeting's channel. Leave it empty if you don't know whose it is."
    hand_to = field("to", "Hand it on to", {"type": "users_select"}, optional=True, hint=hint)
    blocks = [b.section(b.plain(statement)), hand_to]
    return modals.form("Not mine", "Not mine", "decline", (click.run.id, *click.value), blocks)


def _decline(form: RunSubmission) -> None:
    # The form may have been opened in a direct message, which says nothing of where they are a member.
    service = form.services.service(form.service.user, None)
    responding.decline(service, form.run, SeenCard(*form.value), form.values["to"])


def _set_due(click: RunClick) -> None:
    picked = click.body["actions"][0]["selected_date"]
    responding.set_due(
        click.service, click.run, click.seen, dt.date.fromisoformat(picked) if picked else None
    )


def _make_ticket(click: RunClick) -> None:
    name, shown, *label = click.value
    click.service.press_button(click.run, SeenCard(name, shown), " ".join(label))
    click.reply(f"I am drafting a ticket for {name}. It will wait for approval in the meeting's thread.")


def _mark_done(click: RunClick) -> None:
    name, hash = click.value
    done.mark_done(click.service, click.run, Ref(id=name, hash=hash))


def _undo(click: RunClick) -> None:
    done.undo(click.service, click.run, click.value[0])


BUTTONS: dict[str, Button] = {
    "accept": RunButton(VIEW, _accept, "👍 You have accepted {0}."),
    "decline": ModalButton(VIEW, _decline_form),
    "due": RunButton(VIEW, _set_due, "📅 The date of {0} is saved."),
    "ticket": RunButton(Permission.APPROVE, _make_ticket),
    # An action's owner need not be an approver, and may know of it from another of the project's channels.
    "done": RunButton(READ, _mark_done, "✅ {0} is done. Undo is under Your actions."),
    "undo": RunButton(READ, _undo, "↩️ Done is taken back from {1}."),
    switch.VERB: PersonalButton(switch.on_click),
}
FORMS: dict[str, Form] = {"decline": RunForm(VIEW, _decline, "That action is off your list.")}
