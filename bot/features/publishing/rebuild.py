"""Writes the record repositories in the data folder again. Publications hold whole files, names and all."""

import logging
from pathlib import Path

from sqlalchemy.orm import Session

from agents.base import Failure
from bot.engine.core import Engine
from bot.features.publishing.archive import OwnArchive
from bot.features.publishing.record_folder import RecordFolder
from bot.store import pages, privacy
from bot.store.runs import all_channels

log = logging.getLogger(__name__)


def rebuild(engine: Engine) -> dict[Path, int]:
    """Gives each folder with the number of its files."""
    with engine.database.read() as session:
        wanted = [
            RecordFolder(_archive(engine, session, channel))
            for channel in pages.publishing_channels(session)
            if any(one.repository is None for one in pages.publications(session, [channel]))
        ]
    return {path: folder.rebuild() for path, folder in {one.path: one for one in wanted}.items()}


def catch_up(engine: Engine) -> None:
    """Brings this worker's folders level with what any worker has published or forgotten."""
    with engine.database.read() as session:
        channels = all_channels(session)
        archives = {channel: _archive(engine, session, channel) for channel in channels}
        publishing = pages.publishing_channels(session)
    folders = {}
    for channel, archive in archives.items():
        folder, goes_here = (
            RecordFolder(archive),
            archive.private_to or not archive.integrations.project.publish_to,
        )
        if folder.path.exists() or (channel in publishing and goes_here):
            folders[folder.path] = folder
    for folder in folders.values():
        try:
            folder.catch_up()
        except Failure as failure:
            log.error("%s", failure)


def _archive(engine: Engine, session: Session, channel: str) -> OwnArchive:
    private = channel in privacy.private_channels(session)
    return OwnArchive(engine.integrations(channel), channel if private else None)
