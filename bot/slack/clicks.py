"""Hands each click to its button's handler. Every click is answered: by a redraw, a modal or a reason."""

import re
from collections.abc import Callable, Iterable
from functools import partial

from slack_bolt import Ack, App

from agents.interfaces.memory import named_outside_slack
from bot.engine.card_views import CardViews, existing_record
from bot.service import AlreadyDecided, Outdated
from bot.slack import blocks as b
from bot.slack import listing_updates, modals, run_actions
from bot.slack.api import Payload
from bot.slack.blocks import Block, Message
from bot.slack.feature import SlackFeature
from bot.slack.home import tab as home
from bot.slack.home.layout import MARK, REFRESH, Outcome
from bot.slack.interactions import (
    Button,
    ChannelButton,
    Click,
    ListingButton,
    ModalButton,
    PersonalButton,
    RunButton,
    RunClick,
)
from bot.slack.listings import Position
from bot.slack.modal_opening import TITLE, open_modal
from bot.slack.private_replies import Reply, replying_privately, reporting_errors, thread_in_view
from bot.slack.services import SlackServices
from bot.store.tables import RunRow, Verdict

LABELS: dict[Verdict, str] = {"approved": "Approve", "rejected": "Reject", "reopened": "Reopen"}


def buttons(features: Iterable[SlackFeature]) -> dict[str, Button]:
    """Return every button that the bot serves, by action id."""
    return run_actions.BUTTONS | {id: one for feature in features for id, one in feature.buttons.items()}


def listen(app: App, services: SlackServices) -> None:
    known = buttons(services.features)

    # Ids must differ within a row of buttons, so only an id's first word names its button.
    @app.action(re.compile(f"^({'|'.join(known)})( |$)"))
    def on_click(ack: Ack, body: Payload, action: Payload) -> None:
        name = action["action_id"].split()[0]
        serve = partial(_serve, services, body, name, known[name])
        told: list[Block] = []
        telling = reporting_errors(lambda message: told.extend(message.blocks))
        if _at_home(body):
            with telling as reply:
                outcome = serve(reply)
            home.show(services, body["user"]["id"], Outcome(told) if told else outcome)
        elif position := _position(body):
            with telling as reply:
                serve(reply)
            if told or isinstance(known[name], RunButton):
                listing_updates.redraw(services, body["user"]["id"], body["view"]["id"], position, told)
        else:
            in_modal = reporting_errors(partial(_show_in_modal, services, body))
            with in_modal if "view" in body else replying_privately(services.api, body) as reply:
                outcome = serve(reply)
                # Nothing redraws a message that only they can see.
                if outcome and outcome.told and body.get("container", {}).get("is_ephemeral"):
                    reply(Message("Saved.", outcome.told))
        ack()

    @app.action(REFRESH)
    def on_refresh(ack: Ack, body: Payload) -> None:
        home.show(services, body["user"]["id"])
        ack()


def _at_home(body: Payload) -> bool:
    return bool(body.get("view", {}).get("type") == "home")


def _sent_direct(body: Payload, run: RunRow) -> bool:
    """Return whether the click was in a direct message, which is no sign that they can see the channel."""
    where: str = body.get("channel", {}).get("id", "")
    return where.startswith("D") and where != run.channel


def _position(body: Payload) -> Position | None:
    """Return where the click was, if it was in a listing. A form on top of one carries more than that."""
    view = body.get("view", {})
    return None if "submit" in view else Position.read(view.get("private_metadata", ""))


def _show_in_modal(services: SlackServices, body: Payload, message: Message) -> None:
    """Replace the modal with a message, since a click inside a modal has no response URL."""
    services.api.call("views.update", view_id=body["view"]["id"], view=modals.modal(TITLE, message.blocks))


