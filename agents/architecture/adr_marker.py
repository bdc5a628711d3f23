"""Offers to mark each superseded ADR that the pull request of the meeting's records can't reach."""

from collections.abc import Sequence

from agents.base import Agent, Capabilities, Context, NothingToDo
from agents.interfaces.archive import Archive
from agents.records import short_hash
from agents.records.adr import Adr
from agents.records.adr_mark import AdrMark
from agents.records.citation import Citation


class AdrMarker(Agent[Adr, AdrMark]):
    name = "adr_marker"
    group = "architecture"
    title = "Superseded ADRs"
    produces = (AdrMark,)
    seldom_needed = True

    def takes(self, subject: Adr, has: Capabilities) -> bool:
        return bool(subject.supersedes)

    def run(self, subject: Adr, ctx: Context) -> Sequence[AdrMark]:
        published_to = ctx.use(Archive).repository
        left = [
            old
            for old in subject.supersedes
            if old.repository != published_to or not ctx.project.takes_meeting_text(old.repository)
        ]
        if not left or ctx.project.private:
            raise NothingToDo
        return [_mark(old, ctx) for old in left]

    run_offline = run


def _mark(old: Citation, ctx: Context) -> AdrMark:
    new = ctx.step.source.id
    # Two installations may share a repository, and each has an ARC-001.
    branch = f"countersign/supersede-{new.lower()}-{short_hash([ctx.run.origin.title, old.path])[:6]}"
    return AdrMark(key=old.name, repository=old.repository, path=old.path, by=new, branch=branch)


adr_marker = AdrMarker()
