"""A front end for tests that run the engine with no workspace."""

from dataclasses import dataclass, field

from bot.cli.terminal import Terminal


@dataclass
class Channels(Terminal):
    """As Slack has it: a channel with guests may see only its own records."""

    settings: object
    with_guests: set = field(default_factory=set)

    def readable_in(self, channel):
        return (channel,) if channel in self.with_guests else self.settings.project(channel).channels

    def show(self, run):
        pass
