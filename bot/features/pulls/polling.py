"""Finds the pull requests that have been opened, pushed to, merged or closed since the last poll."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import delete, select, tuple_
from sqlalchemy.exc import IntegrityError

from agents.interfaces.activity import DAY
from bot.engine.core import Engine
from bot.features.pulls import runs
from bot.features.pulls.repository import WatchedRepository
from bot.integrations.forge import PullDetails
from bot.repeat import logging_failure
from bot.store.tables import UNASKED, PullRow, WatchRow

MAX_AT_FIRST_POLL = 3
"""How many are reviewed of those that are open when review is turned on, and have changed within a day."""


def poll_pull_requests(engine: Engine) -> None:
    """Look over the copy that `following` keeps. With nothing new, that costs no request."""
    watched = [
        (project, name, source.hosted_as.lower())
        for project in engine.settings.config.projects.values()
        for name, source in project.repositories.items()
        if source.hosted_as and source.review_pull_requests
    ]
    _stop_watching(
        engine, keep=[(channel, key) for project, _, key in watched for channel in project.channels]
    )
    for project, name, key in watched:
        with _checking(f"the reviews of {key}"):
            _poll_repository(WatchedRepository.of(engine, project, name))


@contextmanager
def _checking(what: str) -> Iterator[None]:
    with logging_failure(what), suppress(IntegrityError):  # Another worker has just done the same.
        yield


def _stop_watching(engine: Engine, keep: list[tuple[str, str]]) -> None:
    """Forget the other repositories, so that turning one on again skips what was opened meanwhile."""
    unwanted = tuple_(WatchRow.channel, WatchRow.repo).not_in(keep)
    with engine.database.read() as session:
        any_left = session.scalar(select(WatchRow.repo).where(unwanted).limit(1))
    if any_left:
        with engine.database.write() as session:
            session.execute(delete(WatchRow).where(unwanted))


def _poll_repository(repository: WatchedRepository) -> None:
    if not repository.is_followed():
        return
    listed = {pull.number: pull for pull in repository.open_pulls()}
    ready = [pull for pull in listed.values() if not pull.draft]
    if not _was_polled_before(repository):
        _start_watching(repository, ready)
    rows = repository.open_rows()
    for number in rows.keys() - listed.keys():
        with _checking(f"{repository.key}#{number}"):
            runs.end_if_closed(repository, rows[number])
    for pull in ready:
        if repository.engine.winding_down:
            return
        with _checking(f"{repository.key}#{pull.number}"):
            _review_if_due(repository, pull, rows.get(pull.number) or repository.row(pull.number))


def _review_if_due(repository: WatchedRepository, pull: PullDetails, row: PullRow | None) -> None:
    if row and row.run_id:
        runs.update(repository, row, pull)
    elif row and row.open and row.gist == repository.gist(pull):
        return  # The first poll skipped it, and it has not changed.
    elif repository.has_room_for_outsider() if pull.fork or pull.stranger else repository.has_room():
        runs.start(repository, pull, UNASKED)


def _was_polled_before(repository: WatchedRepository) -> bool:
    query = select(WatchRow).filter_by(repo=repository.key)
    with repository.engine.database.read() as session:
        return session.scalar(query.where(WatchRow.channel.in_(repository.project.channels))) is not None


def _start_watching(repository: WatchedRepository, ready: list[PullDetails]) -> None:
    """Mark all but the latest few as seen, so that they are left until their next push."""
    latest = sorted(ready, key=lambda pull: (pull.updated_at, pull.number), reverse=True)
    fresh = [pull for pull in latest if pull.updated_at > time.time() - DAY][:MAX_AT_FIRST_POLL]
    skipped = [
        repository.new_row(pull)
        for pull in latest
        if pull not in fresh and not ((row := repository.row(pull.number)) and row.run_id)
    ]
    with repository.engine.database.write() as session:
        session.add(WatchRow(channel=repository.project.channels[0], repo=repository.key))
        for new in skipped:
            session.merge(new)
