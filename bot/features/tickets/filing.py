"""The write that creates a ticket's issue, updates the one that it has, or links it to an existing one."""

import time

from sqlalchemy import select, update

from agents.base import Failure, Unavailable
from agents.interfaces.tracker import Issue
from agents.records.ticket import Ticket
from bot.features.tickets import existing_issues
from bot.integrations.errors import Gone, repeatable
from bot.integrations.http import TIMEOUT
from bot.integrations.project import Integrations, key_in_link
from bot.integrations.tracker import home_of
from bot.queries.backlog_reading import add_filed
from bot.repeat import logging_failure
from bot.store.backlog import NOT_LINKED
from bot.store.tables import IntentRow, PlaceRow, RecordRow

SEARCH_LAG = 15 * 60
"""Seconds after which an issue that a search still can't find is taken not to exist."""


class Filing:
    action = "files it"
    timeout = float(2 * TIMEOUT)
    # Jira's search can lag by minutes, and GitHub may yet carry out a request that it failed to answer.
    conclusive = False

    def apply(self, integrations: Integrations, record: Ticket, marker: str) -> str:
        if record.linked:
            return existing_issues.link(integrations, record, record.linked, marker)
        if key := record.updates or _late_issue(integrations, record):
            return _update(integrations, record, key)
        tracker = integrations.tracker(record.home, confidential=record.confidential)
        # A read that meets an outage can simply wait. The create would be left in doubt, for a person.
        tracker.require_reachable()
        url = tracker.create(_without_private_files(integrations, record), marker)
        if integrations.database and (key := key_in_link(url)):
            with logging_failure(f"whether the index has {key}"):  # The issue exists, whatever happens here.
                add_filed(integrations.database, Issue(key, url, record.title, ""))
        return url

    def find(self, integrations: Integrations, record: Ticket, marker: str) -> str | None:
        if record.linked:
            return existing_issues.find_link(integrations, record, record.linked, marker)
        return integrations.tracker(record.home).find(marker)

    def update(self, integrations: Integrations, record: Ticket, receipt: str) -> str:
        if record.linked:
            raise Gone  # Nothing there is rewritten, so the ledger sends this revision as a new write.
        return _update(integrations, record, key_in_link(receipt) or receipt)


def _update(integrations: Integrations, ticket: Ticket, key: str) -> str:
    if home_of(key).lower() != ticket.home.lower():
        raise Failure(f"It is {key}, and this project's tickets now go to {ticket.home}. Change it by hand.")
    tracker = integrations.tracker(ticket.home, confidential=ticket.confidential)
    _mark_overwritten(integrations, key)
    with repeatable():
        return tracker.update(key, _without_private_files(integrations, ticket))


def _without_private_files(integrations: Integrations, ticket: Ticket) -> Ticket:
    """Return the ticket with only its home's own files, if that is a public repository."""
    home = integrations.project.repository_hosted_as(ticket.home)
    own = tuple(file for file in ticket.files if file.repository == home)
    if not home or own == ticket.files or integrations.forge(home).is_private():
        return ticket
    return ticket.model_copy(update={"files": own})


def _mark_overwritten(integrations: Integrations, key: str) -> None:
    """Mark this issue's earlier tickets as not sent. It precedes the update, whose answer may be lost."""
    if integrations.database:
        sharing = select(IntentRow.of("") + PlaceRow.name).where(PlaceRow.lookup == key.lower())
        sharing = sharing.join(RecordRow).where(NOT_LINKED)
        with integrations.database.write() as session:
            session.execute(update(IntentRow).where(IntentRow.key.in_(sharing)).values(content=None))


def _late_issue(integrations: Integrations, ticket: Ticket) -> str | None:
    """Return the issue of the ticket that this one revises, if that was in doubt when this was drafted.

    Its card warned of the doubt, so once the search has had time, its approval allows a new issue.
    """
    earlier = next((mention.ref.id for mention in ticket.mentions if mention.relation == "revises"), None)
    if not (earlier and integrations.database):
        return None
    with integrations.database.read() as session:
        filed = session.scalar(select(RecordRow.name).filter_by(name=earlier).where(NOT_LINKED))
        if not (sent := filed and session.get(IntentRow, IntentRow.of(filed))):
            return None
    if receipt := sent.receipt or integrations.tracker(ticket.home).find(sent.marker):
        return key_in_link(receipt)
    if time.time() < sent.claimed_at + SEARCH_LAG:
        raise Unavailable(f"{earlier} got no answer and may yet show up in {ticket.home}.")
    return None
