"""Stores past meetings in the bot's database and runs their steps, whether or not the bot is running.

The bot leaves a dormant run's steps alone, so none is run twice. All progress is in the runs' own rows.
"""

import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass

from agents.base import Failure
from agents.records.item import Item
from agents.records.meeting import Meeting
from agents.records.transcript import Masked, Transcript
from agents.text import dollars
from bot.cli.history.estimate import estimate
from bot.cli.history.folder import MeetingFile
from bot.cli.terminal import drain, service_for
from bot.engine.core import Engine
from bot.engine.run import STOPPED, Refused
from bot.features.meetings.history import PastMeeting, past_meetings
from bot.features.meetings.recaps import meeting_of
from bot.queries.indexing import index_terms
from bot.queries.same_meeting import content_of, earlier_run
from bot.service import AlreadySubmitted
from bot.service.meetings import start_meeting
from bot.store.calls import cost_of, midnight, spent
from bot.store.tables import UNASKED, CallRow, RunRow

AT_ONCE = 4
BUDGET_SHARE = 0.8
"""Of the day's budget. The rest is left for the day's own meetings and questions."""
FAILURES_IN_A_ROW = 3
"""So many mean a fault that the other meetings would meet too."""


@dataclass(frozen=True)
class Task:
    """A meeting to import."""

    name: str
    meeting: Meeting
    transcript: Transcript
    usd: float
    """The estimate."""
    run: RunRow | None = None
    """The run that an earlier import left unfinished, or with an assumed date that the file now gives."""

    @property
    def masked(self) -> list[Masked]:
        return [*self.meeting.masked, *(self.transcript.masked or ())]


@dataclass(frozen=True)
class Result:
    task: Task
    done: bool = False
    usd: float = 0
    failure: str | None = None
    passed_over: str | None = None


class Importer:
    def __init__(self, engine: Engine, channel: str) -> None:
        self._engine, self._channel = engine, channel
        self._service = service_for(engine, channel, UNASKED)
        self.stopped_by: str | None = None
        """Why it has begun no more meetings, if some are left."""

    @property
    def budget_left(self) -> float:
        """What an import may still spend today."""
        if not self._engine.claude:
            return math.inf
        with self._engine.database.read() as session:
            today = spent(session, CallRow.at >= midnight(), CallRow.settled.is_(True))
        return max(0, BUDGET_SHARE * self._engine.settings.config.budgets.day_usd - today)

    def plan(self, files: Sequence[MeetingFile]) -> tuple[list[Task], int]:
        """Return what there is to do, oldest first, and how many of the files the channel already has."""
        tasks, known = list(self._unfinished()), 0
        begun = {task.run.id for task in tasks if task.run}
        undated = {one.run for one in self._dormant() if one.date_assumed}
        for file in files:
            with self._engine.database.read() as session:
                earlier = earlier_run(session, self._row(file.transcript), file.meeting, file.transcript)
            if not earlier:
                tasks.append(self._task(file.name, file.meeting, file.transcript))
            elif earlier.id in begun:
                continue
            elif earlier.id in undated and not file.meeting.date_assumed:
                tasks.append(Task(file.name, file.meeting, file.transcript, 0, earlier))
                undated.remove(earlier.id)
            else:
                known += 1
        return sorted(tasks, key=lambda task: task.meeting.date), known

    def run(self, tasks: Sequence[Task], report: Callable[[Result], None]) -> None:
        """Import the meetings, a few at a time. They are stored in order, and none reads another."""
        left, going, failures = deque(tasks), dict[Future[Result], Task](), 0
        with ThreadPoolExecutor(AT_ONCE) as pool:
            while going or (left and not (self.stopped_by or self._engine.winding_down)):
                if left and len(going) < AT_ONCE and self._may_begin([left[0], *going.values()]):
                    task = left.popleft()
                    try:
                        going[pool.submit(self._finish, task, task.run or self._store(task))] = task
                    except AlreadySubmitted:
                        report(Result(task, passed_over="The channel has this meeting from another file."))
                    continue
                for ended in wait(going, return_when=FIRST_COMPLETED).done:
                    del going[ended]
                    report(result := ended.result())
                    failures = failures + 1 if result.failure else 0
                    if failures == FAILURES_IN_A_ROW:
                        self.stopped_by = f"{failures} meetings in a row failed."
                index_terms(self._engine, lambda: not self._engine.winding_down, [self._channel])

    def _may_begin(self, tasks: Sequence[Task]) -> bool:
        """Return whether there is room for all of these. If there is none for one alone, the import stops."""
        if self.stopped_by or self._engine.winding_down:
            return False
        fits = sum(task.usd for task in tasks) <= self.budget_left
        if not fits and len(tasks) == 1:
            budget = dollars(self._engine.settings.config.budgets.day_usd)
            self.stopped_by = (
                f"An import stops at {BUDGET_SHARE:.0%} of the day's budget of {budget}. "
                "Wait for midnight UTC, or raise budgets.day_usd."
            )
        return fits

    def _dormant(self) -> list[PastMeeting]:
        with self._engine.database.read() as session:
            return [one for one in past_meetings(session, self._channel) if one.dormant]

    def _unfinished(self) -> Iterator[Task]:
        for one in (one for one in self._dormant() if not one.read):
            with self._engine.view(one.run) as run:
                if transcript := run.transcript():
                    yield self._task(f"{one.name} {one.title}", meeting_of(run), transcript, run.row)

    def _task(self, name: str, meeting: Meeting, transcript: Transcript, run: RunRow | None = None) -> Task:
        return Task(
            name, meeting, transcript, estimate(self._engine, self._channel, meeting, transcript), run
        )

    def _row(self, transcript: Transcript) -> RunRow:
        return RunRow(channel=self._channel, content=content_of(transcript), started_by=UNASKED)

    def _store(self, task: Task) -> RunRow:
        return start_meeting(self._engine, self._row(task.transcript), task.meeting, task.transcript)

    def _finish(self, task: Task, row: RunRow) -> Result:
        with self._service.view(row) as run:
            before = cost_of(run.session, row.id)
            stopped = [step for step in run.steps() if step.state in STOPPED]
            now_dated = meeting_of(run).date_assumed and not task.meeting.date_assumed
        if now_dated:
            self._service.set_date(row, task.meeting.date)
        for step in stopped:
            with suppress(Refused):  # Retrying a drafter takes its check back too.
                self._service.retry(row, step.id)
        drain(self._engine, row.id)
        with self._service.view(row) as run:
            usd, done = cost_of(run.session, row.id) - before, not run.working()
            causes = (f"{run.title(step)}: {step.says}" for step in run.steps() if step.state in STOPPED)
            failure = next(causes, None)
        self._embed(row)
        return Result(task, done and not failure, usd, failure)

    def _embed(self, row: RunRow) -> None:
        """Make its items' vectors, which the next meeting's comparison would otherwise wait for."""
        memory = self._service.memory
        items = [one for one in memory.of_run(row.id) if isinstance(one.record, Item)]
        with suppress(Failure):  # With no similarity model, the first comparison says so.
            memory.nearest([one.record.card().text for one in items[:1]], items, 1)
