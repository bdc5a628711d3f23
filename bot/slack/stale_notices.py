"""Notices that tell people that something they built on has changed, and what they can do about it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from agents.records import Ref
from bot.engine.run import Run
from bot.slack import blocks as b
from bot.slack.blocks import Block, Message
from bot.slack.parts import Part, Parts
from bot.store import privacy
from bot.store.links import was_approved
from bot.store.tables import RecordRow


@dataclass(frozen=True)
class Cause:
    """What happened to the record that others were built on."""

    name: str
    what: str
    by: str | None = None
    awaits_approval: bool = False
    withdrawn: bool = False
    successor: str | None = None


@dataclass(frozen=True)
class StaleRecords:
    """The records of a run that were built on one revision, which no longer stands."""

    run: Run
    source: Ref
    rows: Sequence[RecordRow]

    @cached_property
    def cause(self) -> Cause:
        return _cause(self.run, self.source)

    def notice(self, advice: str, buttons: Sequence[Block] = (), also_tell: Sequence[str] = ()) -> Parts:
        run, cause = self.run, self.cause
        headline = f"⚠️ {cause.name} {cause.what}"
        names = ", ".join(
            f"{row.name} ({place.key})" if (place := run.places.get(row.name)) else row.name
            for row in self.rows
            if not run.read(row).on_reject or row.name in run.places
        )
        by = [b.words(" by "), b.person(cause.by)] if cause.by else []
        lead = b.paragraph(b.words(headline, "bold"), *by, b.words(f". Now stale: {names}."))
        users = (user for user in dict.fromkeys((*also_tell, *self._concerned())) if user != cause.by)
        mentions = [element for user in users for element in (b.person(user), b.words(" "))]
        blocks = [b.rich(lead, b.paragraph(*mentions, b.words(advice))), *b.actions(*buttons)]
        message = Message(f"{headline}. Now stale: {names}.", blocks)
        return {f"stale {self.source.id} {self.source.hash}": Part(message)}

    def advice(self, special: Sequence[str]) -> str:
        """Say what to do. `special` has sentences that replace the advice to close what was filed."""
        cause, ending = self.cause, " ".join((".", *special)) if special else None
        if cause.awaits_approval:
            return (
                f"Approving {cause.name} again drafts these anew, and nothing else. "
                "Until then nothing is sent. Rejecting its edit leaves them as they were."
            )
        if cause.successor:
            heir = f"{cause.successor} says the same, and is now the record. " if cause.withdrawn else ""
            ending = ending or " and close where it was filed."
            return f"{heir}Whatever {cause.successor} does not take over, withdraw here{ending}"
        if cause.withdrawn:
            ending = ending or " and close what was filed."
            return f"Reopen and approve {cause.name} to keep them, or withdraw them{ending}"
        return "They are being drafted anew. If no new draft comes, withdraw them."

    def _concerned(self) -> list[str]:
        """Return those who approved the records, and those who own what the records were built on."""
        run = self.run
        approvers = [row.reviews[-1].by for row in self.rows if was_approved(row)]
        sources = [run.records.get(ref.id) for row in self.rows for ref in run.read(row).built_on]
        owners = [getattr(run.read(row), "owner", None) for row in sources if row]
        return [*approvers, *(owner.user for owner in owners if owner and owner.user)]


def find(run: Run) -> list[StaleRecords]:
    """Group the stale records that still matter by the revision that they were built on."""
    if run.row.state == "forgotten":
        return []
    by_source = defaultdict(list)
    for row in run.records.values():
        matters = row is run.subject or was_approved(row) or row.name in run.places
        in_force = row.state not in ("rejected", "retired") and not run.graph.replacement(row.name)
        if matters and in_force and (source := _broken_source(run, row)):
            by_source[source].append(row)
    return [StaleRecords(run, source, rows) for source, rows in by_source.items()]


def _broken_source(run: Run, row: RecordRow) -> Ref | None:
    """Follow a stale record's sources up through this run, and return the last that no longer stands."""
    source = run.graph.stale(row)
    while source and (above := run.records.get(source.id)) and (higher := run.graph.stale(above)):
        source = higher
    return source


def _cause(run: Run, ref: Ref) -> Cause:
    """Return the change furthest upstream because of which this revision no longer stands."""
    row = run.graph.row(ref.id)
    if row is None:
        return Cause(ref.id, "was erased", withdrawn=True)
    if privacy.is_hidden(run.session, row, run.row.channel):
        return Cause(ref.id, "is no longer as it was", withdrawn=True)
    if row.hash == ref.hash and (higher := run.graph.stale(row)):
        return _cause(run, higher)
    if (successor := run.graph.successor(row.name)) != row.name:
        return Cause(row.name, f"was replaced by {successor}", successor=successor)
    if row.state in ("rejected", "retired") or (row.reviews and not was_approved(row)):
        rejections = [review.by for review in row.reviews if review.verdict == "rejected"]
        by, heir = next(reversed(rejections), None), run.graph.heir(row.name)
        return Cause(row.name, "was withdrawn", by, withdrawn=True, successor=heir)
    return Cause(
        row.name, "was revised", row.author or row.assigned_by, awaits_approval=row.state != "approved"
    )
