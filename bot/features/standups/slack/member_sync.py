"""Holds a stand-up's people to what Slack says of them: who is still in the channel, and in which zone."""

from bot.engine.run import Refused
from bot.features.standups import people
from bot.features.standups.routine import LONG_COMMAND, Routine
from bot.slack import blocks as b
from bot.slack.members import Member
from bot.slack.services import SlackServices
from bot.store.tables import ParticipantRow

NAME = 80


def name_of(member: Member) -> str:
    return b.clip(next(iter(member.names), member.id), NAME)


def in_channel(services: SlackServices, channel: str, user: str) -> Member | None:
    member = services.members.users.get(user)
    return member if member.person and user in services.members.channels.get(channel) else None


def confirmed(services: SlackServices, person: ParticipantRow) -> bool:
    """Someone who has left the channel, or been deactivated, leaves the stand-up."""
    if member := in_channel(services, person.channel, person.user):
        people.note_profile(services.engine, person, name_of(member), member.zone.key)
    else:
        people.leave(services.engine, person.channel, person.user)
    return member is not None


def take(services: SlackServices, channel: str) -> list[ParticipantRow]:
    return [person for person in people.everyone(services.engine, channel) if confirmed(services, person)]


def require(services: SlackServices, channel: str, user: str) -> tuple[Routine, ParticipantRow]:
    """By the roster's copies alone, so that a rate limit at the hour of asking refuses nobody's form."""
    routine, person = Routine.of(services.engine, channel), people.find(services.engine, channel, user)
    if not (routine and person and confirmed(services, person)):
        raise Refused(f"You are not in this stand-up. To join it, type {LONG_COMMAND} in its channel.")
    return routine, person
