"""Writes the record repositories in the data folder again. Publications hold whole files, names and all."""

import logging
from pathlib import Path

from sqlalchemy import select

from agents.base import Failure
from bot.engine.core import Engine
from bot.services.archive import OwnArchive
from bot.services.record_folder import RecordFolder
from bot.store import pages
from bot.store.tables import RunRow

log = logging.getLogger(__name__)


def rebuild(engine: Engine) -> dict[Path, int]:
    """Gives each folder with the number of its files."""
    with engine.database.read() as session:
        outsides = [engine.outside(channel) for channel in pages.publishing_channels(session)]
        wanted = [
            outside
            for outside in outsides
            if any(one.repository is None for one in pages.publications(session, outside.project.channels))
        ]
    folders = {(folder := RecordFolder(OwnArchive(outside))).path: folder for outside in wanted}
    return {path: folder.rebuild() for path, folder in folders.items()}


def catch_up(engine: Engine) -> None:
    """Brings this worker's folders level with what any worker has published or forgotten."""
    with engine.database.read() as session:
        channels = session.scalars(select(RunRow.channel).distinct()).all()
        publishing = pages.publishing_channels(session)
    folders = {}
    for channel in channels:
        folder = RecordFolder(OwnArchive(outside := engine.outside(channel)))
        if folder.path.exists() or (channel in publishing and not outside.project.publish_to):
            folders[folder.path] = folder
    for folder in folders.values():
        try:
            folder.catch_up()
        except Failure as failure:
            log.error("%s", failure)
