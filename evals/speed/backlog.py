"""What a meeting's tickets cost against a large backlog, and what it takes to fill and follow one."""

import random
import re
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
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


def backlog() -> Iterator[Row]:
    with ExitStack() as stack:
        projects = []
        for issues in (FEW, MANY):
            # The stand-in is the tests' own, so this needs a checkout.
            site = stack.enter_context(import_module("tests.support.standins.jira").JiraStandIn())
            site.page_size = 100
            site.seed(_texts(issues))
            jira = {"JIRA_URL": site.url, "JIRA_EMAIL": site.email, "JIRA_TOKEN": site.token}
            projects.append(project := _start(stack, jira))
            figures = f"{_wait_for_fill(project, issues):.0f} s, {len(site.requests)} requests"
            yield Row(f"The first fill of {issues:,} issues", figures, "none", None)
            site.requests.clear()
            project.cpu_for(Project.poll)
            yield Row(f"Requests in an idle poll, with {issues:,}", str(len(site.requests)), "none", None)
            project.cpu_for(Project.upload)
        # In turns, so that whatever else the machine does weighs on both.
        rounds = [[_cost(one, ticket) for one in projects] for ticket in range(1, APPROVALS + 1)]
        for one in projects:
            one.require_no_failure()
    for index, measure in enumerate(("Time", "CPU")):
        few, many = (sum(cost[index] for cost in costs) for costs in zip(*rounds, strict=True))
        what = f"{measure} from a meeting's approvals to matched cards, with {MANY:,} issues against {FEW:,}"
        yield at_most(what, many, few, "{:.1f} s", 2)


def _cost(project: Project, ticket: int) -> tuple[float, float]:
    """Return the seconds and the CPU seconds that one approval takes."""
    waits: list[float] = []
    cpu = project.cpu_for(lambda _: waits.append(_approve(project, ticket)))
    return waits[0], cpu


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
