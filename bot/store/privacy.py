"""Stores which channels are private, as last seen, for use within a transaction.

No link joins such a channel's record to another channel's, so neither replaces, repeats or closes the other.
"""

from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session, aliased

from agents.interfaces.memory import REPLACING
from bot.store.links import INDEXES, LinkGraph, was_approved
from bot.store.tables import LinkRow, PrivateChannelRow, RecordRow, RunRow, SuspendedLinkRow


class Crossing(NamedTuple):
    """A link between the records of two channels."""

    link: LinkRow
    source_run: int
    target_run: int


def private_channels(session: Session) -> frozenset[str]:
    """Return the private channels, reading them once in a transaction."""
    if "private" not in session.info:
        session.info["private"] = frozenset(session.scalars(select(PrivateChannelRow.channel)))
    found: frozenset[str] = session.info["private"]
    return found


def channel_of(session: Session, row: RecordRow) -> str:
    return session.get_one(RunRow, row.run_id).channel


def is_hidden(session: Session, row: RecordRow, viewer: str) -> bool:
    """Return whether the record is a private channel's, and that is not the channel `viewer`."""
    private = private_channels(session)
    return bool(private) and channel_of(session, row) in private - {viewer}


def set_private(session: Session, channel: str, private: bool) -> list[Crossing]:
    """Suspend or restore the channel's links with others.

    Return them all, with those that are only indexes.
    """
    if private:
        session.merge(PrivateChannelRow(channel=channel))
    elif row := session.get(PrivateChannelRow, channel):
        session.delete(row)
    session.flush()
    session.info.pop("private", None)
    if not private:
        _restore(session)
    crossings = _crossings(session, channel)
    for link, *_ in crossings:
        if private and link.relation not in INDEXES:
            session.merge(SuspendedLinkRow(source=link.source, relation=link.relation, target=link.target))
            session.delete(link)
    session.flush()
    return crossings


def _crossings(session: Session, channel: str) -> list[Crossing]:
    source, target, here, there = aliased(RecordRow), aliased(RecordRow), aliased(RunRow), aliased(RunRow)
    query = (
        select(LinkRow, here.id, there.id)
        .join(source, source.name == LinkRow.source)
        .join(target, target.name == LinkRow.target)
        .join(here, here.id == source.run_id)
        .join(there, there.id == target.run_id)
        .where(here.channel != there.channel, (here.channel == channel) | (there.channel == channel))
    )
    return [Crossing(*row) for row in session.execute(query)]


def _restore(session: Session) -> None:
    """Restore the suspended links that may return. Either end may have been withdrawn or erased meanwhile."""
    graph, restored = LinkGraph(session), []
    for one in session.scalars(select(SuspendedLinkRow)).all():
        source, target = graph.row(one.source), graph.row(one.target)
        if source and target:
            if {channel_of(session, source), channel_of(session, target)} & private_channels(session):
                continue
            if one.relation != "repeats" or was_approved(target):
                ends = {"source": one.source, "relation": one.relation, "target": one.target}
                restored.append(session.merge(LinkRow(**ends, live=was_approved(source))))
        session.delete(one)
    session.flush()
    for link in restored:
        if link.relation in REPLACING and not graph.may_replace(link.source, link.target):
            link.live = False
    session.flush()
