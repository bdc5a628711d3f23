"""What people ask for, in a project of 100,000 records against one of 10,000."""

import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import func, select

from agents.records import Person
from bot.engine.run import WORKING
from bot.local import Workspace
from bot.store.database import Database
from bot.store.tables import RunRow, StepRow
from evals.speed import history
from evals.speed.meeting import SPEAKERS
from evals.speed.rig import SLACK, Rig, rigged
from evals.speed.row import Row, at_most

SIZES = (10_000, 100_000)
ROUNDS = 7
REPORTS_PATIENCE = 1800
SEARCH = "`ask`, by meaning and by term,"


@dataclass(frozen=True)
class Project:
    rig: Rig
    channel: str
    traced: str
    """A recent requirement."""

    def seconds(self, act: Callable[[], object], method: str, showing: str) -> float:
        """From the act until Slack has a call with these words."""
        workspace = self.rig.workspace
        before, began = len(workspace.calls), time.monotonic()
        act()

        def arrived() -> list[float]:
            calls = (
                call for call in workspace.calls[before:] if (call.method, call.outcome) == (method, "ok")
            )
            return [call.time for call in calls if showing in str(call.params)]

        return workspace.wait(arrived, 60)[0] - began

    def command(self, words: str, method: str, showing: str) -> float:
        line = f"/countersign {words}"
        return self.seconds(lambda: self.rig.person.command(self.channel, line), method, showing)


ACTS: dict[str, Callable[[Project], float]] = {
    "Home": lambda p: p.seconds(p.rig.person.open_home, "views.publish", "Your review queue ("),
    "A digest": lambda p: p.command("digest", "chat.postMessage", "Actions due"),
    "`why`": lambda p: p.command(f"why {p.traced}", "response_url", p.traced),
    SEARCH: lambda p: p.command(
        "ask What did we decide about exports?", "chat.postMessage", "closest matches"
    ),
}
"""Each is a row."""


def scale() -> Iterator[Row]:
    with ExitStack() as stack:
        projects, reports = zip(*(_project(stack, size) for size in SIZES), strict=True)
        for name, act in ACTS.items():
            # In turn, so that whatever else the machine does weighs on both. The first round warms up.
            rounds = [[_rested(act, project) for project in projects] for _ in range(ROUNDS + 1)][1:]
            small, large = (statistics.median(times) * 1000 for times in zip(*rounds, strict=True))
            measure = f"{name} at {SIZES[1]:,} records, against {SIZES[0]:,}"
            yield at_most(measure, large, small, "{:.0f} ms", None if name == SEARCH else 2)
        small, large = reports
        yield at_most("Renewing the standing reports, at the same sizes", large, small, "{:.0f} s", None)


def _rested(act: Callable[[Project], float], project: Project) -> float:
    time.sleep(0.6)  # With two projects, that keeps each within Slack's one post a second.
    return act(project)


def _project(stack: ExitStack, size: int) -> tuple[Project, float]:
    """Once its reports are up to date, with the seconds that they took."""
    workspace, folder = Workspace(pace=SLACK), Path(stack.enter_context(TemporaryDirectory()))
    people = [workspace.add_user(name) for name in SPEAKERS]
    channel = workspace.add_channel("project", members=people).id
    thread = people[0].say(channel, "The meetings are in this thread.").ts
    database = stack.enter_context(closing(Database(f"sqlite:///{folder / 'bot.db'}")))
    owners = [Person(name=name, user=one.id) for name, one in zip(SPEAKERS, people, strict=True)]
    traced = history.write(database, size, channel, thread, owners)
    history.index(folder)
    rig = stack.enter_context(rigged(None, workspace=workspace, home=folder))
    give_up = time.monotonic() + REPORTS_PATIENCE
    while not _reported(workspace, database):
        if time.monotonic() > give_up:
            raise TimeoutError(f"The reports on {size:,} records were not posted.")
        time.sleep(1)
    with database.read() as session:
        took = session.scalar(select(func.max(StepRow.finished_at) - func.min(StepRow.started_at)))
    return Project(rig, channel, traced), took or 0


def _reported(workspace: Workspace, database: Database) -> bool:
    with database.read() as session:
        drawing = session.scalar(select(RunRow.id).filter_by(undrawn=True).limit(1))
        working = session.scalar(select(StepRow.id).where(StepRow.state.in_(WORKING)).limit(1))
    return not (drawing or working) and any("Traceability" in str(call.params) for call in workspace.calls)
