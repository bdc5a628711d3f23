"""Serves `/standup` and a stand-up's buttons. Only the person who asked sees the reply."""

import datetime as dt
import time
from functools import partial

from agents.text import clipped
from agents.text import day as named
from bot.engine.run import Refused
from bot.features.standups import people, turns
from bot.features.standups.routine import LONG_COMMAND, Routine
from bot.features.standups.slack import form, member_sync, membership, reminders, settings
from bot.slack import blocks as b
from bot.slack.commands import Command
from bot.slack.interactions import Click
from bot.slack.modal_opening import open_modal
from bot.slack.services import SlackServices
from bot.store.tables import ParticipantRow

COMMAND = "/standup"
HELP = (
    "`/standup`  join this channel's stand-up; once you have, answer or edit today's\n"
    "`/standup skip`  pass on today's\n"
    "`/standup away tomorrow`, `next week` or `until Monday`  not be asked on those days\n"
    "`/standup back`  end or cancel that\n"
    "`/standup leave`  stop taking part\n"
    "`/standup status`  its times, and who is in it\n"
    "`/standup settings`  its questions, days and times"
)


def on_click(click: Click) -> None:
    if reply := _click(click):
        click.reply(reply)


def serve(services: SlackServices, command: Command) -> b.Message | None:
    """Serve the command. Replies name it as it was typed, since `/standup` may be another app's."""
    name = COMMAND if command.name == COMMAND else LONG_COMMAND
    if command.text.lower().split()[:1] == ["help"]:
        return b.Message("How to use stand-ups", [b.section(b.ours(HELP.replace(COMMAND, name)))])
    try:
        reply = _serve(services, command)
    except Refused as refusal:
        reply = str(refusal)
    return b.notice(reply.replace(LONG_COMMAND, name)) if reply else None


def _serve(services: SlackServices, command: Command) -> str | None:
    channel, user, trigger = command.channel, command.user, command.trigger
    verb, *rest = command.text.split() or [""]
    service = services.service(user, channel)
    match verb.lower():
        case "" if people.find(services.engine, channel, user):
            open_modal(services.api, trigger, partial(_todays_form, services, channel, user))
        case "" | "join":
            return membership.join(services, service)
        case "leave":
            return membership.leave(services, channel, user)
        case "skip" if rest not in ([], ["today"]):
            raise Refused(f"Skip is for today's stand-up. For longer, use {LONG_COMMAND} away until Monday.")
        case "skip":
            routine, person = member_sync.require_participant(services, channel, user)
            _skip(services, routine, person, day := _today(routine, person))
            return f"You have skipped the stand-up of {named(day)}. To answer after all, type {LONG_COMMAND}."
        case "away" if rest:
            return membership.go_away(services, channel, user, " ".join(rest))
        case "away":
            open_modal(services.api, trigger, partial(membership.away_form, services, channel, user))
        case "back":
            return membership.come_back(services, channel, user)
        case "status":
            return membership.status(services, service)
        case "settings":
            open_modal(services.api, trigger, partial(settings.form, services, service))
        case _:
            unknown = f"I don't know “{clipped(verb, 40)}”, so nothing was posted."
            raise Refused(
                f"{unknown} {LONG_COMMAND} alone opens the form, and {LONG_COMMAND} help lists the rest."
            )
    return None


def _click(click: Click) -> str | None:
    """Return what to tell the person, or None if the answer is a modal or the redrawn message."""
    services, channel, user = click.services, click.service.channel, click.service.user
    name, trigger = click.body["actions"][0]["action_id"].split()[1], click.trigger
    date, *blocker = click.value
    day = dt.date.fromisoformat(date)
    match name:
        case "answer":
            in_dm = click.body.get("channel", {}).get("id") != channel
            open_modal(
                services.api,
                trigger,
                lambda: form.answer_form(
                    services, *member_sync.require_participant(services, channel, user), day, in_dm
                ),
            )
        case "skip":
            _skip(services, *member_sync.require_participant(services, channel, user), day)
        case "away":
            open_modal(services.api, trigger, partial(membership.away_form, services, channel, user))
        case "back":
            return membership.come_back(services, channel, user)
        case "clear" | "unclear":
            _clear(services, user, int(blocker[0]), day, cleared=name == "clear")
    return None


def _today(routine: Routine, person: ParticipantRow) -> dt.date:
    if not (day := routine.current(person.zone, time.time())):
        raise Refused(settings.describe(routine))
    return day


def _skip(services: SlackServices, routine: Routine, person: ParticipantRow, day: dt.date) -> None:
    turns.skip(services.engine, routine, person, day)
    reminders.request_redraw(services, person.channel, person.user, day)


def _todays_form(services: SlackServices, channel: str, user: str) -> b.Block:
    routine, person = member_sync.require_participant(services, channel, user)
    return form.answer_form(services, routine, person, _today(routine, person), in_dm=False)


def _clear(services: SlackServices, user: str, blocker_id: int, day: dt.date, cleared: bool) -> None:
    blocker = turns.blocker(services.engine, blocker_id)
    own = user == blocker.user and member_sync.in_channel(services, blocker.channel, user)
    if not (own or services.service(user, blocker.channel).may_approve()):
        raise Refused(
            f"Only {blocker.name}, or someone who may approve here, can say whether that is cleared."
        )
    name = member_sync.name_of(services.members.users.get(user))
    turns.set_cleared(services.engine, blocker, name if cleared else None, seen_on=day)
