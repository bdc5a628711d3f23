"""Keeps a private channel's words out of the files that go to a repository."""

from collections.abc import Collection

from agents.records import Record
from agents.records.adr_mark import AdrMark
from agents.records.diagram import DiagramChange
from agents.records.publication import Publication
from bot.engine.policy import Policy
from bot.engine.run import Run


class PublishingPolicy(Policy):
    kinds = (Publication, DiagramChange, AdrMark)

    def quoted_in(self, run: Run, record: Record) -> Collection[str]:
        to_repository = isinstance(record, Publication) and record.repository is not None
        return [run.subject.name] if to_repository or isinstance(record, DiagramChange | AdrMark) else ()
