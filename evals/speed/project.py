"""A running bot whose project has had some number of meetings, and the CPU that it spends on an action."""

import hmac
import os
import resource
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx2
from sqlalchemy import select

from agents.records import Person, Record
from bot.local import Message, Workspace, sample_repository
from bot.store.database import Database
from bot.store.tables import RecordRow, StepRow
from evals.speed import history
from evals.speed.bot_process import COUNTERSIGN, TIMEOUT, BotProcess, has_reports, has_work, start_bot
from evals.speed.meeting import SPEAKERS, Model, transcript

CHANNEL = "project"
WEBHOOK_SECRET = "dummy-secret-for-the-benchmark"
SAMPLE_SECONDS = 0.1
QUIET_SAMPLES = 4
IDLE_CPU = 0.005
"""Seconds of CPU in one sample that an idle bot stays under."""


@dataclass
class Project:
    bot: BotProcess
    database: Database
    channel: str
    port: int
    uploads: list[Message]

    def cpu_for(self, act: Callable[["Project"], object]) -> float:
        """Return the CPU seconds from the action until the bot is idle, with those of any command it ran."""
        began, children = self.bot.cpu_seconds(), _cpu_of_children()
        act(self)
        return (_cpu_of_children() - children) or self._cpu_once_idle() - began

    def command(self, words: str) -> None:
        problem = self.bot.person.command(self.channel, f"/countersign {words}")
        # A slow answer still arrives, and is what is being measured.
        if problem and "did not respond" not in problem:
            raise RuntimeError(problem)

    def upload(self) -> None:
        self.uploads.append(self.bot.upload(transcript(len(self.uploads)), self.channel))
        self.bot.last_card(self.uploads[-1:])

    def click(self, label: str, near: str = "REQ-") -> None:
        """Press the first such button or option on a card that says `near`, in the uploaded meetings."""
        self.bot.person.click(self.bot.offering(self.uploads, label, near), label, near)

    def poll(self) -> None:
        signature = hmac.new(WEBHOOK_SECRET.encode(), b"{}", "sha256").hexdigest()
        url, headers = f"http://127.0.0.1:{self.port}/jira/events", {"x-hub-signature": f"sha256={signature}"}
        httpx2.post(url, content=b"{}", headers=headers, trust_env=False).raise_for_status()

    def run_in_terminal(self, *words: str) -> None:
        where = {"cwd": self.bot.folder, "env": self.bot.environment}
        subprocess.run([COUNTERSIGN[0], *words], check=True, stdout=subprocess.DEVNULL, **where)  # type: ignore[call-overload]

    def latest(self, kind: type[Record]) -> RecordRow:
        latest = select(RecordRow).filter_by(kind=kind.kind).order_by(RecordRow.id.desc())
        with self.database.read() as session:
            return session.scalars(latest.limit(1)).unique().one()

    def require_no_failure(self) -> None:
        """Raise if a step failed, since it would have cost less than the work that it left undone."""
        with self.database.read() as session:
            if step := session.scalar(select(StepRow).filter_by(state="failed").limit(1)):
                raise RuntimeError(f"{step.name} failed: {step.says}")

    def _cpu_once_idle(self) -> float:
        give_up, quiet = time.monotonic() + TIMEOUT, 0
        at_work = previous = self.bot.cpu_seconds()
        while quiet < QUIET_SAMPLES:
            if time.monotonic() > give_up:
                raise TimeoutError("The bot never finished its work.")
            time.sleep(SAMPLE_SECONDS)
            now = self.bot.cpu_seconds()
            if now - previous > IDLE_CPU or has_work(self.database):
                at_work, quiet = now, 0
            else:
                quiet += 1
            previous = now
        return at_work


@contextmanager
def after(meetings: int) -> Iterator[Project]:
    """Yield a project that has had so many meetings, once its bot has posted the reports and is idle."""
    with TemporaryDirectory() as name:
        folder, port = Path(name), free_port()
        build(folder, meetings)
        workspace = Workspace(folder / "slack")
        channel = workspace.channel(CHANNEL).id
        sample_repository.create(folder / "code")
        config = (
            f'poll_seconds = 3600\n[projects.billing]\nchannels = ["{channel}"]\n'
            f'repositories.code = {{ path = "{folder / "code"}" }}\n'
        )
        variables = {
            "JIRA_WEBHOOK_SECRET": WEBHOOK_SECRET,
            "SLACK_UPDATES_PER_MINUTE": "10000",
            "COUNTERSIGN_OWNER_MESSAGES": "at-once",
            "PATH": os.defpath,
        }
        command = (*COUNTERSIGN, "--port", str(port))
        with (
            closing(Database(f"sqlite:///{folder / 'bot.db'}")) as database,
            start_bot(Model(scale=0.01), command, workspace, folder, config, variables=variables) as bot,
        ):
            project = Project(bot, database, channel, port, [])
            workspace.wait(lambda: has_reports(workspace), TIMEOUT)
            project.run_in_terminal("rebuild")
            project.cpu_for(Project.poll)
            yield project
            project.require_no_failure()


def build(folder: Path, meetings: int) -> None:
    """Write a workspace and a database with that history into the folder."""
    workspace = Workspace(folder / "slack")
    people = [workspace.add_user(name) for name in SPEAKERS]
    channel = workspace.add_channel(CHANNEL, members=people).id
    thread = people[0].say(channel, "The meetings are in this thread.").ts
    owners = [Person(name=name, user=one.id) for name, one in zip(SPEAKERS, people, strict=True)]
    with closing(Database(f"sqlite:///{folder / 'bot.db'}")) as database:
        history.write_in_full(database, meetings, channel, thread, owners)
    history.index(folder)


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])
