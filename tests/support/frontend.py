"""The front end for tests that run the engine with no workspace."""

from agents.base import Unavailable
from bot.cli.terminal import Terminal


class FakeFrontend(Terminal):
    """Answers as Slack would. A test says which channels are private or have guests."""

    def __init__(self, settings):
        super().__init__()
        self.settings = settings
        self.with_guests, self.private = set(), set()
        self.names = {}
        """Full names, by user id. Anyone else goes by their id, capitalised."""
        self.down = False
        """Whether asking if a channel is private fails."""
        self.link = None
        """The address of a run's thread, in which `{run}` stands for its id."""

    def has_guests(self, channel):
        return channel in self.with_guests

    def readable_in(self, channel):
        return (channel,) if channel in self.with_guests else self.settings.project(channel).channels

    def is_private(self, channel, afresh):
        if self.down:
            raise Unavailable("Slack could not be reached.")
        return channel in self.private

    def name_of(self, user):
        return self.names.get(user, user.title())

    def link_to(self, run):
        return self.link and self.link.format(run=run.id)
