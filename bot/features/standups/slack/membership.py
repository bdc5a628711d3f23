"""Lets people join and leave a stand-up, go away and come back. Each action returns its reply."""

import datetime as dt
import time
from zoneinfo import ZoneInfo

from agents.project.away_dates import away, back_on
from agents.text import clipped
from agents.text import day as named
from bot.engine.run import Refused
from bot.features.standups import people, queries, turns
from bot.features.standups.routine import LONG_COMMAND, WEEK, Routine
from bot.features.standups.slack import member_sync, reminders, settings
from bot.service import Service
from bot.slack import modals
from bot.slack.api import SlackRefusal
from bot.slack.blocks import Block
from bot.slack.forms import field, text_box
from bot.slack.interactions import Submission
from bot.slack.private_replies import confirm_saved
from bot.slack.services import SlackServices
from bot.store.tables import ParticipantRow

AWAY_CALLBACK = "standup away"
LONGEST_AWAY = dt.timedelta(2 * 366)
DATES = "Monday, 14 March, 2026-03-14 or in 2 weeks"
DAYS_AWAY = "tomorrow, on Friday, next week, until Monday or 9-13 March, and no other words"


def join(services: SlackServices, service: Service) -> str:
    service.require_presence()
    channel, user = service.channel, service.user
    if not (member := member_sync.in_channel(services, channel, user)):
        raise Refused("A stand-up is for the people in its channel. Join the channel first.")
    routine = Routine.of(services.engine, channel)
    if routine is None and not service.may_approve():
        raise Refused(
            f"This channel has no stand-up yet. Someone who may approve here starts one with {LONG_COMMAND}."
        )
    try:
        services.api.call("conversations.open", users=user)
    except SlackRefusal as refusal:
        raise Refused(f"I can't send you direct messages ({refusal.code}), so I couldn't ask you.") from None
    lead = (
        "You are already in this stand-up."
        if people.find(services.engine, channel, user)
        else "You have joined."
    )
    if routine is None:
        lead = (
            f"You have started a stand-up here. Others join with {LONG_COMMAND}, "
            f"and {LONG_COMMAND} settings changes it."
        )
        routine = settings.default_routine(services, channel, user)
        routine.save(services.engine, channel, unless_set=True)
    person = people.join(services.engine, channel, user, member_sync.name_of(member), member.zone.key)
    _redraw_recent_messages(services, person)
    return f"{lead}\n{settings.describe(routine)}\n{_describe_next_ask(services, routine, person)}".strip()


def leave(services: SlackServices, channel: str, user: str) -> str:
    if not (person := people.find(services.engine, channel, user)):
        raise Refused("You are not in this stand-up, so there is nothing to leave.")
    people.leave(services.engine, channel, user)
    _redraw_recent_messages(services, person)
    listed = turns.blockers_of(services.engine, person, before=dt.date.max)
    return "You have left this stand-up." + " Your blockers stay listed until they are cleared." * bool(
        listed
    )


def go_away(services: SlackServices, channel: str, user: str, words: str) -> str:
    routine, person = member_sync.require_participant(services, channel, user)
    if not (days := away(words, _today(person))):
        raise Refused(
            f"I can't tell which days “{clipped(words, 60)}” means, so nothing is booked. Try {DAYS_AWAY}."
        )
    return _set_away(services, routine, person, *days)


def come_back(services: SlackServices, channel: str, user: str) -> str:
    routine, person = member_sync.require_participant(services, channel, user)
    lead = "Welcome back." if _describe_absence(person) else "You were not away."
    if person.away_from and person.away_from > _today(person):
        lead = f"Your time away from {named(person.away_from)} is cancelled."
    people.set_away(services.engine, person, None)
    _redraw_recent_messages(services, person)
    return f"{lead} {_describe_next_ask(services, routine, person)}".strip()


def status(services: SlackServices, service: Service) -> str:
    service.require_presence()
    channel, user = service.channel, service.user
    if not (routine := Routine.of(services.engine, channel)):
        return f"This channel has no stand-up yet. {LONG_COMMAND} starts one."
    everyone = member_sync.sync_all(services, channel)
    names = [
        f"{person.name} ({when})" if (when := _describe_absence(person)) else person.name
        for person in everyone
    ]
    mine = next(
        (_describe_next_ask(services, routine, person) for person in everyone if person.user == user),
        f"{LONG_COMMAND} joins it.",
    )
    return "\n".join(
        filter(None, (settings.describe(routine), mine, f"In it: {', '.join(names) or 'nobody'}"))
    )


def away_form(services: SlackServices, channel: str, user: str) -> Block:
    member_sync.require_participant(services, channel, user)
    box = field("text", "When are you back?", text_box(limit=60), hint=f"Such as {DATES}.")
    return modals.form("Away", "Save", AWAY_CALLBACK, (channel,), [box])


def save_away(form: Submission) -> None:
    services, channel, user = form.services, form.service.channel, form.service.user
    routine, person = member_sync.require_participant(services, channel, user)
    words, today = form.values["text"] or "", _today(person)
    if not (days := (today, back) if (back := back_on(words, today)) else away(words, today)):
        raise Refused(
            f"I can't tell which day “{clipped(words, 60)}” is. Name the day you are back: {DATES}."
        )
    confirm_saved(services.api, channel, user, _set_away(services, routine, person, *days))


def _set_away(
    services: SlackServices, routine: Routine, person: ParticipantRow, first: dt.date, back: dt.date
) -> str:
    today, earlier = _today(person), _describe_absence(person)
    if not max(today, first) < back <= today + LONGEST_AWAY:
        raise Refused(
            f"I read that as back on {named(back)}. "
            f"Name a day after {named(max(today, first))}, and within two years."
        )
    people.set_away(services.engine, person, back, first if first > today else None)
    _redraw_recent_messages(services, person)
    lead = f"You are away from {named(first) if first > today else 'now'}, and back on {named(back)}."
    replaced = earlier and f"That replaces what you had set ({earlier})."
    return " ".join(
        filter(
            None,
            (lead, replaced, _describe_next_ask(services, routine, person), f"{LONG_COMMAND} back ends it."),
        )
    )


def _today(person: ParticipantRow) -> dt.date:
    return dt.datetime.now(ZoneInfo(person.zone)).date()


def _describe_absence(person: ParticipantRow) -> str | None:
    today = _today(person)
    if not (person.back_on and person.back_on > today):
        return None
    ahead = f"away from {named(person.away_from)}, " if person.away_from and person.away_from > today else ""
    return f"{ahead}back {named(person.back_on)}"


def _describe_next_ask(services: SlackServices, routine: Routine, person: ParticipantRow) -> str:
    after = now = time.time()
    while upcoming := routine.next_ask(person, after):
        day, slot = upcoming
        turn = turns.find(services.engine, person.channel, day, person.user)
        if turn is None or (turn.state == "due" and not turn.asked_at):
            when = "in a moment" if slot.timestamp() <= now else f"on {reminders.local_time(slot)}"
            return f"I will next ask you {when}."
        after = routine.closes(day)
    return ""


def _redraw_recent_messages(services: SlackServices, person: ParticipantRow) -> None:
    """Redraw the person's direct messages of the last few days, whose buttons may have stopped applying."""
    today = _today(person)
    with services.engine.database.read() as session:
        recent = queries.turns(session, person.channel, today - WEEK, today + WEEK)
    for turn in recent:
        if turn.user == person.user and turn.asked_at:
            reminders.request_redraw(services, person.channel, person.user, turn.day)
