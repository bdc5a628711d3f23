"""Approve and supersede: approves a decision in the place of the ADRs that it conflicts with.

The team's own ADRs are named in the decision. One that the bot wrote gives way with its own decision, by the
usual link. Either holds only while the decision is approved, so withdrawing it needs nothing undone.
"""

from dataclasses import replace

from agents.records import Mention
from agents.records.citation import Citation, one_for_each_file
from agents.records.drift import Drift
from agents.records.minutes import Decision
from bot.engine import privacy, relations
from bot.engine.card_views import CardView, CardViews, SeenCard, as_seen
from bot.engine.decide import apply_verdict
from bot.engine.policy import Policy, ReviewEvent
from bot.engine.relations import CardRelation
from bot.engine.run import Refused, Run
from bot.service import Permission, Service
from bot.store import records
from bot.store.privacy import channel_of, private_channels
from bot.store.tables import RecordRow, RunRow


class SupersedingPolicy(Policy):
    kinds = shows_privacy = (Decision,)

    def on_review(self, run: Run, event: ReviewEvent) -> None:
        """Offer the choice again when a withdrawn decision is reopened."""
        if event.action == "reopened" and event.row.body.get("supersedes"):
            _revise(run, event.row, supersedes=())


def supersedable(run: Run, card_view: CardView) -> tuple[Citation, ...]:
    """Return the ADRs that an open card can supersede. Nothing can in a private channel, or in a trial."""
    row, decision = card_view.row, card_view.record
    if not isinstance(decision, Decision) or row.state != "open" or run.row.state == "forgotten":
        return ()
    notes = (note for note in card_view.notes.values() if isinstance(note, Drift))
    adrs = one_for_each_file(one for note in notes for one in note.cited if one.is_adr)
    # A repeat, or what a later meeting has overruled, does not become the record.
    if not adrs or run.manual or any(one.instead for one in card_view.relations):
        return ()
    if run.row.channel in private_channels(run.session):
        return ()
    return tuple(
        one for one in adrs if (_link_to(run, row, one) if one.record else one not in decision.supersedes)
    )


def approve_and_supersede(service: Service, run_row: RunRow, seen: SeenCard) -> None:
    service.require(Permission.APPROVE, run_row.channel)
    # These bring what is stored of the channels' privacy up to date, which a write can't ask Slack for.
    privacy.is_private(service.engine, run_row.channel)
    privacy.before_deciding(service.engine, run_row.id)
    with service.engine.change(run_row.id) as run:
        card_view = as_seen(run, CardViews(run), seen)
        row, decision = card_view.row, card_view.record
        if not (isinstance(decision, Decision) and (adrs := supersedable(run, card_view))):
            raise Refused(f"{row.name} can no longer supersede an ADR, so nothing was done.")
        theirs = one_for_each_file([*decision.supersedes, *(one for one in adrs if not one.record)])
        ours = [link for one in adrs if (link := _link_to(run, row, one))]
        # Only an architectural decision gets the ADR that is to take the old one's place.
        _revise(run, row, supersedes=theirs, architectural=True)
        revised = CardViews(run).of(row)
        links = {one.other: one for one in (*revised.relations, *ours)}
        apply_verdict(run, replace(revised, relations=tuple(links.values())), "approved", service.user)
        row.reviews[-1].shown = seen.shown


def _link_to(run: Run, row: RecordRow, adr: Citation) -> CardRelation | None:
    """Return the link by which the decision would replace that of one of our ADRs, if it may."""
    old = run.graph.row(run.graph.source(adr.record) or "") if adr.record else None
    if not old or channel_of(run.session, old) in private_channels(run.session):
        return None
    mention = Mention(relation="supersedes", ref=run.saved(old).ref, text="", held=run.row.held)
    proposed = relations.proposed(run, row, [mention])
    return next((one for one in proposed if one.effect == f"supersedes {old.name}"), None)


def _revise(run: Run, row: RecordRow, **changes: object) -> None:
    """Store a revision with the same statement, so that its checks still hold."""
    checked_as = row.checked_as
    records.revise(run.session, row, run.read(row).model_copy(update=changes), row.author)
    row.checked_as = checked_as
