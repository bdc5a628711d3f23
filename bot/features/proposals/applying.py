"""Apply and Dismiss. A change is made once, by someone who may make it, to a record that is as it was."""

from agents.records import Fact, Ref
from agents.records.proposal import Change, Ending, Proposal
from bot.engine.card_views import CardViews, Outdated, existing_record
from bot.engine.run import Refused, Run
from bot.features.proposals.applier import Appliers
from bot.service import Permission, Service
from bot.store import records
from bot.store.tables import RunRow

TITLES: dict[Ending, str] = {"applied": "Applied", "stopped": "Not applied", "dismissed": "Dismissed"}


def apply(service: Service, appliers: Appliers, conversation: RunRow, seen: Ref) -> None:
    """Make a proposal's changes as the viewer, and have its card say what came of them.

    If the viewer may not make one of them, raise Refused and leave the card for someone who may.
    """
    if not (proposal := _open(service, conversation, seen)):
        return
    # A target may be in another channel. As on Home, they must then be in that channel too.
    anywhere = service.in_channel(None)
    changes = [(change, appliers[type(change)]) for change in proposal.changes]
    for change, applier in changes:
        applier.require(anywhere, change)

    def results() -> list[Fact]:
        return [result for change, applier in changes if (result := applier.result(anywhere, change))]

    for change, applier in changes:
        if (name := _changed_target(anywhere, change)) and not applier.result(anywhere, change):
            _end(
                service,
                conversation,
                seen,
                "stopped",
                results(),
                f"{name} has changed since this was drafted.",
            )
            return
    for change, applier in changes:
        try:
            if not applier.result(anywhere, change):
                applier.apply(anywhere, change)
        except Refused as refusal:
            # Another click may have come first.
            if not applier.result(anywhere, change):
                cause = f"{refusal.name} has just changed." if isinstance(refusal, Outdated) else str(refusal)
                _end(service, conversation, seen, "stopped", results(), cause)
                return
    _end(service, conversation, seen, "applied", results())


def dismiss(service: Service, conversation: RunRow, seen: Ref) -> None:
    if service.user != conversation.started_by and not service.may_approve(conversation.channel):
        raise Refused("Only whoever asked for it, or someone who may approve, can dismiss it.")
    if _open(service, conversation, seen):
        _end(service, conversation, seen, "dismissed", [])


def _open(service: Service, conversation: RunRow, seen: Ref) -> Proposal | None:
    """Return the proposal if it still waits. A late click needs no answer but the redrawn card."""
    service.require(Permission.VIEW, conversation.channel)
    with service.view(conversation) as run:
        proposal = _proposal(run, seen.id)
        if proposal.is_open and run.records[seen.id].hash != seen.hash:
            raise Outdated(seen.id)
    return proposal if proposal.is_open else None


def _proposal(run: Run, name: str) -> Proposal:
    if not isinstance(proposal := run.read(existing_record(run, name)), Proposal):
        raise Refused(f"{name} is not a proposal.")
    return proposal


def _changed_target(service: Service, change: Change) -> str | None:
    for target in change.targets:
        with service.engine.view(target.run) as run:
            row = run.records.get(target.id)
            if row and row.state == "given":
                continue  # A meeting's title and date say nothing of its words.
            if not row or row.hash != target.ref.hash or row.state not in ("open", "approved"):
                return target.id
            if run.graph.replacement(row.name) or (
                change.covers_card and CardViews(run).of(row).shown != target.shown
            ):
                return target.id
    return None


def _end(
    service: Service, conversation: RunRow, seen: Ref, ending: Ending, outcome: list[Fact], cause: str = ""
) -> None:
    """Put the ending on the card. The first one stands, unless a later click has done more."""
    with service.engine.change(conversation.id) as run:
        proposal = _proposal(run, seen.id)
        if not proposal.changes or (proposal.ending and len(outcome) <= len(proposal.outcome)):
            return
        title = "Applied in part" if cause and outcome else TITLES[ending]
        lead = cause and f"{cause} Nothing{' more' * bool(outcome)} was done."
        ended = {"ending": ending, "outcome": tuple(outcome), "title": title, "lead": lead}
        row = run.records[seen.id]
        records.revise(run.session, row, proposal.model_copy(update=ended), service.user)
        row.author = service.user
        run.log(service.user, ending, row.name)
