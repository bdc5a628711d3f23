"""Writes the record repositories in the data folder from the stored publications, which hold whole files."""

import logging
from pathlib import Path

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from agents.base import Failure
from bot.engine.core import Engine
from bot.features.publishing import page_store
from bot.features.publishing.archive import OwnArchive
from bot.features.publishing.record_folder import RecordFolder
from bot.features.publishing.work_tree import WorkTree
from bot.store import privacy
from bot.store.runs import all_channels
from bot.store.tables import RunRow

log = logging.getLogger(__name__)


def rebuild(engine: Engine) -> dict[Path, int]:
    """Write every folder afresh, and return each with the number of its files."""
    with engine.database.read() as session:
        wanted = [
            RecordFolder(_archive(engine, session, channel))
            for channel in page_store.publishing_channels(session)
            if any(found.repository is None for found in page_store.publications(session, [channel]))
        ]
    return {path: folder.rebuild() for path, folder in {folder.path: folder for folder in wanted}.items()}


class FolderSync:
    """Calls `catch_up`, which reads every publication's hash, only if something has changed since it did."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._synced: object = None

    def run(self) -> None:
        with self._engine.database.read() as session:
            versions = session.scalar(select(func.sum(RunRow.version + 1)))
            private = privacy.private_channels(session)
        if (versions, private, self._complete_folders()) != self._synced and catch_up(self._engine):
            self._synced = versions, private, self._complete_folders()

    def _complete_folders(self) -> set[Path]:
        return {path for path in self._engine.settings.home.glob("records/*") if WorkTree(path).is_complete}


def catch_up(engine: Engine) -> bool:
    """Update this worker's folders with what any worker has published, and return whether all succeeded."""
    with engine.database.read() as session:
        channels = all_channels(session)
        archives = {channel: _archive(engine, session, channel) for channel in channels}
        publishing = page_store.publishing_channels(session)
    folders = {}
    for channel, archive in archives.items():
        folder = RecordFolder(archive)
        goes_here = archive.private_to or not archive.integrations.project.publish_to
        if folder.path.exists() or (channel in publishing and goes_here):
            folders[folder.path] = folder
    succeeded = True
    for folder in folders.values():
        try:
            folder.catch_up()
        except Failure as failure:
            log.error("%s", failure)
            succeeded = False
    return succeeded


def _archive(engine: Engine, session: Session, channel: str) -> OwnArchive:
    private = channel in privacy.private_channels(session)
    return OwnArchive(engine.integrations(channel), channel if private else None)
