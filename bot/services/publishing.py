"""Commits a meeting's records. Doing it twice does no more than once, so `find` is simply doing it again."""

from agents.base import Failure
from agents.knowledge.publisher import Publication
from bot.services.archive import OwnArchive, TeamArchive
from bot.services.github import TIMEOUT
from bot.services.outages import repeatable
from bot.services.outside import Outside
from bot.services.proposing import propose
from bot.services.record_folder import RecordFolder


class Publishing:
    action = "commits them"
    timeout = float(TIMEOUT)
    conclusive = True

    def apply(self, outside: Outside, record: Publication, marker: str) -> str:
        if record.repository is None:
            archive = OwnArchive(outside, record.private_to)
            RecordFolder(archive).publish(record)
            return f"{archive.key} in the data folder"
        if record.repository != outside.project.publish_to:
            raise Failure(f"The project no longer publishes to {record.repository}, so nothing was pushed.")
        return propose(TeamArchive(outside, record.repository), record.masked())

    def find(self, outside: Outside, record: Publication, marker: str) -> str:
        return self.update(outside, record, marker)

    def update(self, outside: Outside, record: Publication, receipt: str) -> str:
        with repeatable():
            return self.apply(outside, record, receipt)
