"""Holds a stand-up's people to what Slack says of them: who is still in the channel, and in which zone."""

from bot.engine.run import Refused
from bot.engine.standups import people
from bot.engine.standups.routine import LONG_COMMAND, Routine
from bot.slack import blocks as b
from bot.slack.desk import Desk
from bot.slack.roster import Member
from bot.store.tables import ParticipantRow

NAME = 80


def name_of(member: Member) -> str:
    return b.clip(next(iter(member.names), member.id), NAME)


def in_channel(desk: Desk, channel: str, user: str) -> Member | None:
    member = desk.roster.users.get(user)
    return member if member.person and user in desk.roster.channels.get(channel) else None


def confirmed(desk: Desk, person: ParticipantRow) -> bool:
    """Someone who has left the channel, or been deactivated, leaves the stand-up."""
    if member := in_channel(desk, person.channel, person.user):
        people.note_profile(desk.engine, person, name_of(member), member.zone.key)
    else:
        people.leave(desk.engine, person.channel, person.user)
    return member is not None


def take(desk: Desk, channel: str) -> list[ParticipantRow]:
    return [person for person in people.everyone(desk.engine, channel) if confirmed(desk, person)]


def require(desk: Desk, channel: str, user: str) -> tuple[Routine, ParticipantRow]:
    """By the roster's copies alone, so that a rate limit at the hour of asking refuses nobody's form."""
    routine, person = Routine.of(desk.engine, channel), people.find(desk.engine, channel, user)
    if not (routine and person and confirmed(desk, person)):
        raise Refused(f"You are not in this stand-up. To join it, type {LONG_COMMAND} in its channel.")
    return routine, person
