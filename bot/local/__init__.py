"""A local stand-in for a Slack workspace: the demo's page, and the Slack of every test.

It enforces Block Kit's lengths and counts, 4,000 characters of text and 13,000 of blocks in a message, and
pages of 200 items. A modal holds three views, and `views.push` takes a trigger id from inside it.
`chat.update` can broadcast a reply or change it, but not both at once. A trigger id works once within 3 s,
and a response URL five times within 30 minutes. An event is retried at once, after one minute and after
five, and is then lost.
"""

from bot.local.actor import Actor
from bot.local.api_calls import Pace
from bot.local.errors import Impossible
from bot.local.models import Channel
from bot.local.server import Server, serve
from bot.local.snapshots import Message, View
from bot.local.workspace import Workspace

__all__ = ["Actor", "Channel", "Impossible", "Message", "Pace", "Server", "View", "Workspace", "serve"]
