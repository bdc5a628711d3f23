"""The wall clock of the whole process, for the bot and the workspace alike."""

import datetime as dt
from contextlib import closing, contextmanager
from zoneinfo import ZoneInfo

from sqlalchemy import select

from bot.cli import terminal
from bot.events.inbox import EventInbox
from bot.events.scheduler import Scheduler
from bot.repeat import every
from bot.settings import Config
from bot.store.database import Database
from bot.store.tables import InboxRow
from bot.wiring import SCHEDULES


def quick(**config):
    """A bot that looks at the clock often enough to notice a jump at once."""
    return Config.model_validate({"poll_seconds": 0.2, **config})


@contextmanager
def second_scheduler(slack, settings):
    """As another worker would run it, on the same database."""
    with terminal.engine_for(settings, url=settings.bot_database) as engine:
        scheduler = Scheduler(engine, EventInbox(engine.database), SCHEDULES)
        with scheduler.running(), every(0.3, scheduler.reload):
            yield


def let_finish(slack, settings):
    """Before a jump. The bot notes when it asked only after asking, and times its reminder from that."""
    with closing(Database(settings.bot_database)) as database:

        def is_idle():
            with database.read() as session:
                return not session.scalar(select(InboxRow.key).where(InboxRow.due.is_not(None)))

        slack.wait(is_idle)


class Clock:
    def __init__(self, traveller):
        self._traveller = traveller

    def to(self, moment, zone="UTC"):
        """Such as "2026-03-03 09:00"."""
        self._traveller.move_to(dt.datetime.fromisoformat(moment).replace(tzinfo=ZoneInfo(zone)).timestamp())
