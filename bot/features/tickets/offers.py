"""Gives a ticket's Edit form the people and the parents to choose from."""

from agents.records import Option, Record
from agents.records.ticket import Ticket
from bot.integrations.tracker import home_of
from bot.queries.backlog import ChannelBacklog
from bot.slack.interactions import RunClick


def with_offers(click: RunClick, record: Record) -> Record:
    """The parents are read as the form opens, so they are those that the channel may see now."""
    if not isinstance(record, Ticket):
        return record
    parents = [
        Option(id=one.key, name=f"{one.key} {one.title}")
        for one in ChannelBacklog(click.service.engine, click.run.channel).parents()
        if home_of(one.key).lower() == record.home.lower()
    ]
    return record.offering(parents)
