"""Polls the repositories that projects publish to, for what people have merged or closed there."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import func, select

from agents.knowledge.publisher import publisher
from agents.records.publication import Publication
from bot.engine import privacy
from bot.engine.advance import STARTS
from bot.engine.core import Engine
from bot.engine.run import Run
from bot.engine.walk import Slot, add_attempt, rerun_leg
from bot.features.publishing import file_states, page_store
from bot.features.publishing.archive import TeamArchive
from bot.features.publishing.file_changes import FileChange, apply_change
from bot.features.publishing.file_states import FileVersion
from bot.features.publishing.proposing import state_of
from bot.repeat import logging_failure
from bot.store import records
from bot.store.tables import PageRow, PlaceRow, ProposalRow, RecordRow, StepRow


def poll(engine: Engine) -> None:
    for name, project in engine.settings.config.projects.items():
        if project.publish_to:
            with logging_failure(f"the records of {name} in git"):
                _poll_archive(
                    engine, TeamArchive(engine.integrations(project.channels[0]), project.publish_to)
                )
    _retry_failed_publishers(engine)


def _retry_failed_publishers(engine: Engine) -> None:
    """Run failed publishers again, as their cards and branches may still offer what has been withdrawn."""
    # A step that keeps bringing the bot down waits for a person.
    failed = select(StepRow).filter_by(agent=publisher.name, state="failed").where(StepRow.starts <= STARTS)
    with engine.database.read() as session:
        steps = session.scalars(failed).all()
    for step in steps:
        with engine.change(step.run_id) as run:
            leg = run.legs[step.leg_id]
            if run.follows(leg) and any(s.id == step.id and s.state == "failed" for s in run.steps(leg)):
                state, leg.subject_hash = leg.subject_hash, ""
                rerun_leg(run, leg, state)
                # The cause stays on show while it is tried again.
                add_attempt(run, leg, step.position, Slot(step.name, publisher)).says = step.says


def _poll_archive(engine: Engine, archive: TeamArchive) -> None:
    with engine.database.read() as session:
        if not session.scalar(select(PageRow.name).filter_by(archive=archive.key).limit(1)):
            return
    # Whoever may merge must not revise a private channel's record, through a file from before it was private.
    channels = [
        name for name in archive.integrations.project.channels if not privacy.is_private(engine, name)
    ]
    head = archive.base.commit
    with engine.database.read() as session:
        unseen = page_store.of_channels(
            session, archive.key, channels, PageRow.seen_at.is_distinct_from(head)
        )
        # A proposal that was closed may have been opened again, and merged.
        proposals = page_store.proposals(
            session, archive.key, channels, ("open", "closed") if unseen else ("open",)
        )
    _update_proposals(engine, archive, proposals, moved=bool(unseen))
    if unseen:
        for run_id, changes in _changes(archive, unseen).items():
            with engine.change(run_id) as run:
                for change in changes:
                    apply_change(run, archive.key, change)
                _publish_again(run)
        with engine.database.write() as session:
            page_store.mark_seen(session, archive.key, channels, head)
    _show_states(engine, archive.key)


def _update_proposals(
    engine: Engine, archive: TeamArchive, proposals: Sequence[ProposalRow], moved: bool
) -> None:
    if not (moved or archive.integrations.hosted_forge(archive.repository)):
        proposals = [proposal for proposal in proposals if proposal.branch not in archive.heads.branches]
    for proposal in proposals:
        if (state := state_of(archive, proposal)[0]) != proposal.state:
            with engine.database.write() as session:
                page_store.update_proposal(session, proposal, state=state)


def _show_states(engine: Engine, archive: str) -> None:
    """FileVersion each proposal's state to its publication's card."""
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


def _changes(archive: TeamArchive, rows: Sequence[PageRow]) -> dict[int, list[FileChange]]:
    """Return the changed files by run. An ADR whose number someone has taken counts, as it needs another."""
    rows = [
        row
        for row in rows
        if row.blob is None or getattr(archive.tree.get(row.path), "blob", None) != row.blob
    ]
    found = archive.merged(rows)
    found |= _moved(archive, [row for row in rows if row.sent_as and row.name not in found])
    changes = defaultdict(list)
    for row in rows:
        if version := found.get(row.name):
            author = (
                version.page
                and version.needs_import(row)
                and archive.mirror.author(archive.base.commit, version.path)
            )
            changes[row.run_id].append(FileChange(row.name, version, author or None))
        elif row.blob or (row.number in archive.numbers and not row.stamp):
            changes[row.run_id].append(FileChange(row.name, None))
    return changes


def _moved(archive: TeamArchive, rows: Sequence[PageRow]) -> dict[str, FileVersion]:
    """Find the files that people have renamed, by their id and a revision that only we can have written."""
    if not rows:
        return {}
    names = {row.name for row in rows}
    paths = archive.mirror.holding(archive.base.commit, "^.?id.?: *.?[A-Z]+-[0-9]+[^-0-9]*$", "*.md")
    with archive.database.read() as session:
        known = set(session.scalars(select(PageRow.path).filter_by(archive=archive.key)))
    found = file_states.read(archive.mirror, archive.tree, set(paths) - known).values()
    with archive.database.read() as session:
        return {
            version.page.id: version
            for version in found
            if version.page and version.page.id in names
            if (row := session.scalar(select(RecordRow).filter_by(name=version.page.id)))
            if records.revision(session, row, version.page.revision)
        }
