"""`/standup` and a stand-up's buttons. Their answers are seen only by whoever asked."""

import datetime as dt
import re
import time
from functools import partial
from typing import Any

from slack_bolt import Ack, App

from agents.text import clipped
from agents.text import day as named
from bot.engine.run import Refused
from bot.engine.standups import people, turns
from bot.engine.standups.routine import LONG_COMMAND, Routine
from bot.slack import blocks as b
from bot.slack.answering import replying
from bot.slack.desk import Desk
from bot.slack.opening import open_modal
from bot.slack.standups import attendance, calling, form, membership, settings
from bot.slack.submitting import on_submit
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


def listen(app: App, desk: Desk) -> None:
    on_submit(app, desk.api, form.CALLBACK, partial(form.save, desk))
    on_submit(app, desk.api, settings.CALLBACK, partial(settings.save, desk))
    on_submit(app, desk.api, membership.AWAY_CALLBACK, partial(membership.save_away, desk))

    @app.action(re.compile("^standup "))
    def on_click(ack: Ack, body: dict[str, Any], action: dict[str, Any]) -> None:
        with replying(desk.api, body) as tell:
            if reply := _click(desk, body, action["action_id"].split()[1], action["value"].split()):
                tell(reply)
        ack()


def serve(desk: Desk, command: dict[str, Any], words: str) -> b.Message | None:
    """Its answers name the command as it was typed, since `/standup` may be another app's."""
    name = COMMAND if command["command"] == COMMAND else LONG_COMMAND
    if words.lower().split()[:1] == ["help"]:
        return b.Message("How to use stand-ups", [b.section(b.ours(HELP.replace(COMMAND, name)))])
    try:
        reply = _serve(desk, command, words)
    except Refused as refusal:
        reply = str(refusal)
    return b.notice(reply.replace(LONG_COMMAND, name)) if reply else None


def _serve(desk: Desk, command: dict[str, Any], words: str) -> str | None:
    channel, user, trigger = command["channel_id"], command["user_id"], command["trigger_id"]
    verb, *rest = words.split() or [""]
    match verb.lower():
        case "" if people.find(desk.engine, channel, user):
            open_modal(desk.api, trigger, partial(_todays_form, desk, channel, user))
        case "" | "join":
            return membership.join(desk, channel, user)
        case "leave":
            return membership.leave(desk, channel, user)
        case "skip" if rest not in ([], ["today"]):
            raise Refused(f"Skip is for today's stand-up. For longer, use {LONG_COMMAND} away until Monday.")
        case "skip":
            routine, person = attendance.require(desk, channel, user)
            _skip(desk, routine, person, day := _today(routine, person))
            return f"You have skipped the stand-up of {named(day)}. To answer after all, type {LONG_COMMAND}."
        case "away" if rest:
            return membership.go_away(desk, channel, user, " ".join(rest))
        case "away":
            open_modal(desk.api, trigger, partial(membership.away_form, desk, channel, user))
        case "back":
            return membership.come_back(desk, channel, user)
        case "status":
            return membership.status(desk, channel, user)
        case "settings":
            open_modal(desk.api, trigger, partial(settings.form, desk, channel, user))
        case _:
            unknown = f"I don't know “{clipped(verb, 40)}”, so nothing was posted."
            raise Refused(
                f"{unknown} {LONG_COMMAND} alone opens the form, and {LONG_COMMAND} help lists the rest."
            )
    return None


def _click(desk: Desk, body: dict[str, Any], name: str, value: list[str]) -> str | None:
    """Where it says nothing, the answer is a modal, or the message itself redrawn."""
    channel, date, *blocker = value
    user, trigger, day = body["user"]["id"], body["trigger_id"], dt.date.fromisoformat(date)
    match name:
        case "answer":
            in_dm = body.get("channel", {}).get("id") != channel
            open_modal(
                desk.api,
                trigger,
                lambda: form.drafted(desk, *attendance.require(desk, channel, user), day, in_dm),
            )
        case "skip":
            _skip(desk, *attendance.require(desk, channel, user), day)
        case "away":
            open_modal(desk.api, trigger, partial(membership.away_form, desk, channel, user))
        case "back":
            return membership.come_back(desk, channel, user)
        case "clear" | "unclear":
            _clear(desk, user, int(blocker[0]), day, cleared=name == "clear")
    return None


def _today(routine: Routine, person: ParticipantRow) -> dt.date:
    if not (day := routine.current(person.zone, time.time())):
        raise Refused(settings.described(routine))
    return day


def _skip(desk: Desk, routine: Routine, person: ParticipantRow, day: dt.date) -> None:
    turns.skip(desk.engine, routine, person, day)
    calling.changed(desk, person.channel, person.user, day)


def _todays_form(desk: Desk, channel: str, user: str) -> b.Block:
    routine, person = attendance.require(desk, channel, user)
    return form.drafted(desk, routine, person, _today(routine, person), in_dm=False)


def _clear(desk: Desk, user: str, blocker_id: int, day: dt.date, cleared: bool) -> None:
    blocker = turns.blocker(desk.engine, blocker_id)
    own = user == blocker.user and attendance.in_channel(desk, blocker.channel, user)
    if not (own or desk.roster.may_approve(user, blocker.channel)):
        raise Refused(
            f"Only {blocker.name}, or someone who may approve here, can say whether that is cleared."
        )
    name = attendance.name_of(desk.roster.users.get(user))
    turns.set_cleared(desk.engine, blocker, name if cleared else None, seen_on=day)
