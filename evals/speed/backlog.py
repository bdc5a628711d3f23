"""What a meeting's tickets cost against a large backlog, and what it takes to fill and follow one."""

import random
import re
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import func, select

from bot.local import Workspace
from bot.store.database import Database
from bot.store.tables import IssueRow
from evals.speed.bot_process import CHECKOUT, COUNTERSIGN, TIMEOUT, start_bot
from evals.speed.meeting import SPEAKERS, Model
from evals.speed.project import CHANNEL, WEBHOOK_SECRET, Project, free_port
from evals.speed.row import Row, at_most

FEW, MANY = 2_000, 20_000
APPROVALS = 5
LONGEST_FILL = 3600


@dataclass(frozen=True)
class Figures:
    fill_seconds: float
    fill_requests: int
    idle_requests: int
    cpu: float
    seconds: float
    """With `cpu`, for the requirements that a meeting shows first, approved one at a time."""


def backlog() -> Iterator[Row]:
    few, many = _measure(FEW), _measure(MANY)
    against = f"with {MANY:,} issues, against {FEW:,}"
    yield at_most(
        f"A meeting's approvals to matched cards {against}", many.seconds, few.seconds, "{:.1f} s", 2
    )
    yield at_most(f"CPU for those {against}", many.cpu, few.cpu, "{:.1f} s", 2)
    for issues, one in ((FEW, few), (MANY, many)):
        figures = f"{one.fill_seconds:.0f} s, {one.fill_requests} requests"
        yield Row(f"The first fill of {issues:,} issues", figures, "none", None)
    yield Row("Requests to the tracker in an idle poll", str(many.idle_requests), "none", None)


def _measure(issues: int) -> Figures:
    with ExitStack() as stack:
        # The stand-in is the tests' own, so this needs a checkout.
        site = stack.enter_context(import_module("tests.support.standins.jira").JiraStandIn())
        site.page_size = 100
        site.seed(_texts(issues))
        project = _start(stack, {"JIRA_URL": site.url, "JIRA_EMAIL": site.email, "JIRA_TOKEN": site.token})
        fill_seconds, fill_requests = _wait_for_fill(project, issues), len(site.requests)
        site.requests.clear()
        project.cpu_for(Project.poll)
        idle_requests = len(site.requests)
        project.cpu_for(Project.upload)
        waits: list[float] = []
        cpu = sum(
            project.cpu_for(lambda _: waits.append(_approve(project, len(waits) + 1)))
            for _ in range(APPROVALS)
        )
        project.require_no_failure()
        return Figures(fill_seconds, fill_requests, idle_requests, cpu, sum(waits))


def _texts(count: int) -> Iterator[tuple[str, str]]:
    """Yield titles and descriptions. The manual's words give them a natural mix of rare and common terms."""
    manual = " ".join(page.read_text() for page in sorted((CHECKOUT / "docs").glob("*.md")))
    words, chance = re.findall(r"[A-Za-z]+", manual), random.Random(0)
    for _ in range(count):
        yield " ".join(chance.choices(words, k=8)), " ".join(chance.choices(words, k=chance.randint(0, 200)))


def _start(stack: ExitStack, jira: dict[str, str]) -> Project:
    folder, port, workspace = Path(stack.enter_context(TemporaryDirectory())), free_port(), Workspace()
    channel = workspace.add_channel(CHANNEL, members=[workspace.add_user(SPEAKERS[0])]).id
    config = (
        f'poll_seconds = {2 * LONGEST_FILL}\n[projects.billing]\nchannels = ["{channel}"]\njira = "TASK"\n'
    )
    variables = jira | {"JIRA_WEBHOOK_SECRET": WEBHOOK_SECRET, "SLACK_UPDATES_PER_MINUTE": "10000"}
    database = stack.enter_context(closing(Database(f"sqlite:///{folder / 'bot.db'}")))
    command = (*COUNTERSIGN, "--port", str(port))
    bot = start_bot(Model(scale=0.01), command, workspace, folder, config, variables=variables)
    return Project(stack.enter_context(bot), database, channel, port, [])


def _wait_for_fill(project: Project, issues: int) -> float:
    began, ready = time.monotonic(), select(func.count(IssueRow.id)).where(IssueRow.model != "")
    while (seconds := time.monotonic() - began) < LONGEST_FILL:
        with project.database.read() as session:
            if session.scalar(ready) == issues:
                return seconds
        time.sleep(1)
    raise TimeoutError("The index was never filled.")


def _approve(project: Project, ticket: int) -> float:
    """Approve a requirement, and return the seconds until its ticket's card names a match."""

    def is_matched() -> bool:
        card = rf"(?s)TKT-{ticket:03}.*Looks like TASK-"
        return any(re.search(card, one.words) for one in project.bot.replies(project.uploads[0]))

    began = time.monotonic()
    project.click("Approve")
    project.bot.workspace.wait(is_matched, TIMEOUT)
    return time.monotonic() - began
