"""Keeps a stand-up's participants in step with Slack: who is still in the channel, and in which zone."""

from bot.engine.run import Refused
from bot.features.standups import people
from bot.features.standups.routine import LONG_COMMAND, Routine
from bot.slack import blocks as b
from bot.slack.members import Member
from bot.slack.services import SlackServices
from bot.store.tables import ParticipantRow

MAX_NAME = 80


def name_of(member: Member) -> str:
    return b.clip(next(iter(member.names), member.id), MAX_NAME)


def in_channel(services: SlackServices, channel: str, user: str) -> Member | None:
    member = services.members.users.get(user)
    return member if member.person and user in services.members.channels.get(channel) else None


def _sync(services: SlackServices, person: ParticipantRow) -> bool:
    """Update a participant, and return whether they still are one.

    Someone who has left the channel, or been deactivated, leaves the stand-up.
    """
    if member := in_channel(services, person.channel, person.user):
        people.update_profile(services.engine, person, name_of(member), member.zone.key)
    else:
        people.leave(services.engine, person.channel, person.user)
    return member is not None


def sync_all(services: SlackServices, channel: str) -> list[ParticipantRow]:
    """Update the channel's participants, and return those who remain."""
    return [person for person in people.everyone(services.engine, channel) if _sync(services, person)]


def require_participant(services: SlackServices, channel: str, user: str) -> tuple[Routine, ParticipantRow]:
    """Return the stand-up and the user's place in it, or raise Refused if they have none.

    It goes by the cached members, so that a rate limit at the hour of asking refuses nobody's form.
    """
    routine, person = Routine.of(services.engine, channel), people.find(services.engine, channel, user)
    if not (routine and person and _sync(services, person)):
        raise Refused(f"You are not in this stand-up. To join it, type {LONG_COMMAND} in its channel.")
    return routine, person
