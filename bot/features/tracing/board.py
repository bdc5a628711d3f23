"""The run that holds a project's standing reports, or a private channel's: when it is made and renewed."""

import time
from collections.abc import Sequence

from sqlalchemy import select, union
from sqlalchemy.orm import Session

from agents.interfaces.activity import DAY
from agents.records import digest
from agents.records.board import Board, Report
from agents.records.requirement import Requirement
from agents.records.task import Task
from agents.records.ticket import Ticket
from agents.reports.gaps import QUIET_DAYS, Lack, gaps, utc_today
from agents.reports.work import BUILT_ON, on_record
from bot.engine import control, privacy
from bot.engine.background import checking
from bot.engine.core import Engine
from bot.engine.run import Run, kind_of
from bot.engine.walk import renew
from bot.queries.memory import ProjectMemory
from bot.store import records, runs
from bot.store.tables import (
    UNASKED,
    LegRow,
    LinkRow,
    PlaceRow,
    RecordRow,
    ReviewRow,
    RunRow,
    StepRow,
)

CHEAP = 2
"""Seconds. Reports that take no longer are renewed after every change."""
REST = 10
"""Seconds of rest for each second beyond that. They read the whole project, in everyone's process."""
LONGEST_REST = 7200


def keep_up(engine: Engine) -> None:
    """Renew every board that is behind, and make one for each project that now has something to report."""
    with engine.database.read() as session:
        boards = runs.boards(session)
    for board in boards:
        with checking(f"the reports of {board.channel}"):
            refresh(engine, board)
    served = {board.channel for board in boards}
    for channel in _promising(engine):
        with checking(f"the reports of {channel}"):
            if served.isdisjoint(channels := _sharing(engine, channel)):
                served.update(channels)
                if (home := home_of(engine, channel)) and _has_news(engine, home):
                    make(engine, home, UNASKED)


def find(engine: Engine, channel: str) -> RunRow | None:
    """The board of this channel's project, or its own if it is private."""
    channels = _sharing(engine, channel)
    with engine.database.read() as session:
        return next((board for board in runs.boards(session) if board.channel in channels), None)


def home_of(engine: Engine, channel: str, present: bool = False) -> str | None:
    """The project's first channel that the bot works in, and that may see all its records if any may.

    `present` says that the bot is in this channel, even if it has no run there.
    """
    channels = _sharing(engine, channel)
    with engine.database.read() as session:
        used = runs.changes(session, channels)
    known = [one for one in channels if one in used or (present and one == channel)]
    open_to_all = (one for one in known if set(channels) <= set(privacy.readable_in(engine, one)))
    return next(open_to_all, None) or next(iter(known), None)


def make(engine: Engine, home: str, by: str) -> RunRow:
    origin = runs.BOARD + " ".join(sorted(_sharing(engine, home)))
    control.start_once(
        engine, RunRow(origin=origin, channel=home, started_by=by, state="active"), _face(engine, home)
    )
    board = find(engine, home)
    assert board
    refresh(engine, board)
    return board


def refresh(engine: Engine, board: RunRow) -> None:
    """Does nothing, and writes nothing, unless the project, the day or who may read it has changed.

    Costly reports also rest between renewals, and the poll that follows the rest catches up.
    """
    readable, face = privacy.readable_in(engine, board.channel), _face(engine, board.channel)
    has = engine.settings.project(board.channel).has
    with engine.database.read() as session:
        sight = face.hash + digest([sorted(readable), runs.erasures(session, readable)])
        stopped = session.scalars(select(RecordRow.name).filter_by(run_id=board.id, state="rejected")).all()
        seen = session.scalar(select(LegRow.subject_hash).filter_by(run_id=board.id))
        state = sight + digest([runs.changes(session, readable), repr(has), str(utc_today()), stopped])
        # What the channel may no longer see, or a person has forgotten or stopped, can't wait.
        urgent = not (seen and seen.startswith(sight)) or _to_blank(engine, session, stopped)
        resting = _resting(session, board)
    if state != seen and (urgent or not resting):
        with engine.change(board.id) as run:
            records.revise(run.session, run.subject, face, author=None)
            for name in stopped:
                _blank(run, run.records[name])
            renew(run, run.first_leg, state)


def _resting(session: Session, board: RunRow) -> bool:
    steps = session.scalars(select(StepRow).filter_by(run_id=board.id).where(StepRow.state != "replaced"))
    times = [(step.started_at, step.finished_at or time.time()) for step in steps if step.started_at]
    rests = (end + min(REST * (end - start - CHEAP), LONGEST_REST) for start, end in times)
    return time.time() < max(rests, default=0)


def _to_blank(engine: Engine, session: Session, stopped: Sequence[str]) -> bool:
    rows = session.scalars(select(RecordRow).where(RecordRow.name.in_(stopped))).unique()
    kinds = ((row, kind_of(engine.routing, row)) for row in rows)
    return any(issubclass(kind, Report) and row.hash != kind.stopped().hash for row, kind in kinds)


def _sharing(engine: Engine, channel: str) -> tuple[str, ...]:
    """The channels that have one board with this one."""
    channels = privacy.open_to(engine, channel)
    return (channel,) if len(channels) > 1 and privacy.is_private(engine, channel) else channels


def _face(engine: Engine, channel: str) -> Board:
    hidden = set(privacy.open_to(engine, channel)) - set(privacy.readable_in(engine, channel))
    return Board(own_only=bool(hidden))


def _blank(run: Run, row: RecordRow) -> None:
    """A report that is no longer updated would go on showing what has been withdrawn, and to new guests."""
    report = run.read(row)
    if row.state == "rejected" and isinstance(report, Report):
        records.overwrite(run.session, row, report.stopped())


def _promising(engine: Engine) -> list[str]:
    """Channels that may have something to report, so that the others' records are not read at every poll."""
    home = select(RunRow.channel).join(RecordRow)
    filed = home.filter_by(kind=Ticket.kind).join(PlaceRow)
    shipped = home.filter_by(kind=Task.kind).join(LinkRow).filter_by(relation=BUILT_ON)
    long_ago = time.time() - (QUIET_DAYS - 1) * DAY
    aged = home.filter_by(kind=Requirement.kind).join(ReviewRow).where(ReviewRow.at < long_ago)
    with engine.database.read() as session:
        return list(session.scalars(union(filed, shipped, aged)))


def _has_news(engine: Engine, channel: str) -> bool:
    work = on_record(ProjectMemory(engine, channel))
    found = gaps(work, engine.settings.project(channel).has, utc_today())
    return (
        any(ticket.placed for ticket in work.all(Ticket))
        or any(work.pulls(requirement) for requirement in work.all(Requirement))
        or any(gap.lack is Lack.QUIET for gap in found)
    )
