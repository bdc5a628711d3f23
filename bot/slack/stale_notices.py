"""Tells the people concerned that something they built on has changed, and what they can do about it."""

from collections import defaultdict
from collections.abc import Iterator

from agents.records import Ref
from agents.records.ticket import Ticket
from bot.engine.run import Run
from bot.features.ship.replanning import Cause, cause_of, replan_from
from bot.features.tickets.policy import given_back
from bot.slack import blocks as b
from bot.slack.blocks import Block, Message
from bot.store.links import was_approved
from bot.store.tables import RecordRow


def notices(run: Run) -> Iterator[tuple[str, Message]]:
    """One for each revision that no longer stands. It goes once nothing that counts rests on it."""
    if run.row.state == "forgotten":
        return
    affected = defaultdict(list)
    for row in run.records.values():
        counts = row is run.subject or was_approved(row) or row.name in run.places
        in_force = row.state not in ("rejected", "retired") and not run.graph.replacement(row.name)
        if counts and in_force and (footing := _first_broken(run, row)):
            affected[footing].append(row)
    for footing, rows in affected.items():
        yield f"stale {footing.id} {footing.hash}", _notice(run, cause_of(run, footing), rows)


def _first_broken(run: Run, row: RecordRow) -> Ref | None:
    """The highest footing, among those of this run's own records, that has given way."""
    footing = run.graph.stale(row)
    while footing and (above := run.records.get(footing.id)) and (higher := run.graph.stale(above)):
        footing = higher
    return footing if footing and not (run.long and footing.id in run.records) else None


def _notice(run: Run, cause: Cause, rows: list[RecordRow]) -> Message:
    headline = f"⚠️ {cause.name} {cause.what}"
    names = [
        f"{row.name} ({place.key})" if (place := run.places.get(row.name)) else row.name
        for row in rows
        if not run.read(row).on_reject or row.name in run.places
    ]
    by = [b.words(" by "), b.person(cause.by)] if cause.by else []
    lead = b.paragraph(b.words(headline, "bold"), *by, b.words(f". Now stale: {', '.join(names)}."))
    told = [x for user in _concerned(run, rows) if user != cause.by for x in (b.person(user), b.words(" "))]
    advice, buttons = _for_a_task(run, cause) if run.long else (_for_a_meeting(run, cause, rows), [])
    blocks = [b.rich(lead, b.paragraph(*told, b.words(advice))), *b.actions(*buttons)]
    return Message(f"{headline}. Now stale: {', '.join(names)}.", blocks)


def _concerned(run: Run, rows: list[RecordRow]) -> list[str]:
    approvers = [row.reviews[-1].by for row in rows if was_approved(row)]
    sources = [run.graph.row(ref.id) for row in rows for ref in run.read(row).built_on]
    owners = [getattr(run.read(row), "owner", None) for row in sources if row and row.run_id == run.row.id]
    starter = [run.row.started_by] if run.long else []
    return list(dict.fromkeys((*starter, *approvers, *(one.user for one in owners if one and one.user))))


def _for_a_meeting(run: Run, cause: Cause, rows: list[RecordRow]) -> str:
    if cause.waiting:
        return (
            f"Approving {cause.name} again drafts these anew, and nothing else. Until then nothing is sent. "
            "Rejecting its edit leaves them as they were."
        )
    returned = "".join(
        f" Leave {place.key} open: it goes back to {earlier}."
        for row in rows
        if (place := run.places.get(row.name))
        and row.kind == Ticket.kind
        and (earlier := given_back(run, row))
    )
    if cause.successor:
        heir = f"{cause.successor} says the same, and is now the record. " if cause.withdrawn else ""
        close = "." if returned else " and close where it was filed."
        return f"{heir}Whatever {cause.successor} does not take over, withdraw here{close}{returned}"
    if cause.withdrawn:
        close = "." if returned else " and close what was filed."
        return f"Reopen and approve {cause.name} to keep them, or withdraw them{close}{returned}"
    return "They are being drafted anew. If no new draft comes, withdraw them."


def _for_a_task(run: Run, cause: Cause) -> tuple[str, list[Block]]:
    if run.ended:
        return "This work is over, so check whether the code has to change again.", []
    if source := replan_from(run):
        cost = "Planning again costs money. No code is written until the new plan is approved."
        again = b.button(f"Plan again from {source}", "replan", run.row.id, style="primary", confirm=cost)
        return "This work is on hold. Planning again keeps its thread and its branch.", [again]
    return "This work is on hold, and nothing is pushed, until what it rests on is approved.", []
