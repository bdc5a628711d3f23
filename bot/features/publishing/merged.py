"""Brings back what people have merged in the repository that their project publishes to."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import func, select

from agents.knowledge.publisher import publisher
from agents.records.publication import Publication
from bot.engine import privacy
from bot.engine.advance import STARTS
from bot.engine.background import checking
from bot.engine.core import Engine
from bot.engine.run import Run
from bot.engine.walk import Slot, attempt, renew
from bot.features.publishing import file_states
from bot.features.publishing.archive import TeamArchive
from bot.features.publishing.file_states import Copy
from bot.features.publishing.merged_files import Arrival, take
from bot.features.publishing.proposing import state_of
from bot.store import pages, records
from bot.store.tables import PageRow, PlaceRow, ProposalRow, RecordRow, StepRow


def take_in(engine: Engine) -> None:
    for name, project in engine.settings.config.projects.items():
        if project.publish_to:
            with checking(f"the records of {name} in git"):
                _look(engine, TeamArchive(engine.integrations(project.channels[0]), project.publish_to))
    _try_again(engine)


def _try_again(engine: Engine) -> None:
    """Until the publisher succeeds, its card and its branch may offer what has been withdrawn."""
    # One that keeps bringing the bot down waits for a person.
    failed = select(StepRow).filter_by(agent=publisher.name, state="failed").where(StepRow.starts <= STARTS)
    with engine.database.read() as session:
        steps = session.scalars(failed).all()
    for step in steps:
        with engine.change(step.run_id) as run:
            leg = run.legs[step.leg_id]
            if run.follows(leg) and any((one.id, one.state) == (step.id, "failed") for one in run.steps(leg)):
                state, leg.subject_hash = leg.subject_hash, ""
                renew(run, leg, state)
                # The cause stays on show while it is tried again.
                attempt(run, leg, step.position, Slot(step.name, publisher)).says = step.says


def _look(engine: Engine, archive: TeamArchive) -> None:
    with engine.database.read() as session:
        if not session.scalar(select(PageRow.name).filter_by(archive=archive.key).limit(1)):
            return
    # Or whoever may merge could revise a private channel's record, through a file from before it was private.
    channels = [one for one in archive.integrations.project.channels if not privacy.is_private(engine, one)]
    head = archive.base.commit
    with engine.database.read() as session:
        unseen = pages.of_channels(session, archive.key, channels, PageRow.seen_at.is_distinct_from(head))
        # One that was closed may have been opened again, and merged.
        proposals = pages.proposals(
            session, archive.key, channels, ("open", "closed") if unseen else ("open",)
        )
    _follow(engine, archive, proposals, moved=bool(unseen))
    if unseen:
        for run_id, inbox in _arrivals(archive, unseen).items():
            with engine.change(run_id) as run:
                for arrival in inbox:
                    take(run, archive.key, arrival)
                _publish_again(run)
        with engine.database.write() as session:
            pages.seen(session, archive.key, channels, head)
    _show_states(engine, archive.key)


def _follow(engine: Engine, archive: TeamArchive, proposals: Sequence[ProposalRow], moved: bool) -> None:
    if not (moved or archive.integrations.hosted_forge(archive.repository)):
        proposals = [proposal for proposal in proposals if proposal.branch not in archive.heads.branches]
    for proposal in proposals:
        if (state := state_of(archive, proposal)[0]) != proposal.state:
            with engine.database.write() as session:
                pages.settle(session, proposal, state=state)


def _show_states(engine: Engine, archive: str) -> None:
    behind = (
        select(ProposalRow.run_id, PlaceRow.name, ProposalRow.state)
        .join(RecordRow, (RecordRow.run_id == ProposalRow.run_id) & (RecordRow.kind == Publication.kind))
        .join(PlaceRow)
        .where(ProposalRow.archive == archive, func.coalesce(PlaceRow.status, "open") != ProposalRow.state)
    )
    with engine.database.read() as session:
        found = session.execute(behind).all()
    for run_id, name, state in found:
        with engine.change(run_id) as run:
            if place := run.places.get(name):
                place.status, place.done = None if state == "open" else state, state == "merged"
                _publish_again(run)


def _publish_again(run: Run) -> None:
    for leg in run.legs.values():
        if run.follows(leg):
            leg.subject_hash = ""


def _arrivals(archive: TeamArchive, rows: Sequence[PageRow]) -> dict[int, list[Arrival]]:
    """By run. An ADR whose number someone else has taken counts, as it needs another."""
    rows = [
        row
        for row in rows
        if row.blob is None or getattr(archive.tree.get(row.path), "blob", None) != row.blob
    ]
    found = archive.merged(rows)
    found |= _moved(archive, [row for row in rows if row.sent_as and row.name not in found])
    inbox = defaultdict(list)
    for row in rows:
        if copy := found.get(row.name):
            author = (
                copy.page
                and copy.awaits_taking_in(row)
                and archive.mirror.author(archive.base.commit, copy.path)
            )
            inbox[row.run_id].append(Arrival(row.name, copy, author or None))
        elif row.blob or (row.number in archive.numbers and not row.stamp):
            inbox[row.run_id].append(Arrival(row.name, None))
    return inbox


def _moved(archive: TeamArchive, rows: Sequence[PageRow]) -> dict[str, Copy]:
    """Files that people have renamed, known by their id and a revision that only we can have given them."""
    if not rows:
        return {}
    names = {row.name for row in rows}
    paths = archive.mirror.holding(archive.base.commit, "^.?id.?: *.?[A-Z]+-[0-9]+[^-0-9]*$", "*.md")
    with archive.database.read() as session:
        known = set(session.scalars(select(PageRow.path).filter_by(archive=archive.key)))
    found = file_states.read(archive.mirror, archive.tree, set(paths) - known).values()
    with archive.database.read() as session:
        return {
            copy.page.id: copy
            for copy in found
            if copy.page and copy.page.id in names
            if (row := session.scalar(select(RecordRow).filter_by(name=copy.page.id)))
            if records.revision(session, row, copy.page.revision)
        }
