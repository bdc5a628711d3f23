"""Proposes a change to a diagram, on a branch of its own.

The branch's name serves as the marker. Each part looks before it acts, so that doing it all again
completes an attempt that was cut short, or brings the pull request up to date.
"""

from agents.architecture.diagram_updater import with_change
from agents.base import Failure, require_alive
from agents.code.diffs import Base
from agents.records.diagram import DiagramChange
from agents.text import clipped
from agents.text.markdown import literal, unlinked
from bot.integrations.errors import repeatable
from bot.integrations.forge import Forge, Pull, PullText
from bot.integrations.git.repository import SandboxedRepository
from bot.integrations.http import TIMEOUT
from bot.integrations.project import Integrations


class Redrawing:
    action = "pushes a branch, with a pull request if the repository is on GitHub"
    timeout = float(TIMEOUT)
    conclusive = True

    def apply(self, integrations: Integrations, record: DiagramChange, marker: str) -> str:
        if not integrations.takes_meeting_text(record.repository):
            raise Failure(
                "The repository has become public, and this draws on a meeting. Nothing was pushed."
            )
        repository, forge = integrations.repository(record.repository), integrations.forge(record.repository)
        branch, pull = _latest(forge, record.branch)
        if pull and pull.state == "closed":
            raise Failure(f"{pull.url} has been closed, so nothing was pushed. Reopen it, then retry.")
        base = repository.latest()
        now = repository.read(base.commit, record.path) or ""
        redrawn = with_change(record, now)
        if redrawn == now:
            return pull.url if pull and pull.number else f"already on {base.branch} of {record.repository}"
        require_alive(integrations.alive)
        _push(repository, base, branch, record, redrawn)
        title = clipped(unlinked(f"Redraw the diagram for {record.adr}: {record.title}"))
        unmerged = pull if pull and pull.state == "open" else None
        return forge.propose(branch, base.branch, PullText(title, _body(record)), unmerged).url

    def find(self, integrations: Integrations, record: DiagramChange, marker: str) -> str | None:
        arrived = integrations.forge(record.repository).find_pull(record.branch)
        return self.update(integrations, record, marker) if arrived else None

    def update(self, integrations: Integrations, record: DiagramChange, receipt: str) -> str:
        with repeatable():
            return self.apply(integrations, record, record.branch)


def _latest(forge: Forge, first: str) -> tuple[str, Pull | None]:
    """Return the branch to push and the last pull request. After a merge, a change gets a new branch."""
    branch, last = first, None
    while pull := forge.find_pull(branch):
        if pull.state != "merged":
            return branch, pull
        branch, last = f"{first}-after-{pull.number}", pull
    return branch, last


def _push(repository: SandboxedRepository, base: Base, branch: str, record: DiagramChange, text: str) -> None:
    there = repository.mirror.remote_head(branch)
    if there is None or repository.read(there, record.path) != text:
        message = f"Redraw the diagram for {record.adr}\n\n{unlinked(record.reason)}"
        commit = repository.mirror.commit_files(base.commit, {record.path: text}, message)
        repository.mirror.push(commit, branch, base)


def _body(record: DiagramChange) -> str:
    thread = f" in [this thread]({record.thread})" if record.thread else ""
    paragraphs = (
        literal(record.reason),
        f"It follows from {record.adr}, “{literal(record.title)}”. Claude drew the change, and a person "
        f"approved it{thread}. Nothing has rendered it yet, so look at the file's preview.",
        *(f"**Warning:** {literal(warning)}" for warning in record.warnings),
    )
    return "\n\n".join(filter(None, paragraphs))
