"""Releases each owner's message when their working hours come."""

from contextlib import suppress

from bot.features.actions import recipients
from bot.features.actions.slack.timing import is_good_time, is_wanted
from bot.repeat import logging_failure
from bot.slack.api import RateLimited, SlackRefusal
from bot.slack.services import SlackServices
from bot.store.tables import RecipientRow

SECONDS = 1


def release_due(services: SlackServices) -> None:
    with services.engine.database.read() as session:
        due = recipients.due(session)
    for recipient in due:
        if not services.engine.winding_down:
            with logging_failure(f"the message for {recipient.user}"), suppress(RateLimited):
                _release(services, recipient)


def _release(services: SlackServices, recipient: RecipientRow) -> None:
    engine, user, run = services.engine, recipient.user, services.run(recipient.run_id)
    if not is_wanted(services, user):
        recipients.pass_over(engine, recipient)
    elif not is_good_time(services, user):
        recipients.postpone(engine, recipient)
    elif engine.frontend.can_see(user, run.channel) and (conversation := open_conversation(services, user)):
        may_approve = services.service(user, None).may_approve(run.channel)
        recipients.release(engine, recipient, conversation, services.link_to(run), may_approve)
    else:
        recipients.pass_over(engine, recipient)


def open_conversation(services: SlackServices, user: str) -> str | None:
    try:
        return str(services.api.call("conversations.open", users=user)["channel"]["id"])
    except SlackRefusal:
        return None
