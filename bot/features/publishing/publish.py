"""The write that commits a meeting's records. It is idempotent, so `find` and `update` simply repeat it."""

from agents.base import Failure
from agents.knowledge.pages import masked_publication
from agents.records.publication import Publication
from bot.features.publishing.archive import OwnArchive, TeamArchive
from bot.features.publishing.proposing import propose
from bot.features.publishing.record_folder import RecordFolder
from bot.integrations.errors import repeatable
from bot.integrations.http import TIMEOUT
from bot.integrations.project import Integrations


class Publishing:
    action = "commits them"
    timeout = float(TIMEOUT)
    conclusive = True

    def apply(self, integrations: Integrations, record: Publication, marker: str) -> str:
        if record.repository is None:
            archive = OwnArchive(integrations, record.private_to)
            RecordFolder(archive).publish(record)
            return f"{archive.key} in the data folder"
        if record.repository != integrations.project.publish_to:
            raise Failure(f"The project no longer publishes to {record.repository}, so nothing was pushed.")
        return propose(TeamArchive(integrations, record.repository), masked_publication(record))

    def find(self, integrations: Integrations, record: Publication, marker: str) -> str:
        return self.update(integrations, record, marker)

    def update(self, integrations: Integrations, record: Publication, receipt: str) -> str:
        with repeatable():
            return self.apply(integrations, record, receipt)
