"""Sends each person's reminder in their working hours, and keeps it true afterwards."""

import datetime as dt
import logging
from collections.abc import Sequence

from bot.engine.ledger import Ledger
from bot.features.actions import reminders
from bot.features.actions.reminders import Candidate
from bot.features.actions.slack import reminder_message
from bot.features.actions.slack.delivery import open_conversation
from bot.features.actions.slack.reminder_message import EMPTY
from bot.features.actions.slack.timing import is_good_time, is_wanted
from bot.repeat import logging_failure
from bot.slack.api import TIMEOUT, SlackRefusal
from bot.slack.blocks import Message
from bot.slack.services import SlackServices
from bot.store.tables import IntentRow, ReminderRow

log = logging.getLogger(__name__)

LOOK_SECONDS, DRAW_SECONDS = 300, 1


def add_owed(services: SlackServices) -> None:
    """Store a reminder for each person who is owed one and is at work."""
    with services.engine.database.read() as session:
        candidates = reminders.candidates(session)
    for user, theirs in candidates.items():
        if not services.engine.winding_down:
            with logging_failure(f"the reminder for {user}"):
                _add(services, user, theirs)


def draw_outdated(services: SlackServices) -> None:
    """Post the reminders that have been stored, and update those whose actions may have changed."""
    with services.engine.database.read() as session:
        outdated = reminders.outdated(session)
    for user, day in outdated:
        if not services.engine.winding_down:
            with logging_failure(f"the reminder for {user}"):
                _bring_up_to_date(services, user, day)


def _add(services: SlackServices, user: str, candidates: Sequence[Candidate]) -> None:
    if not (is_wanted(services, user) and is_good_time(services, user)):
        return
    engine, today = services.engine, _today(services, user)
    with engine.database.read() as session:
        owed = reminders.owed(session, user, candidates, today)
    seen = {channel for channel in {one.channel for one in owed} if engine.frontend.can_see(user, channel)}
    if seen and (conversation := open_conversation(services, user)):
        reminders.add(engine, user, [one for one in owed if one.channel in seen], today, conversation)


def _bring_up_to_date(services: SlackServices, user: str, day: dt.date) -> None:
    engine, key, expired = services.engine, f"reminder {user} {day}", reminders.has_expired(day)
    with engine.database.read() as session:
        rows = reminders.rows_of(session, user, day)
    if not rows:
        return
    shown = None
    # Draw again after each write, since another worker may have written a later state meanwhile.
    while True:
        versions = {row.run_id: services.run(row.run_id).version for row in rows}
        message = EMPTY if expired else reminder_message.draw(services, rows, day)
        if message.hash == shown:
            break
        try:
            if not _write(services, key, rows[0], message):
                reminders.remove(engine, user, day)
                return
        except SlackRefusal as refusal:
            log.warning("Slack refused the reminder for %s: %s", user, refusal)
            break
        shown = message.hash
    if expired:
        reminders.remove(engine, user, day)
    else:
        reminders.note_drawn(engine, user, day, versions)


def _write(services: SlackServices, key: str, reminder: ReminderRow, message: Message) -> bool:
    """Post or update the message. Return False if it was never sent, and an outage has made it too late."""
    ledger, user = Ledger(services.engine.database), reminder.user
    posting = services.api.posting(key, reminder.conversation, None, message)
    with services.engine.database.read() as session:
        intent = session.get(IntentRow, key)
    if not (intent and ledger.look(intent, posting.find, TIMEOUT)):
        if message is EMPTY or reminder.day != _today(services, user) or not is_good_time(services, user):
            return False
        intent = ledger.create(posting)
    if intent.content != message.hash:
        ledger.updated(intent, None)
        content = {"text": message.text, "blocks": message.blocks, "parse": "none"}
        services.api.call("chat.update", channel=reminder.conversation, ts=intent.receipt, **content)
        ledger.updated(intent, message.hash)
    return True


def _today(services: SlackServices, user: str) -> dt.date:
    return dt.datetime.now(services.members.users.get(user).zone).date()
