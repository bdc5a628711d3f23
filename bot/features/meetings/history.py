"""A channel's imported meetings. They are only searched and compared with, until someone opens one."""

import datetime as dt
from dataclasses import dataclass

from sqlalchemy import Select, exists, select
from sqlalchemy.orm import Session

from agents.records.item import Item
from agents.records.meeting import History, Meeting
from agents.records.minutes import Minutes
from bot.engine import control
from bot.engine.core import Engine
from bot.engine.editable import require_not_forgotten
from bot.engine.policy import Policy
from bot.engine.reroute import reroute
from bot.engine.run import UNFINISHED, Refused, Run
from bot.features.meetings.recaps import meeting_of
from bot.service import Permission, Service
from bot.store import records, runs
from bot.store.tables import UNASKED, LegRow, RecordRow, RunRow, StepRow


@dataclass(frozen=True)
class PastMeeting:
    run: int
    held: dt.date
    name: str
    title: str
    date_assumed: bool
    dormant: bool
    read: bool
    """False if the import stopped before its agents had all finished."""


def past_meetings(session: Session, channel: str) -> list[PastMeeting]:
    """Return the channel's imported meetings that are not forgotten, oldest first."""
    unread = exists().where(StepRow.run_id == RunRow.id, StepRow.state.in_(UNFINISHED))
    title, assumed = RecordRow.body["title"].as_string(), RecordRow.body["date_assumed"].as_boolean()
    query: Select[int, dt.date, str, str, bool, bool, bool] = (
        select(RunRow.id, RunRow.held, RecordRow.name, title, assumed, runs.is_dormant(), ~unread)
        .join_from(RunRow, LegRow)
        .join(RecordRow, RecordRow.name == LegRow.subject)
        .where(RunRow.channel == channel, ~RunRow.occasion, RecordRow.kind.concat("") == Meeting.kind)
        .where(RecordRow.body["history"].as_string().is_not(None))
    )
    return [PastMeeting(*row) for row in session.execute(query.distinct().order_by(RunRow.held, RunRow.id))]


def announce(engine: Engine, channel: str) -> None:
    """Start the run of the one message that stands for the channel's imported meetings, unless it exists."""
    with engine.database.read() as session:
        if not past_meetings(session, channel):
            return
    control.start_once(
        engine, RunRow(origin=runs.HISTORY + channel, channel=channel, started_by=UNASKED), History()
    )


def open_for_review(service: Service, run_row: RunRow) -> None:
    """Give an imported meeting a thread and the checks of any other, so that its items can be approved."""
    service.require(Permission.START, run_row.channel)
    with service.engine.change(run_row.id) as run:
        if not require_not_forgotten(run).dormant:
            return  # A double click.
        if run.unfinished:
            raise Refused(f"{run.subject.name} is not fully imported yet. Run countersign import again.")
        meeting = meeting_of(run).model_copy(update={"history": "opened"})
        records.revise(run.session, run.subject, meeting, service.user)
        reroute(run, run.routing.trigger_for(meeting))
        run.log(service.user, "opened", run.subject.name)


class HistoryPolicy(Policy):
    kinds = (Meeting, Minutes, Item)

    def before_walk(self, run: Run) -> None:
        """Have the message that counts the imported meetings drawn again."""
        may_count = run.dormant or run.row.state == "forgotten"
        if may_count and (history := runs.history_of(run.session, run.row.channel)):
            run.also_changed.add(history)

    def check_approval(self, run: Run, row: RecordRow) -> None:
        # It has not been compared with today's records.
        if run.dormant:
            raise Refused(
                f"{row.name} is from an imported meeting. Press Review on {run.subject.name} first."
            )
