from bot.queries.checklist import *  # noqa: F403 FORWARD
