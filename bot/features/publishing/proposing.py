"""Offers a meeting's files on a branch of their own, with a pull request if the repository is on GitHub.

Each part looks before it acts, so that doing it all again completes an attempt that was cut short.
"""

import uuid
from collections.abc import Collection, Sequence

from agents.base import Failure, Unavailable, require_alive
from agents.records.publication import Publication
from agents.text import day
from agents.text.markdown import literal
from bot.features.publishing import file_states, page_store, superseded
from bot.features.publishing.archive import INDEX_UPDATE, TeamArchive, commit_message
from bot.features.publishing.branch_update import BranchUpdate, offered_by
from bot.features.publishing.file_states import Target
from bot.features.publishing.superseded import Mark
from bot.integrations.forge import OUR_BRANCHES, Pull, PullText
from bot.store.tables import ProposalRow

MOST_LISTED = 100


def state_of(archive: TeamArchive, proposal: ProposalRow) -> tuple[str, Pull | None]:
    """Return open, merged or closed, and the pull request. A deleted local branch counts as closed."""
    if forge := archive.integrations.hosted_forge(archive.repository):
        pull = forge.find_pull(proposal.branch)
        return pull.state if pull else proposal.state, pull
    if proposal.state != "open" or proposal.head is None:
        return proposal.state, None
    there = archive.tip(proposal.branch)
    try:
        landed = not offered_by(archive, there or proposal.head)
    except Failure as failure:
        if there or isinstance(failure, Unavailable):
            raise
        landed = False  # The commit is neither in the repository nor in our copy of it.
    return "merged" if landed else "open" if there else "closed", None


def propose(archive: TeamArchive, publication: Publication) -> str:
    """Bring the meeting's branch and pull request up to date, and return the receipt."""
    name, integrations = archive.repository, archive.integrations
    if not integrations.takes_meeting_text(name):
        raise Failure(
            f"{name} is public, and records hold words from meetings, so nothing was pushed. "
            "To allow it, set meeting_text_in_public for that repository in countersign.toml."
        )
    with archive.database.read() as session:
        proposal = session.get(ProposalRow, (archive.key, publication.run))
    # This comes before the default branch is read, or a merge in between would look like dropped files.
    state, pull = state_of(archive, proposal) if proposal else ("merged", None)
    rows = archive.rows(publication.run)
    merged = archive.merged(rows)
    targets = file_states.targets(rows, publication.files, merged)
    if proposal is None or state != "open":
        new = [target for target in targets if target.is_new]
        if not (any(target.difference for target in new) or (new and archive.index_is_behind(merged))):
            _save_offer(archive, proposal, new, state=state)
            return _receipt(archive, proposal, pull)
        proposal, pull = _begin(archive, publication, proposal if state == "closed" else None), None
        targets = file_states.targets(archive.rows(publication.run), publication.files, merged)

    tip = archive.tip(proposal.branch)
    marks = superseded.marks(archive.mirror, archive.base.commit, targets, publication.files, merged)
    _save_former_statuses(archive, marks)
    update = BranchUpdate(archive, publication.meeting, tip or archive.base.commit, targets, merged, marks)
    differences = [target.difference for target in update.applied if target.difference]
    if not differences and archive.index_is_behind(merged):
        differences = [INDEX_UPDATE]
    head = update.commit(commit_message(differences, publication.files))
    offering = offered_by(archive, head)
    if tip or offering:
        require_alive(integrations.alive)
        archive.mirror.push(head, proposal.branch, archive.base, onto=tip)
    hosted = integrations.hosted_forge(name)
    if hosted and pull and (pull := hosted.pull(pull.number)).state != "open":
        # It ended while this was being pushed, so what is new needs another.
        return propose(TeamArchive(integrations, name), publication)
    if pull or offering:
        title = f"Records of {publication.meeting}, {day(publication.date)}"
        body = _body(publication, update, offering)
        first = bool(offering) and proposal.head is None
        pull = integrations.forge(name).propose(
            proposal.branch, archive.base.branch, PullText(title, body), pull, label=first
        )
        if hosted and not offering:
            hosted.close_pull(pull.number)
    _save_offer(archive, proposal, update.applied, head=head, state="open" if offering else "closed")
    return _receipt(archive, proposal, pull)


def _begin(archive: TeamArchive, publication: Publication, closed: ProposalRow | None) -> ProposalRow:
    """Start a proposal, which offers again what a closed one held.

    The branch's name is stored before anything is pushed, and so serves as the marker.
    """
    branch = f"{OUR_BRANCHES}records-{publication.meeting.lower()}-{uuid.uuid4().hex[:6]}"
    with archive.database.write() as session:
        for row in page_store.of_run(session, archive.key, publication.run):
            if closed and row.offered_on == closed.branch:
                row.offered = None
        return session.merge(
            ProposalRow(archive=archive.key, run_id=publication.run, branch=branch, head=None, state="open")
        )


def _save_former_statuses(archive: TeamArchive, marks: Sequence[Mark]) -> None:
    """Store what withdrawing an ADR must put back. It comes before the push, which may be cut short."""
    for row in {row for mark in marks for row in mark.rows}:
        former = {mark.path: mark.former for mark in marks if row in mark.rows}
        if former != row.marked:
            with archive.database.write() as session:
                page_store.update_page(session, row, marked=former)


def _save_offer(
    archive: TeamArchive, proposal: ProposalRow | None, applied: Sequence[Target], **values: str
) -> None:
    with archive.database.write() as session:
        for target in applied:
            branch = proposal.branch if proposal and target.difference else None
            sent_as = target.path if target.text else target.row.sent_as
            page_store.update_page(
                session, target.row, offered=target.gist, offered_on=branch, sent_as=sent_as
            )
        if proposal:
            page_store.update_proposal(session, proposal, **values)


def _receipt(archive: TeamArchive, proposal: ProposalRow | None, pull: Pull | None) -> str:
    path = archive.integrations.source(archive.repository).path
    if pull:
        return pull.url
    return (
        f"branch {proposal.branch} in {path}"
        if proposal and path
        else f"{archive.base.branch} of {archive.repository}"
    )


def _body(publication: Publication, update: BranchUpdate, offering: Collection[str]) -> str:
    offered = [target for target in update.targets if target.path in offering]
    files = {file.id: file for file in publication.files if not file.held}
    lines = []
    for change in (target.difference for target in offered[:MOST_LISTED] if target.difference):
        file = files.get(change.id)
        about = f"{file.headline} (approved by {file.approver})" if file else "it no longer stands"
        lines.append(f"- {change.verb.title()} **{change.id}**: {literal(about)}")
    for mark in (mark for mark in update.marks if mark.path in offering):
        does = "has its former status back" if mark.status == mark.former else "is superseded"
        lines.append(f"- {literal(mark.path)} {does}. Nothing else in it changes.")
    if offering and not lines:
        lines.append("- Update the index of what is in force, to match the records' files.")
    where = f"[its thread]({publication.thread})" if publication.thread else "its thread"
    paragraphs = (
        f"What people have approved of {publication.meeting} in {where}. This grows as they approve more.",
        "\n".join(lines) or "Nothing is left to merge: what this offered has been withdrawn.",
        "You can reword a record here: once merged, that becomes its next revision.",
        *(
            f"**Note:** {target.row.name} has changed in Slack, but its file is left as it was edited here."
            for target in update.skipped
        ),
    )
    return "\n\n".join(paragraphs)
