"""The `Service` of two viewers who have no request in Slack: a step's, and whoever has the data folder."""

import getpass
from collections.abc import Collection
from dataclasses import dataclass

from agents.interfaces.lookup import Lookup
from agents.interfaces.memory import AT_TERMINAL
from bot.engine.context import StepContext
from bot.engine.core import Engine
from bot.engine.policy import Interfaces
from bot.engine.run import Refused
from bot.events.inbox import EventInbox
from bot.service.access import Viewer
from bot.service.service import Service
from bot.store.runs import all_channels, is_direct


def _starters_service(ctx: StepContext) -> Service:
    """Return the service of whoever started the step's run, in the place where its results are shown."""
    viewer = Viewer(ctx.run_row.started_by, None if is_direct(ctx.channel) else ctx.channel)
    return Service(ctx.engine, ctx.engine.frontend, EventInbox(ctx.engine.database), viewer)


FOR_STEPS: Interfaces = {Service: _starters_service, Lookup: lambda ctx: ctx.use(Service).lookup}


def project_service(engine: Engine, name: str) -> Service:
    """Return the service of someone who has the data folder, for the whole of one project.

    A channel that no project names is a project of its own, and goes by its id.
    """
    settings = engine.settings
    with engine.database.read() as session:
        alone = set(all_channels(session)).difference(
            *(p.channels for p in settings.config.projects.values())
        )
    projects = {name: one.channels for name, one in settings.config.projects.items()}
    projects |= {channel: (channel,) for channel in sorted(alone)}
    if name not in projects:
        known = f"There are: {', '.join(projects)}." if projects else "The bot has none yet."
        raise Refused(f"There is no project called “{name}”. {known}")
    viewer = Viewer(f"{AT_TERMINAL}{_login()}", None)
    return Service(engine, _WholeProject(projects[name]), EventInbox(engine.database), viewer)


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return "someone"


@dataclass(frozen=True)
class _WholeProject:
    """The `Membership` of someone who is in all of these channels, and in no other."""

    channels: Collection[str]

    def is_member(self, user: str, channel: str, afresh: bool = False) -> bool:
        return channel in self.channels

    def is_guest(self, user: str) -> bool:
        return False

    def may_approve(self, user: str, channel: str) -> bool:
        return channel in self.channels

    def channels_of(self, user: str, among: Collection[str]) -> dict[str, str]:
        return {channel: channel for channel in among if channel in self.channels}

    def has_bot(self, channel: str) -> bool:
        return channel in self.channels