def _serve(services: SlackServices, body: Payload, name: str, button: Button, reply: Reply) -> Outcome | None:
    """Check the permission and call the handler. Return what Home should say, if the click was there."""
    user, action = body["user"]["id"], body["actions"][0]
    # A picker has no value of its own, so its block's id stands in.
    target, *value = (action.get("value") or action["block_id"]).split()
    if isinstance(button, PersonalButton):
        button.press(Click(services, services.service(user, None), [target, *value], body, reply))
        return None
    if isinstance(button, ChannelButton):
        service = services.service(user, None if _at_home(body) else target)
        service.require(button.needs, target)
        button.press(Click(services, service, value, body, reply))
        return None
    run = services.run(int(target))
    if _position(body):
        service = services.service_later(user, run.channel)
    else:
        service = services.service(user, None if _at_home(body) or _sent_direct(body, run) else run.channel)
    click = RunClick(services, service, value, body, reply, run)
    if isinstance(button, ListingButton):
        _show_listing(click, *(button.page or (value[0], int(value[1]))))
        return None
    if isinstance(button, RunButton):
        service.require(button.needs, run.channel)
    try:
        if isinstance(button, RunButton):
            button.press(click)
        else:
            _open(click, partial(_draw_modal, button, click))
    except Outdated as refusal:
        _tell_outdated(click, refusal)
    except AlreadyDecided as refusal:
        _tell_who_decided(click, refusal, name)
    finally:
        services.message_sync.redraw_now(run.id, body.get("message", {}).get("ts"))
    if button.shows_card:
        return Outcome(decided=(run.id, value[0]))
    if isinstance(button, RunButton) and button.outcome:
        return Outcome(b.notice(button.outcome.format(*value)).blocks)
    return None


def _open(click: RunClick, draw: Callable[[], Block]) -> None:
    in_modal = "view" in click.body and not _at_home(click.body)
    open_modal(click.services.api, click.trigger, draw, push=in_modal)


def _show_listing(click: RunClick, name: str, page: int) -> None:
    """Open a listing. Within another it takes that one's place, as Slack stacks only three modals."""
    services, user = click.services, click.service.user
    if position := _position(click.body):
        listing_updates.redraw(services, user, click.body["view"]["id"], position.at(name, page))
    else:
        _open(click, partial(listing_updates.draw, services, user, Position(click.run.id).at(name, page)))


def _draw_modal(button: ModalButton, click: RunClick) -> Block:
    # The check may ask Slack, so it belongs to the part that `open_modal` does not wait long for.
    click.service.require(button.needs, click.run.channel)
    modal = button.draw(click)
    # A form notes where it was opened, so that this can be drawn again once it is saved.
    if (origin := MARK if _at_home(click.body) else _position(click.body)) and "private_metadata" in modal:
        modal["private_metadata"] = f"{origin} {modal['private_metadata']}"
    return modal


def _tell_outdated(click: RunClick, refusal: Outdated) -> None:
    if _at_home(click.body) or _position(click.body):
        click.reply(f"{refusal} Below is how things stand now.")
        return
    with click.service.view(click.run) as run:
        card = click.services.layouts.of(run).card(CardViews(run).of(existing_record(run, refusal.name)))
    lead = b.section(b.plain(f"{refusal} This is how it stands now:"))
    click.reply(Message(str(refusal), [lead, *(block for block in card if block["type"] != "actions")]))


def _tell_who_decided(click: RunClick, refusal: AlreadyDecided, action: str) -> None:
    """Say who decided first on the same card, and let that person know of the late click."""
    user, label = click.service.user, LABELS[refusal.verdict]
    if refusal.by == user and label.lower() == action.replace("apart", "approve"):
        return  # A double click, which the redrawn card answers.
    if name := named_outside_slack(refusal.by):
        click.reply(f"{refusal.name} was {refusal.verdict} by {name} just before your click. That stands.")
        return
    outcome = f"{refusal.name} was {refusal.verdict} by <@{refusal.by}> just before your click. That stands."
    click.reply(Message(str(refusal), [b.section(b.ours(outcome))]))
    if refusal.by != user and action.title() in LABELS.values():
        late = f"<@{user}> pressed {action.title()} on {refusal.name} too late: your {label} stands."
        message = Message(f"Your {label} on {refusal.name} stands.", [b.section(b.ours(late))])
        thread = thread_in_view(click.body) if "message" in click.body else click.run.thread
        click.services.api.post_ephemeral(click.run.channel, thread, refusal.by, message)
