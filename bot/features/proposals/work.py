"""Drafts the next step towards a ticket or a pull request, with any approval that it needs."""

from collections.abc import Iterator
from contextlib import suppress

from agents.records.minutes import Action
from agents.records.proposal import Approve, MakeTicket, Ship
from agents.records.requirement import Requirement
from agents.records.ticket import Ticket
from agents.text import counted
from agents.text.credentials import masked
from bot.engine import privacy
from bot.engine.run import Refused
from bot.features.proposals import wording
from bot.features.proposals.asking import Asking, Found
from bot.integrations.project import forge_issue_named

DRAFTED = "Its ticket is then drafted in the meeting's thread, and is filed once someone approves that."


def approval(found: Found, effect: str = "", as_new: bool = False) -> Approve:
    return Approve(
        heading=f"{found.record.approve_label} {found.id}",
        facts=tuple(wording.whole_card(found)),
        effect=effect,
        targets=(found.target,),
        as_new=as_new,
    )


def ticketing(asking: Asking, found: Found) -> Iterator[Approve | MakeTicket]:
    engine, channel = asking.service.engine, found.target.channel
    if not isinstance(found.record, Action | Requirement | Ticket):
        raise Refused(f"Only an action or a requirement gets a ticket, and {found.id} is neither.")
    if not engine.settings.project(channel).has.tracker:
        raise Refused("This project has no tracker, so there is nowhere to file a ticket.")
    if privacy.is_private(engine, channel):
        raise Refused(f"{found.id} is from a private channel, and a ticket would take its words elsewhere.")
    if found.forgotten or found.closed:
        raise Refused(f"{found.id} gets no ticket: it is done, or its meeting has been forgotten.")
    if isinstance(found.record, Ticket):
        yield _filing(found)
    elif found.ticket and found.approved:
        yield _filing(_ticket_of(asking, found))
    elif any(one.binding for one in found.view.relations) and not found.approved:
        raise Refused(f"{found.id} repeats or replaces another record, so approve it on its own card first.")
    elif isinstance(found.record, Action):
        yield from [] if found.approved else [approval(found)]
        facts = (wording.summary(found),)
        yield MakeTicket(heading="Draft a ticket", facts=facts, effect=DRAFTED, targets=(found.target,))
    elif found.approved:
        raise Refused(
            f"{found.id} has no ticket yet. Its card says whether one is coming, and can ask again."
        )
    else:
        yield approval(found, DRAFTED)


def shipping(asking: Asking, words: str, named_channel: str) -> Ship:
    """Draft what `/ship` would do with the words. An action stands for its ticket."""
    said, source = masked(words).split(), None
    # The first may be a repository's name. Any other word is an issue's key, or part of a sentence.
    for place, word in enumerate(said[:2]):
        if source is None and asking.is_known(word):
            source = _shippable(asking, asking.find(word))
            said[place] = source.id
    channel, where = asking.channel(named_channel, source.target.channel if source else None)
    repositories = asking.service.engine.settings.project(channel).repositories
    if not repositories:
        raise Refused("This project has no repository, so nothing can be shipped.")
    if len(repositories) > 1 and not (said[0] in repositories or forge_issue_named(said[0])):
        raise Refused(
            f"Begin `ship` with the repository's name. Ask which, if need be: {', '.join(repositories)}."
        )
    command = (f"/ship {' '.join(said)}",)
    return Ship(
        heading="Plan a change",
        facts=(wording.statement(source), command) if source else (command,),
        effect=f"Planning costs money, and gets a thread in {where}. "
        "No code is written until the plan is approved.",
        targets=(source.target,) if source else (),
        channel=channel,
        origin=f"proposal {asking.run.id}",
        words=" ".join(said),
    )


def _filing(ticket: Found) -> Approve:
    if ticket.approved:
        raise Refused(f"{ticket.id} has been filed already, as {ticket.filed_as or 'a new issue'}.")
    if ticket.view.needs_own_click or ticket.view.relations or ticket.record.document():
        raise Refused(f"{ticket.id} is drafted, and needs a closer look. File it on its own card.")
    quotes = counted(len(ticket.record.evidence), "quote")
    return approval(ticket, f"Apply {ticket.view.card.does}. It sends the statement and {quotes} too.")


def _ticket_of(asking: Asking, found: Found) -> Found:
    with suppress(Refused):
        return asking.find(found.ticket or "")
    raise Refused(f"{found.id} has no ticket that can be used from here. See its card.")


def _shippable(asking: Asking, found: Found) -> Found:
    if isinstance(found.record, Action):
        found = _ticket_of(asking, found)
    if not isinstance(found.record, Requirement | Ticket):
        raise Refused(f"Only a requirement or a ticket can be shipped, and {found.id} is neither.")
    if not found.approved:
        raise Refused(f"{found.id} must be approved before it can be shipped.")
    return found
