"""Makes and renews the board: the run that holds a project's standing reports, or a private channel's."""

import time

from sqlalchemy import select

from agents.interfaces.activity import DAY
from agents.records import short_hash
from agents.records.board import Board, Report
from agents.records.requirement import Requirement
from agents.records.task import Task
from agents.records.ticket import Ticket
from agents.reports.gaps import QUIET_DAYS, utc_today
from agents.reports.work import BUILT_ON
from bot.engine import control, privacy
from bot.engine.core import Engine
from bot.engine.run import Run
from bot.engine.walk import rerun_leg
from bot.queries.reports import ProjectReports
from bot.repeat import logging_failure
from bot.store import records, runs
from bot.store.tables import (
    UNASKED,
    LegRow,
    LinkRow,
    PlaceRow,
    RecordRow,
    ReviewRow,
    RunRow,
)


def refresh_all(engine: Engine) -> None:
    """Renew every board that is behind, and make one for each project that now has something to report."""
    with engine.database.read() as session:
        boards, channels = runs.boards(session), runs.all_channels(session)
    for board in boards:
        with logging_failure(f"the reports of {board.channel}"):
            refresh(engine, board)
    served = {board.channel for board in boards}
    for channel in channels:
        with logging_failure(f"the reports of {channel}"):
            if channel in served or not _may_have_news(engine, channel):
                continue
            if served.isdisjoint(sharing := _channels_sharing(engine, channel)):
                served.update(sharing)
                if (home := home_of(engine, channel)) and _has_news(engine, home):
                    make(engine, home, UNASKED)


def find(engine: Engine, channel: str) -> RunRow | None:
    """Return the board of this channel's project, or its own if it is private."""
    channels = _channels_sharing(engine, channel)
    with engine.database.read() as session:
        return next((board for board in runs.boards(session) if board.channel in channels), None)


def home_of(engine: Engine, channel: str, present: bool = False) -> str | None:
    """Return the channel that the board belongs in.

    That is the project's first that the bot works in, and that may see all its records if any may. `present`
    says that the bot is in this channel, even if it has no run there.
    """
    channels = _channels_sharing(engine, channel)
    with engine.database.read() as session:
        used = runs.changes(session, channels)
    known = [candidate for candidate in channels if candidate in used or (present and candidate == channel)]
    open_to_all = (
        candidate for candidate in known if set(channels) <= set(privacy.readable_in(engine, candidate))
    )
    return next(open_to_all, None) or next(iter(known), None)


def make(engine: Engine, home: str, by: str) -> RunRow:
    """Start the board in its home channel, unless there is one, and return it refreshed."""
    origin = runs.BOARD + " ".join(sorted(_channels_sharing(engine, home)))
    control.start_once(engine, RunRow(origin=origin, channel=home, started_by=by), _subject(engine, home))
    board = find(engine, home)
    assert board
    refresh(engine, board)
    return board


def refresh(engine: Engine, board: RunRow) -> None:
    """Renew the reports if the project, the day or who may read them has changed. Otherwise write nothing."""
    readable, subject = privacy.readable_in(engine, board.channel), _subject(engine, board.channel)
    has = engine.settings.project(board.channel).has
    with engine.database.read() as session:
        stopped = session.scalars(select(RecordRow.name).filter_by(run_id=board.id, state="rejected")).all()
        seen = session.scalar(select(LegRow.subject_hash).filter_by(run_id=board.id))
        changes = runs.changes(session, readable)
    state = short_hash([subject.hash, sorted(readable), changes, repr(has), str(utc_today()), stopped])
    if state != seen:
        # Catch up once here, so that the reports' steps do not each do the same work.
        ProjectReports(engine, board.channel).catch_up()
        with engine.change(board.id) as run:
            records.revise(run.session, run.subject, subject, author=None)
            for name in stopped:
                _empty_rejected(run, run.records[name])
            rerun_leg(run, run.first_leg, state)


def _channels_sharing(engine: Engine, channel: str) -> tuple[str, ...]:
    """Return the channels that have one board with this one."""
    channels = privacy.open_to(engine, channel)
    return (channel,) if len(channels) > 1 and privacy.is_private(engine, channel) else channels


def _subject(engine: Engine, channel: str) -> Board:
    hidden = set(privacy.open_to(engine, channel)) - set(privacy.readable_in(engine, channel))
    return Board(own_only=bool(hidden))


def _empty_rejected(run: Run, row: RecordRow) -> None:
    """Empty a rejected report.

    It is not updated, so it would go on showing withdrawn records, and would show them to new guests.
    """
    report = run.read(row)
    if row.state == "rejected" and isinstance(report, Report):
        records.overwrite(run.session, row, report.stopped())


def _may_have_news(engine: Engine, channel: str) -> bool:
    """Return False if the channel plainly has nothing to report, without asking Slack who may read it."""
    own = select(RecordRow.id).join(RunRow).where(runs.held_in([channel]))
    filed = own.where(RecordRow.kind == Ticket.kind).join(PlaceRow)
    shipped = own.where(RecordRow.kind == Task.kind).join(LinkRow).filter_by(relation=BUILT_ON)
    long_ago = time.time() - (QUIET_DAYS - 1) * DAY
    aged = own.where(RecordRow.kind == Requirement.kind).join(ReviewRow).where(ReviewRow.at < long_ago)
    with engine.database.read() as session:
        return bool(session.scalar(select(filed.exists() | shipped.exists() | aged.exists())))


def _has_news(engine: Engine, channel: str) -> bool:
    reports = ProjectReports(engine, channel)
    return bool(reports.listed("progress").total or reports.listed("quiet").total)
