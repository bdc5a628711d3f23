"""Gives a test an index of issues: read from a stand-in, or put there with no tracker at all."""

import time

from agents.interfaces.tracker import Issue
from agents.records import Option
from bot.features.backlog import following
from bot.features.backlog.filling import Filler
from bot.integrations.tracker import home_of
from bot.queries.backlog import ChannelBacklog
from bot.store import backlog
from bot.store.tables import BacklogRow


def issue(key, title, description="", status="To Do", assignee=None, **fields):
    """`assignee` is a name, whose first word in lower case is the account."""
    person = assignee and Option(id=assignee.split()[0].lower(), name=assignee)
    url = f"https://tracker.example/browse/{key}"
    return Issue(key, url, title, description, status, assignee=person, **fields)


def read_backlog(engine):
    """Bring the index up to date with the trackers, as the poll and the filler do in time."""
    following.catch_up(engine)
    states = (reader.state for reader in following.readers(engine).values())
    for state in states:
        while state().behind and not state().trouble:
            Filler(engine)()
    Filler(engine)()


def put_in_backlog(engine, *issues, filled=True):
    """Index these issues without asking a tracker. Their homes must be a configured project's."""
    for one in issues:
        state = following.readers(engine)[home_of(one.key).lower()].state()
        with engine.database.write() as session:
            row = session.get_one(BacklogRow, state.id)
            backlog.put(session, row, [one])
            row.cursor, row.behind, row.swept_at = (
                row.cursor or "",
                not filled,
                time.time() if filled else None,
            )


def backlog_in(engine, channel="C1"):
    return ChannelBacklog(engine, channel)
