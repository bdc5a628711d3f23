"""A local stand-in for a Slack workspace: the demo's page, and the Slack of every test."""

from bot.local.actor import Actor
from bot.local.api_calls import Pace
from bot.local.errors import Impossible
from bot.local.models import Channel
from bot.local.server import Server, serve
from bot.local.snapshots import Message, View
from bot.local.workspace import Workspace

__all__ = ["Actor", "Channel", "Impossible", "Message", "Pace", "Server", "View", "Workspace", "serve"]
