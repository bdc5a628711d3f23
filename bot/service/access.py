"""The rules for what a viewer may see and do."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from bot.engine import privacy
from bot.engine.core import Engine
from bot.engine.membership import Membership
from bot.engine.run import Refused
from bot.queries.lookup.project_view import ProjectView
from bot.store.runs import all_channels

LEFT = "That is from a channel that you are no longer in, so nothing was done."
ELSEWHERE = "That is from another channel, so nothing was done."
ABSENT = "That needs a channel that I am in. Add me to one with /invite @Countersign."


@dataclass(frozen=True)
class Viewer:
    """A person, and the place in which they are shown the answer."""

    user: str
    channel: str | None
    """None for their Home, which covers every channel that they are in.

    The front end vouches that they can see this channel: it is where they typed, or where the button was.
    """


class Permission(Enum):
    """What a viewer may do with a channel. Each includes those above it."""

    READ = auto()
    """See its approved records, which are shared with its project unless it is private."""
    VIEW = auto()
    """See all that it holds, drafts and transcripts included."""
    APPROVE = auto()
    """Decide on its cards, and change or steer its runs."""
    START = auto()
    """Start something that spends money or posts there, for which the bot must be in it."""


@dataclass(frozen=True)
class ProjectChannels:
    """The channels of one project that a person can see."""

    title: str
    joined: tuple[str, ...]
    readable: tuple[str, ...]
    """The channels whose approved records may be shown in those that they have joined."""


@dataclass(frozen=True)
class Visibility:
    """All that a person can see through the channels that they are in."""

    projects: tuple[ProjectChannels, ...]
    approves_in: tuple[str, ...]

    @property
    def joined(self) -> list[str]:
        return [channel for project in self.projects for channel in project.joined]

    @property
    def readable(self) -> list[str]:
        return [channel for project in self.projects for channel in project.readable]


class Access:
    """Checks one viewer's permissions. It remembers what it has granted, so make one for each request."""

    def __init__(self, engine: Engine, membership: Membership, viewer: Viewer) -> None:
        self.engine, self.viewer, self._membership = engine, viewer, membership
        self._granted: set[tuple[Permission, str]] = set()

    @property
    def user(self) -> str:
        return self.viewer.user

    @property
    def channel(self) -> str:
        """The viewer's channel, for whatever can't be done from Home."""
        if self.viewer.channel is None:
            raise Refused("That needs a channel. Do it in one that I am in.")
        return self.viewer.channel

    def require(self, permission: Permission, channel: str | None = None) -> None:
        """Raise Refused unless the viewer has the permission in this channel, or by default in their own."""
        channel = channel or self.channel
        if (permission, channel) in self._granted:
            return
        match permission:
            case Permission.READ:
                self._require_reader(channel)
            case Permission.VIEW:
                self._require_inside(channel)
            case Permission.APPROVE:
                self.require(Permission.VIEW, channel)
                self._require_approver(channel)
            case Permission.START:
                self.require_presence(channel)
                self.require(Permission.APPROVE, channel)
        self._granted.add((permission, channel))

    def require_presence(self, channel: str | None = None) -> None:
        """Raise Refused unless the bot is in the channel. Commands and shortcuts also come from others."""
        if not self._membership.has_bot(channel or self.channel):
            raise Refused(ABSENT)

    def may_approve(self, channel: str | None = None) -> bool:
        """Return whether the viewer is an approver there, for actions that others may take in part."""
        return self._membership.may_approve(self.user, channel or self.channel)

    @property
    def is_guest(self) -> bool:
        return self._membership.is_guest(self.user)

    def may_suggest(self, channel: str | None = None) -> bool:
        """Return whether the viewer may put words on a card, which only an approver's click acts on."""
        return not self.is_guest or self.may_approve(channel)

    @cached_property
    def visibility(self) -> Visibility:
        """The person's channels, project by project. Projects that have no runs are left out."""
        settings = self.engine.settings
        with self.engine.database.read() as session:
            used = set(all_channels(session))
        candidates = {channel for one in used for channel in settings.project(one).channels}
        names = self._membership.channels_of(self.user, candidates)
        titles = {settings.project(channel).channels: f"#{name}" for channel, name in sorted(names.items())}
        titles |= {p.channels: name for name, p in settings.config.projects.items() if p.channels in titles}
        projects = []
        for channels, title in titles.items():
            joined = tuple(channel for channel in channels if channel in names)
            readable = {one for channel in joined for one in self._readable_in(channel)}
            if readable & used:
                projects.append(ProjectChannels(title, joined, tuple(sorted(readable))))
        approves_in = (channel for channel in names if channel in used and self.may_approve(channel))
        return Visibility(tuple(projects), tuple(approves_in))

    @cached_property
    def projects(self) -> list[ProjectView]:
        """What the viewer's channel may see or, with none, what the channels that they are now in may."""
        engine, guest = self.engine, self.is_guest
        if channel := self.viewer.channel:
            named = (name for name, one in engine.settings.config.projects.items() if channel in one.channels)
            joined = {next(named, channel): [channel]}
        else:
            joined = {
                project.title: [one for one in project.joined if engine.frontend.can_see(self.user, one)]
                for project in self.visibility.projects
            }
        return [
            ProjectView(engine, name, own, sorted({c for one in own for c in self._readable_in(one)}), guest)
            for name, own in joined.items()
            if own
        ]

    def channel_names(self, channels: Collection[str]) -> dict[str, str]:
        """Return the names, by id, of those of these channels that the viewer is in."""
        return self._membership.channels_of(self.user, channels)

    def _require_reader(self, channel: str) -> None:
        if own := self.viewer.channel:
            if channel != own and channel not in self._readable_in(own):
                raise Refused(ELSEWHERE)
            return
        nearest_first = dict.fromkeys((channel, *self.engine.settings.project(channel).channels))
        if not any(self._is_member(one) and channel in self._readable_in(one) for one in nearest_first):
            raise Refused(LEFT)

    def _require_inside(self, channel: str) -> None:
        if self.viewer.channel is None:
            if not self._is_member(channel):
                raise Refused(LEFT)
        elif self.viewer.channel != channel:
            raise Refused(ELSEWHERE)

    def _require_approver(self, channel: str) -> None:
        if not self.may_approve(channel):
            listed = self.engine.settings.project(channel).approvers
            who = "this project's approvers" if listed else "full members of this channel"
            raise Refused(f"Only {who} can do that.")

    def _is_member(self, channel: str) -> bool:
        """Ask afresh, since Home may be days old when it is clicked, and news of a departure may be late."""
        return self._membership.is_member(self.user, channel, afresh=True)

    def _readable_in(self, channel: str) -> tuple[str, ...]:
        # The cached list of the channel's members may be from before this guest joined.
        if len(self.engine.settings.project(channel).channels) == 1 or self.is_guest:
            return (channel,)
        return privacy.readable_in(self.engine, channel)
