"""Handles a stand-up's scheduled jobs: the direct message that asks, its one nudge, and the cut-off."""

import datetime as dt
import logging
import time
import uuid
from contextlib import suppress
from typing import Literal
from zoneinfo import ZoneInfo

from agents.text import day as named
from bot.engine.ledger import Ledger
from bot.engine.run import Refused
from bot.events.handlers import Event
from bot.events.timetable import Due
from bot.features.standups import people, summaries, turns
from bot.features.standups.routine import LONG_COMMAND, Routine
from bot.features.standups.slack import done_offer, member_sync
from bot.features.standups.slots import ASK, CUTOFF, NUDGE
from bot.slack import blocks as b
from bot.slack import stored_zones
from bot.slack.api import SlackRefusal
from bot.slack.blocks import Message
from bot.slack.services import SlackServices
from bot.store.tables import IntentRow, ParticipantRow, StandupRow

log = logging.getLogger(__name__)


class StandupDue(Due):
    job: Literal["standup ask", "standup nudge", "standup cut-off"]


class TurnChanged(Event):
    """Someone has answered or skipped a stand-up, gone away, come back or left."""

    event: Literal["turn"] = "turn"
    channel: str
    user: str
    day: dt.date
    note: str | None = None
    """A confirmation to show them in the channel."""
    answered_in: Literal["dm", "channel"] | None = None
    """Where they opened the form, if they have just answered."""


def refresh_zones(services: SlackServices) -> None:
    stored_zones.correct(services, StandupRow, "stand-up", f"{LONG_COMMAND} settings")
    try:
        for channel in Routine.every(services.engine):
            with suppress(SlackRefusal):  # The bot has been removed from a private channel.
                member_sync.sync_all(services, channel)
    except Exception as error:
        log.warning("Could not look up time zones, so stand-ups go by the last known: %r", error)


def on_due(services: SlackServices, key: str, due: StandupDue) -> None:
    date, _, user = due.about.partition(" ")
    day, routine = dt.date.fromisoformat(date), Routine.of(services.engine, due.channel)
    if routine is None or time.time() > due.good_until or not services.members.has_bot(due.channel):
        return
    with suppress(Refused):  # The person has left.
        if due.job == CUTOFF:
            member_sync.sync_all(services, due.channel)
            summaries.close(services.engine, routine, due.channel, day)
        else:
            _ask(services, due.job, *member_sync.require_participant(services, due.channel, user), day)


def request_redraw(
    services: SlackServices,
    channel: str,
    user: str,
    day: dt.date,
    note: str | None = None,
    answered_in: Literal["dm", "channel"] | None = None,
) -> None:
    """Queue a redraw of their direct messages for that day, so that Slack's request need not wait for it."""
    change = TurnChanged(channel=channel, user=user, day=day, note=note, answered_in=answered_in)
    services.inbox.store(f"turn {uuid.uuid4()}", change)


def redraw(services: SlackServices, _: str, change: TurnChanged) -> None:
    for job in (ASK, NUDGE):
        _redraw(services, job, change.channel, change.user, change.day)
    if change.note:
        with suppress(SlackRefusal):
            services.api.post_ephemeral(change.channel, None, change.user, b.notice(change.note))
    if change.answered_in:
        done_offer.offer(services, change.channel, change.user, change.day, change.answered_in == "dm")


def cutoff_for(routine: Routine, person: ParticipantRow, day: dt.date) -> str:
    """Return the cut-off in the person's zone, as in "Mon 2 Mar 2026 at 06:00, your time"."""
    return local_time(dt.datetime.fromtimestamp(routine.closes(day), ZoneInfo(person.zone)))


def local_time(local: dt.datetime) -> str:
    return f"{named(local.date())} at {local:%H:%M}, your time"


def _key(job: str, channel: str, user: str, day: dt.date) -> str:
    """Return a message's ledger key. It has no time, so that a new schedule or zone asks nobody twice."""
    return f"{job} {channel} {day} {user}"


def _ask(services: SlackServices, job: str, routine: Routine, person: ParticipantRow, day: dt.date) -> None:
    channel, user = person.channel, person.user
    if not turns.owed(routine, person, day, turns.find(services.engine, channel, day, user)):
        return
    try:
        dm = services.api.call("conversations.open", users=user)["channel"]["id"]
        message = _message(services, job, channel, user, day)
        Ledger(services.engine.database).create(
            services.api.posting(_key(job, channel, user, day), dm, None, message)
        )
    except SlackRefusal as refusal:
        log.warning("Could not ask %s for the stand-up in %s: %s", user, channel, refusal)
        return
    turns.note_asked(services.engine, person, day, dm)
    _redraw(services, job, channel, user, day)  # They may have answered while it was on its way.


def _redraw(services: SlackServices, job: str, channel: str, user: str, day: dt.date) -> None:
    turn = turns.find(services.engine, channel, day, user)
    with services.engine.database.read() as session:
        intent = session.get(IntentRow, _key(job, channel, user, day))
    if not (turn and turn.dm and intent and intent.receipt):
        return
    shown = intent.content
    # Repeat until the message stops changing, since another worker may be drawing a later state.
    while (message := _message(services, job, channel, user, day)).hash != shown:
        with suppress(SlackRefusal):
            content = {"text": message.text, "blocks": message.blocks, "parse": "none"}
            services.api.call("chat.update", channel=turn.dm, ts=intent.receipt, **content)
        Ledger(services.engine.database).updated(intent, shown := message.hash)


def _message(services: SlackServices, job: str, channel: str, user: str, day: dt.date) -> Message:
    routine, person = Routine.of(services.engine, channel), people.find(services.engine, channel, user)
    turn = turns.find(services.engine, channel, day, user)
    which = f"the stand-up of {named(day)}"
    answer = "standup answer", channel, day
    if not (routine and person):
        lead, buttons = "You have left the stand-up", []
    elif turn and turn.state == "answered":
        lead, buttons = f"✅ You have answered {which}", [b.button("Edit", *answer)]
    elif turn and turn.state == "skipped":
        lead, buttons = f"You have skipped {which}", [b.button("Answer after all", *answer)]
    elif person.back_on and routine.excuses(person, day):
        lead = f"Until {named(person.back_on)}, you are away from the stand-up"
        buttons = [b.button("I'm back", "standup back", channel, day)]
    else:
        lead = f"Answer {which}" if job == ASK else f"A reminder to answer {which}"
        when = f"The summary is posted on {cutoff_for(routine, person, day)}. A late answer is added to it."
        buttons = [
            b.button("Answer", *answer, style="primary"),
            b.button("Skip today", "standup skip", channel, day),
            b.button("I'm away", "standup away", channel, day),
        ]
        heading = b.section(b.ours(f"*{lead}* in <#{channel}>."))
        return Message(f"{lead}.", [heading, *b.actions(*buttons), b.context(b.plain(when))])
    return Message(f"{lead}.", [b.section(b.ours(f"{lead} in <#{channel}>.")), *b.actions(*buttons)])
