"""Finds runs."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, SQLColumnExpression, exists, func, select
from sqlalchemy.orm import Session, aliased

from agents.records.agent_question import AgentQuestion
from agents.records.meeting import IMPORTED, Meeting
from agents.records.transcript import Transcript
from bot.store.tables import (
    ARRIVED,
    UNASKED,
    IntentRow,
    LegRow,
    RecordRow,
    RunRow,
    SteerRow,
    StepRow,
    TranscriptRow,
)

BOARD = "board "
"""Begins the origin of a run that holds a project's reports, and that nobody counts as a meeting."""
PULL = "pull "
"""Begins the origin of a run that reviews someone's pull request."""
HISTORY = "history "
"""With a channel's id, the origin of the run whose message stands for the channel's imported meetings."""
DORMANT = f"{IMPORTED} {Meeting.kind}"
"""The first trigger of a run that has no thread and waits for nobody. Only the import runs its steps."""
STATUS = "status"
"""The name of a run's first message."""

_DIRECT, _AFTER_DIRECT = "D", "E"
_IS_PULL = func.coalesce(RunRow.origin, "").startswith(PULL)
IS_BOARD = func.coalesce(RunRow.origin, "").startswith(BOARD)
_IS_WORK = ~IS_BOARD & ~RunRow.occasion


def is_direct(channel: str) -> bool:
    """Return whether the id is that of direct messages, which are no channel and belong to no project."""
    return channel.startswith(_DIRECT)


def is_dormant(run: SQLColumnExpression[int] = RunRow.id) -> ColumnElement[bool]:
    leg = aliased(LegRow)
    return exists().where(leg.run_id == run, leg.trigger == DORMANT).correlate_except(leg)


def history_of(session: Session, channel: str) -> int | None:
    return session.scalar(select(RunRow.id).filter_by(origin=HISTORY + channel))


def shown_by(session: Session, run: RunRow) -> int:
    """Return the run whose first message shows this one: itself, unless it is dormant."""
    dormant = session.scalar(select(RunRow.id).where(RunRow.id == run.id, is_dormant()))
    return (dormant and history_of(session, run.channel)) or run.id


def held_in(channels: Collection[str]) -> ColumnElement[bool]:
    # As an expression, or SQLite starts from the channel's index, and visits every run for one record.
    return RunRow.channel.concat("").in_(channels)


def recent(session: Session, channels: Collection[str], limit: int, pulls: bool = False) -> list[int]:
    """Return the latest runs. Pull requests are listed apart, or they would crowd out the meetings."""
    live = select(RunRow.id).where(RunRow.channel.in_(channels), RunRow.state != "forgotten", _IS_WORK)
    live = live.where(_IS_PULL if pulls else ~_IS_PULL, ~is_dormant())
    return list(session.scalars(live.order_by(RunRow.id.desc()).limit(limit)))


def all_channels(session: Session) -> list[str]:
    """Return the channels that have runs. Each costs one index look-up, where DISTINCT reads every run."""
    found: list[str] = []
    query = first = select(func.min(RunRow.channel))
    while (channel := session.scalar(query)) is not None:
        if is_direct(channel):
            query = first.where(RunRow.channel >= _AFTER_DIRECT)
        else:
            found.append(channel)
            query = first.where(RunRow.channel > channel)
    return found


def of_subject(session: Session, channel: str, name: str) -> RunRow | None:
    """Return the run that a record such as MTG-001 set off. An occasion goes by any record of its run."""
    here = select(RunRow).where(RunRow.channel == channel, ~IS_BOARD).join(RecordRow)
    return session.scalar(here.where(RecordRow.name == name, RecordRow.leg_id.is_(None) | RunRow.occasion))


def boards(session: Session) -> list[RunRow]:
    return list(session.scalars(select(RunRow).where(IS_BOARD).order_by(RunRow.id)))


def has_work(session: Session, channel: str) -> bool:
    return bool(session.scalar(select(exists().where(RunRow.channel == channel, _IS_WORK))))


