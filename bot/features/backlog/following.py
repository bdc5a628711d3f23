"""The backlog's part of the poll: one page of each tracker's changes, and one of its sweep."""

from sqlalchemy import select

from bot.engine.core import Engine
from bot.queries.backlog_reading import Reader, homes_of
from bot.repeat import logging_failure
from bot.store import backlog
from bot.store.tables import BacklogRow


def catch_up(engine: Engine) -> None:
    wanted = readers(engine)
    _remove_others(engine, list(wanted))
    for reader in wanted.values():
        with logging_failure(f"the issues of {reader.home}"):
            state = reader.state()
            if state.trouble or not state.behind:  # Otherwise the filler has it.
                reader.follow(state)
                reader.sweep(state)


def readers(engine: Engine) -> dict[str, Reader]:
    """Return a reader for each home of each project, by the home in lower case."""
    return {
        home.lower(): Reader(engine.database, engine.integrations(project.channels[0]), home)
        for project in engine.settings.config.projects.values()
        for home in homes_of(project)
    }


def _remove_others(engine: Engine, homes: list[str]) -> None:
    """Delete the index of each home that has left the configuration."""
    with engine.database.read() as session:
        left = session.scalars(select(BacklogRow.id).where(BacklogRow.home.not_in(homes))).all()
    while left:
        with engine.database.write() as session:
            row = session.get_one(BacklogRow, left[0])
            # This may be cut short, and the home may come back.
            row.cursor, row.behind, row.swept_at = None, True, None
            if backlog.remove(session, row):
                session.delete(row)
                left = left[1:]
