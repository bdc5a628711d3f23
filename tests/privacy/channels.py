"""A project whose channels can be made private, worked through the engine."""

from dataclasses import replace

from agents.base import Unavailable
from agents.records.board import Board
from agents.records.bulletin import AlertCheck, BriefingTime, DigestTime
from agents.records.inquiry import Inquiry
from agents.records.meeting import Meeting
from bot.cli import terminal
from bot.engine import privacy
from bot.features.publishing.erasing import Eraser
from bot.features.publishing.merged import take_in
from bot.routes import ROUTING
from bot.routing import Changed
from tests.support.bulletins import Rhythm
from tests.support.memory import MEETINGS_ONLY
from tests.support.threads import thread

_WANTED = (Inquiry, DigestTime, AlertCheck, BriefingTime, Board, Changed(Meeting))
ROUTES = replace(ROUTING, routes=MEETINGS_ONLY.routes | {one: ROUTING.routes[one] for one in _WANTED})


class Slack(terminal.Terminal):
    channels, down = ("C1", "C2"), False

    def __init__(self, *private):
        super().__init__()
        self.private = set(private)

    def readable_in(self, channel):
        return self.channels

    def is_private(self, channel, afresh):
        if self.down:
            raise Unavailable("Slack could not be reached.")
        return channel in self.private


class Team(Rhythm):
    def makes_private(self, channel="C2"):
        self.engine.frontend.private.add(channel)
        self.polls()

    def polls(self):
        privacy.refresh(self.engine)
        take_in(self.engine)
        for meeting in self.held:
            meeting.drain()
        Eraser(self.engine).catch_up()


def drawn(run):
    """Every message of its thread, with its buttons."""
    with run.engine.view(run.id) as loaded:
        return str([part.message for part in thread(loaded).values()])


def among(text, *words):
    return [word for word in words if word in text]
