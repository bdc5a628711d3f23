"""People's pull requests as the poll stores them, for tests that need no GitHub."""

import time

from agents.records.ticket import Linked, Ticket
from bot.store.tables import PullNameRow, TeamPullRow
from tests.support.history import GITHUB, JIRA


def team_pull(number, repo="acme/calc", state="open", **changes):
    now = time.time()
    fields = {
        "key": f"{repo}#{number}",
        "url": f"{GITHUB}/{repo}/pull/{number}",
        "title": "Stream the export",
        "author": "bo",
        "into_default": True,
        "ended_at": None if state == "open" else now,
        **dict.fromkeys(("description", "branch", "head", "into"), ""),
        **dict.fromkeys(("draft", "fork", "stranger", "ours"), False),
        **dict.fromkeys(("updated_at", "opened_at", "moved_at"), now),
    }
    return TeamPullRow(repo=repo, number=number, state=state, **fields | changes)


def add_pull(database, number, *names, repo="acme/api", **changes):
    with database.write() as session:
        session.add(team_pull(number, repo, **changes))
        session.flush()
        session.add_all(PullNameRow(repo=repo, number=number, name=name.lower()) for name in names)


def link(past, source, key, status="To Do", done=False):
    """Add a ticket to a `History` that is linked to an existing issue."""
    linked = Linked(key=key, url=f"{JIRA}/{key}", comment=False)
    ticket = Ticket(title="Speed up exports", source=source, linked=linked, built_on=past.on(source))
    return past.place(past.add(source, ticket, "ticket_writer"), key, linked.url, status, done)
