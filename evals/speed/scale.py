"""What people ask for, in a project of 100,000 records against one of 10,000."""

import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from agents.records import Person
from bot.local import Workspace
from bot.store.database import Database
from evals.speed import history
from evals.speed.bot_process import SLACK, BotProcess, has_reports, has_work, start_bot
from evals.speed.meeting import SPEAKERS
from evals.speed.row import Row, at_most

SIZES = (10_000, 100_000)
ROUNDS = 7
REPORTS_TIMEOUT = 1800
SEARCH = "`ask`, by meaning and by term,"


@dataclass(frozen=True)
class Project:
    bot: BotProcess
    channel: str
    traced: str
    """A recent requirement."""

    def seconds(self, act: Callable[[], object], method: str, showing: str) -> float:
        """Return the time from the act until Slack has a call with these words."""
        workspace = self.bot.workspace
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
        return self.seconds(lambda: self.bot.person.command(self.channel, line), method, showing)


ACTS: dict[str, Callable[[Project], float]] = {
    "Home": lambda p: p.seconds(p.bot.person.open_home, "views.publish", "Your review queue ("),
    "A digest": lambda p: p.command("digest", "chat.postMessage", "Actions due"),
    "`why`": lambda p: p.command(f"why {p.traced}", "response_url", p.traced),
    "A list of one's open actions": lambda p: p.command("list mine open", "response_url", "Open actions of"),
    "A count of all decisions": lambda p: p.command("list decisions", "response_url", "Decisions ("),
    SEARCH: lambda p: p.command(
        "ask What did we decide about exports?", "chat.postMessage", "closest matches"
    ),
}
"""Each is a row."""


def scale() -> Iterator[Row]:
    with ExitStack() as stack:
        projects = [_project(stack, size) for size in SIZES]
        for name, act in ACTS.items():
            # In turn, so that whatever else the machine does weighs on both. The first round warms up.
            rounds = [[_after_a_pause(act, project) for project in projects] for _ in range(ROUNDS + 1)][1:]
            small, large = (statistics.median(times) * 1000 for times in zip(*rounds, strict=True))
            measure = f"{name} at {SIZES[1]:,} records, against {SIZES[0]:,}"
            yield at_most(measure, large, small, "{:.0f} ms", None if name == SEARCH else 2)


def _after_a_pause(act: Callable[[Project], float], project: Project) -> float:
    time.sleep(0.6)  # With two projects, that keeps each within Slack's one post a second.
    return act(project)


def _project(stack: ExitStack, size: int) -> Project:
    """Return a project once its reports are up to date."""
    workspace, folder = Workspace(pace=SLACK), Path(stack.enter_context(TemporaryDirectory()))
    people = [workspace.add_user(name) for name in SPEAKERS]
    channel = workspace.add_channel("project", members=people).id
    thread = people[0].say(channel, "The meetings are in this thread.").ts
    database = stack.enter_context(closing(Database(f"sqlite:///{folder / 'bot.db'}")))
    owners = [Person(name=name, user=one.id) for name, one in zip(SPEAKERS, people, strict=True)]
    traced = history.write(database, size, channel, thread, owners)
    history.index(folder)
    bot = stack.enter_context(start_bot(None, workspace=workspace, home=folder))
    give_up = time.monotonic() + REPORTS_TIMEOUT
    while has_work(database) or not has_reports(workspace):
        if time.monotonic() > give_up:
            raise TimeoutError(f"The reports on {size:,} records were not posted.")
        time.sleep(1)
    return Project(bot, channel, traced)
