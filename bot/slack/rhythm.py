"""Digests, alerts and briefings in Slack: on time, on demand, and the modal that says when."""

import datetime as dt
import logging
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import get_args

from slack_bolt import App

from agents.meeting import MeetingType
from agents.meeting_type import type_called
from agents.project.digest import Frequency
from bot.engine.project import rhythm
from bot.engine.project.rhythm import ALERTS, BRIEFING, DIGEST, Recurring, Schedule
from bot.engine.project.timetable import Job, Times
from bot.engine.run import Refused
from bot.slack import blocks as b
from bot.slack import modals, stored_zones, timing
from bot.slack.answering import confirm
from bot.slack.arrivals import Due
from bot.slack.blocks import Block, Message
from bot.slack.desk import Desk
from bot.slack.forms import field, menu
from bot.slack.submitting import Submission, on_submit

log = logging.getLogger(__name__)

MEETINGS = 8
CHECK_TIMES = " and ".join(f"{hour:02}:00" for hour in rhythm.CHECKS)
TYPES = get_args(MeetingType)
CHOICES: dict[str, tuple[str, ...]] = {DIGEST: get_args(Frequency), BRIEFING: TYPES, ALERTS: ("",)}
"""What may follow each request. The first is the default."""


def listen(app: App, desk: Desk) -> None:
    on_submit(app, desk.api, "schedule", partial(_save, desk))


def jobs(desk: Desk) -> Iterator[Job]:
    stored_zones.correct(desk)
    for channel, user in rhythm.unscheduled(desk.engine).items():
        try:
            rhythm.set_schedule(desk.engine, channel, _schedule(desk, channel, user), unless_set=True)
        except Exception as error:
            log.warning("Could not look up the time zone for %s: %r", channel, error)
    return rhythm.jobs(desk.engine)


def on_time(desk: Desk, key: str, due: Due) -> None:
    if time.time() <= due.good_until and (schedule := rhythm.schedule_of(desk.engine, due.channel)):
        with suppress(Refused):  # The bot has been removed, or the channel archived.
            desk.require_presence(due.channel)
            rhythm.start(desk.engine, key, due.channel, due.job, due.about, schedule.zone)


def on_demand(desk: Desk, trigger: str, channel: str, user: str, job: str, words: str) -> Message:
    desk.require_runner(channel, user)
    words = (job == BRIEFING and type_called(words)) or words
    choices = {one.replace("-", ""): one for one in CHOICES[job]}
    about = choices.get(words.lower().replace("-", "")) if words else CHOICES[job][0]
    if about is None:
        raise Refused(f"After that, I expect {' or '.join(filter(None, CHOICES[job])) or 'nothing'}.")
    rhythm.start(desk.engine, trigger, channel, job, about, _schedule(desk, channel, user).zone, user)
    return b.notice("It will be in this channel in a moment.")


def form(desk: Desk, channel: str, user: str) -> Block:
    desk.require_runner(channel, user)
    schedule = _schedule(desk, channel, user)
    off = "With no days, it is off."
    blocks = [
        timing.zone_field(schedule.zone),
        *timing.times_fields("daily", "Daily digest", schedule.daily, off),
        *timing.times_fields("weekly", "Weekly digest", schedule.weekly, off),
        timing.days_field("alerts", "Alerts", schedule.alerts, f"At {CHECK_TIMES}. {off}"),
        b.DIVIDER,
        b.context(
            b.plain("A recurring meeting gets a briefing an hour before. Save, and there is room for more.")
        ),
    ]
    blank = Recurring(days=(), at=dt.time(10), type="team")
    for number, meeting in enumerate([*schedule.meetings, blank][:MEETINGS], 1):
        name, label = f"meeting{number}", f"Meeting {number}"
        blocks += timing.times_fields(name, label, meeting)
        blocks.append(
            field(f"{name}.type", f"{label}: kind", menu({t: t.capitalize() for t in TYPES}, meeting.type))
        )
    return modals.form("This channel's schedule", "Save", "schedule", (channel,), blocks)


def _schedule(desk: Desk, channel: str, user: str) -> Schedule:
    return rhythm.schedule_of(desk.engine, channel) or Schedule(zone=desk.roster.users.get(user).zone.key)


def _save(desk: Desk, form: Submission) -> None:
    (channel,), values = form.value, form.values
    desk.roster.require_approver(form.user, channel)
    names = [name.removesuffix(".type") for name in values if name.endswith(".type")]
    meetings = (
        Recurring.model_validate({**dict(timing.times_in(name, values)), "type": values[f"{name}.type"]})
        for name in names
    )
    schedule = Schedule(
        zone=timing.zone_in(values),
        daily=timing.times_in("daily", values),
        weekly=timing.times_in("weekly", values),
        alerts=timing.days_in("alerts", values),
        meetings=tuple(meeting for meeting in meetings if meeting.days),
    )
    rhythm.set_schedule(desk.engine, channel, schedule)
    confirm(desk.api, channel, form.user, _summary(schedule))


def _summary(schedule: Schedule) -> str:
    lines: list[tuple[str, Times]] = [("Daily digest", schedule.daily), ("Weekly digest", schedule.weekly)]
    lines += [
        (f"Briefing for the {m.type} meeting", m.shifted(-rhythm.BRIEF_BEFORE)) for m in schedule.meetings
    ]
    times = "".join(f"\n{label}: {timing.described(times)}" for label, times in lines)
    alerts = f"at {CHECK_TIMES}" if schedule.alerts else "off"
    return f"Saved, in {schedule.zone} time.{times}\nAlerts: {alerts}"
