"""Proposes a change to a diagram."""

from functools import partial

from agents.architecture.diagram_updater import with_change
from agents.base import Failure
from agents.records.diagram import DiagramChange
from agents.text import clipped
from agents.text.markdown import literal, unlinked
from bot.features.publishing.file_proposal import FileEdit, FileProposal
from bot.integrations.forge import PullText
from bot.integrations.project import Integrations


class Redrawing(FileProposal[DiagramChange]):
    def edit(self, integrations: Integrations, record: DiagramChange) -> FileEdit:
        if not integrations.takes_meeting_text(record.repository):
            raise Failure(
                "The repository has become public, and this draws on a meeting. Nothing was pushed."
            )
        title = clipped(unlinked(f"Redraw the diagram for {record.adr}: {record.title}"))
        message = f"Redraw the diagram for {record.adr}\n\n{unlinked(record.reason)}"
        return FileEdit(partial(with_change, record), message, PullText(title, _body(record)))


def _body(record: DiagramChange) -> str:
    thread = f" in [this thread]({record.thread})" if record.thread else ""
    paragraphs = (
        literal(record.reason),
        f"It follows from {record.adr}, “{literal(record.title)}”. Claude drew the change, and a person "
        f"approved it{thread}. Nothing has rendered it yet, so look at the file's preview.",
        *(f"**Warning:** {literal(warning)}" for warning in record.warnings),
    )
    return "\n\n".join(filter(None, paragraphs))
