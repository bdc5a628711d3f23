"""Digests, alerts and briefings in Slack: their scheduled jobs, their commands and the schedule's form."""

import datetime as dt
import logging
import time
from functools import partial
from typing import Literal, get_args

from agents.records.bulletin import Frequency
from agents.records.meeting import MeetingType
from agents.records.meeting_type import type_called
from bot.engine.run import Refused
from bot.events.handlers import Handler
from bot.events.timetable import Due, Times
from bot.features.digests import runs, schedules
from bot.features.digests.schedules import ALERTS, BRIEFING, DIGEST, Recurring, Schedule
from bot.service import Permission, Service
from bot.slack import blocks as b
from bot.slack import modals, stored_zones, time_fields
from bot.slack.blocks import Block, Message
from bot.slack.channel_zone import zone_of
from bot.slack.commands import Command
from bot.slack.feature import SlackFeature
from bot.slack.forms import field, menu
from bot.slack.interactions import ChannelForm, Submission
from bot.slack.modal_opening import open_modal
from bot.slack.private_replies import confirm_saved
from bot.slack.services import SlackServices
from bot.store.tables import UNASKED, ScheduleRow

log = logging.getLogger(__name__)

MEETINGS = 8
CHECK_TIMES = " and ".join(f"{hour:02}:00" for hour in schedules.CHECKS)
TYPES = get_args(MeetingType)
CHOICES: dict[str, tuple[str, ...]] = {DIGEST: get_args(Frequency), BRIEFING: TYPES, ALERTS: ("",)}
"""What may follow each request. The first is the default."""


class DigestDue(Due):
    job: Literal["digest", "alerts", "briefing"]


def _refresh_zones(services: SlackServices) -> None:
    """Correct the stored zones, and give each new channel a schedule in the zone of its first user."""
    stored_zones.correct(services, ScheduleRow, "schedule", "/countersign schedule")
    for channel, user in schedules.unscheduled(services.engine).items():
        try:
            schedules.set_schedule(
                services.engine, channel, _schedule_or_default(services, channel, user), unless_set=True
            )
        except Exception as error:
            log.warning("Could not look up the time zone for %s: %r", channel, error)


def _on_due(services: SlackServices, key: str, due: DigestDue) -> None:
    schedule = schedules.schedule_of(services.engine, due.channel)
    if schedule and time.time() <= due.good_until and services.members.has_bot(due.channel):
        runs.start(services.engine, key, due.channel, due.job, due.about, schedule.zone)


def _run_agent(services: SlackServices, name: str, command: Command) -> Message | None:
    return _on_demand(name, services, command) if name in CHOICES else None


def _on_schedule(services: SlackServices, command: Command) -> None:
    service = services.service(command.user, command.channel)
    open_modal(services.api, command.trigger, partial(_form, services, service))


def _on_demand(job: str, services: SlackServices, command: Command) -> Message:
    channel, user, words = command.channel, command.user, " ".join(command.text.split())
    services.service(user, channel).require(Permission.START)
    words = (job == BRIEFING and type_called(words)) or words
    choices = {choice.replace("-", ""): choice for choice in CHOICES[job]}
    about = choices.get(words.lower().replace("-", "")) if words else CHOICES[job][0]
    if about is None:
        raise Refused(f"After that, I expect {' or '.join(filter(None, CHOICES[job])) or 'nothing'}.")
    runs.start(
        services.engine,
        command.trigger,
        channel,
        job,
        about,
        _schedule_or_default(services, channel, user).zone,
        user,
    )
    return b.notice("It will be in this channel in a moment.")


def _form(services: SlackServices, service: Service) -> Block:
    service.require(Permission.START)
    schedule = _schedule_or_default(services, service.channel, service.user)
    off = "With no days, it is off."
    blocks = [
        time_fields.zone_field(schedule.zone),
        *time_fields.times_fields("daily", "Daily digest", schedule.daily, off),
        *time_fields.times_fields("weekly", "Weekly digest", schedule.weekly, off),
        time_fields.days_field("alerts", "Alerts", schedule.alerts, f"At {CHECK_TIMES}. {off}"),
        b.DIVIDER,
        b.context(
            b.plain("A recurring meeting gets a briefing an hour before. Save, and there is room for more.")
        ),
    ]
    blank = Recurring(days=(), at=dt.time(10), type="team")
    for number, meeting in enumerate([*schedule.meetings, blank][:MEETINGS], 1):
        name, label = f"meeting{number}", f"Meeting {number}"
        blocks += time_fields.times_fields(name, label, meeting)
        blocks.append(
            field(f"{name}.type", f"{label}: kind", menu({t: t.capitalize() for t in TYPES}, meeting.type))
        )
    return modals.form("This channel's schedule", "Save", "schedule", (service.channel,), blocks)


def _schedule_or_default(services: SlackServices, channel: str, user: str) -> Schedule:
    if schedule := schedules.schedule_of(services.engine, channel):
        return schedule
    zone = zone_of(services, channel) if user == UNASKED else services.members.users.get(user).zone
    return Schedule(zone=zone.key)


def _save(form: Submission) -> None:
    services, channel, values = form.services, form.service.channel, form.values
    names = [name.removesuffix(".type") for name in values if name.endswith(".type")]
    meetings = (
        Recurring.model_validate({**dict(time_fields.times_in(name, values)), "type": values[f"{name}.type"]})
        for name in names
    )
    schedule = Schedule(
        zone=time_fields.zone_in(values),
        daily=time_fields.times_in("daily", values),
        weekly=time_fields.times_in("weekly", values),
        alerts=time_fields.days_in("alerts", values),
        meetings=tuple(meeting for meeting in meetings if meeting.days),
    )
    schedules.set_schedule(services.engine, channel, schedule)
    confirm_saved(services.api, channel, form.service.user, _summary(schedule))


def _summary(schedule: Schedule) -> str:
    lines: list[tuple[str, Times]] = [("Daily digest", schedule.daily), ("Weekly digest", schedule.weekly)]
    lines += [
        (f"Briefing for the {meeting.type} meeting", meeting.shifted(-schedules.BRIEF_BEFORE))
        for meeting in schedule.meetings
    ]
    times = "".join(f"\n{label}: {time_fields.described(times)}" for label, times in lines)
    alerts = f"at {CHECK_TIMES}" if schedule.alerts else "off"
    return f"Saved, in {schedule.zone} time.{times}\nAlerts: {alerts}"


SLACK = SlackFeature(
    verbs={
        "digest": partial(_on_demand, DIGEST),
        "brief": partial(_on_demand, BRIEFING),
        "briefing": partial(_on_demand, BRIEFING),
        "schedule": _on_schedule,
    },
    help={
        40: "`/countersign digest`  what waits on whom, and what has changed; add `weekly` for the week",
        50: "`/countersign brief`  what was promised, delivered and still open; add `coach` or `client`",
        60: "`/countersign schedule`  when digests, alerts and briefings come",
    },
    run_agent=_run_agent,
    handlers=[Handler(DigestDue, _on_due)],
    refresh_zones=_refresh_zones,
    forms={"schedule": ChannelForm(Permission.APPROVE, _save)},
)
