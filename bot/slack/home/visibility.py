"""What a person's channels could see. Home is no channel, and may be days old when it is clicked."""

from dataclasses import dataclass

from bot.engine import privacy
from bot.engine.run import Refused
from bot.slack.services import SlackServices
from bot.store.runs import all_channels

GONE = "That is from a channel that you are no longer in, so nothing was done."


@dataclass(frozen=True)
class Share:
    """One person's part in one project."""

    title: str
    joined: tuple[str, ...]
    readable: tuple[str, ...]
    """The channels whose approved records those may show."""


@dataclass(frozen=True)
class Sight:
    shares: tuple[Share, ...]
    approves_in: tuple[str, ...]

    @property
    def joined(self) -> list[str]:
        return [channel for share in self.shares for channel in share.joined]

    @property
    def readable(self) -> list[str]:
        return [channel for share in self.shares for channel in share.readable]


def sight_of(services: SlackServices, user: str) -> Sight:
    settings = services.engine.settings
    with services.engine.database.read() as session:
        used = set(all_channels(session))
    names = services.members.channels_of(
        user, {one for its in used for one in settings.project(its).channels}
    )
    projects = {settings.project(channel).channels: f"#{name}" for channel, name in sorted(names.items())}
    projects |= {p.channels: name for name, p in settings.config.projects.items() if p.channels in projects}
    shares = []
    for channels, title in projects.items():
        joined = tuple(channel for channel in channels if channel in names)
        readable = {one for channel in joined for one in _readable_in(services, user, channel)}
        if readable & used:
            shares.append(Share(title, joined, tuple(sorted(readable))))
    approves_in = (one for one in names if one in used and services.members.may_approve(user, one))
    return Sight(tuple(shares), tuple(approves_in))


def require_member(services: SlackServices, user: str, channel: str) -> None:
    if not _is_member(services, user, channel):
        raise Refused(GONE)


def require_reader(services: SlackServices, user: str, channel: str) -> None:
    """Of the channel's approved records."""
    nearest = dict.fromkeys((channel, *services.engine.settings.project(channel).channels))
    if not any(
        _is_member(services, user, one) and channel in _readable_in(services, user, one) for one in nearest
    ):
        raise Refused(GONE)


def _readable_in(services: SlackServices, user: str, channel: str) -> tuple[str, ...]:
    # The roster's copy of the channel may be from before this guest came.
    alone = (
        len(services.engine.settings.project(channel).channels) == 1
        or not services.members.users.get(user).full
    )
    return (channel,) if alone else privacy.readable_in(services.engine, channel)


def _is_member(services: SlackServices, user: str, channel: str) -> bool:
    """Asked afresh, as the event of their leaving may be late."""
    services.members.channels.drop(channel)
    return services.members.is_member(user, channel)
