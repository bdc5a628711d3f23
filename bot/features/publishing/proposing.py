"""Offers a meeting's files on a branch of their own, with a pull request if the repository is on GitHub.

Each part looks before it acts, so that doing it all again completes an attempt that was cut short.
"""

import uuid
from collections.abc import Sequence

from agents.base import Failure, Unavailable, require_alive
from agents.records.publication import Publication
from agents.text import day
from agents.text.markdown import literal
from bot.features.publishing import file_states
from bot.features.publishing.archive import TeamArchive, commit_message
from bot.features.publishing.branch_update import Update, offered_by
from bot.features.publishing.file_states import Wish
from bot.integrations.forge import OUR_BRANCHES, Pull, PullText
from bot.store import pages
from bot.store.tables import ProposalRow

MOST_LISTED = 100


def state_of(archive: TeamArchive, proposal: ProposalRow) -> tuple[str, Pull | None]:
    """Open, merged or closed. In a local repository, deleting the branch closes it."""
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
    """Gives the receipt."""
    name, integrations = archive.repository, archive.integrations
    if not integrations.takes_meeting_text(name):
        raise Failure(
            f"{name} is public, and records hold words from meetings, so nothing was pushed. "
            "To allow it, set meeting_text_in_public for that repository in countersign.toml."
        )
    with archive.database.read() as session:
        proposal = session.get(ProposalRow, (archive.key, publication.run))
    # Before the default branch is read, or a merge in between would look like files that people had dropped.
    state, pull = state_of(archive, proposal) if proposal else ("merged", None)
    rows = archive.rows(publication.run)
    merged = archive.merged(rows)
    wishes = file_states.wishes(rows, publication.files, merged)
    if proposal is None or state != "open":
        if not any(wish.new and wish.difference for wish in wishes):
            _note(archive, proposal, [wish for wish in wishes if wish.new], state=state)
            return _receipt(archive, proposal, pull)
        proposal, pull = _begin(archive, publication, proposal if state == "closed" else None), None
        wishes = file_states.wishes(archive.rows(publication.run), publication.files, merged)

    tip = archive.tip(proposal.branch)
    update = Update(archive, tip or archive.base.commit, wishes, merged)
    head = update.commit(
        commit_message([one.difference for one in update.granted if one.difference], publication.files)
    )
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
        body = _body(publication, [wish for wish in update.wishes if wish.path in offering], update.left)
        first = bool(offering) and proposal.head is None
        pull = integrations.forge(name).propose(
            proposal.branch, archive.base.branch, PullText(title, body), pull, label=first
        )
        if hosted and not offering:
            hosted.close_pull(pull.number)
    _note(archive, proposal, update.granted, head=head, state="open" if offering else "closed")
    return _receipt(archive, proposal, pull)


def _begin(archive: TeamArchive, publication: Publication, closed: ProposalRow | None) -> ProposalRow:
    """Its name is saved first, and so serves as the marker. What a closed one held is offered again."""
    branch = f"{OUR_BRANCHES}records-{publication.meeting.lower()}-{uuid.uuid4().hex[:6]}"
    with archive.database.write() as session:
        for row in pages.of_run(session, archive.key, publication.run):
            if closed and row.offered_on == closed.branch:
                row.offered = None
        return session.merge(
            ProposalRow(archive=archive.key, run_id=publication.run, branch=branch, head=None, state="open")
        )


def _note(archive: TeamArchive, proposal: ProposalRow | None, granted: Sequence[Wish], **values: str) -> None:
    with archive.database.write() as session:
        for wish in granted:
            branch = proposal.branch if proposal and wish.difference else None
            sent_as = wish.path if wish.text else wish.row.sent_as
            pages.change(session, wish.row, offered=wish.gist, offered_on=branch, sent_as=sent_as)
        if proposal:
            pages.settle(session, proposal, **values)


def _receipt(archive: TeamArchive, proposal: ProposalRow | None, pull: Pull | None) -> str:
    path = archive.integrations.source(archive.repository).path
    if pull:
        return pull.url
    return (
        f"branch {proposal.branch} in {path}"
        if proposal and path
        else f"{archive.base.branch} of {archive.repository}"
    )


def _body(publication: Publication, offered: Sequence[Wish], left: Sequence[Wish]) -> str:
    files = {file.id: file for file in publication.files if not file.held}
    lines = []
    for one in (wish.difference for wish in offered[:MOST_LISTED] if wish.difference):
        file = files.get(one.id)
        about = f"{file.headline} (approved by {file.approver})" if file else "it no longer stands"
        lines.append(f"- {one.verb.title()} **{one.id}**: {literal(about)}")
    where = f"[its thread]({publication.thread})" if publication.thread else "its thread"
    paragraphs = (
        f"What people have approved of {publication.meeting} in {where}. This grows as they approve more.",
        "\n".join(lines) or "Nothing is left to merge: what this offered has been withdrawn.",
        "You can reword a record here: once merged, that becomes its next revision.",
        *(
            f"**Note:** {wish.row.name} has changed in Slack, but its file is left as it was edited here."
            for wish in left
        ),
    )
    return "\n\n".join(paragraphs)
