"""Makes a team's channels private."""

from dataclasses import replace

from agents.records.board import Board
from agents.records.bulletin import AlertCheck, BriefingTime, DigestTime
from agents.records.inquiry import Inquiry
from agents.records.meeting import Meeting
from bot.engine import privacy
from bot.features.publishing.erasing import Eraser
from bot.features.publishing.merged import poll as poll_merged
from bot.routes import ROUTING
from bot.routing import Changed
from tests.support.memory import MEETINGS_ONLY

_WANTED = (Inquiry, DigestTime, AlertCheck, BriefingTime, Board, Changed(Meeting))
ROUTES = replace(ROUTING, routes=MEETINGS_ONLY.routes | {one: ROUTING.routes[one] for one in _WANTED})


def make_private(team, channel="C2"):
    team.frontend.private.add(channel)
    poll(team)


def poll(team):
    """Do what the bot does at each poll, as far as it bears on privacy and publishing."""
    privacy.refresh(team.engine)
    poll_merged(team.engine)
    team.settle()
    Eraser(team.engine).catch_up()