def changes(session: Session, channels: Collection[str]) -> dict[str, int]:
    """Return, for each channel that has runs, a number that grows whenever one starts or changes."""
    count = select(RunRow.channel, func.sum(RunRow.version + 1)).group_by(RunRow.channel)
    return dict(session.execute(count.where(RunRow.channel.in_(channels), _IS_WORK)).all())


def first_starters(session: Session, but: Collection[str]) -> dict[str, str]:
    """Return, for each other channel that has a meeting, a task or any gate, who started the first."""
    counts = _IS_WORK | exists().where(RecordRow.run_id == RunRow.id, RecordRow.gate)
    counts &= (RunRow.started_by != UNASKED) | RunRow.origin.startswith(ARRIVED)
    counts &= ~RunRow.channel.startswith(_DIRECT)
    first = select(func.min(RunRow.id)).where(RunRow.channel.not_in(but), counts).group_by(RunRow.channel)
    first = first.where(~_IS_PULL)  # No person started it, so there is nobody's time zone to go by.
    return dict(session.execute(select(RunRow.channel, RunRow.started_by).where(RunRow.id.in_(first))).all())


def of_file(session: Session, file: str) -> list[int]:
    return list(session.scalars(select(RunRow.id).filter_by(file=file)))


def with_content(session: Session, channel: str, content: str) -> RunRow | None:
    return session.scalar(select(RunRow).filter_by(channel=channel, content=content))


def undrawn(session: Session) -> dict[int, int]:
    """Return the version of each run whose thread is still to be drawn."""
    return dict(session.execute(select(RunRow.id, RunRow.version).filter_by(undrawn=True)).all())


def message_key(run: int, part: str) -> str:
    """Return the ledger's key for one of a run's messages."""
    return f"slack {run} {part}"


def status_message(session: Session, run: int) -> str | None:
    """Return the timestamp of the run's status message, if that has been posted."""
    return session.scalar(select(IntentRow.receipt).filter_by(key=message_key(run, STATUS)))


def open_threads(session: Session, channel: str, unfinished: Collection[str], limit: int) -> list[str]:
    """Return the latest threads of the bot's own with an open gate or question, or an `unfinished` step."""
    waits = exists().where(RecordRow.run_id == RunRow.id, RecordRow.waits_since.is_not(None))
    asks = exists().where(RecordRow.run_id == RunRow.id, RecordRow.kind == AgentQuestion.kind)
    waits_or_asks = waits | (asks & ~exists().where(SteerRow.run_id == RunRow.id))
    works = exists().where(StepRow.run_id == RunRow.id, StepRow.state.in_(unfinished))
    headed = select(RunRow.id).filter_by(channel=channel, thread=None, occasion=False, state="active")
    found = session.scalars(
        headed.where(works | waits_or_asks, ~_IS_PULL).order_by(RunRow.id.desc()).limit(limit)
    )
    heads = select(IntentRow.receipt).where(IntentRow.key.in_([message_key(run, STATUS) for run in found]))
    return [ts for ts in session.scalars(heads) if ts]


def headed_by(session: Session, channel: str, ts: str) -> RunRow | None:
    """Return the run whose own message heads this thread."""
    return session.scalar(
        select(RunRow).filter_by(channel=channel, thread=None).join(IntentRow).filter_by(receipt=ts)
    )


def unconfirmed_heads(session: Session, channel: str) -> list[IntentRow]:
    """Return the messages that are to head a thread here, and whose posting Slack has yet to confirm."""
    sent = select(IntentRow).filter_by(receipt=None).where(IntentRow.key.endswith(f" {STATUS}"))
    return list(session.scalars(sent.join(RunRow).filter_by(channel=channel, thread=None)))


def transcript(session: Session, run: int) -> Transcript | None:
    row = session.get(TranscriptRow, run)
    return Transcript.model_validate_json(row.body) if row else None
