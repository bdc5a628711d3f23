"""Remembers which runs each Home shows, to find those that show what they no longer may."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from sqlalchemy import delete, select

from bot.store.database import Database
from bot.store.tables import HomeRow, PrivateChannelRow, RunRow

Shown = Mapping[int, bool]
"""By run, whether the person is in its channel."""


@contextmanager
def publishing(database: Database, user: str, shown: Shown) -> Iterator[None]:
    """Until Slack has taken the new Home, either it or the old one may be the one that it has."""
    with database.read() as session:
        before = {row.run_id: row.member for row in session.scalars(select(HomeRow).filter_by(user=user))}
    if new := shown.items() - before.items():
        with database.write() as session:
            for run, member in new:
                session.merge(HomeRow(user=user, run_id=run, member=member))
    yield
    if gone := before.keys() - shown.keys():
        with database.write() as session:
            session.execute(delete(HomeRow).filter_by(user=user).where(HomeRow.run_id.in_(gone)))


def outdated(database: Database) -> list[str]:
    """Those whose Home has a run that has since been forgotten, or hidden from them."""
    hidden = ~HomeRow.member & RunRow.channel.in_(select(PrivateChannelRow.channel))
    query = select(HomeRow.user).join(RunRow, RunRow.id == HomeRow.run_id).distinct()
    with database.read() as session:
        return list(session.scalars(query.where((RunRow.state == "forgotten") | hidden)))
