"""Proposes a superseded ADR's new status by itself, in a repository that does not get the new ADR.

It sends no words from a meeting, so the repository may be public.
"""

from functools import partial

from agents.base import Failure
from agents.code.adr_status import is_retired, superseded_status, with_status
from agents.records.adr_mark import AdrMark
from agents.text.markdown import literal, unlinked
from bot.features.publishing.file_proposal import FileEdit, FileProposal
from bot.features.publishing.superseded import can_be_marked
from bot.integrations.forge import PullText
from bot.integrations.project import Integrations


class Marking(FileProposal[AdrMark]):
    def edit(self, integrations: Integrations, record: AdrMark) -> FileEdit:
        title = unlinked(f"Mark {record.label} as superseded by {record.by}")
        body = (
            f"The team has approved {record.by} in the place of {literal(record.path)}. "
            f"Only the status changes. To read it, type `/countersign why {record.by}` in Slack."
        )
        return FileEdit(partial(_marked, record), title, PullText(title, body))


def _marked(record: AdrMark, text: str) -> str:
    if not can_be_marked(text):
        raise Failure(f"{record.path} is gone from {record.repository}, or is not UTF-8. Nothing was pushed.")
    return text if is_retired(text) else with_status(text, superseded_status(text, record.path, record.by))
