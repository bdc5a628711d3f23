from bot.routing import *  # noqa: F403 FORWARD
