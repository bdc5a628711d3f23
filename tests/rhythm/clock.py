"""The wall clock of the whole process, for the bot and the workspace alike."""

import datetime as dt
from contextlib import closing, contextmanager
from functools import partial
from zoneinfo import ZoneInfo

from sqlalchemy import select

from bot import app, terminal
from bot.repeat import every
from bot.schedule import Timekeeper
from bot.settings import Config
from bot.slack.api import Api
from bot.slack.arrivals import Arrivals
from bot.slack.desk import Desk
from bot.slack.painter import Painter
from bot.slack.roster import Roster
from bot.store.crew import Crew
from bot.store.database import Database
from bot.store.inbox import Inbox
from bot.store.tables import InboxRow


def quick(**config):
    """A bot that looks at the clock often enough to notice a jump at once."""
    return Config.model_validate({"poll_seconds": 0.2, **config})


@contextmanager
def second_scheduler(office, settings):
    """As another worker would run it, on the same database."""
    api = Api(office.workspace.bot_token, office.server.api_url)
    with terminal.engine_for(settings, url=settings.bot_database) as engine:
        roster = Roster(api, settings, api.call("auth.test")["team_id"], None, Crew())
        desk = Desk(engine, api, roster, Painter(api, 50, Crew()), Arrivals(Inbox(engine.database)))
        timekeeper = Timekeeper(partial(app.jobs, desk), desk.arrivals.enqueue)
        with timekeeper.running(), every(0.3, timekeeper.follow):
            yield


def let_finish(office, settings):
    """Before a jump. The bot notes when it asked only after asking, and times its reminder from that."""
    with closing(Database(settings.bot_database)) as database:

        def is_idle():
            with database.read() as session:
                return not session.scalar(select(InboxRow.key).where(InboxRow.due.is_not(None)))

        office.wait(is_idle)


class Clock:
    def __init__(self, traveller):
        self._traveller = traveller

    def to(self, moment, zone="UTC"):
        """Such as "2026-03-03 09:00"."""
        self._traveller.move_to(dt.datetime.fromisoformat(moment).replace(tzinfo=ZoneInfo(zone)).timestamp())
